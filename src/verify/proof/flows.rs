//! What is left of a proof when the game plays several flows side by side.
//!
//! Another flow can change a variable or a count between any two lines, and the searches play one
//! at a time. So a branch stays ruled out only if nothing in the story writes what it reads.

use fixedbitset::FixedBitSet;

use crate::machine::{Cfg, Edge, Event, Events, Link, Op, Program, Value, Variable};
use crate::verify::analysis::{Facts, Term};
use crate::verify::search::knowledge::all_events;

pub fn allow_for_flows(
    program: &Program,
    flow: &Cfg,
    facts: Option<&Facts>,
    possible: &mut Events,
) {
    let mut written = FixedBitSet::with_capacity(program.slots.len());
    written.extend(program.ages.iter().map(|&slot| slot as usize));
    // The declarations set every variable, but no flow leads to them.
    for &op in flow
        .reach(&flow.roots, |_| true)
        .ones()
        .filter_map(|pc| program.ops.get(pc))
    {
        if let Op::Store(slot) | Op::Count(slot) | Op::Push(Value::Global(slot)) = op {
            written.insert(slot as usize);
        }
    }
    let is_fixed = |term: &Term| {
        let (mut reads, mut varies) = (false, false);
        term.walk(&mut |part| match *part {
            Term::Read(Variable::Slot(slot)) if !written.contains(slot as usize) => reads = true,
            Term::Read(_) | Term::Copy(_) => varies = true,
            _ => {}
        });
        reads && !varies
    };
    let is_shut = |pc, holds| {
        let forms = facts.and_then(|facts| facts.trace.conditions.get(&pc));
        !possible.contains(Event::Tested(pc, holds))
            && forms.is_some_and(|forms| forms.iter().all(is_fixed))
    };
    let running = flow.reach(&flow.roots, |edge: Edge| match edge.link {
        Link::Branch(holds) => !is_shut(edge.from, holds),
        Link::Choice | Link::Fallback => !is_shut(edge.from, true),
        _ => true,
    });
    let events = all_events(program, &running);
    for line in events
        .iter()
        .filter(|event| matches!(event, Event::Reached(_)))
    {
        possible.insert(line);
    }
}
