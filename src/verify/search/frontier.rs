//! Where the undecided begins: the edges that lead from what has been played toward open goals.

use std::collections::BTreeMap;

use super::knowledge::Knowledge;
use super::{Cursor, Find};
use crate::machine::{Edge, Event, Pc};
use crate::verify::analysis::DependenceGraph;
use crate::verify::tuning::*;

pub struct Gate {
    pub event: Event,
    /// Roughly how many open goals lie behind it.
    pub weight: usize,
    /// Among them is a line or a check, and not only a fault or a place to stop.
    pub leads_to_line: bool,
    /// An instruction just before it that has been played.
    pub from: Pc,
}

pub fn gates(graph: &DependenceGraph, knowledge: &Knowledge, goals: &[Event]) -> Vec<Gate> {
    let flow = &graph.blocks.flow;
    let played = flow.running(&knowledge.seen);
    let mut gates: BTreeMap<Event, Gate> = BTreeMap::new();
    let mut add = |event, from, weight, goal| {
        let gate = gates.entry(event).or_insert(Gate {
            event,
            weight: 0,
            leads_to_line: false,
            from,
        });
        gate.weight += weight;
        gate.leads_to_line |= matches!(goal, Event::Reached(_) | Event::Tested(..));
    };
    // For each instruction that a walk has passed, the first gate that it came to.
    let mut behind: Vec<Option<Option<(Event, Pc)>>> = vec![None; flow.vertex_count()];
    // A walk stops where an earlier one has been, so lines go first.
    let (lines, others): (Vec<Event>, Vec<Event>) = goals
        .iter()
        .partition(|goal| matches!(goal, Event::Reached(_)));
    for goal in lines.into_iter().chain(others) {
        let sites = graph.sites(goal);
        if let Some(&pc) = sites.iter().find(|&&pc| played.contains(pc as usize)) {
            let is_offer = matches!(
                (goal, graph.program.op(pc)),
                (Event::Reached(_), crate::machine::Op::Offer(_))
            ) && !knowledge.seen.contains(Event::Tested(pc, true));
            add(
                if is_offer {
                    Event::Tested(pc, true)
                } else {
                    goal
                },
                pc,
                1,
                goal,
            );
            continue;
        }
        let (mut passed, mut first) = (Vec::new(), None);
        let mut waiting = sites;
        while let Some(pc) = waiting.pop() {
            if let Some(known) = behind[pc as usize] {
                first = first.or(known);
                continue;
            }
            behind[pc as usize] = Some(None);
            passed.push(pc);
            for edge in flow.before(pc) {
                match edge.event() {
                    Some(event) if !knowledge.possible.contains(event) => {}
                    Some(event) if played.contains(edge.from as usize) => {
                        add(event, edge.from, 0, goal);
                        first = first.or(Some((event, edge.from)));
                    }
                    _ => waiting.push(edge.from),
                }
            }
        }
        passed
            .into_iter()
            .for_each(|pc| behind[pc as usize] = Some(first));
        first
            .into_iter()
            .for_each(|(event, from)| add(event, from, 1, goal));
    }
    gates.into_values().collect()
}

/// A path that has played an instruction: that of the nearest event before it.
pub fn path_to(graph: &DependenceGraph, knowledge: &Knowledge, pc: Pc) -> Option<Cursor> {
    let flow = &graph.blocks.flow;
    let path = |event| knowledge.paths.get(&Find::Event(event)).copied();
    let own = [false, true]
        .into_iter()
        .find_map(|holds| path(Event::Tested(pc, holds)));
    let mut waiting = std::collections::VecDeque::from([pc]);
    let mut earlier = (0..MAX_STEPS_BACK_TO_A_PATH).map_while(|_| {
        let edges: &[Edge] = flow.before(waiting.pop_front()?);
        waiting.extend(edges.iter().map(|edge| edge.from));
        Some(edges.iter().find_map(|edge| path(edge.event()?)))
    });
    own.or_else(|| earlier.find_map(|found| found))
}
