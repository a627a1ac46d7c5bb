//! What every interpretation of a program needs to know about its layout.

use fixedbitset::FixedBitSet;

use crate::machine::{Cfg, Link, Op, Pc, Program, SlotKind, Value};
use crate::verify::analysis::{Facts, Var};
use crate::verify::tuning::*;

pub struct Shape {
    /// The address of the point where the game has control. Contexts are numbered after it.
    pub driver: Pc,
    /// Whether contexts tell apart the callers of their callers.
    pub nests_contexts: bool,
    /// Whether the first analysis gives up on a value as soon as a loop changes it.
    pub is_hasty: bool,
    pub counts_offers: bool,
    /// The most values that one instruction pops.
    pub most_operands: usize,
    /// For each choice, what follows the last of those after it that do nothing but offer themselves.
    ends_of_offers: Vec<Pc>,
    ranks: Vec<u32>,
    points: FixedBitSet,
    heads: FixedBitSet,
    turn_heads: FixedBitSet,
    recursive: FixedBitSet,
    shares_every_call: bool,
    stops: Vec<Vec<i32>>,
}

impl Shape {
    pub fn new(program: &Program, flow: &Cfg) -> Self {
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
            if has_fallback || matches!(op, Op::VisitsOf | Op::AgeOf) {
                points.insert(pc as usize + 1);
            }
        }
        Self {
            driver: program.driver,
            nests_contexts: true,
            is_hasty: false,
            counts_offers: program.ops.contains(&Op::CountOffers),
            most_operands: (program.ops.iter().map(|op| op.stack_effect(program).0))
                .max()
                .unwrap_or(0),
            ends_of_offers: ends_of_offers(program),
            ranks,
            points,
            heads,
            turn_heads,
            recursive: flow.recursive_calls(),
            shares_every_call: false,
            stops: stops(program),
        }
    }

    /// Trades precision for speed, if there is any left to trade.
    pub fn coarsen(&mut self) -> bool {
        let was_coarsest = self.shares_every_call;
        self.shares_every_call = self.is_hasty;
        (self.is_hasty, self.nests_contexts) = (true, false);
        !was_coarsest
    }

    /// Where a path that has picked this choice may go on, since no later one concerns it.
    pub fn after_offers(&self, offer: u32) -> Option<Pc> {
        (!self.counts_offers).then(|| self.ends_of_offers[offer as usize])
    }

    pub fn is_point(&self, pc: Pc) -> bool {
        pc >= self.driver || self.points.contains(pc as usize)
    }

    pub fn begins_loop(&self, pc: Pc) -> bool {
        pc >= self.driver || self.heads.contains(pc as usize)
    }

    pub fn begins_loop_in_turn(&self, pc: Pc) -> bool {
        pc < self.driver && self.turn_heads.contains(pc as usize)
    }

    /// Whether a call runs in a context that it shares with others, instead of on the caller's stack.
    pub fn shares_call(&self, pc: Pc) -> bool {
        self.shares_every_call || self.recursive.contains(pc as usize)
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

fn ends_of_offers(program: &Program) -> Vec<Pc> {
    let mut ends = vec![0; program.offers.len()];
    // The end for the next choice, and how many values the code up to it needs from before.
    let mut next: Option<(Pc, usize)> = None;
    let mut in_label = false;
    for (pc, &op) in program.ops.iter().enumerate().rev() {
        let is_plain = match op {
            Op::Offer(id) => {
                let end = next.filter(|next| next.1 == 0 && !in_label);
                ends[id as usize] = end.map_or(pc as Pc + 1, |next| next.0);
                (next, in_label) = (Some((ends[id as usize], 1)), false);
                continue;
            }
            Op::BeginLabel | Op::EndLabel => {
                in_label = op == Op::EndLabel;
                true
            }
            Op::Text(_) | Op::Print | Op::BeginTag | Op::EndTag | Op::Show(_) => in_label,
            Op::Push(_) | Op::Load(_) | Op::LoadTemp(_) | Op::Unary(_) | Op::Binary(_) => true,
            _ => false,
        };
        let (pops, pushes) = op.stack_effect(program);
        next = next
            .filter(|_| is_plain)
            .and_then(|(end, needed)| Some((end, needed.checked_sub(pushes)? + pops)));
    }
    ends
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
