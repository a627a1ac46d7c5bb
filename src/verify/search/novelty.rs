//! Novelty search: plays at random, keeps each state where an event or a variable's value was new,
//! and sets out again from those that it has used least.
//!
//! It plays only real states, and proves nothing. See Ecoffet et al., "First return, then explore" (2021).

use rustc_hash::FxHashMap;

use super::player::{Halt, Player, Position};
use super::{Find, Step};
use crate::machine::{Ask, Pc, Slot, SlotKind, Value};
use crate::verify::analysis::Var;
use crate::verify::tuning::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gait {
    /// Mostly short outings, to find what is new.
    Mixed,
    /// Only long ones, to find where play never stops.
    Patient,
}

pub struct NoveltySearch<'p, 'a> {
    player: &'p mut Player<'a>,
    random: fastrand::Rng,
    gait: Gait,
    /// Each with the outings that have started from it.
    camps: Vec<(Position, u32)>,
    /// How often each step was taken.
    taken: FxHashMap<Step, u32>,
    /// The fewest choices with which each value was met.
    values: FxHashMap<(Var, u64), u32>,
    value_counts: Vec<u32>,
    last_values: Vec<Value>,
    written: Vec<Slot>,
    /// The variables that say how well off the player is, in a story that has few.
    goods: Vec<Slot>,
    /// For each set of choices, the most that a player has come there with, and that player's camp.
    richest: FxHashMap<Pc, (i64, usize)>,
}

impl<'p, 'a> NoveltySearch<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, seed: u64, gait: Gait) -> Self {
        let slots = &player.setting.program.slots;
        let variables = player.setting.program.variables().map(|(slot, _)| slot);
        let mut goods: Vec<Slot> = variables
            .filter(|&slot| player.setting.slice.is_novelty(slot))
            .collect();
        if goods.len() > MAX_GOODS {
            goods.clear();
        }
        Self {
            random: fastrand::Rng::with_seed(seed),
            camps: vec![(player.position(), 0)],
            taken: FxHashMap::default(),
            values: FxHashMap::default(),
            value_counts: vec![0; slots.len()],
            last_values: slots.iter().map(|slot| slot.initial).collect(),
            gait,
            written: Vec::new(),
            goods,
            richest: FxHashMap::default(),
            player,
        }
    }

    /// Starts with camps along some paths that are known to lead somewhere.
    pub fn run(mut self, leads: &[Vec<Step>]) {
        let start = self.camps[0].0.clone();
        for lead in leads {
            let along = self.player.follow(&start, lead, CAMPS_ON_A_LEAD);
            self.camps
                .extend(along.into_iter().map(|position| (position, 0)));
        }
        let mut options = Vec::new();
        while !self.player.is_spent() {
            self.player.needed = self.player.finds.trail.size();
            self.go_out(&mut options);
            self.player.finds.trail.shrink(self.player.needed);
        }
    }

    fn go_out(&mut self, options: &mut Vec<Step>) {
        let drawn = [(); 3].map(|()| self.random.usize(..self.camps.len()));
        let least_used = drawn
            .into_iter()
            .min_by_key(|&camp| (self.camps[camp].1, std::cmp::Reverse(camp)));
        let camp = if self
            .random
            .u8(..if self.gait == Gait::Patient { 2 } else { 16 })
            == 0
        {
            0
        } else {
            least_used.unwrap_or(0)
        };
        let richest = self
            .richest
            .values()
            .max()
            .filter(|_| self.random.u8(..OUTINGS_PER_RICHEST) == 0);
        let camp = richest.map_or(camp, |richest| richest.1);
        self.camps[camp].1 += 1;
        self.player.restore(&self.camps[camp].0);
        self.player.finds.work += 100;
        let patience = match self.gait {
            Gait::Mixed => PATIENCE[self.random.usize(..PATIENCE.len())],
            Gait::Patient => SUSPICIOUS_TURNS,
        };
        let is_curious = self.random.u8(..4) != 0;
        let (mut idle, mut draws, mut is_novel, mut since_stop) = (0, 0, false, 0);
        while idle < patience && !self.player.is_spent() && !self.player.is_at_max_depth() {
            self.player.options(options);
            let Some(step) = self.pick(options, is_curious) else {
                return;
            };
            self.player.take(step);
            self.player.finds.states += 1;
            is_novel |= self.player.is_novel;
            if !self.player.watch_draws(&mut draws) {
                return;
            }
            if draws == 0 {
                idle += 1;
                since_stop = if self.player.halt.is_between_runs() {
                    0
                } else {
                    since_stop + 1
                };
                if self.gait == Gait::Mixed && self.has_new_value() | std::mem::take(&mut is_novel)
                {
                    self.camps.push((self.player.position(), 0));
                    self.player.needed = self.player.finds.trail.size();
                    idle = 0;
                }
                if self.gait == Gait::Mixed && self.keep_if_richest() {
                    idle = 0;
                }
            }
        }
        let offer: Option<Pc> = self.player.machine.choices().next().map(|choice| choice.pc);
        if let Some(pc) =
            offer.filter(|_| since_stop >= SUSPICIOUS_TURNS && self.player.halt == Halt::Choices)
        {
            self.player.note(Find::Suspect(pc));
        }
    }

    /// Coming to a known place with more in hand is no news, but it is what opens the doors further on.
    fn keep_if_richest(&mut self) -> bool {
        let machine = &self.player.machine;
        let Some(place) = machine
            .choices()
            .last()
            .map(|choice| choice.pc)
            .filter(|_| !self.goods.is_empty())
        else {
            return false;
        };
        let worth = |&slot: &Slot| match machine.slots.get(slot) {
            Value::List(id) => {
                machine.heap.list(id).items.len() as i64 * MAX_WORTH * MAX_GOODS as i64
            }
            value => (value.number().unwrap_or(0.0) as i64).clamp(0, MAX_WORTH),
        };
        let wealth = self.goods.iter().map(worth).sum();
        self.player.finds.work += 10 + 2 * self.goods.len() as u64;
        let (most, camp) = self.richest.entry(place).or_insert((-1, self.camps.len()));
        if wealth <= *most {
            return false;
        }
        *most = wealth;
        let here = (self.player.position(), 0);
        match self.camps.get_mut(*camp) {
            Some(camp) => *camp = here,
            None => self.camps.push(here),
        }
        self.player.needed = self.player.finds.trail.size();
        true
    }

    /// A curious outing takes the less trodden of two options.
    fn pick(&mut self, options: &[Step], is_curious: bool) -> Option<Step> {
        let mut step = *self.random.choice(options)?;
        self.player.finds.work += 30 + 2 * options.len() as u64;
        if let Halt::Ask(ask @ (Ask::Number(..) | Ask::Fraction)) = self.player.halt
            && self.random.u8(..4) == 0
        {
            // A wide range is listed only in samples.
            return Some(Step {
                answer: self.player.machine.random_answer(ask, &mut self.random),
                ..step
            });
        }

        if is_curious && options.len() > 1 {
            let other = options[self.random.usize(..options.len())];
            if self.taken.get(&other) < self.taken.get(&step) {
                step = other;
            }
        }
        *self.taken.entry(step).or_default() += 1;
        Some(step)
    }

    /// Reaching a known value much sooner can count too: more is left of whatever choices use up.
    fn improves(&mut self, value: (Var, u64), counts_haste: bool) -> bool {
        let depth = self.player.cursor.depth;
        let is_better = self
            .values
            .get(&value)
            .is_none_or(|&best| counts_haste && depth + depth / 8 + 1 < best);
        if is_better {
            self.values.insert(value, depth);
        }
        is_better
    }

    fn has_new_value(&mut self) -> bool {
        let (program, slice) = (self.player.setting.program, self.player.setting.slice);
        let mut written = std::mem::take(&mut self.written);
        written.clear();
        written.extend(
            self.player
                .machine
                .slots
                .written()
                .filter(|&slot| slice.is_novelty(slot)),
        );
        self.player.finds.work += 40 + 4 * written.len() as u64;
        let mut is_new = false;
        for &slot in &written {
            let value = self.player.machine.slots.get(slot);
            if std::mem::replace(&mut self.last_values[slot as usize], value) == value {
                continue;
            }
            let is_variable = program.slots[slot as usize].kind == SlotKind::Variable;
            let class = match value {
                Value::List(id) => {
                    // A list has too many values, so its size and each of its items count instead.
                    let items = self.player.machine.heap.list(id).items.clone();
                    self.player.finds.work += 6 * items.len() as u64;
                    for &item in &items {
                        if self.improves(
                            (slot, Value::List(item).bits()),
                            items.len() <= FEW_VALUES as usize,
                        ) {
                            self.player.note(Find::Holding(slot, item));
                            is_new = true;
                        }
                    }
                    items.len() as u64
                }
                _ => slice.class(slot, value),
            };
            let count = self.value_counts[slot as usize];
            let is_known = self.values.contains_key(&(slot, class));
            let is_progress = (is_known || count < MAX_VALUES)
                && self.improves((slot, class), is_variable && count < FEW_VALUES);
            self.value_counts[slot as usize] += u32::from(is_progress && !is_known);
            is_new |= is_progress;
            if is_progress || is_variable && count >= MAX_VALUES {
                self.player.note_milestone(slot);
            }
        }
        self.written = written;
        // Saving starts the list of written slots afresh.
        self.player.machine.slots.save();
        is_new
    }
}
