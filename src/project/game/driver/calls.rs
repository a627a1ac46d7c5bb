//! Where in a turn a call by the game can make a difference.
//!
//! A call commutes with all that neither writes what its function uses nor uses what it writes. So
//! the game need only get to call after the lines that such an instruction can still follow.

use fixedbitset::FixedBitSet;

use crate::machine::{Cfg, Op, Pc, Program, Value};

/// The instructions after which a call can't wait for the end of the turn. `flow` is the story's own.
pub fn urgent(program: &Program, flow: &Cfg, story_end: Pc) -> FixedBitSet {
    let inside = flow.reach(&callees(program), |edge| edge.is_within_run());
    let size = program.slots.len();
    let (mut used, mut written) = (
        FixedBitSet::with_capacity(size),
        FixedBitSet::with_capacity(size),
    );
    let mut is_opaque = false;
    for pc in inside.ones().filter(|&pc| pc < story_end as usize) {
        match program.ops[pc] {
            Op::Load(slot) => used.insert(slot as usize),
            Op::Store(slot)
            | Op::Count(slot)
            | Op::Shuffle(slot, _)
            | Op::Push(Value::Global(slot)) => {
                used.insert(slot as usize);
                written.insert(slot as usize);
            }
            Op::VisitsOf | Op::AgeOf | Op::CountOffers => is_opaque = true,
            _ => {}
        }
    }
    let conflicts = |&pc: &Pc| match program.op(pc) {
        Op::Load(slot) => written.contains(slot as usize),
        Op::Store(slot)
        | Op::Count(slot)
        | Op::Shuffle(slot, _)
        | Op::Push(Value::Global(slot)) => is_opaque || used.contains(slot as usize),
        Op::NextTurn => {
            is_opaque
                || program
                    .ages
                    .iter()
                    .any(|&slot| used.contains(slot as usize))
        }
        // The graph doesn't say where these go on, or what they touch.
        Op::Return | Op::LeaveTunnel | Op::RunOut | Op::VisitsOf | Op::AgeOf => true,
        Op::LoadTemp(_) | Op::StoreTemp(_) => !written.is_clear(),
        _ => false,
    };
    let mut waiting: Vec<Pc> = (0..story_end).filter(conflicts).collect();
    if program.ops.iter().any(|op| matches!(op, Op::Thread(_))) {
        waiting.extend((0..story_end).filter(|&pc| program.op(pc) == Op::Done));
    }
    let mut urgent = FixedBitSet::with_capacity(flow.vertex_count());
    while let Some(pc) = waiting.pop() {
        if !urgent.put(pc as usize) {
            let before = flow.before(pc).iter().filter(|edge| edge.is_within_turn());
            waiting.extend(before.map(|edge| edge.from));
        }
    }
    // While the game calls a function, it gets none of its lines.
    urgent.difference_with(&inside);
    urgent
}

/// Whether only words lie between this line end and the one before, where the game had the same chance.
pub fn follows_same_state(program: &Program, flow: &Cfg, newline: Pc) -> bool {
    let mut has_words = [false; 2];
    let mut ends = 0;
    for pc in (0..newline).rev() {
        match program.op(pc) {
            _ if flow.before(pc + 1).len() != 1 => break,
            Op::Text(id) => has_words[ends] |= !program.texts[id as usize].trim().is_empty(),
            Op::Newline if ends == 0 => ends = 1,
            Op::Show(_) | Op::BeginTag | Op::EndTag => {}
            _ => break,
        }
        if has_words == [true; 2] {
            return true;
        }
    }
    false
}

pub fn change_nothing(program: &Program) -> bool {
    let inside = Cfg::of(program).reach(&callees(program), |edge| edge.is_within_run());
    let mut ops = inside.ones().filter_map(|pc| program.ops.get(pc));
    !ops.any(|op| {
        matches!(
            op,
            Op::Store(_)
                | Op::Count(_)
                | Op::Shuffle(..)
                | Op::NextTurn
                | Op::Push(Value::Global(_))
        )
    })
}

fn callees(program: &Program) -> Vec<Pc> {
    program
        .game
        .calls
        .iter()
        .map(|call| program.callee(call.section))
        .collect()
}
