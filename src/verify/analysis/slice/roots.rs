//! What matters whatever the goals are.

use fixedbitset::FixedBitSet;

use crate::machine::{Event, Link, Op, Pc, Role};
use crate::verify::analysis::DependenceGraph;
use crate::verify::analysis::dependence::Vertex;

/// What always matters: whatever decides where play can go, stop, fail or stay.
pub(super) fn steering(graph: &DependenceGraph) -> Vec<Vertex> {
    let (facts, mut roots) = (graph.facts, Vec::new());
    for pc in facts.trace.ran.ones().map(|pc| pc as Pc) {
        let steers = match graph.program.op(pc) {
            Op::Offer(_) | Op::JumpToValue | Op::CallValue(_) | Op::LeaveTunnel | Op::Thread(_) => {
                true
            }
            Op::Interrupt(_) => true,
            Op::Call(kind, _) => kind != crate::machine::FrameKind::Function,
            _ => facts.trace.ends_flow.contains(&pc) || facts.possible.contains(Event::Failed(pc)),
        };
        roots.extend(steers.then_some(pc));
        roots.extend(
            facts
                .possible
                .contains(Event::Looped(pc))
                .then(|| graph.runs(pc)),
        );
    }
    roots
}

/// The lines, and the choices that turn a page, by which an ending may be known.
pub(super) fn last_lines(graph: &DependenceGraph) -> Vec<Pc> {
    let (flow, program) = (&graph.blocks.flow, graph.program);
    let mut seen = FixedBitSet::with_capacity(flow.vertex_count());
    // The flag says that the walk is inside a callee, which it reads forward for all its lines.
    let mut waiting: Vec<(Pc, bool)> = flow
        .before(program.driver)
        .iter()
        .map(|edge| edge.from)
        .chain((0..program.driver).filter(|&pc| program.role(pc).closes()))
        .map(|pc| (pc, false))
        .collect();
    // A fallback is taken where flow stops, which may be outside the thread or tunnel that offered it.
    let stops = program
        .numbered_ops()
        .filter(|&(pc, op)| matches!(op, Op::Done | Op::RunOut) && !program.is_in_function(pc));
    let mut stops: Vec<(Pc, bool)> = stops.map(|(pc, _)| (pc, false)).collect();
    let mut seen_inside = seen.clone();
    let mut lines = Vec::new();
    while let Some((pc, is_inside)) = waiting.pop() {
        if (if is_inside {
            &mut seen_inside
        } else {
            &mut seen
        })
        .put(pc as usize)
        {
            continue;
        }
        let is_line = matches!(program.op(pc), Op::Show(_));
        let turns_page = |pc: &Pc| program.role(*pc) == Role::Only;
        lines.extend((is_line || is_inside && turns_page(&pc)).then_some(pc));
        if is_inside {
            waiting.extend(
                flow.after(pc)
                    .iter()
                    .filter(|edge| edge.is_within_run())
                    .map(|edge| (edge.to, true)),
            );
        } else if !matches!(program.op(pc), Op::Show(line) if program.closings.has_text(line)) {
            let choices = flow
                .before(pc)
                .iter()
                .filter(|edge| edge.link == Link::Choice);
            lines.extend(choices.map(|edge| edge.from).filter(turns_page));
            for edge in flow.before(pc).iter().filter(|edge| edge.is_within_turn()) {
                if edge.link == Link::Fallback {
                    waiting.append(&mut stops);
                }
                let skips = edge.link == Link::Resume || edge.link == Link::Fallback;
                let skipped = flow
                    .after(edge.from)
                    .iter()
                    .filter(|other| other.to != pc && (skips || other.link == Link::Call));
                waiting.extend(
                    skipped
                        .filter(|other| other.link != Link::Choice)
                        .map(|other| (other.to, true)),
                );
                waiting.push((edge.from, false));
            }
        }
    }
    lines
}

/// Whether running out of content may be excused, which depends on the lines before.
pub(super) fn may_be_excused(graph: &DependenceGraph) -> bool {
    let mut ops = graph.program.numbered_ops();
    ops.any(|(pc, op)| op == Op::RunOut && graph.facts.possible.contains(Event::Ended(pc)))
}

/// What decides where lines break, and whether the game gets control there.
pub(super) fn line_breaks(graph: &DependenceGraph) -> Vec<Vertex> {
    let root = |(pc, op): (Pc, Op)| match op {
        Op::BeginTag | Op::External(_) | Op::Return => Some(graph.runs(pc)),
        _ => op.is_output().then_some(pc),
    };
    graph.program.numbered_ops().filter_map(root).collect()
}
