//! Names the place where a turn that doesn't finish goes round.

use rustc_hash::FxHashMap;

use super::limits::MAX_CALL_DEPTH;
use super::{Machine, Op, Pc, Quiet, Stop};

/// Enough steps to go round any loop that a writer can follow.
const SAMPLE_STEPS: usize = 5000;

pub struct Runaway {
    /// The divert or call that a writer would look at.
    pub pc: Pc,
    /// The instructions that take part.
    pub body: Vec<Pc>,
}

impl Runaway {
    /// Watches a machine that is caught in a loop. This moves it on.
    pub fn locate(machine: &mut Machine) -> Self {
        let program = machine.program;
        let recursion = commonest_call(machine);
        let mut depths: FxHashMap<Pc, u32> = FxHashMap::default();
        for _ in 0..SAMPLE_STEPS {
            depths.insert(machine.control.pc, machine.control.calls.depth());
            match machine.step(&mut Quiet) {
                Ok(()) => {}
                Err(Stop::Ask(ask)) => machine.answer(ask, machine.default_answer(ask)),
                Err(_) => break,
            }
        }
        let outermost_last_divert = depths
            .iter()
            .filter(|&(&pc, _)| matches!(program.op(pc), Op::Jump(_) | Op::JumpToValue))
            .filter(|&(&pc, _)| program.place(pc).is_some())
            .max_by_key(|&(&pc, &depth)| (std::cmp::Reverse(depth), program.place(pc), pc));
        let mut body: Vec<Pc> = depths.keys().copied().chain(recursion).collect();
        body.sort_unstable();
        let pc = recursion.or(outermost_last_divert.map(|(&pc, _)| pc));
        Self {
            pc: pc.unwrap_or(body[0]),
            body,
        }
    }
}

/// The call or thread that fills most of a stack that has outgrown its limit.
fn commonest_call(machine: &Machine) -> Option<Pc> {
    let control = &machine.control;
    if control.calls.frames.len().max(control.threads.len()) < MAX_CALL_DEPTH {
        return None;
    }
    let mut counts: FxHashMap<Pc, u32> = FxHashMap::default();
    let returns = control.calls.frames[1..]
        .iter()
        .map(|frame| frame.return_to);
    for pc in returns.chain(control.threads.iter().map(|thread| thread.pc)) {
        *counts.entry(pc - 1).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(pc, count)| (count, pc))
        .map(|(pc, _)| pc)
}
