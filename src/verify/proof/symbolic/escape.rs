//! From which states is there perhaps no way out of a part of the automaton?
//!
//! The player's choices and the fair draws help, and all that the abstraction leaves open hinders.
//! So a state outside these sets really has a way out. This is a game of two players; see de Alfaro,
//! Godefroid and Jagadeesan, "Three-valued abstractions of games" (2004).

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::graph::{Graph, Link, Sweeps};
use super::prices::Price;
use super::reduced::{Join, Reduced};
use super::sets::Set;
use super::shrinking::Shrinking;
use super::transition::Transitions;
use crate::verify::analysis::automaton::{Action, Draw, LocationId, Node};
use crate::verify::tuning::*;

/// A part of the automaton. Coming to a node with no link is getting out, unless the player chooses there.
pub struct Region {
    pub graph: Graph,
    pub order: Vec<Node>,
    pub choosing: FixedBitSet,
}

pub struct Caught {
    reduced: Reduced,
    states: Vec<Set>,
}

impl Region {
    pub fn new(graph: Graph, roots: &[Node], choosing: FixedBitSet) -> Self {
        Self {
            order: graph.postorder(roots),
            graph,
            choosing,
        }
    }

    /// `None` if the work ran out.
    pub fn solve(&self, transitions: &mut Transitions) -> Option<Caught> {
        let (sets, layout) = (transitions.encoder.sets, transitions.encoder.layout);
        let join = |node: Node| match self.choosing.contains(node as usize) {
            true => Join::Angelic,
            false => Join::Demonic,
        };
        let reduced = Reduced::new(
            (&self.graph, &self.order),
            transitions.encoder.usage.automaton,
            &layout.followed_actions,
            join,
        );
        sets.charge(2 * self.graph.node_count() as u64 + 10 * self.graph.links.len() as u64);
        let back = reduced.graph.reversed();
        let mut states = vec![sets.constant(true); reduced.originals.len()];
        states.push(sets.constant(false));
        let mut sweeps = Sweeps::new(0..reduced.originals.len() as Node);
        let shrinking = Shrinking::new(&self.graph, &mut transitions.encoder);
        let most = MAX_ESCAPE_SWEEPS / (1 + shrinking.items);
        // The sets only shrink, so stopping early leaves them large enough.
        while let Some(node) = sweeps.take().filter(|_| sweeps.count < most) {
            sets.charge(30);
            let onward = reduced.graph.out(node).iter().map(|link| {
                let (transition, next) = (transitions.of(link.action), &states[link.to as usize]);
                let mut some = transitions.before(link.action, next);
                if let Some(idle) = shrinking.idle.get(&link.action) {
                    some = sets.and(&some, idle);
                }
                if transition.is_fair.is_empty() || some.is_empty() {
                    return some;
                }
                let may_escape = transitions.before(link.action, &sets.not(next));
                sets.without(&some, &sets.and(&transition.is_fair, &may_escape))
            });
            let caught = match join(reduced.originals[node as usize]) {
                Join::Angelic => sets.all(onward),
                _ => sets.any(onward),
            };
            if sets.is_spent() {
                return None;
            }
            if caught != states[node as usize] {
                states[node as usize] = caught;
                back.out(node).iter().for_each(|link| sweeps.add(link.to));
            }
        }
        Some(Caught { reduced, states })
    }

    /// The locations that aren't followed, and that bear on a way which may be caught.
    /// Those that decide whether it is left come first, and among them numbers, which take few bits.
    pub fn unfollowed(&self, caught: &Caught, transitions: &Transitions) -> BTreeSet<LocationId> {
        let (exits, needs) = (
            self.bearing(caught, transitions, true),
            &transitions.encoder.usage.needs,
        );
        let numbers = exits
            .iter()
            .copied()
            .filter(|&id| needs[id as usize].items.is_empty());
        let first = [numbers.collect(), exits]
            .into_iter()
            .find(|it| !it.is_empty());
        first.unwrap_or_else(|| {
            let all = self.bearing(caught, transitions, false);
            // An inner loop mostly ends by a count of its own.
            let counters = all
                .iter()
                .filter(|&&id| transitions.encoder.usage.prices.own(id) == Price::Loop);
            let counters: BTreeSet<_> = counters.copied().collect();
            if counters.is_empty() { all } else { counters }
        })
    }

    fn bearing(
        &self,
        caught: &Caught,
        transitions: &Transitions,
        only_exits: bool,
    ) -> BTreeSet<LocationId> {
        let (usage, layout) = (transitions.encoder.usage, transitions.encoder.layout);
        let automaton = usage.automaton;
        let mut actions = FixedBitSet::with_capacity(automaton.actions.len());
        let is_inner_branch = |link: &Link| {
            matches!(automaton.action(link.action), Action::Assume(..))
                && self.graph.out(link.from).len() > 1
        };
        let links = self.graph.links.iter();
        actions.extend(
            links
                .filter(|it| !(caught.at(it.from).is_empty() || only_exits && is_inner_branch(it)))
                .map(|it| it.action as usize),
        );
        let mut found = BTreeSet::new();
        loop {
            let before = found.len();
            for action in actions.ones().map(|id| &automaton.actions[id]) {
                let matters = |id| layout.fields.contains_key(&id) || found.contains(&id);
                let read = match *action {
                    Action::Assume(condition, _) => vec![condition],
                    Action::Assign(ref pairs) => (pairs
                        .iter()
                        .filter(|pair| matters(pair.0))
                        .map(|pair| pair.1))
                    .collect(),
                    Action::Draw(_, result, draw) if matters(automaton.drawn_into(result)) => {
                        if let Draw::Shuffle(round, _) = draw {
                            found.extend((!layout.fields.contains_key(&round)).then_some(round));
                        }
                        draw.operands()
                    }
                    _ => Vec::new(),
                };
                for expr in read {
                    automaton.for_each_read(expr, &mut |id| {
                        found.extend((!layout.fields.contains_key(&id)).then_some(id));
                    });
                }
            }
            transitions
                .encoder
                .sets
                .charge(20 * actions.count_ones(..) as u64);
            if found.len() == before || found.len() > MAX_FOLLOWED {
                return found;
            }
        }
    }
}

impl Caught {
    pub fn at(&self, node: Node) -> &Set {
        &self.states[self.reduced.class(node) as usize]
    }
}
