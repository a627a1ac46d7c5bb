//! The slice: the part of a state that can still matter to some goals.
//!
//! Two states that agree on it offer the same choices, fail in the same ways and reach the same
//! goals, so a search needs only one. See Weiser, "Program slicing" (1984).

mod live;
mod roots;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::roots::{last_lines, line_breaks, may_be_excused, steering};
use super::caps::{self, Cap};
use super::dependence::Vertex;
use super::{DependenceGraph, Facts, Var};
use crate::machine::{Control, Event, MarkId, Moment, Op, Pc, Program, SlotKind, Value};

/// Each can be switched off, so that tests can hold it against plain search.
#[derive(Clone, Copy, Debug)]
pub struct Reductions {
    pub liveness: bool,
    pub caps: bool,
}

/// A bit for each variable.
type Vars = Box<[u64]>;

pub struct Slice {
    /// The instructions whose value matters.
    matters: FixedBitSet,
    /// The calls to the game whose fallback does something that matters.
    fallback_matters: FixedBitSet,
    /// For each instruction where a search can stop, an index into `sets`. Others have all of them.
    live_at: Vec<u32>,
    sets: Vec<Arc<Vars>>,
    caps: Vec<Cap>,
    /// The lines that endings are told apart by.
    last_lines: FixedBitSet,
    /// The slots that matter and that hold more than a shuffle's round.
    novelties: FixedBitSet,
    followed: FixedBitSet,
    tells_lines: bool,
    /// The work that it took.
    pub work: u64,
}

/// The index of the set of all variables.
const EVERYTHING: u32 = 0;

impl Slice {
    /// The slice in which everything matters.
    pub fn whole(program: &Program) -> Self {
        let matters = full(program.ops.len());
        let vars = Facts::var_count(program);
        Self {
            fallback_matters: matters.clone(),
            matters,
            live_at: Vec::new(),
            sets: vec![Arc::new(vec![u64::MAX; vars.div_ceil(64)].into())],
            caps: vec![Cap::default(); vars],
            last_lines: full(program.marks.len()),
            novelties: full(program.slots.len()),
            followed: full(program.slots.len()),
            tells_lines: true,
            work: 0,
        }
    }

    /// With `tells_endings`, states that can lead to different last lines are kept apart too.
    pub fn new(
        graph: &DependenceGraph,
        goals: &[Event],
        tells_endings: bool,
        reductions: Reductions,
    ) -> Self {
        let program = graph.program;
        let mut slice = Self::whole(program);
        if !reductions.liveness {
            return slice;
        }
        let mut roots = steering(graph);
        roots.extend(goals.iter().flat_map(|&goal| graph.causes(goal)));
        slice.last_lines.clear();
        for pc in tells_endings
            .then(|| last_lines(graph))
            .into_iter()
            .flatten()
        {
            roots.push(graph.runs(pc));
            let line = match program.op(pc) {
                Op::Show(line) => Some(line),
                _ => program.offer_at(pc).lines.last().copied(),
            };
            slice.last_lines.extend(line.map(|line| line as usize));
        }
        let mut relevant = closure(
            graph,
            roots,
            FixedBitSet::with_capacity(graph.vertex_count()),
        );
        slice.tells_lines = program
            .game
            .variables
            .keys()
            .any(|&slot| relevant.contains(graph.var(slot) as usize))
            || may_be_excused(graph)
            || program.numbered_ops().any(|(pc, op)| {
                op == Op::HasControl(Moment::Line) && relevant.contains(pc as usize)
            });
        if slice.tells_lines {
            relevant = closure(graph, line_breaks(graph), relevant);
        }
        for (slot, info) in program.slots.iter().enumerate() {
            let matters = relevant.contains(graph.var(slot as Var) as usize);
            slice.followed.set(slot, matters);
            slice
                .novelties
                .set(slot, matters && info.kind != SlotKind::Shuffle);
        }
        slice.matters.clear();
        slice.matters.extend(
            relevant
                .ones()
                .take_while(|&vertex| vertex < program.driver as usize),
        );
        for (pc, op) in program.numbered_ops() {
            if let Op::External(id) = op {
                let fallback = program.externals[id as usize].fallback;
                let matters = fallback.is_some_and(|fallback| {
                    relevant.contains(graph.entered(graph.blocks.of(fallback)) as usize)
                });
                slice.fallback_matters.set(pc as usize, matters);
            }
        }
        if reductions.caps {
            slice.caps = caps::find(graph, &slice.matters);
        }
        slice.work = 12 * graph.vertex_count() as u64;
        slice.find_live(graph);
        slice
    }

    #[inline]
    pub fn matters(&self, pc: Pc) -> bool {
        self.matters.contains(pc as usize)
    }

    pub fn fallback_matters(&self, pc: Pc) -> bool {
        self.fallback_matters.contains(pc as usize)
    }

    /// Whether it has worked out what is live here. Elsewhere everything counts as live.
    pub fn knows(&self, pc: Pc) -> bool {
        self.live_at
            .get(pc as usize)
            .is_none_or(|&set| set != EVERYTHING)
    }

    pub fn may_be_last(&self, line: MarkId) -> bool {
        self.last_lines.contains(line as usize)
    }

    /// Whether a slot matters anywhere.
    pub fn follows(&self, slot: Var) -> bool {
        self.followed.contains(slot as usize)
    }

    /// Whether it matters where lines end.
    pub fn tells_lines(&self) -> bool {
        self.tells_lines
    }

    /// Whether a new value of a slot is progress.
    pub fn is_novelty(&self, slot: Var) -> bool {
        self.novelties.contains(slot as usize)
    }

    /// A bit for each variable that some path from here reads into something that matters.
    #[inline]
    pub fn live(&self, pc: Pc) -> &[u64] {
        &self.sets[self.live_at.get(pc as usize).copied().unwrap_or(EVERYTHING) as usize]
    }

    pub fn is_live(&self, pc: Pc, var: Var) -> bool {
        has(self.live(pc), var)
    }

    /// Everywhere that flow can go on from, in the middle of a turn.
    pub fn continuations<'a>(
        &self,
        program: &'a Program,
        control: &'a Control,
    ) -> impl Iterator<Item = Pc> + 'a {
        let offers = control
            .offers
            .iter()
            .map(|offer| (program.offer_at(offer.pc).pc, &offer.calls));
        let threads = control
            .threads
            .iter()
            .map(|thread| (thread.pc, &thread.calls));
        let flows = [(control.pc, &control.calls)]
            .into_iter()
            .chain(offers)
            .chain(threads);
        flows.flat_map(|(pc, calls)| calls.returns().chain([pc]))
    }

    /// A number that values share if nothing that matters can tell them apart.
    #[inline]
    pub fn class(&self, var: Var, value: Value) -> u64 {
        self.caps[var as usize].apply(value).bits()
    }
}

fn full(length: usize) -> FixedBitSet {
    let mut bits = FixedBitSet::with_capacity(length);
    bits.insert_range(..);
    bits
}

#[inline]
pub fn has(set: &[u64], var: Var) -> bool {
    set[var as usize / 64] >> (var % 64) & 1 == 1
}

#[inline]
pub fn unite(set: &mut [u64], other: &[u64]) {
    set.iter_mut()
        .zip(other)
        .for_each(|(word, more)| *word |= more);
}

fn closure(
    graph: &DependenceGraph,
    mut waiting: Vec<Vertex>,
    mut reached: FixedBitSet,
) -> FixedBitSet {
    while let Some(vertex) = waiting.pop() {
        if !reached.put(vertex as usize) {
            waiting.extend(graph.needs(vertex));
        }
    }
    reached
}
