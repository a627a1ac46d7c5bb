//! Gives each instruction that can't run the cause that lies upstream of it.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::View;
use super::kind::Cause;
use crate::machine::{
    Construct, Edge, Event, Link, Op, Pc, Program, Section, Slot, Value, target_named_at,
};
use crate::verify::analysis::Blame;

pub struct Flood<'a> {
    view: &'a View<'a>,
    running: FixedBitSet,
    pub causes: Vec<Option<Cause>>,
    /// For a condition that only dead code could satisfy, the root cause of that code.
    pub deeper: FxHashMap<Cause, Cause>,
}

/// An edge from what can run that is never taken.
struct Cut {
    to: Pc,
    cause: Cause,
    /// The dead instructions that write what its condition reads.
    remedies: Vec<Pc>,
}

impl<'a> Flood<'a> {
    pub fn run(view: &'a View<'a>, blame: Option<&Blame>) -> Self {
        let (outcome, flow) = (view.outcome, &view.outcome.flow);
        let may_run = |pc: Pc| {
            pc > view.program.driver
                || outcome
                    .facts
                    .as_ref()
                    .is_none_or(|facts| facts.trace.ran.contains(pc as usize))
        };
        let is_possible = |edge: Edge| {
            edge.event()
                .is_none_or(|event| outcome.possible.contains(event))
                && may_run(edge.to)
        };
        let running = flow.reach(&flow.roots, is_possible);
        let mut flood = Self {
            view,
            running,
            causes: vec![None; view.program.ops.len()],
            deeper: FxHashMap::default(),
        };
        let (drawn, telling): (Vec<_>, Vec<_>) = flood
            .cuts(blame)
            .into_iter()
            .partition(|cut| is_case_of_draw(view.program, blame, cut.cause));
        let (roots, mut waiting): (Vec<_>, Vec<_>) =
            telling.into_iter().partition(|cut| cut.remedies.is_empty());
        roots
            .into_iter()
            .for_each(|cut| flood.fill(cut.to, cut.cause));
        while !waiting.is_empty() {
            let root_of = |flood: &Self, cut: &Cut| {
                let cause = cut
                    .remedies
                    .iter()
                    .find_map(|&pc| flood.causes[pc as usize])?;
                Some(flood.deeper.get(&cause).copied().unwrap_or(cause))
            };
            let (explained, rest): (Vec<_>, Vec<_>) = waiting
                .into_iter()
                .partition(|cut| root_of(&flood, cut).is_some());
            waiting = rest;
            if explained.is_empty() {
                waiting
                    .drain(..)
                    .for_each(|cut| flood.fill(cut.to, cut.cause));
            }
            for cut in explained {
                flood
                    .deeper
                    .extend(root_of(&flood, &cut).map(|root| (cut.cause, root)));
                flood.fill(cut.to, cut.cause);
            }
        }
        drawn
            .into_iter()
            .for_each(|cut| flood.fill(cut.to, cut.cause));
        flood.fill_unused_targets();
        if let Some(top) = view.program.game.skipped_top {
            flood.fill(top, Cause::SkippedTop);
        }
        flood.fill_orphans();
        flood
    }

    fn cuts(&self, blame: Option<&Blame>) -> Vec<Cut> {
        let (program, outcome, flow) = (
            self.view.program,
            self.view.outcome,
            &self.view.outcome.flow,
        );
        let mut dead_writers: FxHashMap<Slot, Vec<Pc>> = FxHashMap::default();
        for (pc, op) in program.numbered_ops().filter(|&(pc, _)| self.is_open(pc)) {
            if let Op::Store(slot) | Op::Count(slot) | Op::Push(Value::Global(slot)) = op {
                dead_writers.entry(slot).or_default().push(pc);
            }
        }
        let edges = flow.edges().iter().filter(|edge| {
            edge.from < program.driver
                && self.running.contains(edge.from as usize)
                && self.is_open(edge.to)
        });
        let cuts = edges.map(|edge| {
            let cause = match edge.link {
                Link::Branch(holds) => Cause::Condition(edge.from, holds),
                Link::Choice | Link::Fallback
                    if outcome.possible.contains(Event::Tested(edge.from, true)) =>
                {
                    Cause::NeverTaken(edge.from)
                }
                Link::Choice | Link::Fallback => Cause::Condition(edge.from, true),
                Link::Resume => Cause::NoReturn(edge.from),
                _ => Cause::Blocked(edge.from),
            };
            let mut read = blame
                .filter(|_| matches!(cause, Cause::Condition(..)))
                .map(|blame| blame.variables(edge.from))
                .unwrap_or_default();
            // Dead code isn't to blame for a variable that does change, or for a choice's own count.
            read.retain(|&var| {
                outcome
                    .facts
                    .as_ref()
                    .is_some_and(|facts| !facts.varies(var))
                    && !counts_first(program, edge.to, var)
            });
            let changes = |&pc: &Pc| match (program.op(pc - 1), program.op(pc)) {
                (Op::Push(value), Op::Store(slot)) => value != program.slots[slot as usize].initial,
                _ => true,
            };
            let remedies = read
                .iter()
                .filter_map(|var| dead_writers.get(var))
                .flatten()
                .copied()
                .filter(changes)
                .collect();
            Cut {
                to: edge.to,
                cause,
                remedies,
            }
        });
        cuts.collect()
    }

    fn is_open(&self, pc: Pc) -> bool {
        self.causes.get(pc as usize) == Some(&None) && !self.running.contains(pc as usize)
    }

    fn fill(&mut self, from: Pc, cause: Cause) {
        let mut waiting = vec![from];
        while let Some(pc) = waiting.pop() {
            if self.is_open(pc) {
                self.causes[pc as usize] = Some(cause);
                waiting.extend(self.view.outcome.flow.after(pc).iter().map(|edge| edge.to));
                waiting.extend(target_named_at(self.view.program, pc));
            }
        }
    }

    fn fill_unused_targets(&mut self) {
        for pc in 0..self.view.program.driver {
            if let Some(target) = target_named_at(self.view.program, pc)
                .filter(|_| self.running.contains(pc as usize))
            {
                self.fill(target, Cause::NeverComputed(pc));
            }
        }
    }

    /// What no edge from running code leads to: first what nothing at all leads to, then loops of such.
    fn fill_orphans(&mut self) {
        let (program, flow) = (self.view.program, &self.view.outcome.flow);
        let mut is_referenced = FixedBitSet::with_capacity(program.marks.len());
        for (pc, op) in program.numbered_ops() {
            if let Op::Reach(mark) = op
                && program.owner(pc) != program.marks[mark as usize].section
            {
                is_referenced.insert(mark as usize);
            }
        }
        for only_unreferenced in [true, false] {
            for (id, section) in (0..).zip(&program.sections) {
                if !(only_unreferenced && is_referenced.contains(section.mark as usize))
                    && self.has_open_start(section)
                {
                    self.fill(section.entry, Cause::Orphan(id));
                }
            }
            for pc in 1..program.ops.len() as Pc {
                let follows_known =
                    !self.is_open(pc - 1) && program.owner(pc) == program.owner(pc - 1);
                let is_body = !matches!(program.op(pc), Op::Reach(_) | Op::NextTurn | Op::RunOut);
                if self.is_open(pc)
                    && follows_known
                    && is_body
                    && (!only_unreferenced || flow.before(pc).is_empty())
                {
                    self.fill(
                        pc,
                        self.causes[pc as usize - 1].unwrap_or(Cause::After(pc - 1)),
                    );
                }
            }
        }
    }

    /// Whether the first instruction of a section's own content still needs a cause.
    fn has_open_start(&self, section: &Section) -> bool {
        let (program, flow) = (self.view.program, &self.view.outcome.flow);
        let way_in = std::iter::successors(Some(section.entry), |&pc| {
            flow.after(pc).last().map(|edge| edge.to)
        });
        let is_preamble = |&pc: &Pc| pc < program.driver && !matches!(program.op(pc), Op::Jump(_));
        way_in
            .take(100)
            .skip_while(is_preamble)
            .nth(1)
            .is_none_or(|pc| self.is_open(pc))
    }
}

/// That a draw never picks a member says less than the condition which keeps the member out.
fn is_case_of_draw(program: &Program, blame: Option<&Blame>, cause: Cause) -> bool {
    matches!(cause, Cause::Condition(pc, _) if matches!(program.construct(pc), Construct::Case | Construct::BlindCase) && blame.is_some_and(|blame| blame.variables(pc).is_empty()))
}

/// Whether the code at `pc` begins by counting a visit in this slot.
fn counts_first(program: &Program, pc: Pc, slot: Slot) -> bool {
    (pc..)
        .take_while(|&pc| program.construct(pc) == Construct::Arrival)
        .any(|pc| program.op(pc) == Op::Count(slot))
}
