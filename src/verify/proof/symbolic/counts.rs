//! The sums that are taken not to overflow: those of numbers that start small and only move in steps.
//!
//! A range without bounds doesn't tell a purse that grows and shrinks from a product that has wrapped.

use fixedbitset::FixedBitSet;

use super::kind::Kind;
use super::usage::Usage;
use crate::machine::{Binary, Unary};
use crate::verify::analysis::automaton::*;
use crate::verify::analysis::{COUNTING_STEP, Operation};

/// The expressions whose value is such a count.
pub fn counts(usage: &Usage) -> FixedBitSet {
    let (automaton, program) = (usage.automaton, usage.program);
    let is_step = |id| matches!(*usage.kind(id), Kind::Number { range: (low, high), has_floats: false, .. } if low.abs().max(high.abs()) <= COUNTING_STEP as i64);
    let may_leap = |location: &Location| match *location {
        Location::Slot(slot) => {
            let initial = program.slots[slot as usize].initial.number();
            program.game.variables.contains_key(&slot)
                || initial.is_some_and(|it| it.abs() > COUNTING_STEP)
        }
        // A callee can write it unseen.
        Location::Temp(temp, ..) => program.shared_temps.iter().any(|it| it.0 == temp),
        _ => false,
    };
    let mut leaping: Vec<bool> = automaton.locations.iter().map(may_leap).collect();
    loop {
        let mut counts = FixedBitSet::with_capacity(automaton.exprs.len());
        for (id, expr) in (0..).zip(&automaton.exprs) {
            let moves = |count: ExprId, step| counts[count as usize] && is_step(step);
            let is_count = match expr.form {
                Form::Read(location) => !leaping[location as usize],
                Form::Apply(Operation::Binary(Binary::Add | Binary::Subtract), a, b) => {
                    moves(a, b) || moves(b, a)
                }
                Form::Apply(Operation::Unary(Unary::ToInt | Unary::Negate), a, _) => {
                    counts[a as usize]
                }
                _ => false,
            };
            counts.set(
                id as usize,
                is_step(id) || is_count && usage.kind(id).is_whole(),
            );
        }
        let mut has_changed = false;
        let mut leap =
            |to: LocationId| has_changed |= !std::mem::replace(&mut leaping[to as usize], true);
        for action in &automaton.actions {
            match *action {
                Action::Assign(ref pairs) => pairs
                    .iter()
                    .filter(|it| !counts[it.1 as usize])
                    .for_each(|it| leap(it.0)),
                Action::Draw(_, result, _) if !is_step(result) => {
                    leap(automaton.drawn_into(result))
                }
                _ => {}
            }
        }
        if !has_changed {
            return counts;
        }
    }
}
