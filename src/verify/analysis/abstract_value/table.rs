//! Interns sets as [`Value::Abstract`], so that the machine can carry them, and remembers results.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::narrow::Evidence;
use super::transfer::as_lists;
use super::{AbstractValue, Lists, Operation, Part};
use crate::machine::{Binary, Heap, Identity, List, Value};

/// A set of one value is that value, and the empty set is `None`.
#[derive(Debug, Default)]
pub struct AbstractValues {
    sets: IndexSet<AbstractValue, FxBuildHasher>,
    joins: FxHashMap<(Value, Value), Value>,
    results: FxHashMap<(Operation, Value, Value), (Option<Value>, bool)>,
    narrowed: FxHashMap<(Operation, bool, [Value; 3]), Option<Value>>,
}

impl AbstractValues {
    /// The same sets under the same values.
    pub fn fork(&self) -> Self {
        Self {
            sets: self.sets.clone(),
            ..Self::default()
        }
    }

    pub fn get(&self, value: Value) -> Cow<'_, AbstractValue> {
        match value {
            Value::Abstract(id) => Cow::Borrowed(&self.sets[id as usize]),
            exact => Cow::Owned(AbstractValue::of([exact])),
        }
    }

    pub fn intern(&mut self, mut set: AbstractValue, heap: &mut Heap) -> Option<Value> {
        heap.work += 60 + 4 * set.exact.len() as u64;
        set.normalise(heap);
        match *set.exact {
            [] if set.is_empty() => None,
            [only] if set.is_listed() => Some(only),
            _ => Some(Value::Abstract(self.sets.insert_full(set).0 as u32)),
        }
    }

    #[inline]
    pub fn join(&mut self, a: Value, b: Value, heap: &mut Heap) -> Value {
        if a == b {
            return a;
        }
        heap.work += 4;
        if let Some(&joined) = self.joins.get(&(a, b)) {
            return joined;
        }
        let mut set = self.get(a).into_owned();
        set.add_all(&self.get(b));
        let joined = self.intern(set, heap).unwrap_or(a);
        self.joins.insert((a, b), joined);
        joined
    }

    /// `grown` holds `old`, and the result holds `grown`.
    pub fn widen(&mut self, old: Value, grown: Value, stops: &[i32], heap: &mut Heap) -> Value {
        let mut set = self.get(grown).into_owned();
        set.widen(&self.get(old), stops, heap);
        self.intern(set, heap).unwrap_or(grown)
    }

    /// The results, and whether it can fail.
    pub fn apply(
        &mut self,
        operation: Operation,
        a: Value,
        b: Value,
        heap: &mut Heap,
    ) -> (Option<Value>, bool) {
        if !a.is_abstract() && !b.is_abstract() {
            let result = operation.exactly(a, b, heap).ok();
            return (result, result.is_none());
        }
        heap.work += 6;
        if let Some(&known) = self.results.get(&(operation, a, b)) {
            return known;
        }
        let (results, may_fail) = operation.apply(&self.get(a), &self.get(b), heap);
        let outcome = (self.intern(results, heap), may_fail);
        self.results.insert((operation, a, b), outcome);
        outcome
    }

    /// What is left of an operand, if the operation gave one of `wanted`.
    pub fn narrow(
        &mut self,
        (operation, is_left): (Operation, bool),
        [operand, other, wanted]: [Value; 3],
        heap: &mut Heap,
    ) -> Option<Value> {
        heap.work += 8;
        let key = (operation, is_left, [operand, other, wanted]);
        if let Some(&known) = self.narrowed.get(&key) {
            return known;
        }
        let (other, wanted) = (self.get(other), self.get(wanted));
        let evidence = Evidence {
            operation,
            is_left,
            other: &other,
            wanted: &wanted,
        };
        let kept = evidence.narrow(&self.get(operand), heap);
        let kept = self.intern(kept, heap);
        self.narrowed.insert(key, kept);
        kept
    }

    /// Replaces [`Value::Unset`] by `instead`, and says whether it was there.
    pub fn without_unset(
        &mut self,
        value: Value,
        instead: Option<Value>,
        heap: &mut Heap,
    ) -> (Option<Value>, bool) {
        if !value.is_abstract() && value != Value::Unset
            || !self.get(value).exact.contains(&Value::Unset)
        {
            return (Some(value), false);
        }
        let mut set = self.get(value).into_owned();
        set.exact.retain(|value| *value != Value::Unset);
        set.exact.extend(instead);
        (self.intern(set, heap), true)
    }

    /// As [`Heap::assigned`].
    pub fn assigned(&mut self, old: Value, new: Value, heap: &mut Heap) -> Value {
        if !old.is_abstract() && !new.is_abstract() || !heap.catalog.shows_origins {
            return heap.assigned(old, new);
        }
        let (olds, news) = (self.get(old), self.get(new));
        let may_be_empty = |part: Part| match part {
            Part::Exact(Value::List(id)) => heap.list(id).items.is_empty(),
            Part::Lists(lists) => lists.fewest == 0,
            _ => false,
        };
        let (empty, rest): (Vec<Part>, Vec<Part>) =
            news.parts().partition(|&part| may_be_empty(part));
        if empty.is_empty() {
            return new;
        }
        let mut stored = AbstractValue::default();
        rest.into_iter().for_each(|part| stored.add(part));
        for (old, new) in olds
            .parts()
            .flat_map(|old| empty.iter().map(move |&new| (old, new)))
        {
            match (old, new) {
                (Part::Exact(old), Part::Exact(new)) => stored.exact.push(heap.assigned(old, new)),
                _ => {
                    let any = matches!(old, Part::Anything)
                        .then(|| Cow::Owned(Lists::any(&heap.catalog)));
                    match (as_lists(old, heap).or(any), as_lists(new, heap)) {
                        (Some(old), Some(new)) => {
                            stored.add(Part::Lists(&new.into_owned().assigned(&old)))
                        }
                        _ => stored.add(new),
                    }
                }
            }
        }
        self.intern(stored, heap).unwrap_or(new)
    }

    /// Gives an identity to each empty list that has none.
    pub fn identified(&mut self, value: Value, identity: Identity, heap: &mut Heap) -> Value {
        if !heap.catalog.shows_origins
            || !self
                .get(value)
                .exact
                .iter()
                .any(|&one| heap.lacks_identity(one))
        {
            return value;
        }
        let mut set = self.get(value).into_owned();
        (set.exact.iter_mut()).for_each(|one| *one = heap.identified(*one, identity));
        self.intern(set, heap).unwrap_or(value)
    }

    /// Whether a value that is held somewhere can be the very same empty list as one being stored.
    pub fn may_be_same_empty_list(&self, held: Value, stored: Value, heap: &Heap) -> bool {
        let (held, stored) = (self.get(held), self.get(stored));
        let may_be_same = |held: Part, stored: Part| {
            let home = |part| match part {
                Part::Exact(value) => heap
                    .empty_list(value)
                    .map(|list| list.identity.map(|it| it.home)),
                _ => None,
            };
            let empty = |part| as_lists(part, heap).filter(|lists| lists.fewest == 0);
            match (home(held), home(stored)) {
                (Some(None), _) | (_, Some(None)) => false,
                (Some(held), Some(stored)) => held == stored,
                _ => empty(held)
                    .zip(empty(stored))
                    .is_some_and(|(a, b)| a.may_share_origins(&b)),
            }
        };
        held.parts()
            .any(|held| stored.parts().any(|stored| may_be_same(held, stored)))
    }

    /// The lists of a set that aren't empty are left out.
    pub fn empty_lists(&mut self, value: Value, heap: &mut Heap) -> Option<Value> {
        let mut empty = AbstractValue::default();
        for part in self.get(value).parts() {
            match part {
                Part::Exact(value) if heap.empty_list(value).is_some() => empty.add(part),
                Part::Lists(lists) if lists.fewest == 0 => empty.add(part),
                _ => {}
            }
        }
        if empty.is_empty() {
            None
        } else {
            self.intern(empty, heap)
        }
    }

    /// What `LIST_RANDOM` can give, and whether it can fail.
    pub fn draw_item(&mut self, from: Value, heap: &mut Heap) -> (Option<Value>, bool) {
        let (mut drawn, mut may_fail) = (AbstractValue::default(), false);
        for part in self.get(from).parts() {
            match part {
                Part::Exact(Value::List(id)) => {
                    let items = heap.list(id).items.clone();
                    let none = items.is_empty().then(List::default);
                    let lists = items.into_iter().map(|item| List::of([item])).chain(none);
                    drawn.exact.extend(lists.map(|list| heap.add_list(list)));
                }
                Part::Lists(lists) => drawn.add_all(&lists.one_of_them()),
                Part::Anything => drawn.add_all(&Lists::any(&heap.catalog).one_of_them()),
                _ => may_fail = true,
            }
        }
        (self.intern(drawn, heap), may_fail)
    }

    /// A counter after one more, where values below `from` stay as they are.
    pub fn counted(&mut self, count: Value, from: i32, heap: &mut Heap) -> Value {
        let operand = [count, Value::Int(from), Value::Bool(true)];
        let mut side = |op| self.narrow((Operation::Binary(op), true), operand, heap);
        let (staying, rising) = (side(Binary::Less), side(Binary::GreaterOrEqual));
        let risen = rising.and_then(|rising| {
            self.apply(Operation::Binary(Binary::Add), rising, Value::Int(1), heap)
                .0
        });
        staying
            .into_iter()
            .chain(risen)
            .reduce(|a, b| self.join(a, b, heap))
            .unwrap_or(count)
    }

    /// Splits a set into single values and what is left over, taking whole numbers only from
    /// `window`. Gives the set itself where that would make more than `most` pieces.
    pub fn split(
        &mut self,
        value: Value,
        window: (i32, i32),
        most: usize,
        heap: &mut Heap,
    ) -> Vec<Value> {
        let set = self.get(value).into_owned();
        if set.anything {
            return vec![value];
        }
        let mut pieces: Vec<AbstractValue> = set
            .exact
            .iter()
            .map(|&value| AbstractValue::of([value]))
            .collect();
        if let Some((low, high)) = set.ints {
            let inside = low.max(window.0)..=high.min(window.1);
            pieces.extend(
                inside
                    .take(most + 1)
                    .map(|number| AbstractValue::ints(number, number)),
            );
            pieces
                .extend((low < window.0).then(|| AbstractValue::ints(low, high.min(window.0 - 1))));
            pieces.extend(
                (high > window.1).then(|| AbstractValue::ints(low.max(window.1 + 1), high)),
            );
        }
        if pieces.len() > most {
            return vec![value];
        }
        pieces.push(AbstractValue {
            exact: Default::default(),
            ints: None,
            ..set
        });
        pieces
            .into_iter()
            .filter_map(|piece| self.intern(piece, heap))
            .collect()
    }

    /// Whether the lists of a set must hold an item, or can't. `None` if they differ.
    pub fn holds(&self, value: Value, item: u32, heap: &Heap) -> Option<bool> {
        let set = self.get(value);
        let mut answers = set.parts().map(|part| match part {
            Part::Exact(Value::List(id)) => Some(heap.list(id).has(item)),
            Part::Lists(lists) if lists.must.contains(item as usize) => Some(true),
            Part::Lists(lists) if lists.may.contains(item as usize) => None,
            Part::Anything => None,
            _ => Some(false),
        });
        let first = answers.next()??;
        answers.all(|answer| answer == Some(first)).then_some(first)
    }

    pub fn overlap(&self, a: Value, b: Value, heap: &Heap) -> bool {
        a == b || self.get(a).overlaps(&self.get(b), heap)
    }
}
