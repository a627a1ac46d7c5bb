//! Backward reachability: from which states can play come to a target?
//!
//! A node's set only grows, and each growth is kept with its reason, so a state of the start that is
//! in the root's set can be walked forward to the target. See Burch, Clarke, McMillan, Dill and
//! Hwang, "Symbolic model checking: 10^20 states and beyond" (1992).

use rustc_hash::FxHashMap;

use super::graph::{Link, Sweeps};
use super::question::Question;
use super::reduced::Reduced;
use super::sets::Set;
use super::transition::Transitions;
use super::trial::Verdict;
use super::walk::walk;
use crate::verify::analysis::automaton::{NOTHING, Node};

pub enum Reach {
    Never,
    /// What came of trying a path of the abstraction on exact values.
    By(Verdict),
    Unknown,
}

pub struct Ring {
    /// Holds all the earlier ones of its node.
    pub states: Set,
    /// The sweep that passes it on.
    pub sweep: u32,
    /// The link by which its new states lead into a ring of the next node. A target's own has none.
    pub reason: Option<(Link, usize)>,
}

pub fn reach(
    transitions: &mut Transitions,
    question: &Question,
    targets: &FxHashMap<Node, Set>,
    should_stop: &dyn Fn() -> bool,
) -> Reach {
    let (encoder, whole, order) = (&transitions.encoder, &question.graph, &question.order);
    let (sets, followed) = (encoder.sets, &encoder.layout.followed_actions);
    let (root, initial) = (encoder.usage.automaton.root, encoder.initial());
    let mut nodes = Vec::from_iter(targets.keys().copied());
    nodes.sort_unstable();
    let reduced = Reduced::for_reaching((whole, order), encoder.usage.automaton, followed, &nodes);
    sets.charge(whole.node_count() as u64 + 5 * whole.links.len() as u64);
    let back = reduced.graph.reversed();
    // For each node, the link that has brought all of its set, if one has.
    let mut sole: Vec<Option<Link>> = vec![None; back.node_count()];
    let mut rings: Vec<Vec<Ring>> = Vec::new();
    rings.resize_with(back.node_count(), Vec::new);
    let (mut sweeps, mut sweep) = (Sweeps::new([]), 0);
    for node in &nodes {
        let class = reduced.class(*node);
        if (class as usize) < reduced.originals.len() {
            let own = &mut rings[class as usize];
            let others = own.pop().map_or(sets.constant(false), |ring| ring.states);
            own.push(Ring {
                states: sets.or(&others, &targets[node]),
                sweep: 0,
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
            let verdict = walk(transitions, question, &reduced, &rings, targets, start);
            return verdict.map_or(Reach::Unknown, Reach::By);
        }
        for link in back
            .out(node)
            .iter()
            .filter(|link| link.to != node || link.action != NOTHING)
        {
            let before = transitions.before(link.action, &states);
            let old = (rings[link.to as usize].last())
                .map_or(sets.constant(false), |it| it.states.clone());
            // The new set holds the old, if that came by the same link.
            let sole = &mut sole[link.to as usize];
            let is_only_way = old.is_empty() || *sole == Some(*link);
            let all = if is_only_way {
                before.clone()
            } else {
                sets.or(&old, &before)
            };
            if all == before {
                *sole = Some(*link);
            } else if all != old {
                *sole = None;
            }
            if all != old {
                sets.keep(&all);
                rings[link.to as usize].push(Ring {
                    states: all,
                    sweep: sweeps.count + u32::from(link.to <= node),
                    reason: Some((link.turned(), index)),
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
