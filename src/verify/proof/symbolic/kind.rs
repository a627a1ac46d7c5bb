//! How a set of values is written in bits.

use crate::machine::{Heap, ItemId, Value};
use crate::verify::analysis::AbstractValue;

/// Within this, floats add, multiply and compare as whole numbers do.
pub const EXACT_FLOATS: (i64, i64) = (-(1 << 23), 1 << 23);

/// Targets and texts are numbered from these on. A text that the heap lacks takes any free number.
const FIRST_TARGET: i64 = 1 << 19;
const FIRST_TEXT: i64 = 1 << 20;
const LAST_TEXT: i64 = (1 << 23) - 1;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Numbers, with `true` as 1.
    Number {
        range: (i64, i64),
        has_floats: bool,
        /// Some may not be whole or in the range, and a bit says where.
        is_partial: bool,
    },
    /// Texts or targets by their numbers, and perhaps a few other values.
    Code {
        range: (i64, i64),
        is_uniform: bool,
    },
    /// A bit for each item.
    List {
        must: Vec<ItemId>,
        may: Vec<ItemId>,
        /// It always holds exactly one.
        is_item: bool,
    },
    /// Numbers of the game's, of which only the order among themselves is kept.
    Rank,
    Unknown,
}

/// The number that stands for a value, if one does.
pub fn code(value: Value) -> Option<i64> {
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() <= EXACT_FLOATS.1 as f64;
    match value {
        Value::Target(id) => Some(FIRST_TARGET + i64::from(id)).filter(|&code| code < FIRST_TEXT),
        Value::Text(id) => Some(FIRST_TEXT + i64::from(id)).filter(|&code| code < LAST_TEXT / 2),
        Value::Float(_) => value.number().filter(is_exact).map(|number| number as i64),
        _ => value.number().map(|number| number as i64),
    }
}

pub fn hull(a: (i64, i64), b: (i64, i64)) -> (i64, i64) {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Kind {
    pub fn of(set: &AbstractValue, heap: &Heap) -> Self {
        if set.anything {
            // Two lists can be neither above, below nor equal.
            return match heap.catalog.item_count() {
                0 => Self::Rank,
                _ => Self::Unknown,
            };
        }
        // A temp that isn't declared is never read as such.
        let mut exact: Vec<Value> = (set.exact.iter().copied())
            .filter(|&value| value != Value::Unset)
            .collect();
        // No operator takes nothing, and a condition counts it as false. So it can pass for 0 or an empty list.
        let is_plain = |value: &Value| {
            value.number().is_some() || matches!(value, Value::List(_) | Value::Void)
        };
        let has_void = exact.contains(&Value::Void) && !set.any_text && exact.iter().all(is_plain);
        exact.retain(|&value| !has_void || value != Value::Void);
        let all = |is: fn(&Value) -> bool| exact.iter().all(is);
        let has_numbers = set.ints.is_some() || set.has_float_range();
        if !has_numbers && !set.any_text && all(|value| matches!(value, Value::List(_))) {
            return Self::of_lists(set, has_void, heap);
        }
        let codes = exact.iter().filter_map(|&value| code(value));
        let (coded, listed) = (codes.clone().count(), codes.map(|code| (code, code)));
        match set.lists.is_some() {
            false if !set.any_text && all(|value| value.number().is_some()) => {
                let has_floats = set.has_float_range() || !all(|it| !matches!(it, Value::Float(_)));
                let ints = set.ints.map(|(low, high)| (low.into(), high.into()));
                let floats = set.has_float_range().then(|| {
                    let (low, high) = set.bounds().unwrap_or((f64::MIN, f64::MAX));
                    (low.floor() as i64, high.ceil() as i64)
                });
                let whole = listed
                    .chain(ints)
                    .chain(floats)
                    .chain(has_void.then_some((0, 0)))
                    .reduce(hull)
                    .unwrap_or((0, 0));
                let clip = |end: i64| end.clamp(EXACT_FLOATS.0, EXACT_FLOATS.1);
                let range = if has_floats {
                    (clip(whole.0), clip(whole.1))
                } else {
                    whole
                };
                Self::Number {
                    range,
                    has_floats,
                    is_partial: floats.is_some() || coded < exact.len() || range != whole,
                }
            }
            false if !has_numbers && coded == exact.len() => {
                let are_texts = all(|value| matches!(value, Value::Text(_)));
                let any = set.any_text.then_some((FIRST_TEXT, LAST_TEXT));
                match listed.chain(any).reduce(hull) {
                    Some(range) if are_texts || !set.any_text => Self::Code {
                        range,
                        is_uniform: are_texts || all(|value| matches!(value, Value::Target(_))),
                    },
                    _ => Self::Unknown,
                }
            }
            _ => Self::Unknown,
        }
    }

    fn of_lists(set: &AbstractValue, has_void: bool, heap: &Heap) -> Self {
        let listed = set.exact.iter().filter_map(|value| match *value {
            Value::List(id) => Some(heap.list(id).items.to_vec()),
            _ => None,
        });
        let is_item = !has_void
            && listed.clone().all(|items| items.len() == 1)
            && set
                .lists
                .iter()
                .all(|lists| (lists.fewest, lists.most) == (1, 1));
        let items = |bits: &fixedbitset::FixedBitSet| bits.ones().map(|it| it as ItemId).collect();
        let summed = (set.lists.iter()).map(|lists| (items(&lists.must), items(&lists.may)));
        let joined = listed
            .map(|items| (items.clone(), items))
            .chain(summed)
            .chain(has_void.then(Default::default))
            .reduce(|(mut must, mut may): (Vec<_>, Vec<_>), other| {
                must.retain(|item| other.0.contains(item));
                may.extend(other.1);
                (must, may)
            });
        joined.map_or(Self::Unknown, |(mut must, mut may)| {
            must.sort_unstable();
            may.sort_unstable();
            may.dedup();
            Self::List { must, may, is_item }
        })
    }

    /// Of the numbers that stand for its values.
    pub fn range(&self) -> Option<(i64, i64)> {
        match *self {
            Self::Number { range, .. } | Self::Code { range, .. } => Some(range),
            _ => None,
        }
    }

    pub fn is_partial(&self) -> bool {
        matches!(
            self,
            Self::Number {
                is_partial: true,
                ..
            }
        )
    }

    pub fn is_mixed(&self) -> bool {
        matches!(
            self,
            Self::Code {
                is_uniform: false,
                ..
            }
        )
    }

    pub fn is_whole(&self) -> bool {
        matches!(
            self,
            Self::Number {
                has_floats: false,
                ..
            }
        )
    }

    pub fn has_floats(&self) -> bool {
        matches!(
            self,
            Self::Number {
                has_floats: true,
                ..
            }
        )
    }
}
