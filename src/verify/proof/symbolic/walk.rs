//! Walks forward through the sets of a backward search, and tries the path on exact values as it goes.
//!
//! Where either side of a branch leads on, it takes the one that the exact values do. So an assumption
//! that fails is mostly one that the path needs, and the refinement follows little else.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Link, Reduced};
use super::reach::Ring;
use super::transition::Transitions;
use super::trial::{Trial, Verdict};
use crate::verify::analysis::automaton::{Action, NOTHING, Node};
use crate::verify::tuning::*;

pub fn walk(
    transitions: &mut Transitions,
    whole: &Graph,
    reduced: &Reduced,
    rings: &[Vec<Ring>],
    mut state: FixedBitSet,
) -> Option<Verdict> {
    let encoder = &transitions.encoder;
    let (sets, usage, layout) = (encoder.sets, encoder.usage, encoder.layout);
    let (automaton, mut heap) = (usage.automaton, encoder.heap.clone());
    let mut trial = Trial::new(usage, layout, &mut heap);
    let distances = distances_to_leaders(whole, reduced);
    sets.charge(6 * whole.links.len() as u64 + usage.facts.heap.size());
    let seen_as = |link: &Link| {
        if layout.followed_actions[link.action as usize] {
            link.action
        } else {
            NOTHING
        }
    };
    let ring_at = |class: Node, state: &FixedBitSet| {
        let own = &rings[class as usize];
        own.get(own.partition_point(|ring| !ring.states.contains(state)))
    };
    let (mut node, mut passes) = (automaton.root, FxHashMap::<Node, u32>::default());
    while !sets.is_spent() {
        sets.charge(100);
        let (class, out) = (reduced.class(node), whole.out(node));
        if node != *reduced.originals.get(class as usize)? {
            let passes = passes.entry(node).or_default();
            *passes += 1;
            // Exact values may go round a loop forever.
            let is_exact = out.len() > 1 && *passes <= MAX_EXACT_PASSES;
            let inner = out.iter().filter(|link| reduced.class(link.to) == class);
            let link = inner.min_by_key(|link| {
                (
                    is_exact && !trial.allows(link.action),
                    distances[link.to as usize],
                )
            })?;
            trial.take(link.action, None);
            node = link.to;
            continue;
        }
        passes.clear();
        let ring = ring_at(class, &state)?;
        let Some((reason, index)) = ring.reason else {
            return Some(trial.verdict);
        };
        let mut fitting = out
            .iter()
            .filter(|link| seen_as(link) == reason.action && reduced.class(link.to) == reason.to);
        let mut link = fitting
            .clone()
            .find(|link| trial.allows(link.action))
            .or(fitting.next())?;
        let mut leads_on = |other: &&Link| {
            let next = reduced.class(other.to);
            matches!(automaton.action(other.action), Action::Assume(..))
                && ring_at(next, &state).is_some_and(|it| (it.sweep, next) < (ring.sweep, class))
                && transitions.of(seen_as(other)).guard.contains(&state)
        };
        let better = (!trial.allows(link.action)).then(|| {
            out.iter()
                .find(|it| leads_on(it) && trial.allows(it.action))
        });
        match better.flatten() {
            Some(better) => link = better,
            None => {
                let next = &rings[reason.to as usize][index].states;
                state = transitions.of(reason.action).step(
                    sets,
                    &state,
                    next,
                    &trial.written(link.action),
                )?;
            }
        }
        trial.take(link.action, (seen_as(link) != NOTHING).then_some(&state));
        node = link.to;
    }
    None
}

/// For each node, how many links lie between it and the one that stands for it.
fn distances_to_leaders(whole: &Graph, reduced: &Reduced) -> Vec<u32> {
    let (back, mut distances) = (whole.reversed(), vec![u32::MAX; whole.node_count()]);
    let mut waiting = VecDeque::from_iter(reduced.originals.iter().copied());
    waiting
        .iter()
        .for_each(|&leader| distances[leader as usize] = 0);
    while let Some(node) = waiting.pop_front() {
        for link in back.out(node) {
            if distances[link.to as usize] == u32::MAX
                && reduced.class(link.to) == reduced.class(node)
            {
                distances[link.to as usize] = distances[node as usize] + 1;
                waiting.push_back(link.to);
            }
        }
    }
    distances
}
