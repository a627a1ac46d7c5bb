//! Cuts the flow that can really happen into straight runs of instructions.

use std::ops::Range;

use super::Facts;
use super::dominators::immediate_dominators;
use crate::machine::{Cfg, Edge, Event, Link, Op, Pc, Program};

pub type BlockId = u32;

pub struct Blocks {
    /// Only the edges that the first analysis took.
    pub flow: Cfg,
    starts: Vec<Pc>,
    owners: Vec<BlockId>,
}

impl Blocks {
    pub fn new(program: &Program, whole: &Cfg, facts: &Facts) -> Self {
        let flow = Cfg::with_edges(program, &possible_edges(program, whole, facts));
        let asks_game = !program.game.variables.is_empty();
        let (mut starts, mut owners) = (Vec::new(), Vec::new());
        for (pc, op) in program.numbered_ops() {
            // A search may stop at each of these and ask what is live there.
            let is_stop = facts.possible.contains(Event::Looped(pc))
                || match op {
                    Op::External(_) | Op::AskSkip | Op::Enter => true,
                    Op::Load(_) | Op::LoadTemp(_) | Op::Newline | Op::HasControl(_) => asks_game,
                    op => op.is_draw(),
                };
            let runs_on = match flow.before(pc) {
                [edge] => {
                    edge.from + 1 == pc
                        && edge.link == Link::Next
                        && flow.after(edge.from).len() == 1
                }
                [] => {
                    pc > 0
                        && !facts.trace.ran.contains(pc as usize)
                        && !facts.trace.ran.contains(pc as usize - 1)
                }
                _ => false,
            };
            let follows_loop_head = pc > 0 && facts.possible.contains(Event::Looped(pc - 1));
            if is_stop || follows_loop_head || !runs_on || program.start == Some(pc) {
                starts.push(pc);
            }
            owners.push(starts.len() as BlockId - 1);
        }
        starts.push(program.ops.len() as Pc);
        Self {
            flow,
            starts,
            owners,
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, pc: Pc) -> BlockId {
        self.owners[pc as usize]
    }

    pub fn range(&self, block: BlockId) -> Range<Pc> {
        self.starts[block as usize]..self.starts[block as usize + 1]
    }

    pub fn after(&self, block: BlockId) -> &[Edge] {
        self.flow.after(self.range(block).end - 1)
    }

    pub fn before(&self, block: BlockId) -> &[Edge] {
        self.flow.before(self.range(block).start)
    }

    pub fn backward_order(&self) -> Vec<BlockId> {
        let (ranks, _) = self.flow.order(|_| true);
        let mut order: Vec<BlockId> = (0..self.count() as BlockId).collect();
        order.sort_by_key(|&block| std::cmp::Reverse(ranks[self.range(block).start as usize]));
        order
    }

    /// For each block, the last that every way to it passes, if any.
    pub fn dominators(&self) -> Vec<Option<BlockId>> {
        let root = self.count() as BlockId;
        let edges = (0..root).flat_map(|block| {
            self.after(block)
                .iter()
                .map(move |edge| (block, self.of(edge.to)))
        });
        immediate_dominators(
            root,
            edges.chain(self.flow.roots.iter().map(|&pc| (root, self.of(pc)))),
        )
    }

    /// For each block, the next that flow is sure to come to within its frame and turn, if any.
    pub fn sure_successors(&self, program: &Program, facts: &Facts) -> Vec<Option<BlockId>> {
        let exit = self.count() as BlockId;
        let mut reversed = Vec::new();
        for block in 0..exit {
            let pcs = self.range(block);
            let onward = || {
                self.after(block)
                    .iter()
                    .filter(|edge| stays_in_frame(program, edge))
            };
            // A loop may never be left, which counts as a way out.
            let may_loop = facts.possible.contains(Event::Looped(pcs.start));
            let leaves = (may_loop || onward().next().is_none()).then_some(exit);
            reversed.extend(
                onward()
                    .map(|edge| self.of(edge.to))
                    .chain(leaves)
                    .map(|to| (to, block)),
            );
        }
        immediate_dominators(exit, reversed.into_iter())
    }
}

/// Whether flow takes this edge within the same frame and turn, as the only thing that it does next.
pub fn stays_in_frame(program: &Program, edge: &Edge) -> bool {
    match edge.link {
        Link::Next => !matches!(program.op(edge.from), Op::Thread(_)),
        Link::Branch(_) | Link::Resume => true,
        _ => false,
    }
}

fn possible_edges(program: &Program, whole: &Cfg, facts: &Facts) -> Vec<Edge> {
    let ran = |pc: Pc| facts.trace.ran.contains(pc as usize);
    let happens = |edge: &Edge| {
        edge.event()
            .is_none_or(|event| facts.possible.contains(event))
    };
    let fixed = whole
        .edges()
        .iter()
        .filter(|edge| ran(edge.from) && ran(edge.to) && happens(edge));
    let mut computed: Vec<_> = facts.trace.computed.iter().copied().collect();
    computed.sort_unstable();
    let link = |from| {
        if matches!(program.op(from), Op::CallValue(_)) {
            Link::Call
        } else {
            Link::Computed
        }
    };
    fixed
        .copied()
        .chain(computed.into_iter().map(|(from, to)| Edge {
            from,
            to,
            link: link(from),
        }))
        .collect()
}
