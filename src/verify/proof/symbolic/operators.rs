//! The operators on numbers and lists, bit by bit. A test holds each against the exact operator.

use std::collections::BTreeMap;

use super::encode::{Encoded, Encoder, Items};
use super::kind::{EXACT_FLOATS, Kind};
use super::sets::Set;
use super::words::Word;
use crate::machine::{Binary, ItemId, Unary};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::ExprId;
use crate::verify::tuning::*;

impl Encoder<'_> {
    /// `and`, `or` and `not`, where one sure operand can settle the result.
    pub fn logic(&mut self, operation: Operation, [left, right]: [ExprId; 2]) -> Option<Encoded> {
        let sets = self.sets;
        let is_or = match operation {
            Operation::Unary(Unary::Truth) => return Some(self.truth(left)),
            Operation::Unary(Unary::Not) => {
                let holds = self.truth(left);
                return Some(self.inherit(self.flag(sets.not(holds.word.bit(0))), &[&holds]));
            }
            Operation::Binary(op @ (Binary::And | Binary::Or)) => op == Binary::Or,
            _ => return None,
        };
        let [a, b] = [left, right].map(|operand| self.truth(operand));
        let settles = |one: &Encoded| {
            sets.without(
                &sets.same(one.word.bit(0), &sets.constant(is_or)),
                &one.vague,
            )
        };
        let settled = sets.or(&settles(&a), &settles(&b));
        let mut result = self.inherit(
            self.flag(sets.same(&settled, &sets.constant(is_or))),
            &[&a, &b],
        );
        result.vague = sets.without(&result.vague, &settled);
        Some(result)
    }

    /// The result where no operand is vague.
    pub fn operate(
        &self,
        operation: Operation,
        operands: [ExprId; 2],
        [a, b]: [&Encoded; 2],
        result: ExprId,
    ) -> Option<Encoded> {
        let [left, right] = operands.map(|operand| self.usage.kind(operand));
        // A small result alone doesn't make a count: two large numbers can wrap to one.
        let is_count = operands
            .iter()
            .chain([&result])
            .all(|&id| self.usage.counts[id as usize]);
        match (operation, left, right) {
            _ if a.vague.is_all() => None,
            (Operation::Unary(op), Kind::List { .. }, _) => self.on_list(op, &a.items),
            (Operation::Unary(op), Kind::Number { .. }, _) => {
                let has_floats = left.has_floats() || self.usage.kind(result).has_floats();
                let word = match op {
                    Unary::Negate => self.sets.subtract(&self.sets.number(0), &a.word),
                    Unary::Floor | Unary::Ceiling | Unary::Round | Unary::Seed => a.word.clone(),
                    Unary::ToInt | Unary::ToNearestInt | Unary::ToFloat => a.word.clone(),
                    _ => return None,
                };
                Some(self.rounded(word, has_floats, &[]))
            }
            (
                Operation::Binary(op @ (Binary::Add | Binary::Subtract)),
                _,
                &Kind::Number {
                    range: (low, high), ..
                },
            ) if b.vague.is_all() && a.vague.is_empty() && is_count => {
                let steps = if op == Binary::Add {
                    [low, high]
                } else {
                    [-high, -low]
                };
                let [at_least, at_most] =
                    steps.map(|step| Some(self.sets.add(&a.word, &self.sets.number(step))));
                matches!(left, Kind::Number { .. }).then(|| Encoded {
                    at_least,
                    at_most,
                    ..self.unknown()
                })
            }
            _ if b.vague.is_all() => None,
            (Operation::Binary(op), Kind::List { .. }, Kind::List { .. }) => {
                self.on_lists(op, &a.items, &b.items)
            }
            (Operation::Binary(op), Kind::Number { .. }, Kind::Number { .. }) => {
                let mut result =
                    self.on_numbers(op, [left, right], [&a.word, &b.word], is_count)?;
                result.at_most.take_if(|_| !a.vague.is_empty());
                Some(result)
            }
            (Operation::Binary(Binary::Equal | Binary::NotEqual), Kind::Rank, _) => None,
            (Operation::Binary(op), Kind::Rank, Kind::Rank) => self.compare(op, &a.word, &b.word),
            (
                Operation::Binary(op @ (Binary::Equal | Binary::NotEqual)),
                Kind::Code {
                    is_uniform: true, ..
                },
                Kind::Code {
                    is_uniform: true, ..
                },
            ) => self.compare(op, &a.word, &b.word),
            _ => None,
        }
    }

    fn compare(&self, op: Binary, a: &Word, b: &Word) -> Option<Encoded> {
        let sets = self.sets;
        Some(self.flag(match op {
            Binary::Equal => sets.equal(a, b),
            Binary::NotEqual => sets.not(&sets.equal(a, b)),
            Binary::Less => sets.less(a, b),
            Binary::Greater => sets.less(b, a),
            Binary::LessOrEqual => sets.not(&sets.less(b, a)),
            Binary::GreaterOrEqual => sets.not(&sets.less(a, b)),
            _ => return None,
        }))
    }

    fn on_numbers(
        &self,
        op: Binary,
        kinds: [&Kind; 2],
        [a, b]: [&Word; 2],
        is_count: bool,
    ) -> Option<Encoded> {
        let (sets, has_floats) = (self.sets, kinds.iter().any(|kind| kind.has_floats()));
        let [left, right] = [kinds[0].range()?, kinds[1].range()?];
        let size = |(low, high): (i64, i64)| low.abs().max(high.abs());
        // The sets of a product or a quotient grow with the smaller number, or with the divisor.
        let is_small = |range| size(range) <= MAX_FACTOR;
        let word = match op {
            // Left whole, a sum that would overflow falls outside its range, where no play is taken to come.
            Binary::Add if is_count && !has_floats => return Some(self.number(sets.add(a, b))),
            Binary::Subtract if is_count && !has_floats => {
                return Some(self.number(sets.subtract(a, b)));
            }
            Binary::Add => sets.add(a, b),
            Binary::Subtract => sets.subtract(a, b),
            Binary::Min => sets.least(a, b),
            Binary::Max => sets.greatest(a, b),
            Binary::Multiply if is_small(left) || is_small(right) => sets.multiply(a, b),
            Binary::Divide if has_floats => return None,
            Binary::Divide | Binary::Remainder
                if is_small(right) || size(left) <= MAX_FACTOR.pow(2) =>
            {
                let (quotient, remainder) = sets.divide(a, b);
                let word = if op == Binary::Divide {
                    quotient
                } else {
                    remainder
                };
                let mut result = self.rounded(word, has_floats, &[a, b]);
                result.vague = sets.or(&result.vague, &sets.not(&sets.is_nonzero(b)));
                return Some(result);
            }
            Binary::Divide if left.0 >= 0 && right.0 >= 2 => {
                return Some(Encoded {
                    at_most: Some(a.halved()),
                    ..self.unknown()
                });
            }
            _ => return self.compare(op, a, b),
        };
        Some(self.rounded(word, has_floats, &[a, b]))
    }

    /// Whole numbers wrap, and large floats lose digits.
    fn rounded(&self, word: Word, has_floats: bool, operands: &[&Word]) -> Encoded {
        let sets = self.sets;
        let words = operands
            .iter()
            .copied()
            .chain([&word])
            .filter(|_| has_floats);
        Encoded {
            vague: sets.not(&sets.all(words.map(|word| sets.within(word, EXACT_FLOATS)))),
            ..self.number(word.clone().cut(i32::BITS as usize))
        }
    }

    fn on_list(&self, op: Unary, items: &Items) -> Option<Encoded> {
        let (sets, catalog) = (self.sets, &self.heap.catalog);
        let held = items.iter().map(|(&item, held)| (item, held));
        Some(match op {
            Unary::ListCount => {
                let count = |sum: Word, held: &Set| sets.add(&sum, &sets.flag(held.clone()));
                self.number(items.values().rev().fold(sets.number(0), count))
            }
            // Items are numbered by value, so the last that is held has the greatest.
            Unary::ListValue => self.number(held.fold(sets.number(0), |below, (item, held)| {
                sets.choose_word(held, &sets.number(catalog.value(item).into()), &below)
            })),
            Unary::ListAll | Unary::ListInvert => self.origins_of(items, op == Unary::ListInvert),
            Unary::ListMin => self.first_of(held.collect()),
            Unary::ListMax => self.first_of(held.rev().collect()),
            _ => return None,
        })
    }

    /// An empty list has the origins that it has taken on, which the bits don't tell.
    fn origins_of(&self, items: &Items, inverts: bool) -> Encoded {
        let (sets, catalog) = (self.sets, &self.heap.catalog);
        let mut origins: BTreeMap<u32, Set> = BTreeMap::new();
        for (&item, held) in items.iter().rev() {
            let has = origins
                .entry(catalog.origin(item))
                .or_insert(sets.constant(false));
            *has = sets.or(has, held);
        }
        let mut all = self.list(Items::new());
        for (&origin, has) in &origins {
            for &item in catalog.items_of(origin) {
                let held = items.get(&item).filter(|_| inverts);
                all.items.insert(
                    item,
                    held.map_or(has.clone(), |held| sets.without(has, held)),
                );
            }
        }
        all.vague = sets.not(&sets.any(origins.into_values()));
        all
    }

    /// Which of two items with one value wins depends on the order in which they were added.
    fn first_of(&self, items: Vec<(ItemId, &Set)>) -> Encoded {
        let (sets, catalog) = (self.sets, &self.heap.catalog);
        let (mut first, mut has_earlier) = (self.list(Items::new()), sets.constant(false));
        for ties in items.chunk_by(|a, b| catalog.value(a.0) == catalog.value(b.0)) {
            let mut has_tie = sets.constant(false);
            for &(item, held) in ties {
                let is_first = sets.without(held, &has_earlier);
                first.vague = sets.or(&first.vague, &sets.and(&is_first, &has_tie));
                has_tie = sets.or(&has_tie, held);
                first.items.insert(item, is_first);
            }
            has_earlier = sets.or(&has_earlier, &has_tie);
        }
        first
    }

    /// For each item that either list may hold, whether the one does and whether the other does.
    fn side_by_side(&self, a: &Items, b: &Items) -> Vec<(ItemId, Set, Set)> {
        let held = |items: &Items, item| {
            items
                .get(item)
                .cloned()
                .unwrap_or(self.sets.constant(false))
        };
        let items = a
            .keys()
            .chain(b.keys().filter(|item| !a.contains_key(item)));
        items
            .rev()
            .map(|item| (*item, held(a, item), held(b, item)))
            .collect()
    }

    pub fn same_items(&self, a: &Items, b: &Items) -> Set {
        let pairs = self.side_by_side(a, b).into_iter();
        self.sets.all(pairs.map(|(_, a, b)| self.sets.same(&a, &b)))
    }

    fn on_lists(&self, op: Binary, a: &Items, b: &Items) -> Option<Encoded> {
        let (sets, pairs) = (self.sets, self.side_by_side(a, b));
        let each = |combine: &dyn Fn(&Set, &Set) -> Set| {
            self.list(
                pairs
                    .iter()
                    .map(|(item, a, b)| (*item, combine(a, b)))
                    .collect(),
            )
        };
        let has = || {
            let lacks_one = sets.any(pairs.iter().map(|(_, a, b)| sets.without(b, a)));
            sets.without(&sets.any(b.values().cloned()), &lacks_one)
        };
        Some(match op {
            Binary::Add => each(&|a, b| sets.or(a, b)),
            Binary::Subtract => each(&|a, b| sets.without(a, b)),
            Binary::Intersect => each(&|a, b| sets.and(a, b)),
            Binary::Has => self.flag(has()),
            Binary::Hasnt => self.flag(sets.not(&has())),
            Binary::Equal => self.flag(self.same_items(a, b)),
            Binary::NotEqual => self.flag(sets.not(&self.same_items(a, b))),
            _ => return None,
        })
    }
}
