//! Plays a pure recursive function for each combination of its arguments, where those are few.
//!
//! On exact values it takes one path, which passes every point without joining others. So the automaton
//! gets a table of its results and faults, in place of a recursion that no invariant describes.

use fixedbitset::FixedBitSet;

use super::calls::parameter_count;
use super::{AbstractInterpreter, Precision};
use crate::machine::{Cfg, FrameKind, Link, Op, Pc, Program, Value, Variable, stack_ops, text_ops};
use crate::verify::analysis::Term;
use crate::verify::tuning::*;

/// A path that is within such a call, and hasn't forked since.
#[derive(Clone, Copy)]
pub struct Enumeration {
    /// Of the caller's frame.
    depth: u32,
    steps_left: u32,
}

impl Enumeration {
    pub fn owns(self, variable: Variable) -> bool {
        matches!(variable, Variable::Temp(_, depth) if depth > self.depth)
    }
}

/// The calls from outside into a recursive function that draws nothing, and writes nothing but its temps.
pub fn pure_calls(program: &Program, flow: &Cfg, recursive: &FixedBitSet) -> FixedBitSet {
    let mut calls = FixedBitSet::with_capacity(program.ops.len());
    let is_pure = |op| {
        matches!(
            op,
            stack_ops!()
                | text_ops!()
                | Op::LoadTemp(_)
                | Op::StoreTemp(_)
                | Op::DeclareTemp(_)
                | Op::ReferTemp(_)
        ) || matches!(
            op,
            Op::Load(_)
                | Op::Jump(_)
                | Op::JumpIf(_)
                | Op::Call(FrameKind::Function, _)
                | Op::Return
                | Op::RunOut
        )
    };
    let mut functions: Vec<_> = recursive
        .ones()
        .filter_map(|pc| program.owner(pc as Pc))
        .collect();
    functions.sort_unstable();
    functions.dedup();
    functions.retain(|&id| {
        let body = flow.reach(&[program.sections[id as usize].entry], |edge| {
            edge.link != Link::Stop
        });
        let mut ops = body.ones().map(|pc| program.ops.get(pc));
        ops.all(|op| op.is_some_and(|&op| is_pure(op) || op == Op::NextTurn))
    });
    for (pc, op) in program.numbered_ops() {
        if let Op::Call(FrameKind::Function, to) = op
            && !recursive.contains(pc as usize)
        {
            let callee = super::unroll::preamble(program, to)
                .last()
                .and_then(|pc| program.owner(pc));
            calls.set(
                pc as usize,
                callee.is_some_and(|id| functions.binary_search(&id).is_ok()),
            );
        }
    }
    calls
}

impl AbstractInterpreter<'_> {
    /// Forks the path if the instruction at `pc` is such a call, and says whether it has.
    pub(super) fn enumerates(&mut self, pc: Pc) -> bool {
        let (Op::Call(_, to), None) = (self.program.op(pc), self.path.enumeration) else {
            return false;
        };
        if !self.shape.pure.contains(pc as usize) || self.shape.precision == Precision::Least {
            return false;
        }
        let stack = &self.machine.control.stack;
        let first = stack
            .len()
            .saturating_sub(parameter_count(self.program, to));
        let mut combinations: Vec<Vec<Value>> = vec![Vec::new()];
        for &argument in &stack[first..] {
            let set = self.abstracts.get(argument);
            if !set.is_listed()
                || argument.is_reference()
                || combinations.len() * set.exact.len() > MAX_COMBINATIONS
            {
                return false;
            }
            let longer = |earlier: &Vec<Value>| {
                set.exact
                    .iter()
                    .map(|&one| [&earlier[..], &[one]].concat())
                    .collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(longer).collect();
        }
        let enumeration = Enumeration {
            depth: self.machine.control.calls.depth(),
            steps_left: MAX_ENUMERATED_STEPS,
        };
        self.fork_each(combinations, |interpreter, arguments| {
            let can_be = (first..).zip(arguments).all(|(index, one)| {
                interpreter.transcribe_case(index, one);
                interpreter.assume(&Term::Copy(index), one).is_some()
            });
            interpreter.path.enumeration = Some(enumeration);
            can_be && interpreter.transfer(pc, interpreter.program.op(pc))
        });
        true
    }

    /// Whether the path passes the point where it stands, if there is one. Each call counts as a step.
    pub(super) fn is_enumerating(&mut self) -> bool {
        let depth = self.machine.control.calls.depth();
        let Some(enumeration) = &mut self.path.enumeration else {
            return false;
        };
        enumeration.steps_left -= 1;
        let own = enumeration.depth + 1..=enumeration.depth + MAX_ENUMERATED_DEPTH;
        let goes_on = enumeration.steps_left > 0 && own.contains(&depth);
        if !goes_on {
            self.stop_enumerating();
        }
        goes_on
    }

    pub(super) fn stop_enumerating(&mut self) {
        if let Some(enumeration) = self.path.enumeration.take() {
            self.transcribe_exact_temps(enumeration.depth + 1);
        }
    }
}
