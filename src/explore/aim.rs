//! Searches for one event. It plays real states, but tries each option only once for each
//! combination of the features that the event depends on, and the most promising first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashSet, FxHasher};

use super::Step;
use super::gap::gap;
use super::player::{Halt, Player, Position};
use crate::analysis::{Dependence, Facts, Feature, Guard, has};
use crate::vm::{CallStack, Event, Op, Pc, Value};

/// How many of the innermost calls tell places apart.
const CALLS_TOLD: usize = 3;

pub struct Aim<'p, 'a> {
    player: &'p mut Player<'a>,
    graph: &'a Dependence<'a>,
    goal: Event,
    features: &'p [Feature],
    guards: &'p [Guard],
    /// For each block, how many choices lie between it and the goal at least.
    distances: Vec<u16>,
    random: fastrand::Rng,
    tried: FxHashSet<u64>,
    moves: Vec<Option<(Rc<Position>, Step)>>,
    by_promise: BinaryHeap<Reverse<(u32, u16, u32, usize)>>,
    by_age: VecDeque<usize>,
    options: Vec<Step>,
}

impl<'p, 'a> Aim<'p, 'a> {
    pub fn new(
        player: &'p mut Player<'a>,
        graph: &'a Dependence<'a>,
        goal: Event,
        features: &'p [Feature],
        guards: &'p [Guard],
        seed: u64,
    ) -> Self {
        player.finds.work += 12 * graph.blocks.count() as u64;
        Self {
            player,
            graph,
            goal,
            features,
            guards,
            distances: graph.distances_to(goal),
            random: fastrand::Rng::with_seed(seed),
            tried: FxHashSet::default(),
            moves: Vec::new(),
            by_promise: BinaryHeap::new(),
            by_age: VecDeque::new(),
            options: Vec::new(),
        }
    }

    /// Starts from the beginning, and from every turn of some paths that come near the goal.
    pub fn run(mut self, leads: &[Vec<Step>]) {
        let start = self.player.position();
        for lead in leads {
            let mut along = Vec::new();
            self.player
                .follow(&start, lead, &mut |player| along.push(player.position()));
            for position in along.iter().rev() {
                self.player.restore(position);
                self.enqueue();
            }
        }
        self.player.restore(&start);
        self.enqueue();
        while !self.player.has_seen(self.goal) && !self.player.is_spent() {
            let Some((position, step)) = self.next_move() else {
                return;
            };
            self.player.take_from(&position, step);
            self.finish_turn();
        }
    }

    /// Mostly the most promising move, but now and then the oldest, in case the promise misleads.
    fn next_move(&mut self) -> Option<(Rc<Position>, Step)> {
        loop {
            let index = match self.random.u8(..4) {
                0 => self.by_age.pop_front()?,
                _ => self.by_promise.pop()?.0.3,
            };
            if let Some(next) = self.moves[index].take() {
                return Some(next);
            }
        }
    }

    /// A draw whose options were all tried doesn't end the path: any of them takes it on.
    fn finish_turn(&mut self) {
        let mut draws = 0;
        loop {
            self.player.finds.states += 1;
            if !self.player.watch_draws(&mut draws)
                || self.player.is_spent()
                || self.enqueue()
                || draws == 0
            {
                return;
            }
            let Some(&step) = self.random.choice(&self.options) else {
                return;
            };
            self.player.take(step);
        }
    }

    /// Queues the untried options of the player's state, and says whether there were any.
    fn enqueue(&mut self) -> bool {
        if self.player.is_at_max_depth() {
            return false;
        }
        self.player.options(&mut self.options);
        let features = self.hash_features();
        self.player.finds.work +=
            20 + 6 * self.features.len() as u64 + 25 * self.options.len() as u64;
        let mut here: Option<(Rc<Position>, u32)> = None;
        for index in 0..self.options.len() {
            let step = self.options[index];
            let (place, distance) = self.destination(step);
            let mut hasher = FxHasher::with_seed(features as usize);
            (place, step.at, step.answer.bits()).hash(&mut hasher);
            if !self.tried.insert(hasher.finish()) {
                continue;
            }
            let (position, gap) = here
                .get_or_insert_with(|| (Rc::new(self.player.position()), self.gap()))
                .clone();
            self.player.finds.work += 60;
            self.by_promise.push(Reverse((
                gap,
                distance,
                self.random.u32(..),
                self.moves.len(),
            )));
            self.by_age.push_back(self.moves.len());
            self.moves.push(Some((position, step)));
        }
        here.is_some()
    }

    /// A hash of the calls that a step goes on in, and how far it then is from the goal.
    fn destination(&self, step: Step) -> (u64, u16) {
        let (program, control) = (self.graph.program, &self.player.machine.control);
        let (pc, calls): (Pc, Option<&CallStack>) = match self.player.halt {
            Halt::Game => (step.entry(program).unwrap_or(0), None),
            Halt::Choices => (
                program.offer_at(step.at).pc,
                step.choice(&control.offers).map(|choice| &*choice.calls),
            ),
            _ => (control.pc, Some(&control.calls)),
        };
        let mut hasher = FxHasher::default();
        let distance_at = |pc| self.distances[self.graph.blocks.of(pc) as usize];
        let mut distance = distance_at(pc);
        if let Some(calls) = calls {
            for frame in calls.frames[1..].iter().rev().take(CALLS_TOLD) {
                frame.return_to.hash(&mut hasher);
                distance = distance.min(distance_at(frame.return_to));
            }
            // One instruction can offer several choices, which only their temps tell apart.
            let is_shared = matches!(program.op(step.at), Op::Offer(_))
                && self
                    .options
                    .iter()
                    .filter(|o| o.at == step.at)
                    .nth(1)
                    .is_some();
            let live = self.player.setting.slice.live(pc);
            for &(temp, value) in &calls.temps {
                let var = Facts::temp_var(program, temp);
                if has(live, var)
                    && (is_shared || self.features.iter().any(|feature| feature.var() == var))
                {
                    value.bits().hash(&mut hasher);
                }
            }
        }
        (hasher.finish(), distance)
    }

    fn hash_features(&self) -> u64 {
        let (machine, mut hasher) = (&self.player.machine, FxHasher::default());
        for feature in self
            .features
            .iter()
            .filter(|feature| !self.graph.is_temp(feature.var()))
        {
            match (*feature, machine.slots.get(feature.var())) {
                (Feature::Item(_, item), Value::List(id)) => {
                    machine.heap.list(id).has(item).hash(&mut hasher)
                }
                (Feature::Value(_, (low, high)), value) => match value.number() {
                    Some(number) => (((number * 4.0).round() as i64)
                        .clamp(4 * i64::from(low) - 1, 4 * i64::from(high) + 1))
                    .hash(&mut hasher),
                    None => value.bits().hash(&mut hasher),
                },
                _ => {}
            }
        }
        hasher.finish()
    }

    fn gap(&mut self) -> u32 {
        let machine = &mut self.player.machine;
        let conditions = &self.graph.facts.trace.conditions;
        let gaps = self.guards.iter().map(|guard| {
            let forms = conditions.get(&guard.pc).into_iter().flatten();
            forms
                .map(|term| gap(term, guard.holds, machine))
                .reduce(f64::min)
                .unwrap_or(0.0)
        });
        (gaps.sum::<f64>() * 4096.0) as u32
    }
}
