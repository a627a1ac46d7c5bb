//! Keeps a recursive call on the path's own stack while an argument is about to run out.
//!
//! Each level then has its own values and its own caller, which a shared context would merge. Either
//! way covers every playthrough, so the decision only trades precision for work.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{AbstractInterpreter, Precision};
use crate::machine::{Op, Pc, Program, TempId, Value, Variable};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    /// The machine has just made the recursive call at `site`.
    pub(super) fn unrolls(&mut self, site: Pc) -> bool {
        let (program, control) = (self.program, &self.machine.control);
        if self.shape.precision == Precision::Least
            || program.owner(site) != program.owner(control.pc)
        {
            return false;
        }
        let caller = control.calls.depth() - 1;
        let arguments = control.stack.iter().rev();
        let runs_out = parameters(program, control.pc)
            .zip(arguments)
            .any(|(temp, &new)| {
                let old = self.machine.read(Variable::Temp(temp, caller));
                let sizes = old.and_then(|old| self.size(old).zip(self.size(new)));
                sizes.is_some_and(|((least, old), (_, new))| {
                    let is_remainder = new < least && old - least > MAX_COUNTDOWN;
                    new < old && (new <= MAX_COUNTDOWN || new <= old / MIN_DIVISOR || is_remainder)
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

    /// The machine has just started a thread that was already running. Such a one mostly works
    /// through a list, with a level for each item.
    pub(super) fn unrolls_thread(&self) -> bool {
        let (control, heap) = (&self.machine.control, &self.machine.heap);
        let site = control.threads.last().map(|thread| thread.pc);
        let mut same = control
            .threads
            .iter()
            .filter(|it| Some(it.pc) == site)
            .peekable();
        let first = same
            .peek()
            .into_iter()
            .flat_map(|it| &it.calls.temps[it.calls.temps_of(it.calls.depth())]);
        let items = first
            .map(|temp| self.abstracts.get(temp.1).most_items(heap))
            .max()
            .unwrap_or(0);
        let levels = same.count();
        self.shape.precision < Precision::Least
            && items <= MAX_THREAD_LEVELS
            && levels <= items
            && control.threads.len() - levels < MAX_OPEN_THREADS
            && control
                .threads
                .iter()
                .all(|thread| thread.pc < self.program.driver)
    }

    /// A bound below and the greatest magnitude, if all the values are whole numbers.
    fn size(&self, value: Value) -> Option<(u32, u32)> {
        let set = self.abstracts.get(value);
        let (low, high) = set.int_span().filter(|_| set.only_ints())?;
        Some((
            low.max(0).unsigned_abs(),
            low.unsigned_abs().max(high.unsigned_abs()),
        ))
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
