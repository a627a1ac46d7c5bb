//! Counters that only move one way and are only compared with bounded numbers. Past the last of
//! those, nothing can tell their values apart, or only their place in a cycle.

use fixedbitset::FixedBitSet;

use super::abstract_value::COUNTING_STEP;
use super::{DependenceGraph, Facts};
use crate::machine::{Binary, Op, Pc, SlotKind, Unary, Value};
use crate::verify::tuning::*;

#[derive(Clone, Copy, Debug, Default)]
pub enum Cap {
    #[default]
    Exact,
    /// Values above the bound are alike, apart from their remainder by the period.
    Above(i32, i32),
    Below(i32),
}

impl Cap {
    #[inline]
    pub fn apply(self, value: Value) -> Value {
        match (self, value) {
            (Self::Exact, _) => value,
            (Self::Above(bound, 1), Value::Int(number)) => Value::Int(number.min(bound + 1)),
            (Self::Above(bound, period), Value::Int(number)) if number > bound => {
                Value::Int(bound + 1 + (number - bound - 1) % period)
            }
            (Self::Below(bound), Value::Int(number)) => Value::Int(number.max(bound - 1)),
            (Self::Above(bound, 1), Value::Float(bits)) if f32::from_bits(bits) > bound as f32 => {
                Value::float(f32::MAX)
            }
            (Self::Below(bound), Value::Float(bits)) if f32::from_bits(bits) < bound as f32 => {
                Value::float(f32::MIN)
            }
            _ => value,
        }
    }
}

/// How the reads that matter use one variable.
#[derive(Clone, Copy)]
struct Uses {
    lowest: f64,
    highest: f64,
    period: i64,
    rises: bool,
    falls: bool,
    /// It is compared in ways that only work on one side, or used as it is.
    bars_above: bool,
    bars_below: bool,
}

pub fn find(graph: &DependenceGraph, matters: &FixedBitSet) -> Vec<Cap> {
    let unused = Uses {
        lowest: 0.0,
        highest: 0.0,
        period: 1,
        rises: false,
        falls: false,
        bars_above: false,
        bars_below: false,
    };
    let mut all = vec![unused; Facts::var_count(graph.program)];
    for (uses, slot) in all.iter_mut().zip(&graph.program.slots) {
        uses.rises = slot.kind != SlotKind::Variable;
    }
    for &(pc, var) in graph
        .all_reads()
        .iter()
        .filter(|read| matters.contains(read.0 as usize))
    {
        let uses = &mut all[var as usize];
        match graph.program.op(pc) {
            Op::StoreTemp(_) | Op::ReferTemp(_) => {}
            Op::Shuffle(..) => uses.bar(),
            _ => {
                let users = graph
                    .users(pc)
                    .into_iter()
                    .filter(|user| matters.contains(user.0 as usize));
                for (user, operand) in users {
                    if uses.add(graph, pc, user, operand).is_none() {
                        uses.bar();
                    }
                }
            }
        }
    }
    all.into_iter().map(Uses::cap).collect()
}

impl Uses {
    fn bar(&mut self) {
        (self.bars_above, self.bars_below) = (true, true);
    }

    /// `None` if this use needs the exact value.
    fn add(&mut self, graph: &DependenceGraph, read: Pc, user: Pc, operand: u8) -> Option<()> {
        let op = match graph.program.op(user) {
            Op::JumpIf(_) | Op::Offer(_) | Op::Check | Op::Unary(Unary::Truth | Unary::Not) => {
                return Some(());
            }
            Op::Binary(op) => op,
            _ => return None,
        };
        let operands = graph.facts.trace.operands.get(&user)?;
        let [own, other] =
            [operand, 1 - operand].map(|index| graph.facts.set(operands[usize::from(index)]));
        if matches!(op, Binary::And | Binary::Or) {
            return Some(());
        }
        let (low, high) = other.bounds()?;
        match op {
            Binary::Min => (self.highest, self.bars_below) = (self.highest.max(high), true),
            Binary::Remainder
                if operand == 0
                    && low == high
                    && low >= 1.0
                    && other.only_ints()
                    && own.only_ints() =>
            {
                let length = low as i64;
                self.period = (1..=MAX_PERIOD / self.period)
                    .map(|k| k * self.period)
                    .find(|period| period % length == 0)?;
                self.bars_below = true;
            }
            Binary::Add | Binary::Subtract if operand == 0 && is_stored_back(graph, read, user) => {
                let (low, high) = if op == Binary::Add {
                    (low, high)
                } else {
                    (-high, -low)
                };
                self.rises |= high > 0.0;
                self.falls |= low < 0.0;
                let is_counting = low.abs().max(high.abs()) <= COUNTING_STEP && !own.may_wrap();
                (is_counting || own.int_span().is_none()).then_some(())?;
            }
            _ if op.is_comparison() => {
                (self.lowest, self.highest) = (self.lowest.min(low), self.highest.max(high))
            }
            _ => return None,
        }
        Some(())
    }

    fn cap(self) -> Cap {
        // Within this, whole numbers are exact as floats too.
        let is_small = |bound: f64| bound.abs() < f64::from(1 << 23);
        if !self.falls && !self.bars_above && is_small(self.highest) {
            Cap::Above(self.highest.ceil() as i32, self.period as i32)
        } else if !self.rises && !self.bars_below && is_small(self.lowest) {
            Cap::Below(self.lowest.floor() as i32)
        } else {
            Cap::Exact
        }
    }
}

/// Whether a sum goes straight back into the variable that it was read from.
fn is_stored_back(graph: &DependenceGraph, read: Pc, sum: Pc) -> bool {
    let program = graph.program;
    let is_same = match (program.op(read), program.op(sum + 1)) {
        (Op::Load(from), Op::Store(to)) | (Op::LoadTemp(from), Op::StoreTemp(to)) => from == to,
        _ => false,
    };
    is_same && program.owner(read) == program.owner(sum) && read < sum
}
