//! Backward reachability: from which states can play come to a target?
//!
//! A node's set only grows, and each growth is kept with its reason, so a state of the start that is
//! in the root's set can be walked forward to the target. See Burch, Clarke, McMillan, Dill and
//! Hwang, "Symbolic model checking: 10^20 states and beyond" (1992).

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Join, Link, Reduced, Sweeps};
use super::sets::Set;
use super::transition::Transitions;
use crate::verify::analysis::automaton::{ActionId, NOTHING, Node};

pub enum Reach {
    Never,
    /// The actions of a path in the abstraction, with the state after each draw that is followed.
    By(Vec<(ActionId, Option<FixedBitSet>)>),
    Unknown,
}

struct Ring {
    /// Holds all the earlier ones of its node.
    states: Set,
    /// The link by which its new states lead into a ring of the next node. A target's own has none.
    reason: Option<(Link, usize)>,
}

pub fn reach(
    transitions: &mut Transitions,
    (whole, order): (&Graph, &[Node]),
    targets: &FxHashMap<Node, Set>,
    should_stop: &dyn Fn() -> bool,
) -> Reach {
    let encoder = &transitions.encoder;
    let (sets, followed) = (encoder.sets, &encoder.layout.followed_actions);
    let (root, initial) = (encoder.usage.automaton.root, encoder.initial());
    let mut is_target = FixedBitSet::with_capacity(whole.node_count());
    is_target.extend(targets.keys().map(|&node| node as usize));
    let join = |node| match is_target[node as usize] {
        true => Join::Target,
        false => Join::Reaching,
    };
    let reduced = Reduced::new(whole, order, followed, join);
    sets.charge(2 * whole.node_count() as u64 + 10 * whole.links.len() as u64);
    let back = reduced.graph.reversed();
    let mut rings: Vec<Vec<Ring>> = Vec::new();
    rings.resize_with(back.node_count(), Vec::new);
    let (mut sweeps, mut sweep) = (Sweeps::new([]), 0);
    for (class, node) in (0..).zip(&reduced.originals) {
        if let Some(states) = targets.get(node).cloned() {
            rings[class as usize].push(Ring {
                states,
                reason: None,
            });
            sweeps.add(class);
        }
    }
    while let Some(node) = sweeps.take() {
        if sets.is_spent()
            || std::mem::replace(&mut sweep, sweeps.count) != sweeps.count && should_stop()
        {
            return Reach::Unknown;
        }
        sets.charge(30);
        let index = rings[node as usize].len() - 1;
        let states = rings[node as usize][index].states.clone();
        if node == reduced.class(root)
            && let Some([start, _]) = sets.pick(&sets.and(&states, &initial))
        {
            let path = walk(transitions, whole, &reduced, &rings, start);
            return path.map_or(Reach::Unknown, Reach::By);
        }
        for link in back
            .out(node)
            .iter()
            .filter(|link| link.to != node || link.action != NOTHING)
        {
            let before = transitions.of(link.action).before(sets, &states);
            let old = (rings[link.to as usize].last())
                .map_or(sets.constant(false), |it| it.states.clone());
            // With one way on, the new set holds the old.
            let is_only_way = reduced.graph.out(link.to).len() == 1
                && join(reduced.originals[link.to as usize]) == Join::Reaching;
            let all = if is_only_way {
                before
            } else {
                sets.or(&old, &before)
            };
            if !sets.are_equal(&all, &old) {
                let forward = Link {
                    from: link.to,
                    to: node,
                    action: link.action,
                };
                sets.keep(&all);
                rings[link.to as usize].push(Ring {
                    states: all,
                    reason: Some((forward, index)),
                });
                sweeps.add(link.to);
            }
        }
    }
    if sets.is_spent() {
        Reach::Unknown
    } else {
        Reach::Never
    }
}

fn walk(
    transitions: &mut Transitions,
    whole: &Graph,
    reduced: &Reduced,
    rings: &[Vec<Ring>],
    mut state: FixedBitSet,
) -> Option<Vec<(ActionId, Option<FixedBitSet>)>> {
    let encoder = &transitions.encoder;
    let (sets, followed) = (encoder.sets, &encoder.layout.followed_actions);
    let (mut node, mut path) = (encoder.usage.automaton.root, Vec::new());
    while !sets.is_spent() {
        let class = reduced.class(node);
        let leader = *reduced.originals.get(class as usize)?;
        let idle = idle_way(whole, reduced, node, leader)?;
        sets.charge(100 + 40 * idle.len() as u64);
        path.extend(idle.into_iter().map(|action| (action, None)));
        let own = &rings[class as usize];
        let ring = own.get(own.partition_point(|ring| !ring.states.contains(&state)))?;
        let Some((link, index)) = ring.reason else {
            return Some(path);
        };
        let is_it = |real: &&Link| {
            let action = if followed[real.action as usize] {
                real.action
            } else {
                NOTHING
            };
            action == link.action && reduced.class(real.to) == link.to
        };
        let real = whole.out(leader).iter().find(is_it)?;
        let next = &rings[link.to as usize][index].states;
        state = transitions.of(link.action).step(sets, &state, next)?;
        path.push((real.action, (link.action != NOTHING).then(|| state.clone())));
        node = real.to;
    }
    None
}

/// The shortest way from a node to the one that stands for it.
fn idle_way(whole: &Graph, reduced: &Reduced, from: Node, to: Node) -> Option<Vec<ActionId>> {
    let (mut came_by, mut waiting) = (FxHashMap::default(), VecDeque::from([from]));
    loop {
        let node = waiting.pop_front()?;
        if node == to {
            break;
        }
        let inner = whole.out(node).iter();
        for link in
            inner.filter(|link| link.to != from && reduced.class(link.to) == reduced.class(to))
        {
            came_by.entry(link.to).or_insert_with(|| {
                waiting.push_back(link.to);
                *link
            });
        }
    }
    let links = std::iter::successors(came_by.get(&to), |link| came_by.get(&link.from));
    let mut actions: Vec<ActionId> = links.map(|link| link.action).collect();
    actions.reverse();
    Some(actions)
}
