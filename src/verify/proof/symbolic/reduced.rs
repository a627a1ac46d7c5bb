//! What is left of a graph for one abstraction.

use fixedbitset::FixedBitSet;

use super::graph::{Graph, Link};
use crate::machine::components;
use crate::verify::analysis::automaton::{Action, Automaton, NOTHING, Node};

/// How a node's set of states comes from those of its successors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    /// The union, in a least fixed point.
    Reaching,
    /// The same, and it has states of its own.
    Target,
    /// The union, in a greatest fixed point.
    Demonic,
    /// The intersection.
    Angelic,
}

/// A graph in which nodes that are sure to have the same set are one. Its nodes are in postorder.
pub struct Reduced {
    /// Links that do nothing in this abstraction have the action [`NOTHING`].
    pub graph: Graph,
    /// For each of its nodes, the one that stands for it in the graph that was last reduced.
    pub originals: Vec<Node>,
    classes: Vec<u32>,
    /// The nodes whose links count for nothing although they are followed.
    pub idle: FixedBitSet,
}

/// The class of the nodes whose set is empty.
const EMPTY: u32 = u32::MAX;

impl Reduced {
    pub fn new(
        (whole, order): (&Graph, &[Node]),
        automaton: &Automaton,
        followed: &FixedBitSet,
        join: impl Fn(Node) -> Join,
    ) -> Self {
        let mut idle = FixedBitSet::with_capacity(whole.node_count());
        let mut leaders: Vec<Node> = (0..whole.node_count() as Node).collect();
        let leader = |leaders: &[Node], mut node: Node| {
            while node != EMPTY && leaders[node as usize] != node {
                node = leaders[node as usize];
            }
            node
        };
        for &node in order {
            let (join, mut only) = (join(node), EMPTY);
            let (mut stays, mut is_won) = (join == Join::Target, false);
            let rejoins = join == Join::Reaching
                && rejoins(automaton, followed, whole.out(node), |it| {
                    leader(&leaders, it)
                });
            idle.set(node as usize, rejoins);
            for link in whole.out(node) {
                let next = leader(&leaders, link.to);
                let is_idle = rejoins || !followed[link.action as usize];
                is_won |= next == EMPTY && join == Join::Angelic;
                if next != EMPTY && !(is_idle && next == node && join != Join::Demonic) {
                    stays |= !is_idle || next == node || only != EMPTY && only != next;
                    only = next;
                }
            }
            leaders[node as usize] = match () {
                _ if is_won => EMPTY,
                _ if stays || only == EMPTY && join == Join::Angelic => node,
                _ => only,
            };
        }
        let originals: Vec<Node> = (order.iter().copied())
            .filter(|&node| leaders[node as usize] == node)
            .collect();
        let mut classes = vec![EMPTY; whole.node_count()];
        (0..)
            .zip(&originals)
            .for_each(|(class, &node)| classes[node as usize] = class);
        for &node in order {
            let found = leader(&leaders, node);
            classes[node as usize] = classes.get(found as usize).copied().unwrap_or(EMPTY);
        }
        // A last node, with no way on and so an empty set, stands for all such.
        let empty = originals.len() as Node;
        let mut links = Vec::new();
        for (from, &node) in (0..).zip(&originals) {
            let first = links.len();
            links.extend(whole.out(node).iter().map(|link| Link {
                from,
                to: classes[link.to as usize].min(empty),
                action: if followed[link.action as usize] {
                    link.action
                } else {
                    NOTHING
                },
            }));
            links[first..].sort_unstable();
        }
        links.dedup();
        Self {
            graph: Graph::new(originals.len() + 1, &links),
            originals,
            classes,
            idle,
        }
    }

    /// For a least fixed point, where nodes that idle links join in a cycle have the same set too.
    /// The last of `order` is the root.
    pub fn for_reaching(
        (whole, order): (&Graph, &[Node]),
        automaton: &Automaton,
        followed: &FixedBitSet,
        targets: &[Node],
    ) -> Self {
        let reduce = |graph: &Graph, order: &[Node], targets: FixedBitSet| {
            Self::new((graph, order), automaton, followed, |node| {
                match targets.contains(node as usize) {
                    true => Join::Target,
                    false => Join::Reaching,
                }
            })
        };
        // Finding cycles is slow, so most nodes go before that.
        let first = reduce(
            whole,
            order,
            targets.iter().map(|&it| it as usize).collect(),
        );
        let idle = first.graph.links.iter().filter(|it| it.action == NOTHING);
        let cycles = components(first.graph.node_count(), idle.map(|it| (it.from, it.to)));
        let links = first.graph.links.iter().map(|link| Link {
            from: cycles[link.from as usize],
            to: cycles[link.to as usize],
            action: link.action,
        });
        let condensed = Graph::new(cycles.len(), &Vec::from_iter(links));
        let cycle = |node: Node| cycles[first.class(node) as usize];
        let reached = targets
            .iter()
            .filter(|&&it| first.classes[it as usize] != EMPTY);
        let roots = Vec::from_iter(order.last().map(|&root| cycle(root)));
        let mut second = reduce(
            &condensed,
            &condensed.postorder(&roots),
            reached.map(|&it| cycle(it) as usize).collect(),
        );
        second.idle = (0..cycles.len())
            .filter(|&it| second.idle[cycles[it] as usize])
            .collect();
        second.classes = cycles
            .iter()
            .map(|&it| second.classes[it as usize])
            .collect();
        first.then(second)
    }

    /// `second` is a reduction of this one's graph.
    fn then(mut self, mut second: Self) -> Self {
        for node in 0..self.classes.len() {
            let class = self.class(node as Node) as usize;
            self.idle
                .set(node, self.idle[node] || second.idle.contains(class));
            self.classes[node] = second.classes[class];
        }
        (second.classes, second.idle) = (self.classes, self.idle);
        second
    }

    pub fn class(&self, node: Node) -> Node {
        let class = self.classes.get(node as usize).copied().unwrap_or(EMPTY);
        class.min(self.originals.len() as Node)
    }
}

/// Whether a node's links only test something, and every state can take one to the same other node.
fn rejoins(
    automaton: &Automaton,
    followed: &FixedBitSet,
    links: &[Link],
    leader: impl Fn(Node) -> Node,
) -> bool {
    let is_idle = |link: &Link| !followed[link.action as usize];
    let test = |link: &Link| match *automaton.action(link.action) {
        Action::Assume(condition, holds) => Some((condition, holds)),
        _ => None,
    };
    if links.len() < 2 || links.iter().all(is_idle) {
        return false;
    }
    let mut onward = links.iter().filter(|link| leader(link.to) != link.from);
    let Some(first) = onward.clone().next() else {
        return false;
    };
    let opposite = test(first).map(|(condition, holds)| (condition, !holds));
    links
        .iter()
        .all(|link| is_idle(link) || test(link).is_some())
        && onward
            .clone()
            .all(|link| leader(link.to) == leader(first.to))
        && onward.any(|link| is_idle(link) || test(link) == opposite)
}
