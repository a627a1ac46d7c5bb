//! Immediate dominators, by the algorithm of Lengauer and Tarjan.
//!
//! petgraph's takes quadratic time where many points of a long chain lead to one place, as the
//! callers of a tunnel do.

const NONE: u32 = u32::MAX;

/// For each vertex before the root, which is the last, the nearest other that every way to it
/// passes. The root counts as none.
pub fn immediate_dominators(
    root: u32,
    edges: impl Iterator<Item = (u32, u32)>,
) -> Vec<Option<u32>> {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    let (vertices, parents) = depth_first(root, &edges);
    let mut numbers = vec![NONE; root as usize + 1];
    (0..)
        .zip(&vertices)
        .for_each(|(number, &vertex)| numbers[vertex as usize] = number);
    // From here on, a vertex goes by its number in that order, and edges point backward.
    edges.retain_mut(|edge| {
        *edge = (numbers[edge.1 as usize], numbers[edge.0 as usize]);
        edge.1 != NONE
    });
    edges.sort_unstable();
    let dominators = solve(&parents, edges);
    let dominator_of = |&number: &u32| {
        let dominator = *dominators.get(number as usize)?;
        (dominator != 0).then(|| vertices[dominator as usize])
    };
    numbers[..root as usize].iter().map(dominator_of).collect()
}

/// The vertices in the order that they are met, and the position of each one's parent.
fn depth_first(root: u32, sorted_edges: &[(u32, u32)]) -> (Vec<u32>, Vec<u32>) {
    let (mut vertices, mut parents) = (Vec::new(), Vec::new());
    let (mut waiting, mut is_met) = (vec![(root, 0)], vec![false; root as usize + 1]);
    while let Some((vertex, parent)) = waiting.pop() {
        if !std::mem::replace(&mut is_met[vertex as usize], true) {
            let first = sorted_edges.partition_point(|edge| edge.0 < vertex);
            let onward = sorted_edges[first..]
                .iter()
                .take_while(|edge| edge.0 == vertex);
            waiting.extend(onward.map(|edge| (edge.1, vertices.len() as u32)));
            vertices.push(vertex);
            parents.push(parent);
        }
    }
    (vertices, parents)
}

fn solve(parents: &[u32], mut sorted_back_edges: Vec<(u32, u32)>) -> Vec<u32> {
    let count = parents.len();
    let mut forest = Forest {
        semis: (0..count as u32).collect(),
        bests: (0..count as u32).collect(),
        ancestors: vec![NONE; count],
        path: Vec::new(),
    };
    let (mut dominators, mut buckets) = (vec![0; count], vec![Vec::new(); count]);
    for vertex in (1..count).rev() {
        while let Some((_, from)) = sorted_back_edges.pop_if(|edge| edge.0 == vertex as u32) {
            let best = forest.best_above(from);
            forest.semis[vertex] = forest.semis[vertex].min(forest.semis[best as usize]);
        }
        buckets[forest.semis[vertex] as usize].push(vertex as u32);
        let parent = parents[vertex];
        forest.ancestors[vertex] = parent;
        for waiting in std::mem::take(&mut buckets[parent as usize]) {
            let best = forest.best_above(waiting);
            let is_bypassed = forest.semis[best as usize] < forest.semis[waiting as usize];
            dominators[waiting as usize] = if is_bypassed { best } else { parent };
        }
    }
    for vertex in 1..count {
        if dominators[vertex] != forest.semis[vertex] {
            dominators[vertex] = dominators[dominators[vertex] as usize];
        }
    }
    dominators
}

/// The part of the search tree that has been worked through, with its paths compressed.
struct Forest {
    /// The semidominator of each vertex.
    semis: Vec<u32>,
    /// The vertex with the least semidominator between each and its ancestor.
    bests: Vec<u32>,
    ancestors: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn best_above(&mut self, vertex: u32) -> u32 {
        let mut at = vertex as usize;
        while self
            .ancestors
            .get(self.ancestors[at] as usize)
            .is_some_and(|&above| above != NONE)
        {
            self.path.push(at);
            at = self.ancestors[at] as usize;
        }
        while let Some(at) = self.path.pop() {
            let ancestor = self.ancestors[at] as usize;
            if self.semis[self.bests[ancestor] as usize] < self.semis[self.bests[at] as usize] {
                self.bests[at] = self.bests[ancestor];
            }
            self.ancestors[at] = self.ancestors[ancestor];
        }
        self.bests[vertex as usize]
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::DiGraph;

    use super::*;

    #[test]
    fn they_are_those_that_petgraph_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let root = random.u32(1..30);
            let edges: Vec<_> = (0..random.u32(..3 * root))
                .map(|_| (random.u32(..=root), random.u32(..=root)))
                .chain([(root, 0)])
                .collect();
            let theirs = simple_fast(&DiGraph::<(), ()>::from_edges(&edges), root.into());
            let expected = (0..root).map(|vertex| {
                let dominator = theirs.immediate_dominator(vertex.into())?.index() as u32;
                (dominator != root).then_some(dominator)
            });
            let ours = immediate_dominators(root, edges.iter().copied());
            assert_eq!(ours, expected.collect::<Vec<_>>(), "{edges:?}");
        }
    }
}
