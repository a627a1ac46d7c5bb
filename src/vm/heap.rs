//! Interned text and lists: equal contents have equal indices, so states compare by index.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::value::print_float;
use super::{Binary, Catalog, List, ListId, Native, Program, Slot, Unary, Value};

const RECENT_RESULTS: usize = 2048;

/// An operator and its operands.
type Question = (Result<Unary, Binary>, Value, Value);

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

    /// An empty list that is stored over another list takes on that list's origins. The official
    /// runtime does that in place, so the global that the empty list came from changes as well.
    #[inline]
    pub fn assigned(&mut self, old: Value, new: Value) -> Value {
        let (Value::List(old_id), Value::List(new_id)) = (old, new) else {
            return new;
        };
        if !self.list(new_id).items.is_empty() {
            return new;
        }
        let remembered = self.catalog.origins(self.list(old_id));
        match remembered.is_empty() || remembered == self.list(new_id).remembered {
            true => new,
            false => self.add_list(List {
                remembered,
                ..self.list(new_id).clone()
            }),
        }
    }

    /// The global that a value is the very same empty list as.
    pub fn home(&self, value: Value) -> Option<Slot> {
        let Value::List(id) = value else { return None };
        self.list(id).home
    }

    /// The value as a global holds it.
    #[inline]
    pub fn housed(&mut self, value: Value, slot: Slot) -> Value {
        match value {
            Value::List(id)
                if self.list(id).items.is_empty() && self.list(id).home != Some(slot) =>
            {
                self.add_list(List {
                    home: Some(slot),
                    ..self.list(id).clone()
                })
            }
            _ => value,
        }
    }

    /// The result of an operator on lists, worked out only if it wasn't lately.
    #[inline]
    pub(super) fn recall(
        &mut self,
        question: Question,
        work_out: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        self.recent.resize(RECENT_RESULTS, None);
        let index = FxBuildHasher.hash_one(question) as usize % RECENT_RESULTS;
        self.work += 3;
        if let Some((_, answer)) = self.recent[index].filter(|known| known.0 == question) {
            return Some(answer);
        }
        self.work += 8;
        let answer = work_out(self)?;
        self.recent[index] = Some((question, answer));
        Some(answer)
    }

    /// The value as a story prints it.
    pub fn print(&self, value: Value, program: &Program) -> String {
        match value {
            Value::Target(id) => {
                format!("DivertTargetValue({})", program.targets[id as usize].name)
            }
            Value::List(id) => self.catalog.print(self.list(id)),
            _ => self.print_plain(value),
        }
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

    /// The value as a writer would type it.
    pub fn describe(&self, value: Value, program: &Program) -> String {
        match value {
            Value::Text(id) => format!("\"{}\"", self.text(id)),
            Value::List(_) => format!("({})", self.print(value, program)),
            Value::Target(id) => format!("-> {}", program.targets[id as usize].name),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => self.print_plain(value),
            _ => "nothing".into(),
        }
    }
}
