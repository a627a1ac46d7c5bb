//! What every interpretation of a program needs to know about its layout.

use fixedbitset::FixedBitSet;

use super::aliases::sharing;
use super::enumerate::pure_calls;
use super::inert::{ends_of_offers, inert};
use super::liveness::Liveness;
use super::unroll::preamble;
use crate::machine::{Cfg, Link, Op, Pc, Program, SectionId, Slot, SlotKind, TempId, Value};
use crate::verify::analysis::{Facts, Var};
use crate::verify::tuning::*;
use rustc_hash::FxHashSet;

/// Coarser comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Full,
    /// The first analysis has one store for all points, and contexts tell fewer callers apart.
    OneStore,
    /// Nested calls also share contexts, and no recursion is followed level by level.
    Least,
}

pub struct Shape {
    /// The address of the point where the game has control. Contexts are numbered after it.
    pub driver: Pc,
    pub precision: Precision,
    pub counts_offers: bool,
    /// The most values that one instruction pops.
    pub most_operands: usize,
    /// For each choice, what follows the last of those after it that do nothing but offer themselves.
    ends_of_offers: Vec<Pc>,
    /// Where all that is left of a flow shows text and offers choices, and changes nothing.
    inert: FixedBitSet,
    ranks: Vec<u32>,
    points: FixedBitSet,
    heads: FixedBitSet,
    turn_heads: FixedBitSet,
    pub(super) liveness: Liveness,
    recursive: FixedBitSet,
    /// Those that are recursive even if the frames that play never returns to are dropped.
    nesting: FixedBitSet,
    /// The calls of recursive functions that only work out a value or a text.
    pub(super) pure: FixedBitSet,
    /// The heads at which a recursion comes in.
    entrances: FixedBitSet,
    stops: Vec<Vec<i32>>,
    /// The slots whose empty list can also be held elsewhere.
    pub(super) sharing: Vec<Slot>,
    /// The temps that each section reads.
    temps_read: FxHashSet<(Option<SectionId>, TempId)>,
}

impl Shape {
    pub fn new(program: &Program, flow: &Cfg) -> Self {
        Self::of(program, flow, true)
    }

    /// Lets each computed divert lead anywhere.
    pub(super) fn stop_foreseeing(&mut self, program: &Program, flow: &Cfg) {
        *self = Self {
            precision: self.precision,
            ..Self::of(program, flow, false)
        };
    }

    fn of(program: &Program, flow: &Cfg, foresees: bool) -> Self {
        let (ranks, heads) = flow.order(|_| true);
        let (_, turn_heads) = flow.order(|edge| edge.is_within_turn());
        let mut points = &heads | &turn_heads;
        points.extend(
            (0..program.driver)
                .filter(|&pc| flow.before(pc).len() > 1)
                .map(|pc| pc as usize),
        );
        let landings = flow
            .edges()
            .iter()
            .filter(|edge| !matches!(edge.link, Link::Next | Link::Branch(_) | Link::Call));
        points.extend(landings.map(|edge| edge.to as usize));
        for (pc, op) in program.numbered_ops() {
            let has_fallback =
                matches!(op, Op::External(id) if program.externals[id as usize].fallback.is_some());
            if has_fallback {
                points.insert(pc as usize + 1);
            }
        }
        let liveness = Liveness::new(program, flow, foresees);
        let keeps_frames =
            |pc| liveness.may_leave(pc) || pc < program.driver && program.is_in_function(pc);
        let nesting = flow.recursive_calls(keeps_frames);
        let mut entrances = FixedBitSet::with_capacity(program.ops.len());
        for site in nesting.ones() {
            if let Op::Call(_, to) = program.op(site as Pc) {
                entrances.extend(
                    preamble(program, to)
                        .map(|pc| pc as usize)
                        .find(|&pc| heads[pc]),
                );
            }
        }
        Self {
            driver: program.driver,
            precision: Precision::Full,
            counts_offers: program.ops.contains(&Op::CountOffers),
            most_operands: (program.ops.iter().map(|op| op.stack_effect(program).0))
                .max()
                .unwrap_or(0),
            ends_of_offers: ends_of_offers(program),
            inert: inert(program, flow),
            ranks,
            points,
            heads,
            turn_heads,
            liveness,
            pure: pure_calls(program, flow, &nesting),
            recursive: flow.recursive_calls(|_| true),
            nesting,
            entrances,
            stops: stops(program),
            sharing: sharing(program, flow),
            temps_read: (program.numbered_ops())
                .filter_map(|(pc, op)| match op {
                    Op::LoadTemp(temp) => Some((program.owner(pc), temp)),
                    _ => None,
                })
                .collect(),
        }
    }

    /// Trades precision for speed, if there is any left to trade.
    pub fn coarsen(&mut self) -> bool {
        let next = match self.precision {
            Precision::Full => Precision::OneStore,
            _ => Precision::Least,
        };
        std::mem::replace(&mut self.precision, next) != next
    }

    /// Where a path that has picked this choice may go on, since no later one concerns it.
    pub fn after_offers(&self, offer: u32) -> Option<Pc> {
        (!self.counts_offers).then(|| self.ends_of_offers[offer as usize])
    }

    /// Whether the section around an instruction reads a temp.
    pub fn reads_temp(&self, program: &Program, pc: Pc, temp: TempId) -> bool {
        pc < self.driver && self.temps_read.contains(&(program.owner(pc), temp))
    }

    pub fn is_inert(&self, pc: Pc) -> bool {
        self.inert.contains(pc as usize)
    }

    pub fn is_point(&self, pc: Pc) -> bool {
        pc >= self.driver || self.points.contains(pc as usize)
    }

    /// A recursion only loops once it runs in a context, which `return_to` tells.
    pub fn begins_loop(&self, pc: Pc, return_to: Pc) -> bool {
        let is_unrolled = return_to < self.driver && self.entrances.contains(pc as usize);
        pc >= self.driver || self.heads.contains(pc as usize) && !is_unrolled
    }

    pub fn begins_loop_in_turn(&self, pc: Pc) -> bool {
        pc < self.driver && self.turn_heads.contains(pc as usize)
    }

    /// Whether a call runs in a context that it shares with others, instead of on the caller's stack.
    /// `is_open` says that it was made before on that stack.
    pub fn shares_call(&self, pc: Pc, is_open: bool) -> bool {
        let calls = if is_open {
            &self.recursive
        } else {
            &self.nesting
        };
        calls.contains(pc as usize)
    }

    /// The game comes last, so that one pass gathers every way in which the story can stop.
    pub fn rank(&self, pc: Pc) -> u32 {
        if pc < self.driver {
            self.ranks[pc as usize]
        } else {
            self.driver + 2
        }
    }

    pub fn stops(&self, var: Option<Var>) -> &[i32] {
        var.map_or(&ROUND_STOPS, |var| &self.stops[var as usize])
    }
}

/// For each variable, the numbers that stand next to it in the program.
fn stops(program: &Program) -> Vec<Vec<i32>> {
    let mut stops = vec![ROUND_STOPS.to_vec(); Facts::var_count(program)];
    for (slot, info) in program.slots.iter().enumerate() {
        if info.kind != SlotKind::Variable {
            stops[slot] = vec![-1, 0, 1];
        }
    }
    let number = |op: Op| match op {
        Op::Push(value @ (Value::Int(_) | Value::Float(_))) => value.number(),
        Op::Load(slot) => program.slots[slot as usize].initial.number(),
        _ => None,
    };
    let var = |op: Op| match op {
        Op::Load(slot) | Op::Store(slot) | Op::Count(slot) => Some(slot),
        Op::LoadTemp(temp) | Op::StoreTemp(temp) | Op::DeclareTemp(temp) => {
            Some(Facts::temp_var(program, temp))
        }
        _ => None,
    };
    for ops in program.ops.windows(3) {
        let (var, number, spread) = match (ops[0], ops[1], ops[2]) {
            (a, b, Op::Binary(op)) if op.is_comparison() && var(a).is_some() => {
                (var(a), number(b), 1)
            }
            (a, b, Op::Binary(op)) if op.is_comparison() => (var(b), number(a), 1),
            (_, a, b @ (Op::Store(_) | Op::StoreTemp(_) | Op::DeclareTemp(_))) => {
                (var(b), number(a), 0)
            }
            _ => continue,
        };
        if let (Some(var), Some(number)) = (var, number) {
            stops[var as usize]
                .extend((-spread..=spread).map(|by| (number as i32).saturating_add(by)));
        }
    }
    for stops in &mut stops {
        stops.sort_unstable();
        stops.dedup();
    }
    stops
}
