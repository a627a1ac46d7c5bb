//! Proves that a state is a softlock: abstract interpretation from it meets no ending, fault or loop.
//!
//! Every state after a doomed one is doomed, so a binary search finds the first on its path.

use super::Tools;
use crate::machine::{MAX_TURN_STEPS, Machine, Op, Pc, Quiet, Stop};
use crate::verify::analysis::DependenceGraph;
use crate::verify::analysis::abstract_interpretation::{self, Focus};
use crate::verify::search::knowledge::Find;
use crate::verify::search::path::{Step, turns};
use crate::verify::search::player::Player;
use crate::verify::search::replay::replay;

/// `pc` offers a choice that `lead` leaves the player with.
pub fn confirm(
    player: &mut Player,
    tools: &Tools,
    graph: &DependenceGraph,
    pc: Pc,
    lead: &[Step],
    work: u64,
) {
    let program = graph.program;
    let focus = Focus::new(graph, &tools.knowledge.possible, tools.setting.slice);
    let mut is_trap = |steps: &[Step]| {
        let play = |machine: &mut Machine| {
            replay(machine, steps, MAX_TURN_STEPS, &mut Quiet) == Some(Stop::Choices)
        };
        let stop = || tools.setting.monitor.should_stop();
        let (is_trap, work) =
            abstract_interpretation::is_trap(program, tools.shape, &focus, &play, work, &stop);
        player.finds.work += work;
        is_trap
    };
    // Where the game has jumped in several times, its last jump often does alone.
    let last_jump = lead
        .iter()
        .rposition(|step| program.op(step.at) == Op::Enter);
    let alone = last_jump.filter(|&at| at > 0).map(|at| &lead[at..]);
    let mut leads = (alone.filter(|steps| offers(graph, steps, pc)).into_iter()).chain([lead]);
    let Some(lead) = leads.find(|steps| is_trap(steps)) else {
        return;
    };
    let ends: Vec<usize> = turns(program, lead)
        .scan(0, |end, turn| {
            Some(*end + turn.len()).inspect(|&new| *end = new)
        })
        .collect();
    let first = ends.partition_point(|&end| !is_trap(&lead[..end]));
    let doomed = &lead[..ends
        .get(first)
        .copied()
        .filter(|&end| is_trap(&lead[..end]))
        .unwrap_or(lead.len())];
    let cursor = player.finds.trail.add(doomed, program);
    player.finds.note(Find::Softlock(pc), cursor);
}

/// Whether a path plays, and ends with the choice at `pc` on offer.
fn offers(graph: &DependenceGraph, steps: &[Step], pc: Pc) -> bool {
    let mut machine = Machine::with_heap(graph.program, graph.facts.heap.clone());
    replay(&mut machine, steps, MAX_TURN_STEPS, &mut Quiet) == Some(Stop::Choices)
        && machine.choices().any(|choice| choice.pc == pc)
}
