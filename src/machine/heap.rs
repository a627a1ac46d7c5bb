//! Interned text and lists: equal contents have equal indices, so states compare by index.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::value::print_float;
use super::{Binary, Catalog, Identity, List, ListId, Type, Unary, Value};

const RECENT_RESULTS: usize = 2048;

/// An operator, a list, and the bits of the other operand.
type Question = (Result<Unary, Binary>, ListId, u64);

#[derive(Clone, Debug, Default)]
pub struct Heap {
    pub catalog: Arc<Catalog>,
    pub natives: &'static [Native],
    texts: IndexSet<Arc<str>, FxBuildHasher>,
    lists: IndexSet<List, FxBuildHasher>,
    recent: Vec<Option<(Question, Value)>>,
    /// Work spent on text and lists, in steps of the machine.
    pub work: u64,
}

impl Heap {
    pub fn new(catalog: Catalog) -> Self {
        Self {
            catalog: Arc::new(catalog),
            ..Self::default()
        }
    }

    pub fn add_text(&mut self, text: &str) -> Value {
        // Charging for each byte bounds the memory that a budget can fill.
        self.work += 16 + text.len() as u64;
        let known = self.texts.get_index_of(text);
        Value::Text(known.unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32)
    }

    pub fn add_list(&mut self, mut list: List) -> Value {
        self.work += 24 + 3 * list.items.len() as u64;
        self.catalog.normalise(&mut list);
        Value::List(self.lists.insert_full(list).0 as u32)
    }

    /// The work of copying it.
    pub fn size(&self) -> u64 {
        8 * (self.texts.len() + self.lists.len()) as u64
    }

    /// Each text that it holds.
    pub fn texts(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.texts.len() as u32).map(Value::Text)
    }

    pub fn text(&self, id: u32) -> &str {
        &self.texts[id as usize]
    }

    pub fn list(&self, id: ListId) -> &List {
        &self.lists[id as usize]
    }

    /// The value, if it is an empty list whose origins the story can tell.
    #[inline]
    pub fn empty_list(&self, value: Value) -> Option<&List> {
        match value {
            Value::List(id) if self.catalog.shows_origins => {
                Some(self.list(id)).filter(|list| list.items.is_empty())
            }
            _ => None,
        }
    }

    /// Which object the value is, if it is an empty list that has been stored.
    #[inline]
    pub fn identity(&self, value: Value) -> Option<Identity> {
        self.empty_list(value)?.identity
    }

    /// An empty list that is stored over another list takes on that list's origins.
    #[inline]
    pub fn assigned(&mut self, old: Value, new: Value) -> Value {
        let (Value::List(old), Some(empty)) = (old, self.empty_list(new)) else {
            return new;
        };
        let (old, mut list) = (self.list(old), empty.clone());
        let origins = self.catalog.origins(old);
        list.is_nameless = old.is_nameless || origins.is_empty();
        if !list.is_nameless {
            list.remembered = origins;
        }
        if list == *empty {
            new
        } else {
            self.add_list(list)
        }
    }

    /// Whether the value is an empty list that no variable has held yet.
    #[inline]
    pub fn lacks_identity(&self, value: Value) -> bool {
        self.empty_list(value)
            .is_some_and(|list| list.identity.is_none())
    }

    pub fn identified(&mut self, value: Value, identity: Identity) -> Value {
        match self
            .empty_list(value)
            .filter(|list| list.identity.is_none())
        {
            Some(list) => self.add_list(List {
                identity: Some(identity),
                ..list.clone()
            }),
            None => value,
        }
    }

    /// The result of an operator on lists, worked out only if it wasn't lately.
    #[inline(always)]
    pub(super) fn recall(
        &mut self,
        question: Question,
        work_out: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let index = FxBuildHasher.hash_one(question) as usize % RECENT_RESULTS;
        self.work += 3;
        if let Some(Some((known, answer))) = self.recent.get(index)
            && *known == question
        {
            return Some(*answer);
        }
        self.recent.resize(RECENT_RESULTS, None);
        self.work += 8;
        let answer = work_out(self)?;
        self.recent[index] = Some((question, answer));
        Some(answer)
    }

    pub(super) fn print_plain(&self, value: Value) -> String {
        match value {
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(bits) => print_float(f32::from_bits(bits)),
            Value::Text(id) => self.text(id).to_owned(),
            _ => String::new(),
        }
    }
}

/// A function that a language brings along, and that the machine applies like an operator.
#[derive(Clone, Copy, Debug)]
pub struct Native {
    /// `None` is a fault. A function of one operand gets `Void` as its second.
    pub apply: fn([Value; 2], &mut Heap) -> Option<Value>,
    pub returns: Type,
    pub demand: Option<Demand>,
}

/// What a function asks of one operand. Of the other, only the type may make it fail.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub operand: usize,
    /// Reads on with ", not" and the value.
    pub text: &'static str,
}
