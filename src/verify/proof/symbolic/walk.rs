//! Walks forward through the sets of a backward search, and tries the path on exact values as it goes.
//!
//! Where either side of a branch leads on, it takes the one that the exact values do. So an assumption
//! that fails is mostly one that the path needs, and the refinement follows little else.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Link};
use super::question::Question;
use super::reach::Ring;
use super::reduced::Reduced;
use super::sets::Set;
use super::transition::Transitions;
use super::trial::{Trial, Verdict};
use crate::verify::analysis::automaton::{Action, NOTHING, Node};
use crate::verify::tuning::*;

pub fn walk(
    transitions: &mut Transitions,
    question: &Question,
    reduced: &Reduced,
    rings: &[Vec<Ring>],
    targets: &FxHashMap<Node, Set>,
    mut state: FixedBitSet,
) -> Option<Verdict> {
    let encoder = &transitions.encoder;
    let (sets, usage, layout) = (encoder.sets, encoder.usage, encoder.layout);
    let (automaton, mut heap) = (usage.automaton, encoder.heap.clone());
    let mut trial = Trial::new(usage, layout, &mut heap);
    let (whole, back) = (&question.graph, &question.reversed);
    let mut distances = Distances::new(whole.node_count());
    let members = (0..whole.node_count() as Node).map(|to| Link {
        from: reduced.class(to),
        to,
        action: NOTHING,
    });
    let members = Graph::new(reduced.graph.node_count(), &Vec::from_iter(members));
    sets.charge(3 * whole.links.len() as u64 + usage.facts.heap.size());
    let seen_as = |link: &Link| {
        if layout.followed_actions[link.action as usize] && !reduced.idle[link.from as usize] {
            link.action
        } else {
            NOTHING
        }
    };
    let ring_at = |class: Node, state: &FixedBitSet| {
        let own = &rings[class as usize];
        own.get(own.partition_point(|ring| !ring.states.contains(state)))
    };
    let (mut node, mut exits) = (automaton.root, FxHashMap::default());
    while !sets.is_spent() {
        let class = reduced.class(node);
        let ring = ring_at(class, &state)?;
        let way_out = ring.reason.map(|(link, _)| (link.action, link.to));
        let is_exit = |node: Node| match way_out {
            Some(way) => {
                (whole.out(node).iter()).any(|it| (seen_as(it), reduced.class(it.to)) == way)
            }
            None => targets.get(&node).is_some_and(|it| it.contains(&state)),
        };
        let is_inner = |link: &&Link| seen_as(link) == NOTHING && reduced.class(link.to) == class;
        let mut passes = FxHashMap::<Node, u32>::default();
        sets.charge(100);
        if !is_exit(node) {
            let own = members.out(class).iter().map(|link| link.to);
            let exits = exits.entry((class, way_out)).or_insert_with(|| {
                sets.charge(2 * own.len() as u64);
                Vec::from_iter(own.filter(|&it| is_exit(it)))
            });
            distances.measure(exits, node, |node| {
                let into = back.out(node).iter().map(|link| link.turned());
                into.filter(|it| seen_as(it) == NOTHING)
                    .map(|link| link.from)
                    .filter(|&from| reduced.class(from) == class)
            });
            sets.charge(5 * distances.met.len() as u64);
        }
        while !is_exit(node) {
            sets.charge(100);
            let (out, passes) = (whole.out(node), passes.entry(node).or_default());
            *passes += 1;
            // Exact values may go round a loop forever.
            let is_exact = out.len() > 1 && *passes <= MAX_EXACT_PASSES;
            let inner = out
                .iter()
                .filter(is_inner)
                .filter_map(|link| Some((link, distances.of[link.to as usize]?)));
            let (link, _) = inner.min_by_key(|&(link, distance)| {
                (is_exact && !trial.allows(link.action), distance)
            })?;
            trial.take(link.action, None);
            node = link.to;
        }
        let out = whole.out(node);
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

/// How many links lie between some nodes and the nearest exit of their class.
struct Distances {
    of: Vec<Option<u32>>,
    /// Those that have one, nearest first.
    met: Vec<Node>,
}

impl Distances {
    fn new(nodes: usize) -> Self {
        Self {
            of: vec![None; nodes],
            met: Vec::new(),
        }
    }

    /// Goes a little past `start`, which leaves room for a detour that exact values take.
    fn measure<I: Iterator<Item = Node>>(
        &mut self,
        exits: &[Node],
        start: Node,
        before: impl Fn(Node) -> I,
    ) {
        (self.met.drain(..)).for_each(|node| self.of[node as usize] = None);
        self.met.extend(exits);
        exits
            .iter()
            .for_each(|&node| self.of[node as usize] = Some(0));
        for index in 0.. {
            let Some(&node) = self.met.get(index) else {
                return;
            };
            let distance = self.of[node as usize].map(|it| it + 1);
            if self.of[start as usize].is_some_and(|it| distance > Some(it + MAX_DETOUR)) {
                return;
            }
            for earlier in before(node) {
                if self.of[earlier as usize].is_none() {
                    self.of[earlier as usize] = distance;
                    self.met.push(earlier);
                }
            }
        }
    }
}
