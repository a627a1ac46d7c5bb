//! Keeps a recursive call on the path's own stack while an argument is about to run out.
//!
//! Each level then has its own values and its own caller, which a shared context would merge. Either
//! way covers every playthrough, so the decision only trades precision for work.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::AbstractInterpreter;
use crate::machine::{Op, Pc, Program, TempId, Value, Variable};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    /// The machine has just made the recursive call at `site`.
    pub(super) fn unrolls(&mut self, site: Pc) -> bool {
        let (program, control) = (self.program, &self.machine.control);
        if self.shape.is_hasty || program.owner(site) != program.owner(control.pc) {
            return false;
        }
        let caller = control.calls.depth() - 1;
        let arguments = control.stack.iter().rev();
        let runs_out = parameters(program, control.pc)
            .zip(arguments)
            .any(|(temp, &new)| {
                let old = self.machine.read(Variable::Temp(temp, caller));
                let sizes = old.and_then(|old| self.size(old).zip(self.size(new)));
                sizes.is_some_and(|(old, new)| {
                    new < old && (new <= MAX_COUNTDOWN || new <= old / MIN_DIVISOR)
                })
            });
        if !runs_out {
            return false;
        }
        let returns: Vec<Pc> = control.calls.frames.iter().map(|it| it.return_to).collect();
        let stack = FxBuildHasher.hash_one(returns);
        // A stack is refused for good, so that the last pass decides as the others did.
        let unrolled = &mut self.contexts.unrolled;
        if unrolled.len() < MAX_UNROLLED {
            unrolled.insert(stack);
        }
        unrolled.contains(&stack)
    }

    /// The greatest magnitude, if all the values are whole numbers.
    fn size(&self, value: Value) -> Option<u32> {
        let set = self.abstracts.get(value);
        let (low, high) = set.int_span().filter(|_| set.only_ints())?;
        Some(low.unsigned_abs().max(high.unsigned_abs()))
    }
}

/// The temps that the code at `pc` puts its arguments in, from the last to the first.
fn parameters(program: &Program, pc: Pc) -> impl Iterator<Item = TempId> {
    let ops = preamble(program, pc).map(|pc| program.op(pc));
    ops.filter_map(|op| match op {
        Op::DeclareTemp(temp) => Some(temp),
        _ => None,
    })
}

/// The instructions from `pc` that only take in a call.
pub(super) fn preamble(program: &Program, pc: Pc) -> impl Iterator<Item = Pc> {
    const MAX_PREAMBLE: usize = 1000;
    let next = |&pc: &Pc| match program.op(pc) {
        Op::Jump(to) => Some(to),
        Op::Push(_) | Op::Store(_) | Op::DeclareTemp(_) | Op::Count(_) | Op::Reach(_) => {
            Some(pc + 1)
        }
        _ => None,
    };
    std::iter::successors(Some(pc), next).take(MAX_PREAMBLE)
}
