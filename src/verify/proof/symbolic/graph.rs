//! The part of the automaton that a question is about.

use fixedbitset::FixedBitSet;

use crate::verify::analysis::automaton::{ActionId, Automaton, Edge, Node};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub action: ActionId,
}

impl Link {
    pub fn turned(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            action: self.action,
        }
    }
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
        let turned = self.links.iter().map(|link| link.turned());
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
