//! Abstract values: sets of values as a few constants, intervals, and bounds on a list's items.
//!
//! Each operator's result holds every value that the exact operator could give, and perhaps more.
//! See Miné, "Tutorial on static inference of numeric invariants by abstract interpretation" (2017).

mod lists;
mod narrow;
mod numbers;
mod scale;
mod table;
#[cfg(test)]
mod tests;
mod transfer;

use std::collections::BTreeSet;

use smallvec::SmallVec;

pub use self::lists::Lists;
pub use self::numbers::COUNTING_STEP;
use self::scale::is_large;
pub use self::table::AbstractValues;
pub use self::transfer::Operation;
use crate::machine::{Domain, Heap, ItemId, Program, Type, Value};
use crate::verify::tuning::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AbstractValue {
    pub exact: SmallVec<[Value; 4]>,
    /// `i32::MIN` and `i32::MAX` stand for "without bound".
    pub ints: Option<(i32, i32)>,
    /// As positions on the line of floats; see [`scale::position`].
    floats: Option<(i32, i32)>,
    pub any_text: bool,
    pub lists: Option<Box<Lists>>,
    /// Whatever the game supplies, which is taken to be of a type that the story can use.
    pub anything: bool,
}

#[derive(Clone, Copy, Debug)]
enum Part<'a> {
    Exact(Value),
    Ints(i32, i32),
    Floats(i32, i32),
    AnyText,
    Lists(&'a Lists),
    Anything,
}

impl AbstractValue {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self {
            exact: values.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn ints(low: i32, high: i32) -> Self {
        Self::from(Part::Ints(low, high))
    }

    pub fn from_domain(domain: &Domain) -> Self {
        match *domain {
            Domain::OneOf(ref values) => Self::of(values.iter().copied()),
            Domain::Ints(low, high) => Self::ints(low, high),
            Domain::Floats(low, high) => {
                Part::Floats(scale::position(low), scale::position(high)).into()
            }
            Domain::Anything => Part::Anything.into(),
        }
    }

    /// What the game may supply, where the language may fix the type of that.
    pub fn from_game(domain: &Domain, fixed_type: Option<Type>, program: &Program) -> Self {
        let floats = |low, high| Self::from_domain(&Domain::Floats(low, high));
        match (domain, fixed_type) {
            (Domain::Anything, Some(Type::Bool)) => either(true, true),
            (Domain::Anything, Some(Type::Float)) => floats(f32::NEG_INFINITY, f32::INFINITY),
            (Domain::Anything, Some(Type::Text)) => Self::any_text(),
            (&Domain::Ints(low, high), _) if program.has_only_floats => {
                match low.abs_diff(high) < MAX_LISTED as u32 {
                    true => Self::of((low..=high).map(|number| Value::float(number as f32))),
                    false => floats(low as f32, high as f32),
                }
            }
            (Domain::OneOf(values), _) => Self::of(values.iter().map(|&one| program.adopt(one))),
            _ => Self::from_domain(domain),
        }
    }

    pub fn any_text() -> Self {
        Part::AnyText.into()
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        (self.exact.iter().copied().map(Part::Exact))
            .chain(self.ints.map(|(low, high)| Part::Ints(low, high)))
            .chain(self.floats.map(|(low, high)| Part::Floats(low, high)))
            .chain(self.any_text.then_some(Part::AnyText))
            .chain(self.lists.as_deref().map(Part::Lists))
            .chain(self.anything.then_some(Part::Anything))
    }

    pub fn is_empty(&self) -> bool {
        self.parts().next().is_none()
    }

    /// Whether it holds values of the story's that `exact` doesn't list.
    pub fn has_ranges(&self) -> bool {
        self.parts()
            .any(|part| !matches!(part, Part::Exact(_) | Part::Anything))
    }

    pub fn has_float_range(&self) -> bool {
        self.floats.is_some()
    }

    /// Whether a counter with these values may pass the largest or least whole number.
    pub fn may_wrap(&self) -> bool {
        let near = |(low, high)| {
            (low, high) == (i32::MIN, i32::MAX)
                || [low, high].into_iter().any(|end| {
                    is_large(end) && !(self.ints.is_some() && [i32::MIN, i32::MAX].contains(&end))
                })
        };
        !self.anything && self.span(Type::Int).is_some_and(near)
    }

    /// Whether `exact` holds all that there is.
    pub fn is_listed(&self) -> bool {
        self.parts().all(|part| matches!(part, Part::Exact(_)))
    }

    fn add(&mut self, part: Part) {
        let hull = |range: &mut Option<(i32, i32)>, low: i32, high: i32| {
            *range = Some(range.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
        };
        match part {
            Part::Exact(value) => self.exact.push(value),
            Part::Ints(low, high) => {
                let ends = self.ints.into_iter().chain([(low, high)]);
                let ends = ends.flat_map(<[i32; 2]>::from);
                // Counting is assumed not to overflow, but not from so near the limit.
                let counts_past = |limit: i32| {
                    ends.clone().any(|end| end == limit)
                        && ends
                            .clone()
                            .any(|end| end != limit && is_large(end) && (end < 0) == (limit < 0))
                };
                let wraps = counts_past(i32::MAX) || counts_past(i32::MIN);
                let (low, high) = if wraps {
                    (i32::MIN, i32::MAX)
                } else {
                    (low, high)
                };
                hull(&mut self.ints, low, high);
            }
            Part::Floats(low, high) => {
                let ends = self.floats.into_iter().chain([(low, high)]);
                let mut ends = ends.flat_map(<[i32; 2]>::from);
                // A count without bound mustn't swallow a number that is really that large.
                let swallows = ends.clone().any(scale::has_leapt)
                    && ends.any(|end| scale::float_at(end).is_infinite());
                let high = if swallows { scale::NAN_POSITION } else { high };
                hull(&mut self.floats, low, high)
            }
            Part::AnyText => self.any_text = true,
            Part::Lists(more) => match &mut self.lists {
                Some(lists) => lists.join(more),
                None => self.lists = Some(Box::new(more.clone())),
            },
            Part::Anything => self.anything = true,
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.parts().for_each(|part| self.add(part));
    }

    /// Gives equal sets one form, and a bounded size.
    fn normalise(&mut self, heap: &Heap) {
        self.exact.sort_unstable();
        self.exact.dedup();
        if self.anything {
            // The game is taken to supply what fits, but the story's own values may not. So their
            // types stay, which is all that they add.
            let kinds: Vec<Type> = self.parts().filter_map(Part::kind).collect();
            let own = kinds
                .into_iter()
                .filter(|kind| !matches!(kind, Type::Nothing | Type::Target));
            own.collect::<BTreeSet<_>>()
                .into_iter()
                .for_each(|kind| self.add_all(&transfer::any_of(kind, heap)));
            self.exact.sort_unstable();
            self.exact.dedup();
        }
        for (kind, is_summed) in [
            (Type::Int, self.ints.is_some()),
            (Type::Float, self.floats.is_some()),
            (Type::Text, self.any_text),
            (Type::List, self.lists.is_some()),
        ] {
            if is_summed || self.count(kind) > MAX_LISTED {
                self.sum_up(kind, heap);
            }
        }
        if let Some((low, high)) = self
            .ints
            .take_if(|range| range.0.abs_diff(range.1) < MAX_LISTED as u32)
        {
            self.exact.extend((low..=high).map(Value::Int));
        }
        if let Some((only, _)) = self.floats.take_if(|range| range.0 == range.1) {
            self.exact.push(Value::float(scale::float_at(only)));
        }
        self.exact.sort_unstable();
    }

    fn count(&self, kind: Type) -> usize {
        self.exact
            .iter()
            .filter(|value| value.kind() == kind)
            .count()
    }

    /// Replaces the listed values of one type by something that covers them.
    fn sum_up(&mut self, kind: Type, heap: &Heap) {
        for value in std::mem::take(&mut self.exact) {
            match value {
                _ if value.kind() != kind => self.exact.push(value),
                Value::Int(number) => self.add(Part::Ints(number, number)),
                Value::Float(bits) => {
                    let at = scale::position(f32::from_bits(bits));
                    self.add(Part::Floats(at, at));
                }
                Value::List(id) => {
                    self.add(Part::Lists(&Lists::exactly(heap.list(id), &heap.catalog)))
                }
                _ => self.any_text = true,
            }
        }
    }

    /// Lets a set that has grown from `old` jump ahead, so that a loop soon stops changing it.
    /// A bound goes to the next of the sorted `stops`.
    fn widen(&mut self, old: &Self, stops: &[i32], heap: &Heap) {
        for kind in [Type::Int, Type::Float] {
            if let (Some(before), Some(now)) = (old.span(kind), self.span(kind)) {
                let wider = scale::widen(kind, before, now, stops);
                if wider != now {
                    self.add(if kind == Type::Int {
                        Part::Ints(wider.0, wider.1)
                    } else {
                        Part::Floats(wider.0, wider.1)
                    });
                }
            }
        }
        let has_several =
            |value: &Value| matches!(value, Value::List(id) if heap.list(*id).items.len() > 1);
        let is_growing = self.count(Type::List) > old.count(Type::List);
        if is_growing && self.count(Type::List) > MAX_GROWING && self.exact.iter().any(has_several)
        {
            self.sum_up(Type::List, heap);
        }
        if let (Some(lists), Some(old)) = (&mut self.lists, &old.lists) {
            lists.widen(old);
        }
    }

    /// The hull of the whole numbers, or of the floats' positions.
    fn span(&self, kind: Type) -> Option<(i32, i32)> {
        let spans = self.parts().filter_map(|part| match (kind, part) {
            (Type::Int, Part::Ints(low, high)) | (Type::Float, Part::Floats(low, high)) => {
                Some((low, high))
            }
            (Type::Int, Part::Exact(Value::Int(number))) => Some((number, number)),
            (Type::Float, Part::Exact(Value::Float(bits))) => {
                Some(scale::position(f32::from_bits(bits))).map(|at| (at, at))
            }
            _ => None,
        });
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn int_span(&self) -> Option<(i32, i32)> {
        if self.anything {
            Some((i32::MIN, i32::MAX))
        } else {
            self.span(Type::Int)
        }
    }

    /// The least and the greatest value, if all are numbers.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        let mut bounds = (f64::INFINITY, f64::NEG_INFINITY);
        for part in self.parts() {
            let range = numbers::Range::of(part).filter(|range| !range.may_be_nan)?;
            bounds = (bounds.0.min(range.low), bounds.1.max(range.high));
        }
        Some(bounds)
    }

    pub fn may_be_list(&self) -> bool {
        self.anything || self.lists.is_some() || self.count(Type::List) > 0
    }

    /// The size of the largest of the story's lists in it.
    pub fn most_items(&self, heap: &Heap) -> usize {
        let sizes = self.parts().map(|part| match part {
            Part::Exact(Value::List(id)) => heap.list(id).items.len(),
            Part::Lists(lists) => lists.most,
            _ => 0,
        });
        sizes.max().unwrap_or(0)
    }

    /// Whether one of its lists may hold two items of the same value.
    pub fn may_tie(&self, heap: &Heap) -> bool {
        let lists = self
            .parts()
            .filter_map(|part| transfer::as_lists(part, heap));
        lists.filter(|lists| lists.most > 1).any(|lists| {
            let values = lists
                .may
                .ones()
                .map(|item| heap.catalog.value(item as ItemId));
            !values.is_sorted_by(|a, b| a < b)
        })
    }

    pub fn only_ints(&self) -> bool {
        self.parts()
            .all(|part| matches!(part, Part::Exact(Value::Int(_)) | Part::Ints(..)))
    }

    /// False only if no value is in both.
    fn overlaps(&self, other: &Self, heap: &Heap) -> bool {
        self.parts()
            .any(|a| other.parts().any(|b| a.overlaps(b, heap)))
    }

    /// For a writer, if that can be done briefly: "0", "1, 2 or 3", "from 0 to 99".
    pub fn describe(&self, program: &Program, heap: &Heap) -> Option<String> {
        const MAX_NAMED: usize = 4;
        let mut values: Vec<_> = self
            .exact
            .iter()
            .filter(|&&value| value != Value::Unset)
            .collect();
        values.sort_by(|a, b| {
            a.number()
                .partial_cmp(&b.number())
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let names: Vec<String> = values
            .iter()
            .map(|&&value| heap.describe(value, program))
            .collect();
        match names.split_last() {
            Some((last, [])) if self.is_listed() => Some(last.clone()),
            Some((last, rest)) if self.is_listed() && names.len() <= MAX_NAMED => {
                Some(format!("{} or {last}", rest.join(", ")))
            }
            _ => match <[f64; 2]>::from(self.bounds()?).map(describe_bound) {
                [Some(low), Some(high)] => Some(format!("from {low} to {high}")),
                [Some(low), None] => Some(format!("{low} or more")),
                [None, high] => high.map(|high| format!("{high} or less")),
            },
        }
    }
}

/// A bound is an integer or a 32-bit float, whose digits as a 64-bit one are mostly noise.
fn describe_bound(bound: f64) -> Option<String> {
    bound.is_finite().then(|| match bound as i32 {
        whole if f64::from(whole) == bound => whole.to_string(),
        _ => crate::machine::print_float(bound as f32),
    })
}

impl From<Part<'_>> for AbstractValue {
    fn from(part: Part) -> Self {
        let mut set = Self::default();
        set.add(part);
        set
    }
}

impl Part<'_> {
    fn kind(self) -> Option<Type> {
        match self {
            Self::Exact(value) => Some(value.kind()),
            Self::Ints(..) => Some(Type::Int),
            Self::Floats(..) => Some(Type::Float),
            Self::AnyText => Some(Type::Text),
            Self::Lists(_) => Some(Type::List),
            Self::Anything => None,
        }
    }

    fn overlaps(self, other: Self, heap: &Heap) -> bool {
        match (self, other) {
            (Self::Anything, _) | (_, Self::Anything) | (Self::AnyText, Self::AnyText) => true,
            (Self::Exact(a), Self::Exact(b)) => a == b,
            (_, Self::Exact(_)) => other.overlaps(self, heap),
            (Self::Exact(Value::Int(number)), Self::Ints(low, high)) => {
                (low..=high).contains(&number)
            }
            (Self::Exact(Value::Float(bits)), Self::Floats(low, high)) => {
                (low..=high).contains(&scale::position(f32::from_bits(bits)))
            }
            (Self::Exact(Value::Text(_)), Self::AnyText) => true,
            (Self::Exact(Value::List(id)), Self::Lists(lists)) => {
                lists.may_equal(&Lists::exactly(heap.list(id), &heap.catalog))
            }
            (Self::Ints(a, b), Self::Ints(c, d)) | (Self::Floats(a, b), Self::Floats(c, d)) => {
                a <= d && c <= b
            }
            (Self::Lists(a), Self::Lists(b)) => a.may_equal(b),
            _ => false,
        }
    }
}

fn either(may_be_true: bool, may_be_false: bool) -> AbstractValue {
    let outcomes = [(false, may_be_false), (true, may_be_true)].into_iter();
    AbstractValue::of(
        outcomes
            .filter(|outcome| outcome.1)
            .map(|outcome| Value::Bool(outcome.0)),
    )
}
