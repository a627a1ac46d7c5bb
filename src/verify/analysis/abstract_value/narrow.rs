//! Works out what a result says about an operand, by trying parts of the operand on the forward
//! operator. So no operator is written a second time, backwards.

use super::scale::is_large;
use super::transfer::as_lists;
use super::{AbstractValue, COUNTING_STEP, Lists, Operation, Part};
use crate::machine::{Binary, Heap};

/// "Given the other operand, this one made the operation give one of `wanted`."
pub struct Evidence<'a> {
    pub operation: Operation,
    pub is_left: bool,
    pub other: &'a AbstractValue,
    pub wanted: &'a AbstractValue,
}

impl Evidence<'_> {
    /// The values of `operand` that fit.
    pub fn narrow(&self, operand: &AbstractValue, heap: &mut Heap) -> AbstractValue {
        let mut kept = AbstractValue::default();
        for part in operand.parts() {
            match part {
                _ if !self.allows(part, heap) => {}
                Part::Ints(low, high) => self.trim(low, high, Part::Ints, &mut kept, heap),
                Part::Floats(low, high) => self.trim(low, high, Part::Floats, &mut kept, heap),
                Part::Lists(lists) => kept.add_all(&self.settle_items(lists.clone(), heap).into()),
                _ => kept.add(part),
            }
        }
        kept
    }

    fn allows(&self, part: Part, heap: &mut Heap) -> bool {
        self.other.parts().any(|other| {
            let (left, right) = if self.is_left {
                (part, other)
            } else {
                (other, part)
            };
            let mut results = AbstractValue::default();
            heap.work += if matches!(part, Part::Exact(_)) {
                4
            } else {
                40
            };
            self.operation
                .apply_to_parts(left, right, &mut results, heap);
            results.overlaps(self.wanted, heap)
        })
    }

    /// Cuts off each end of a range for as far as no value there fits.
    fn trim(
        &self,
        low: i32,
        high: i32,
        part: fn(i32, i32) -> Part<'static>,
        kept: &mut AbstractValue,
        heap: &mut Heap,
    ) {
        let mut furthest = |from: i32, limit: i32| {
            let (from, limit) = (i64::from(from), i64::from(limit));
            let direction = (limit - from).signum();
            let mut is_ruled_out = |count: i64| {
                let to = from + (count - 1) * direction;
                !self.allows(part(from.min(to) as i32, from.max(to) as i32), heap)
            };
            let (mut out, mut unsure) = (0, (limit - from).abs() + 1);
            if unsure > 1 && is_ruled_out(1) {
                out = 1;
                while unsure - out > 1 {
                    let middle = out + (unsure - out) / 2;
                    *(if is_ruled_out(middle) {
                        &mut out
                    } else {
                        &mut unsure
                    }) = middle;
                }
            }
            (from + out * direction) as i32
        };
        let new_low = furthest(low, high);
        let new_high = furthest(high, new_low);
        // Being below another count without bound leaves a count without bound, and not one near the limit.
        let is_unbounded = |old: i32, new: i32, other: i32| {
            [i32::MIN, i32::MAX].contains(&old)
                && old.abs_diff(new) <= COUNTING_STEP as u32
                && !is_large(other)
        };
        kept.add(part(
            if is_unbounded(low, new_low, new_high) {
                low
            } else {
                new_low
            },
            if is_unbounded(high, new_high, new_low) {
                high
            } else {
                new_high
            },
        ));
    }

    /// Decides each item, and each size, whose opposite doesn't fit.
    fn settle_items(&self, mut lists: Lists, heap: &mut Heap) -> Lists {
        // Only an operator on two lists says anything about single items, and then about the other's.
        let named = self
            .other
            .parts()
            .filter_map(|part| as_lists(part, heap))
            .map(|other| other.may.clone())
            .reduce(|a, b| &a | &b);
        let is_equality = matches!(
            self.operation,
            Operation::Binary(Binary::Equal | Binary::NotEqual)
        );
        let is_told = |&item: &usize| {
            named
                .as_ref()
                .is_some_and(|named| is_equality || !self.is_left || named.contains(item))
        };
        let open: Vec<usize> = lists.may.difference(&lists.must).filter(is_told).collect();
        let mut rules_out = |lists: &Lists, change: &dyn Fn(&mut Lists)| {
            let mut trial = lists.clone();
            change(&mut trial);
            trial
                .settled()
                .is_none_or(|trial| !self.allows(Part::Lists(&trial), heap))
        };
        while lists.fewest < lists.most && rules_out(&lists, &|trial| trial.most = trial.fewest) {
            lists.fewest += 1;
        }
        while lists.fewest < lists.most && rules_out(&lists, &|trial| trial.fewest = trial.most) {
            lists.most -= 1;
        }
        for item in open {
            if rules_out(&lists, &|trial| trial.must.insert(item)) {
                lists.may.remove(item);
            } else if rules_out(&lists, &|trial| trial.may.remove(item)) {
                lists.must.insert(item);
            }
        }
        lists
    }
}
