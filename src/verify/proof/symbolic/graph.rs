//! The part of the automaton that a question is about, and what is left of it for one abstraction.

use fixedbitset::FixedBitSet;

use crate::machine::components;
use crate::verify::analysis::automaton::{ActionId, Automaton, Edge, NOTHING, Node};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub action: ActionId,
}

impl From<&Edge> for Link {
    fn from(edge: &Edge) -> Self {
        Self {
            from: edge.from,
            to: edge.to,
            action: edge.action,
        }
    }
}

pub struct Graph {
    /// Sorted by where they start.
    pub links: Vec<Link>,
    starts: Vec<u32>,
}

impl Graph {
    pub fn new(nodes: usize, links: &[Link]) -> Self {
        let mut starts = vec![0; nodes + 2];
        links
            .iter()
            .for_each(|link| starts[link.from as usize + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut sorted = links.to_vec();
        for link in links {
            let next = &mut starts[link.from as usize + 1];
            sorted[*next as usize] = *link;
            *next += 1;
        }
        starts.pop();
        Self {
            links: sorted,
            starts,
        }
    }

    /// The edges that can be taken from some nodes on.
    pub fn after(automaton: &Automaton, keeps: impl Fn(&Edge) -> bool, roots: &[Node]) -> Self {
        let edges = automaton.edges.iter().filter(|edge| keeps(edge));
        let all = Self::new(
            automaton.node_count as usize,
            &Vec::from_iter(edges.map(Link::from)),
        );
        all.after_any(roots)
    }

    pub fn after_any(&self, roots: &[Node]) -> Self {
        let reached = self.reach(roots);
        self.only(|link| reached[link.from as usize])
    }

    /// The links that lie on a way from the root to a target.
    pub fn between(&self, root: Node, targets: &[Node]) -> Self {
        let (ahead, behind) = (self.reach(&[root]), self.reversed().reach(targets));
        self.only(|link| ahead[link.from as usize] && behind[link.to as usize])
    }

    fn only(&self, keeps: impl Fn(&Link) -> bool) -> Self {
        Self::new(
            self.node_count(),
            &Vec::from_iter(self.links.iter().copied().filter(keeps)),
        )
    }

    pub fn reversed(&self) -> Self {
        let turned = self.links.iter().map(|link| Link {
            from: link.to,
            to: link.from,
            action: link.action,
        });
        Self::new(self.node_count(), &Vec::from_iter(turned))
    }

    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn out(&self, node: Node) -> &[Link] {
        &self.links[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    fn reach(&self, roots: &[Node]) -> FixedBitSet {
        let (mut reached, mut waiting) = (
            FixedBitSet::with_capacity(self.node_count()),
            roots.to_vec(),
        );
        while let Some(node) = waiting.pop() {
            if !reached.put(node as usize) {
                waiting.extend(self.out(node).iter().map(|link| link.to));
            }
        }
        reached
    }

    /// What can be reached from the roots, each after what follows it, but for loops.
    pub fn postorder(&self, roots: &[Node]) -> Vec<Node> {
        let (mut order, mut seen) = (Vec::new(), FixedBitSet::with_capacity(self.node_count()));
        for &root in roots {
            let mut path = Vec::from_iter((!seen.put(root as usize)).then_some((root, 0)));
            while let Some((node, tried)) = path.last_mut() {
                *tried += 1;
                match self.out(*node).get(*tried - 1) {
                    Some(link) => {
                        path.extend((!seen.put(link.to as usize)).then_some((link.to, 0)))
                    }
                    None => order.extend(path.pop().map(|last| last.0)),
                }
            }
        }
        order
    }
}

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
}

/// The class of the nodes whose set is empty.
const EMPTY: u32 = u32::MAX;

impl Reduced {
    pub fn new(
        whole: &Graph,
        order: &[Node],
        followed: &FixedBitSet,
        join: impl Fn(Node) -> Join,
    ) -> Self {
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
            for link in whole.out(node) {
                let next = leader(&leaders, link.to);
                let is_idle = !followed[link.action as usize];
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
        }
    }

    /// For a least fixed point, where nodes that idle links join in a cycle have the same set too.
    /// The last of `order` is the root.
    pub fn for_reaching(
        whole: &Graph,
        order: &[Node],
        followed: &FixedBitSet,
        targets: &[Node],
    ) -> Self {
        let reduce = |graph: &Graph, order: &[Node], targets: FixedBitSet| {
            Self::new(graph, order, followed, |node| {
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
        let nodes = 0..whole.node_count() as Node;
        second.classes = nodes.map(|it| second.classes[cycle(it) as usize]).collect();
        second
    }

    pub fn class(&self, node: Node) -> Node {
        let class = self.classes.get(node as usize).copied().unwrap_or(EMPTY);
        class.min(self.originals.len() as Node)
    }
}

/// Hands out waiting nodes in sweeps from the first to the last, so that one sweep goes once round a loop.
pub struct Sweeps {
    waiting: std::collections::BTreeSet<Node>,
    at: Node,
    pub count: u32,
}

impl Sweeps {
    pub fn new(nodes: impl IntoIterator<Item = Node>) -> Self {
        Self {
            waiting: nodes.into_iter().collect(),
            at: 0,
            count: 0,
        }
    }

    pub fn add(&mut self, node: Node) {
        self.waiting.insert(node);
    }

    pub fn take(&mut self) -> Option<Node> {
        let ahead = self.waiting.range(self.at..).next();
        self.count += u32::from(ahead.is_none());
        let node = *ahead.or(self.waiting.first())?;
        self.waiting.remove(&node);
        self.at = node + 1;
        Some(node)
    }
}
