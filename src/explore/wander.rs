//! Plays at random, but keeps every state where something was new, and sets out again from those
//! that it has used least. New means an event or a variable's value, so progress in any form is
//! built on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::player::{Halt, Player, Position};
use super::{Find, Step};
use crate::analysis::Var;
use crate::vm::{Ask, Pc, Value};

/// How many turns an outing may go on without anything new. One of these is drawn for each.
const PATIENCE: [u32; 6] = [3, 6, 10, 20, 50, 300];

/// A variable with more values than this is noise or a clock.
const MAX_VALUES: u32 = 200;

pub struct Wander<'p, 'a> {
    player: &'p mut Player<'a>,
    random: fastrand::Rng,
    /// Each with the outings that have started from it.
    camps: Vec<(Position, u32)>,
    /// How often each step was taken.
    taken: FxHashMap<Step, u32>,
    values: FxHashSet<(Var, u64)>,
    value_counts: Vec<u32>,
    last_values: Vec<Value>,
}

impl<'p, 'a> Wander<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, seed: u64) -> Self {
        let slots = &player.setting.program.slots;
        Self {
            random: fastrand::Rng::with_seed(seed),
            camps: vec![(player.position(), 0)],
            taken: FxHashMap::default(),
            values: FxHashSet::default(),
            value_counts: vec![0; slots.len()],
            last_values: slots.iter().map(|slot| slot.initial).collect(),
            player,
        }
    }

    /// Starts with camps along some paths that are known to lead somewhere.
    pub fn run(mut self, leads: &[Vec<Step>]) {
        let start = self.camps[0].0.clone();
        for lead in leads {
            let mut along = Vec::new();
            self.player
                .follow(&start, lead, &mut |player| along.push(player.position()));
            let last = along.len().saturating_sub(3);
            self.camps
                .extend(along.into_iter().skip(last).map(|position| (position, 0)));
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
        let camp = if self.random.u8(..16) == 0 {
            0
        } else {
            least_used.unwrap_or(0)
        };
        self.camps[camp].1 += 1;
        self.player.restore(&self.camps[camp].0);
        self.player.finds.work += 100;
        let patience = PATIENCE[self.random.usize(..PATIENCE.len())];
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
                since_stop = if self.player.halt == Halt::Game {
                    0
                } else {
                    since_stop + 1
                };
                if self.has_new_value() | std::mem::take(&mut is_novel) {
                    self.camps.push((self.player.position(), 0));
                    self.player.needed = self.player.finds.trail.size();
                    idle = 0;
                }
            }
        }
        let offer: Option<Pc> = self.player.machine.choices().next().map(|choice| choice.pc);
        if let Some(pc) = offer.filter(|_| since_stop >= 50 && self.player.halt == Halt::Choices) {
            self.player.note(Find::Suspect(pc));
        }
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

    fn has_new_value(&mut self) -> bool {
        let (machine, slice) = (&mut self.player.machine, self.player.setting.slice);
        let mut is_new = false;
        let mut written = 0;
        for slot in machine
            .slots
            .written()
            .filter(|&slot| (slot as usize) < self.last_values.len())
            .collect::<Vec<_>>()
        {
            written += 1;
            let value = machine.slots.get(slot);
            if std::mem::replace(&mut self.last_values[slot as usize], value) == value
                || !slice.is_novelty(slot)
            {
                continue;
            }
            let count = &mut self.value_counts[slot as usize];
            if *count < MAX_VALUES && self.values.insert((slot, slice.class(slot, value))) {
                *count += 1;
                is_new = true;
            }
        }
        // Saving starts the list of written slots afresh.
        machine.slots.save();
        self.player.finds.work += 30 + 3 * written;
        is_new
    }
}
