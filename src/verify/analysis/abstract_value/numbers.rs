//! Arithmetic on ranges of numbers.

use super::scale::{INFINITY_POSITION, NAN_POSITION, float_at, position};
use super::{AbstractValue, Part, either};
use crate::machine::{Binary, Unary, Value};

/// Adding at most this much at a time is counting, which is assumed not to overflow.
pub const COUNTING_STEP: f64 = 65_536.0;

pub fn any_float() -> Part<'static> {
    Part::Floats(position(f32::NEG_INFINITY), NAN_POSITION)
}

#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    pub is_float: bool,
    pub may_be_nan: bool,
}

impl Range {
    pub(super) fn of(part: Part) -> Option<Self> {
        let (low, high, is_float, may_be_nan) = match part {
            Part::Exact(Value::Float(bits)) => {
                let at = position(f32::from_bits(bits));
                return Self::of(Part::Floats(at, at));
            }
            Part::Exact(value) => (value.number()?, value.number()?, false, false),
            Part::Ints(low, high) => {
                let low = if low == i32::MIN {
                    f64::NEG_INFINITY
                } else {
                    low.into()
                };
                let high = if high == i32::MAX {
                    f64::INFINITY
                } else {
                    high.into()
                };
                (low, high, false, false)
            }
            Part::Floats(low, high) => {
                let bound = |at: i32| f64::from(float_at(at.min(INFINITY_POSITION)));
                (bound(low), bound(high), true, high == NAN_POSITION)
            }
            _ => return None,
        };
        Some(Self {
            low,
            high,
            is_float,
            may_be_nan,
        })
    }

    /// The least and greatest value itself, where a missing bound is the type's.
    fn real(self, as_float: bool) -> (f64, f64) {
        let clamp = |bound: f64| {
            if self.is_float {
                bound
            } else {
                bound.clamp(i32::MIN.into(), i32::MAX.into())
            }
        };
        let round = |bound: f64| {
            if as_float {
                f64::from(bound as f32)
            } else {
                bound
            }
        };
        (round(clamp(self.low)), round(clamp(self.high)))
    }

    pub fn may_be(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn may_be_true(self) -> bool {
        self.low != 0.0 || self.high != 0.0 || self.may_be_nan
    }

    /// Whether it may not fit in an `Int`. A missing bound comes from counting, which is assumed
    /// not to get that far.
    pub fn may_overflow(self) -> bool {
        let is_beyond = |bound: f64| bound.abs() >= f64::from(i32::MAX);
        let is_known = |bound: f64| bound.is_finite() || self.low == self.high;
        self.may_be_nan
            || [self.low, self.high]
                .into_iter()
                .any(|bound| is_known(bound) && is_beyond(bound))
    }

    fn is_step(self) -> bool {
        self.low >= -COUNTING_STEP && self.high <= COUNTING_STEP
    }

    fn is_unbounded(self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }
}

pub fn unary(op: Unary, a: Range) -> Option<AbstractValue> {
    let (low, high) = a.real(false);
    let made = |low, high| Some(make(a.is_float, [low, high], a.may_be_nan));
    match op {
        Unary::Truth => Some(either(a.may_be_true(), a.may_be(0.0))),
        Unary::Not => Some(either(a.may_be(0.0), a.may_be_true())),
        Unary::Negate if a.is_float => made(-high, -low),
        Unary::Negate => Some(counted(-a.high, -a.low)),
        Unary::Floor => made(low.floor(), high.floor()),
        Unary::Ceiling => made(low.ceil(), high.ceil()),
        Unary::Round => made(low.round_ties_even(), high.round_ties_even()),
        Unary::ToNearestInt => Some(counted(low.round_ties_even(), high.round_ties_even())),
        Unary::ToInt if !a.may_be_nan => Some(AbstractValue::ints(low as i32, high as i32)),
        Unary::ToFloat => Some(make(true, [low, high], a.may_be_nan)),
        _ => None,
    }
}

pub fn binary(op: Binary, a: Range, b: Range) -> Option<AbstractValue> {
    let is_float = a.is_float || b.is_float;
    let nan = a.may_be_nan || b.may_be_nan;
    let ((a_low, a_high), (b_low, b_high)) = (a.real(is_float), b.real(is_float));
    let corners = |f: fn(f64, f64) -> f64, (low, high): (f64, f64)| {
        [
            f(a_low, low),
            f(a_low, high),
            f(a_high, low),
            f(a_high, high),
        ]
    };
    let whole = (b_low, b_high);
    let overlap = a_low <= b_high && b_low <= a_high;
    let differ = nan || a_low < b_high || b_low < a_high;
    let is_counting =
        !is_float && (a.is_step() && b.is_unbounded() || b.is_step() && a.is_unbounded());
    let infinite = is_float && (a.is_unbounded() || b.is_unbounded());
    // A sum that can double is no count, and NaN sets it apart from one.
    let leaps = infinite && !a.is_step() && !b.is_step();
    Some(match op {
        Binary::Equal => either(overlap, differ),
        Binary::NotEqual => either(differ, overlap),
        Binary::Less => either(a_low < b_high, nan || a_high >= b_low),
        Binary::LessOrEqual => either(a_low <= b_high, nan || a_high > b_low),
        Binary::Greater => binary(Binary::Less, b, a)?,
        Binary::GreaterOrEqual => binary(Binary::LessOrEqual, b, a)?,
        Binary::And => either(
            a.may_be_true() && b.may_be_true(),
            a.may_be(0.0) || b.may_be(0.0),
        ),
        Binary::Or => either(
            a.may_be_true() || b.may_be_true(),
            a.may_be(0.0) && b.may_be(0.0),
        ),
        Binary::Min => make(is_float, [a_low.min(b_low), a_high.min(b_high)], nan),
        Binary::Max => make(is_float, [a_low.max(b_low), a_high.max(b_high)], nan),
        Binary::Add if is_counting => counted(a.low + b.low, a.high + b.high),
        Binary::Subtract if is_counting => counted(a.low - b.high, a.high - b.low),
        Binary::Add => make(is_float, corners(|a, b| a + b, whole), nan || leaps),
        Binary::Subtract => make(is_float, corners(|a, b| a - b, whole), nan || leaps),
        Binary::Multiply => {
            // Also sets a product without bound apart from a count without bound.
            let nan = nan || infinite;
            make(is_float, corners(|a, b| a * b, whole), nan)
        }
        Binary::Divide if is_float && b.may_be(0.0) => return None,
        Binary::Divide if is_float => make(true, corners(|a, b| a / b, whole), nan),
        Binary::Divide => {
            let sides = [(b_low, b_high.min(-1.0)), (b_low.max(1.0), b_high)].into_iter();
            let sides = sides.filter(|side| side.0 <= side.1);
            make(
                false,
                sides.flat_map(|side| corners(|a, b| (a / b).trunc(), side)),
                false,
            )
        }
        Binary::Remainder if is_float => {
            let largest = b_low.abs().max(b_high.abs());
            let nan = nan || infinite || b.may_be(0.0);
            make(
                true,
                [a_low.clamp(-largest, 0.0), a_high.clamp(0.0, largest)],
                nan,
            )
        }
        Binary::Remainder => remainder((a_low, a_high), whole),
        _ => return None,
    })
}

fn remainder((low, high): (f64, f64), divisor: (f64, f64)) -> AbstractValue {
    let largest = divisor.0.abs().max(divisor.1.abs()) - 1.0;
    if largest < 0.0 {
        return AbstractValue::default();
    }
    let in_one_round = low >= 0.0 && (low / divisor.0).trunc() == (high / divisor.0).trunc();
    match divisor.0 == divisor.1 && in_one_round {
        true => make(false, [low % divisor.0, high % divisor.0], false),
        false => make(
            false,
            [low.clamp(-largest, 0.0), high.clamp(0.0, largest)],
            false,
        ),
    }
}

/// Whole numbers that are taken not to overflow.
fn counted(low: f64, high: f64) -> AbstractValue {
    AbstractValue::ints(low as i32, high as i32)
}

/// The hull of some results.
fn make(is_float: bool, results: impl IntoIterator<Item = f64>, may_be_nan: bool) -> AbstractValue {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for result in results {
        if result.is_nan() {
            return any_float().into();
        }
        (low, high) = (low.min(result), high.max(result));
    }
    if low > high {
        return AbstractValue::default();
    }
    if !is_float {
        let wraps = low < i32::MIN.into() || high > i32::MAX.into();
        return if wraps {
            AbstractValue::ints(i32::MIN, i32::MAX)
        } else {
            counted(low, high)
        };
    }
    // Zero has two positions, one for each sign.
    let low = position(if low as f32 == 0.0 { -0.0 } else { low as f32 });
    let high = position(if high as f32 == 0.0 { 0.0 } else { high as f32 });
    Part::Floats(low, if may_be_nan { NAN_POSITION } else { high }).into()
}
