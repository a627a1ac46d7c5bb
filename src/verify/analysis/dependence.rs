//! The dependence graph: an instruction's value depends on its operands and the variables that it
//! reads, a variable on its writers, and whether a block runs on the branches that lead to it.
//!
//! What has no path to a vertex can't affect it in any playthrough. See Ferrante, Ottenstein and
//! Warren, "The program dependence graph and its use in optimization" (1987).

use std::collections::VecDeque;

use super::blocks::{BlockId, Blocks, stays_in_frame};
use super::facts::Source;
use super::{Facts, Var};
use crate::machine::{Cfg, Event, Link, Op, Pc, Program};
use crate::verify::tuning::*;

/// A value's [`Source`], then each block's running, each block's being entered from another frame
/// or turn, and each variable.
pub type Vertex = u32;

pub struct DependenceGraph<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub blocks: Blocks,
    needs: Vec<Vec<Vertex>>,
    /// For each source, who uses its value and as which operand.
    users: Vec<Vec<(Source, u8)>>,
    /// The variables that each instruction reads, sorted by instruction.
    reads: Vec<(Pc, Var)>,
    /// For each mark, the instructions that reach it.
    sites: Vec<Vec<Pc>>,
    /// The blocks, each as far as possible after those that follow it.
    pub(super) backward_order: Vec<BlockId>,
    /// For each block, the last that every way to it passes.
    pub(super) dominators: Vec<Option<BlockId>>,
    pub windows: Vec<(i32, i32)>,
    holds_list: Vec<bool>,
    /// For each block, the next that flow is sure to come to within its frame and turn.
    pub(super) sure_successors: Vec<Option<BlockId>>,
    /// The output that can become part of a string.
    in_strings: rustc_hash::FxHashSet<Pc>,
}

pub enum Meaning {
    Value(Source),
    Runs,
    Entered,
    Var(Var),
}

impl<'a> DependenceGraph<'a> {
    pub fn new(program: &'a Program, flow: &Cfg, facts: &'a Facts) -> Self {
        let blocks = Blocks::new(program, flow, facts);
        let sources = facts.trace.source_count as usize;
        let mut reads: Vec<_> = facts.trace.reads.iter().copied().collect();
        reads.sort_unstable();
        let mut graph = Self {
            program,
            facts,
            needs: vec![Vec::new(); sources + 2 * blocks.count() + Facts::var_count(program)],
            users: vec![Vec::new(); sources],
            backward_order: blocks.backward_order(),
            dominators: blocks.dominators(),
            sure_successors: blocks.sure_successors(program, facts),
            in_strings: Default::default(),
            windows: Vec::new(),
            holds_list: facts
                .trace
                .values
                .iter()
                .map(|values| values.is_some_and(|v| facts.set(v).may_be_list()))
                .collect(),
            blocks,
            reads,
            sites: vec![Vec::new(); program.marks.len()],
        };
        graph.add_data();
        graph.add_strings();
        graph.add_control();
        for (pc, op) in program
            .numbered_ops()
            .filter(|&(pc, _)| facts.trace.ran.contains(pc as usize))
        {
            match op {
                Op::Show(mark) | Op::Reach(mark) => graph.sites[mark as usize].push(pc),
                Op::Offer(_) => program
                    .offer_at(pc)
                    .lines
                    .iter()
                    .for_each(|&line| graph.sites[line as usize].push(pc)),
                _ => {}
            }
        }
        for needs in &mut graph.needs {
            needs.sort_unstable();
            needs.dedup();
        }
        graph
            .users
            .iter_mut()
            .for_each(|users| users.sort_unstable());
        graph.windows = super::features::windows(&graph);
        graph
    }

    pub fn vertex_count(&self) -> usize {
        self.needs.len()
    }

    pub fn runs(&self, pc: Pc) -> Vertex {
        self.facts.trace.source_count + self.blocks.of(pc)
    }

    pub(super) fn entered(&self, block: BlockId) -> Vertex {
        self.facts.trace.source_count + self.blocks.count() as Vertex + block
    }

    pub fn var(&self, var: Var) -> Vertex {
        self.entered(self.blocks.count() as BlockId) + var
    }

    pub fn is_temp(&self, var: Var) -> bool {
        var as usize >= self.program.slots.len()
    }

    pub fn may_be_in_string(&self, pc: Pc) -> bool {
        self.in_strings.contains(&pc)
    }

    pub fn may_hold_list(&self, var: Var) -> bool {
        self.holds_list[var as usize]
    }

    pub fn meaning(&self, vertex: Vertex) -> Meaning {
        match vertex.checked_sub(self.facts.trace.source_count) {
            None => Meaning::Value(vertex),
            Some(_) if vertex < self.entered(0) => Meaning::Runs,
            _ => vertex
                .checked_sub(self.var(0))
                .map_or(Meaning::Entered, Meaning::Var),
        }
    }

    /// Everything that a vertex depends on directly.
    pub fn needs(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> + '_ {
        let own_block = (vertex < self.program.driver).then(|| self.runs(vertex));
        self.needs[vertex as usize].iter().copied().chain(own_block)
    }

    /// The instructions that use a value, looking through the meetings of paths.
    pub fn users(&self, source: Source) -> Vec<(Pc, u8)> {
        let (mut found, mut waiting) = (Vec::new(), vec![source]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(source) = waiting.pop() {
            for &(user, operand) in &self.users[source as usize] {
                if user < self.program.driver {
                    found.push((user, operand));
                } else if seen.insert(user) {
                    waiting.push(user);
                }
            }
        }
        found
    }

    pub fn all_reads(&self) -> &[(Pc, Var)] {
        &self.reads
    }

    /// The reads of a run of instructions.
    pub fn reads(&self, pcs: std::ops::Range<Pc>) -> &[(Pc, Var)] {
        let index = |pc| self.reads.partition_point(|read| read.0 < pc);
        &self.reads[index(pcs.start)..index(pcs.end)]
    }

    /// The instructions where an event can happen.
    pub fn sites(&self, event: Event) -> Vec<Pc> {
        match event {
            Event::Reached(mark) => self.sites[mark as usize].clone(),
            Event::Tested(pc, _)
            | Event::Landed(pc)
            | Event::Unset(pc)
            | Event::Ended(pc)
            | Event::Failed(pc)
            | Event::Looped(pc) => vec![pc],
        }
    }

    /// For each block, the fewest turns from it to an event, as far as the flow alone tells.
    pub fn distances_to(&self, event: Event) -> Vec<u16> {
        let mut distances = vec![u16::MAX; self.blocks.count()];
        let mut waiting: VecDeque<_> = self
            .sites(event)
            .into_iter()
            .map(|pc| (self.blocks.of(pc), 0_u16))
            .collect();
        while let Some((block, distance)) = waiting.pop_front() {
            if distance >= distances[block as usize] {
                continue;
            }
            distances[block as usize] = distance;
            for edge in self.blocks.before(block) {
                match edge.is_within_turn() {
                    true => waiting.push_front((self.blocks.of(edge.from), distance)),
                    false => {
                        waiting.push_back((self.blocks.of(edge.from), distance.saturating_add(1)))
                    }
                }
            }
        }
        distances
    }

    /// What decides whether an event happens.
    pub fn causes(&self, event: Event) -> Vec<Vertex> {
        let needs_value = |pc| match event {
            Event::Tested(..) | Event::Unset(_) | Event::Failed(_) => true,
            _ => matches!(self.program.op(pc), Op::Offer(_)),
        };
        self.sites(event)
            .into_iter()
            .map(|pc| if needs_value(pc) { pc } else { self.runs(pc) })
            .collect()
    }

    fn add(&mut self, vertex: Vertex, needs: Vertex) {
        self.needs[vertex as usize].push(needs);
    }

    fn add_data(&mut self) {
        let trace = &self.facts.trace;
        for &(user, operand, source) in &trace.uses {
            self.add(user, source);
            self.users[source as usize].push((user, operand));
        }
        trace
            .reads
            .iter()
            .for_each(|&(pc, var)| self.add(pc, self.var(var)));
        trace
            .writes
            .iter()
            .for_each(|&(pc, var)| self.add(self.var(var), pc));
    }

    /// A string depends on all that can be written while it is built, in whatever is called too.
    fn add_strings(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        for (begin, _) in self
            .program
            .numbered_ops()
            .filter(|&(_, op)| op == Op::BeginString)
        {
            let (mut ends, mut parts) = (Vec::new(), Vec::new());
            let mut waiting = vec![(begin, 0_u8, false)];
            seen.clear();
            while let Some((pc, depth, is_called)) = waiting.pop() {
                if !seen.insert((pc, depth, is_called)) {
                    continue;
                }
                let depth = match self.program.op(pc) {
                    Op::BeginString if !is_called => depth.saturating_add(1),
                    Op::EndString if !is_called => depth - 1,
                    op => {
                        parts.extend(
                            (op.is_output()
                                || matches!(op, Op::BeginTag | Op::EndTag | Op::Call(..)))
                            .then_some(pc),
                        );
                        depth
                    }
                };
                if depth == 0 {
                    ends.push(pc);
                    continue;
                }
                let onward = self
                    .blocks
                    .flow
                    .after(pc)
                    .iter()
                    .filter(|edge| edge.is_within_run());
                waiting.extend(
                    onward.map(|edge| (edge.to, depth, is_called || edge.link == Link::Call)),
                );
            }
            self.in_strings.extend(&parts);
            ends.into_iter()
                .for_each(|end| self.needs[end as usize].extend(&parts));
        }
    }

    fn add_control(&mut self) {
        let mut links = Vec::new();
        let mut entries = Vec::new();
        for block in 0..self.blocks.count() as BlockId {
            let last = self.blocks.range(block).end - 1;
            let onward: Vec<_> = self
                .blocks
                .after(block)
                .iter()
                .filter(|e| stays_in_frame(self.program, e))
                .collect();
            let cause = if onward.len() > 1 {
                last
            } else {
                self.runs(last)
            };
            for edge in &onward {
                let until = self.sure_successors[block as usize];
                entries.extend(self.link_along(self.blocks.of(edge.to), until, cause, &mut links));
            }
            let mut ways_in = self
                .blocks
                .before(block)
                .iter()
                .filter(|e| !stays_in_frame(self.program, e))
                .peekable();
            entries.extend(ways_in.peek().map(|_| block));
            for edge in ways_in {
                let is_conditional = !matches!(
                    self.program.op(edge.from),
                    Op::Enter | Op::Call(..) | Op::External(_) | Op::Thread(_)
                );
                links.push((
                    self.entered(block),
                    if is_conditional {
                        edge.from
                    } else {
                        self.runs(edge.from)
                    },
                ));
            }
        }
        let mut is_linked = vec![false; self.blocks.count()];
        while let Some(block) = entries.pop() {
            if !std::mem::replace(&mut is_linked[block as usize], true) {
                entries.extend(self.link_along(block, None, self.entered(block), &mut links));
            }
        }
        links
            .into_iter()
            .for_each(|(vertex, needs)| self.add(vertex, needs));
    }

    /// Makes the running of each block that flow is then sure to pass depend on a cause. Many causes
    /// can lead into one long run, so after a while they share the links of a block, which is given.
    fn link_along(
        &self,
        first: BlockId,
        until: Option<BlockId>,
        cause: Vertex,
        links: &mut Vec<(Vertex, Vertex)>,
    ) -> Option<BlockId> {
        let blocks =
            std::iter::successors(Some(first), |&block| self.sure_successors[block as usize]);
        let mut blocks = blocks.take_while(|&block| Some(block) != until);
        let runs = |block| self.facts.trace.source_count + block;
        links.extend(
            blocks
                .by_ref()
                .take(MAX_OWN_LINKS)
                .map(|block| (runs(block), cause)),
        );
        blocks
            .next()
            .inspect(|&shared| links.push((self.entered(shared), cause)))
    }
}
