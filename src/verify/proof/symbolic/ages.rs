//! Holds turn counts that are compared with each other in a few bits.
//!
//! Past the last number that they meet, only their order matters. So there they close ranks: one grows
//! only while the counts below it leave no gap. See Alur and Dill's regions, in "A theory of timed
//! automata" (1994).

use super::encode::Encoder;
use super::sets::{Set, Sets};
use super::usage::Usage;
use super::words::Word;
use crate::machine::{SlotKind, Value};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;

impl Usage<'_> {
    /// The two turn counts, if the expression compares two.
    pub(super) fn compared_ages(&self, form: Form) -> Option<[LocationId; 2]> {
        let age = |id| match self.automaton.expr(id).form {
            Form::Read(location)
                if self.program.slots.get(location as usize)?.kind == SlotKind::Age =>
            {
                Some(location)
            }
            _ => None,
        };
        match form {
            Form::Apply(Operation::Binary(op), left, right) if op.is_comparison() => {
                Some([age(left)?, age(right)?])
            }
            _ => None,
        }
    }

    /// The ceilings have been found as if these comparisons weren't there.
    pub(super) fn order_ages(&mut self) {
        let (automaton, program) = (self.automaton, self.program);
        let pairs = automaton
            .exprs
            .iter()
            .filter_map(|expr| self.compared_ages(expr.form));
        let mut ages: Vec<LocationId> = pairs.flatten().collect();
        ages.sort_unstable();
        ages.dedup();
        let mut bounds: Vec<_> = ages
            .iter()
            .map(|&age| self.needs[age as usize].ceiling)
            .collect();
        let above = |value: Value| value.number().map(|it| it as i64 + 1);
        bounds.extend(
            ages.iter()
                .map(|&age| above(program.slots[age as usize].initial)),
        );
        for action in automaton.actions.iter().filter(|_| !ages.is_empty()) {
            if let Action::Assign(pairs) = action {
                let is_set = |&&(to, from): &&(LocationId, ExprId)| {
                    ages.binary_search(&to).is_ok()
                        && self.as_count(from).is_none_or(|it| it.0 != to)
                };
                bounds.extend(
                    pairs
                        .iter()
                        .filter(is_set)
                        .map(|it| above(automaton.expr(it.1).value)),
                );
            }
        }
        let floor = bounds
            .into_iter()
            .try_fold(1, |floor, bound| Some(bound?.max(floor)));
        for &age in &ages {
            let needs = &mut self.needs[age as usize];
            (needs.ordered_from, needs.ceiling) = (floor, floor.map(|it| it + ages.len() as i64));
            needs.range = needs
                .range
                .map(|(low, high)| (low.min(-1), needs.ceiling.unwrap_or(high)));
        }
    }
}

impl Encoder<'_> {
    /// The states in which a turn count, whose bits are `age`, has a gap below it.
    pub(super) fn has_gap_below(&self, age: &Word, floor: i64) -> Set {
        let (sets, needs) = (self.sets, &self.usage.needs);
        let ordered = self
            .layout
            .fields
            .iter()
            .filter(|it| needs[*it.0 as usize].ordered_from.is_some());
        let words: Vec<Word> = ordered
            .map(|(_, field)| self.number_of(field, Sets::bit))
            .collect();
        sets.any((floor..=floor + words.len() as i64).map(|number| {
            let number = sets.number(number);
            let is_taken = sets.any(words.iter().map(|word| sets.equal(word, &number)));
            sets.without(&sets.less(&number, age), &is_taken)
        }))
    }
}
