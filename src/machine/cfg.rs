//! The control-flow graph: which instruction can follow which.
//!
//! Every step that the machine can take is an edge, except a return. A call has an edge to its
//! callee, and one to the place that it returns to. See Allen, "Control flow analysis" (1970).

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Events, draw_ops, stack_ops, text_ops, variable_ops};
use crate::machine::{Event, Op, Pc, Program, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Next,
    /// The outcome of a condition.
    Branch(bool),
    /// Past a call or a thread, once that has finished.
    Resume,
    Call,
    /// To a target that was computed.
    Computed,
    /// To what follows a choice that the player takes.
    Choice,
    Fallback,
    /// To the vertex that stands for any target.
    Indirect,
    /// The story stops, and the game is next.
    Stop,
    /// The game jumps in.
    Enter,
    /// The game breaks off what the story is doing.
    Interrupt,
    /// The game goes on with its own work.
    Regain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: Pc,
    pub to: Pc,
    pub link: Link,
}

/// The vertices are the instructions, and then one for "any target".
pub struct Cfg {
    forward: Adjacency,
    backward: Adjacency,
    /// Where play can begin.
    pub roots: Vec<Pc>,
    any_target: Pc,
}

struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Adjacency {
    fn new(vertices: usize, edges: &[Edge], key: impl Fn(&Edge) -> Pc) -> Self {
        let mut starts = vec![0; vertices + 2];
        edges
            .iter()
            .for_each(|edge| starts[key(edge) as usize + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut sorted = edges.to_vec();
        for edge in edges {
            let next = &mut starts[key(edge) as usize + 1];
            sorted[*next as usize] = *edge;
            *next += 1;
        }
        Self {
            starts,
            edges: sorted,
        }
    }

    #[inline]
    fn of(&self, vertex: Pc) -> &[Edge] {
        let vertex = vertex as usize;
        &self.edges[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}

impl Edge {
    /// The event that shows this edge to be taken. Without one, running its source does.
    pub fn event(self) -> Option<Event> {
        match self.link {
            Link::Branch(holds) => Some(Event::Tested(self.from, holds)),
            Link::Stop => Some(Event::Ended(self.from)),
            Link::Next | Link::Call | Link::Indirect | Link::Interrupt | Link::Regain => None,
            _ => Some(Event::Landed(self.to)),
        }
    }

    /// Whether the story is the same run of the game's at both ends.
    pub fn is_within_run(self) -> bool {
        !matches!(self.link, Link::Stop | Link::Enter | Link::Interrupt)
    }

    /// Whether it can be taken without the player or the game having a say.
    pub fn is_within_turn(self) -> bool {
        !matches!(self.link, Link::Choice | Link::Regain) && self.is_within_run()
    }
}

impl Cfg {
    /// Every edge that the instructions allow.
    pub fn of(program: &Program) -> Self {
        let any_target = program.ops.len() as Pc;
        let mut edges = Vec::with_capacity(program.ops.len() * 5 / 4);
        for (pc, op) in program.numbered_ops() {
            let mut add = |to, link| edges.push(Edge { from: pc, to, link });
            match op {
                Op::Jump(to) => add(to, Link::Next),
                Op::JumpIf(to) => add(to, Link::Branch(true)),
                Op::JumpToValue | Op::LeaveTunnel => add(any_target, Link::Indirect),
                Op::Call(_, to) => add(to, Link::Call),
                Op::CallValue(_) => add(any_target, Link::Call),
                Op::Thread(resume) => add(resume, Link::Resume),
                Op::Offer(id) => {
                    let offer = &program.offers[id as usize];
                    add(
                        offer.pc,
                        if offer.is_fallback {
                            Link::Fallback
                        } else {
                            Link::Choice
                        },
                    );
                }
                Op::External(id) => {
                    let fallback = program.externals[id as usize].fallback;
                    fallback.into_iter().for_each(|to| add(to, Link::Call));
                }
                Op::Done | Op::End | Op::RunOut => add(program.driver, Link::Stop),
                Op::Enter => program.entries().for_each(|to| add(to, Link::Enter)),
                Op::Interrupt(to) => add(to, Link::Interrupt),
                Op::Regain(to) => add(to, Link::Regain),
                Op::Return | Op::Fail(_) | Op::Check | Op::AskSkip | Op::HasControl(_) => {}
                stack_ops!() | variable_ops!() | draw_ops!() | text_ops!() => {}
            }
            match op {
                Op::JumpIf(_) => add(pc + 1, Link::Branch(false)),
                Op::Call(..) | Op::CallValue(_) => add(pc + 1, Link::Resume),
                _ if op.goes_on() => add(pc + 1, Link::Next),
                _ => {}
            }
        }
        let targets = program.targets.iter();
        edges.extend(targets.map(|target| Edge {
            from: any_target,
            to: target.pc,
            link: Link::Computed,
        }));

        Self::with_edges(program, &edges)
    }

    pub fn with_edges(program: &Program, edges: &[Edge]) -> Self {
        let any_target = program.ops.len() as Pc;
        Self {
            forward: Adjacency::new(any_target as usize + 1, edges, |edge| edge.from),
            backward: Adjacency::new(any_target as usize + 1, edges, |edge| edge.to),
            roots: program.start.into_iter().chain([program.driver]).collect(),
            any_target,
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.any_target as usize + 1
    }

    pub fn edges(&self) -> &[Edge] {
        &self.forward.edges
    }

    pub fn after(&self, pc: Pc) -> &[Edge] {
        self.forward.of(pc)
    }

    pub fn before(&self, pc: Pc) -> &[Edge] {
        self.backward.of(pc)
    }

    /// The instructions that run, if these are the events that happen.
    pub fn running(&self, events: &Events) -> FixedBitSet {
        self.reach(&self.roots, |edge| {
            edge.event().is_none_or(|event| events.contains(event))
        })
    }

    pub fn reach(&self, from: &[Pc], follows: impl Fn(Edge) -> bool) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.vertex_count());
        let mut waiting = from.to_vec();
        while let Some(pc) = waiting.pop() {
            if !reached.put(pc as usize) {
                waiting.extend(
                    self.after(pc)
                        .iter()
                        .filter(|&&edge| follows(edge))
                        .map(|edge| edge.to),
                );
            }
        }
        reached
    }

    /// Ranks the vertices so that only loops lead to a lower rank, and finds where loops begin.
    /// Every cycle of edges that it `follows` passes such a head.
    pub fn order(&self, follows: impl Fn(Edge) -> bool) -> (Vec<u32>, FixedBitSet) {
        const UNSEEN: u32 = u32::MAX;
        const OPEN: u32 = u32::MAX - 1;
        let mut ranks = vec![UNSEEN; self.vertex_count()];
        let mut heads = FixedBitSet::with_capacity(self.vertex_count());
        let mut next_rank = self.vertex_count() as u32;
        let mut path: Vec<(Pc, usize)> = Vec::new();
        for root in self.roots.iter().copied().chain(0..self.any_target) {
            if ranks[root as usize] == UNSEEN {
                ranks[root as usize] = OPEN;
                path.push((root, 0));
            }
            while let Some((pc, tried)) = path.last_mut() {
                let Some(&edge) = self.after(*pc).get(*tried) else {
                    next_rank -= 1;
                    ranks[*pc as usize] = next_rank;
                    path.pop();
                    continue;
                };
                *tried += 1;
                match ranks[edge.to as usize] {
                    _ if !follows(edge) => {}
                    UNSEEN => {
                        ranks[edge.to as usize] = OPEN;
                        path.push((edge.to, 0));
                    }
                    OPEN => heads.insert(edge.to as usize),
                    _ => {}
                }
            }
        }
        if heads.contains(self.any_target as usize) {
            heads.extend(
                self.after(self.any_target)
                    .iter()
                    .map(|edge| edge.to as usize),
            );
        }
        (ranks, heads)
    }

    /// The calls that can be made again before they have returned, by way of the vertices that it `passes`.
    pub fn recursive_calls(&self, passes: impl Fn(Pc) -> bool) -> FixedBitSet {
        let mut recursive = FixedBitSet::with_capacity(self.vertex_count());
        if self.edges().iter().any(|edge| edge.link == Link::Call) {
            let pairs = self
                .edges()
                .iter()
                .filter(|edge| edge.is_within_run() && passes(edge.from));
            let component = components(self.vertex_count(), pairs.map(|edge| (edge.from, edge.to)));
            let calls = self.edges().iter().filter(|edge| edge.link == Link::Call);
            let cyclic =
                calls.filter(|edge| component[edge.from as usize] == component[edge.to as usize]);
            recursive.extend(cyclic.map(|edge| edge.from as usize));
        }
        recursive
    }
}

/// The target whose address the instruction at `pc` takes, or reads from a variable that starts as it.
pub fn target_named_at(program: &Program, pc: Pc) -> Option<Pc> {
    let value = match program.op(pc) {
        Op::Push(value) => value,
        Op::Load(slot) => program.slots[slot as usize].initial,
        _ => return None,
    };
    let Value::Target(id) = value else {
        return None;
    };
    Some(program.targets[id as usize].pc)
}

/// Numbers the strongly connected components of a graph, sinks first.
pub fn components(vertices: usize, edges: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let mut graph = DiGraph::<(), ()>::with_capacity(vertices, vertices);
    (0..vertices).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges);
    let mut component = vec![0; vertices];
    for (number, members) in (0..).zip(petgraph::algo::kosaraju_scc(&graph)) {
        members
            .into_iter()
            .map(NodeIndex::index)
            .for_each(|member| component[member] = number);
    }
    component
}
