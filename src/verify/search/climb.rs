//! Climbing: keeps the quickest ways to each stage on the way to one event, and plays on from those at random.
//!
//! A stage is a branch distance, with how often the near variables that seldom change have changed. Each
//! value is news again in each stage, so one puzzle can be solved many times over. A quicker way
//! replaces a slower, since it has used up less. It plays only real states, and proves nothing.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};

use super::Step;
use super::player::{Player, Position};
use super::target::{Target, cell};
use crate::machine::{Pc, SlotKind, Value};
use crate::verify::analysis::Feature;
use crate::verify::tuning::*;

pub struct Climb<'p, 'a> {
    player: &'p mut Player<'a>,
    target: Target<'p>,
    /// Those of the target that are variables.
    features: Vec<Feature>,
    /// How often each has changed, and in how many turns.
    changes: [u32; WATCHED_FEATURES],
    turns: u32,
    /// By branch distance.
    stages: BTreeMap<u32, Vec<Stage>>,
    random: fastrand::Rng,
}

#[derive(Default)]
struct Stage {
    changes: u32,
    /// Each with the outings that have started from it.
    camps: Vec<(Rc<Position>, u32)>,
    by_sight: FxHashMap<Sight, usize>,
    /// The camps that stand for a place.
    places: Vec<usize>,
}

impl Stage {
    /// The quickest of those that have had the fewest outings, so a quicker way soon spreads to what follows it.
    fn next_among(&self, camps: impl Iterator<Item = usize>) -> usize {
        let rank = |&camp: &usize| (self.camps[camp].1, self.camps[camp].0.cursor.depth);
        camps.min_by_key(rank).unwrap_or(0)
    }
}

/// What a camp is the quickest way to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sight {
    Value(usize, u64),
    /// All the small numbers together, such as a position on a grid.
    Numbers(u64),
    Place(Pc),
}

/// What a path has been through.
struct Progress {
    changes: u32,
    values: Vec<u64>,
}

impl<'p, 'a> Climb<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, target: Target<'p>, seed: u64) -> Self {
        let slots = &player.setting.program.slots;
        let is_variable = |feature: &Feature| {
            (slots.get(feature.var() as usize)).is_some_and(|it| it.kind == SlotKind::Variable)
        };
        let features = target.features.iter().copied().filter(is_variable);
        Self {
            features: features.take(WATCHED_FEATURES).collect(),
            player,
            target,
            changes: [0; WATCHED_FEATURES],
            turns: 0,
            stages: BTreeMap::new(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// Starts with camps all along some paths.
    pub fn run(mut self, leads: &[Vec<Step>]) {
        let start = self.player.position();
        for lead in leads.iter().map(Vec::as_slice).chain([&[][..]]) {
            let along = self.player.follow(&start, lead, usize::MAX);
            self.player.restore(&start);
            let mut progress = self.progress(0);
            for position in [&start].into_iter().chain(&along) {
                self.player.restore(position);
                self.keep_if_quicker(&mut progress);
            }
        }
        let mut options = Vec::new();
        while !self.player.is_spent() && !self.player.has_seen(self.target.event) {
            self.player.needed = self.player.finds.trail.size();
            self.go_out(&mut options);
            self.player.finds.trail.shrink(self.player.needed);
        }
    }

    fn go_out(&mut self, options: &mut Vec<Step>) {
        self.player.finds.work += 100 + self.stages.len() as u64;
        let Some((_, distance, nth)) = [self.draw_stage(), self.draw_stage()]
            .into_iter()
            .flatten()
            .min()
        else {
            return;
        };
        let stage = &mut self.stages.entry(distance).or_default()[nth];
        // The few places are where the rare choices are.
        let camp = match self.random.u8(..3) {
            0 => stage.next_among(stage.places.iter().copied()),
            _ => stage.next_among(0..stage.camps.len()),
        };
        self.player.finds.work += 3 * stage.camps.len() as u64;
        stage.camps[camp].1 += 1;
        self.player.restore(&stage.camps[camp].0);
        let changes = stage.changes;
        let mut progress = self.progress(changes);
        let patience = CLIMBING_PATIENCE[self.random.usize(..CLIMBING_PATIENCE.len())];
        let mut idle = 0;
        while idle < patience && self.player.play_at_random(options, &mut self.random) {
            idle = if self.keep_if_quicker(&mut progress) {
                0
            } else {
                idle + 1
            };
        }
    }

    /// The outings of its least used camp, its distance, and which of those at that distance it is. The near and the late come up
    /// most, but they may have nothing left to go on with.
    fn draw_stage(&mut self) -> Option<(u32, u32, usize)> {
        let (random, count) = (&mut self.random, self.stages.len());
        let rank = match random.u8(..4) {
            0 => (1..count).take_while(|_| random.u8(..3) != 0).count(),
            _ => random.usize(..count),
        };
        let (&distance, stages) = self.stages.iter().nth(rank)?;
        let drawn = [(); 2].map(|()| random.usize(..stages.len()));
        let nth = drawn.into_iter().max_by_key(|&it| stages[it].changes)?;
        Some((
            stages[nth].camps.iter().map(|it| it.1).min()?,
            distance,
            nth,
        ))
    }

    fn progress(&self, changes: u32) -> Progress {
        let values = self
            .features
            .iter()
            .map(|&it| cell(it, &self.player.machine))
            .collect();
        Progress { changes, values }
    }

    fn advance(&mut self, progress: &mut Progress) {
        let mut is_new_stage = false;
        self.turns += 1;
        for (index, last) in progress.values.iter_mut().enumerate() {
            let now = cell(self.features[index], &self.player.machine);
            if std::mem::replace(last, now) != now {
                self.changes[index] += 1;
                is_new_stage |= index < STAGE_FEATURES && self.seldom_changes(index);
            }
        }
        progress.changes = (progress.changes + u32::from(is_new_stage)).min(MAX_STAGES);
    }

    fn seldom_changes(&self, feature: usize) -> bool {
        self.changes[feature] <= self.turns / TURNS_PER_STAGE
    }

    fn sights(&self) -> Vec<Sight> {
        let (machine, mut numbers) = (&self.player.machine, FxHasher::default());
        let mut sights = Vec::with_capacity(self.features.len() + 2);
        for (index, &feature) in self.features.iter().enumerate() {
            let mut value = cell(feature, machine);
            match (feature, machine.slots.get(feature.var())) {
                // A list has too many values for each to be news.
                (Feature::Value(..), Value::List(id)) if machine.heap.list(id).items.len() > 1 => {
                    value = machine.heap.list(id).items.len() as u64
                }
                (Feature::Value(_, (low, high)), Value::Int(_) | Value::Float(_)) => {
                    if high.abs_diff(low) <= FEW_VALUES {
                        value.hash(&mut numbers);
                    } else if !self.seldom_changes(index) {
                        // A clock would keep every slow way.
                        continue;
                    }
                }
                _ => {}
            }
            sights.push(Sight::Value(index, value));
        }
        sights.extend([
            Sight::Numbers(numbers.finish()),
            Sight::Place(self.player.place()),
        ]);
        sights
    }

    /// Says whether the state that the player is in has become a camp.
    fn keep_if_quicker(&mut self, progress: &mut Progress) -> bool {
        self.advance(progress);
        let (sights, player) = (self.sights(), &mut *self.player);
        let distance = self.target.distance(usize::MAX, &mut player.machine);
        let stages = self.stages.entry(distance).or_default();
        let known = stages.iter().position(|it| it.changes == progress.changes);
        let nth = known.unwrap_or_else(|| {
            stages.push(Stage {
                changes: progress.changes,
                ..Stage::default()
            });
            stages.len() - 1
        });
        let (stage, mut here) = (&mut stages[nth], None);
        player.finds.work += 40 + 8 * sights.len() as u64;
        for sight in sights {
            let camp = *stage.by_sight.entry(sight).or_insert(stage.camps.len());
            if (stage.camps.get(camp)).is_some_and(|it| it.0.cursor.depth <= player.cursor.depth) {
                continue;
            }
            let position = Rc::clone(here.get_or_insert_with(|| Rc::new(player.position())));
            match stage.camps.get_mut(camp) {
                Some(known) => *known = (position, 0),
                None => {
                    stage.camps.push((position, 0));
                    stage
                        .places
                        .extend(matches!(sight, Sight::Place(_)).then_some(camp));
                }
            }
            player.finds.work += 30;
        }
        if here.is_some() {
            player.needed = player.finds.trail.size();
            // The next attempt sets out from these.
            let nearest = self.features.iter().take(MILESTONE_FEATURES);
            nearest.for_each(|feature| player.note_milestone(feature.var()));
        }
        here.is_some()
    }
}
