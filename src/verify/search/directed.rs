//! Directed search: looks for a path to one event.
//!
//! It plays only real states, and proves nothing. It tries each option once for each combination of
//! the features that the event depends on most directly. Moves from a state that is new at its branch
//! distance go first, and then the nearest. See Lipovetzky and Geffner, "Best-first width search" (2017).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use super::Step;
use super::player::{Halt, Player, Position};
use super::target::{Target, cell};
use crate::machine::{CallStack, Pc, Value};
use crate::verify::analysis::{Facts, Feature, has};
use crate::verify::tuning::*;

pub struct DirectedSearch<'p, 'a> {
    player: &'p mut Player<'a>,
    target: Target<'p>,
    /// How many of the features tell states apart in combination.
    told: usize,
    /// For each block, how many choices lie between it and the goal at least.
    distances: Vec<u16>,
    random: fastrand::Rng,
    tried: FxHashSet<u64>,
    /// Each value of a feature that has been met, with the branch distance that it was met at.
    met: FxHashSet<u64>,
    lists_met: FxHashMap<(u32, usize), u32>,
    moves: Vec<Option<(Rc<Position>, Step)>>,
    /// For choices and for draws, since a turn's many draws would crowd out its few choices.
    queues: [Queues; 2],
    options: Vec<Step>,
    least_branch_distance: u32,
}

/// Indices of moves, least rank first.
type Queue<Rank> = BinaryHeap<Reverse<(Rank, usize)>>;

/// The same moves, in two orders.
#[derive(Default)]
struct Queues {
    /// By branch distance, staleness, distance and lot.
    by_promise: Queue<(u32, bool, u16, u32)>,
    /// By staleness, depth and lot.
    by_novelty: Queue<(bool, u32, u32)>,
}

impl<'p, 'a> DirectedSearch<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, target: Target<'p>, seed: u64) -> Self {
        player.charge(4 * target.graph.blocks.count() as u64);
        Self {
            player,
            target,
            told: 0,
            distances: target.graph.distances_to(target.event),
            random: fastrand::Rng::with_seed(seed),
            tried: FxHashSet::default(),
            met: FxHashSet::default(),
            lists_met: FxHashMap::default(),
            moves: Vec::new(),
            queues: Default::default(),
            options: Vec::new(),
            least_branch_distance: u32::MAX,
        }
    }

    /// Starts from the beginning, and from the last turns of some paths that come near the goal.
    /// Whenever it runs out of things to try, it starts over with more features than `told`.
    pub fn run(mut self, leads: &[Vec<Step>], told: usize) {
        let start = self.player.position();
        let mut starts = Vec::new();
        for (index, lead) in leads.iter().enumerate() {
            starts.extend(
                self.player
                    .follow(&start, lead, if index == 0 { LEAD_TURNS } else { 1 })
                    .into_iter()
                    .rev(),
            );
        }
        starts.push(start);
        self.told = told.min(self.target.features.len());
        loop {
            for position in &starts {
                self.player.restore(position);
                self.enqueue();
            }
            while !self.is_over()
                && let Some((position, step)) = self.next_move()
            {
                self.player.take_from(&position, step);
                self.finish_turn();
            }
            if self.is_over() || self.told == self.target.features.len() {
                return;
            }
            self.told = (self.told + self.told / 2 + 2).min(self.target.features.len());
            self.tried.clear();
            self.met.clear();
            self.moves.clear();
        }
    }

    fn is_over(&mut self) -> bool {
        self.player.has_seen(self.target.event) || self.player.is_spent()
    }

    fn next_move(&mut self) -> Option<(Rc<Position>, Step)> {
        loop {
            let first = usize::from(self.random.u8(..4) == 0);
            let by_promise = self.random.bool();
            let pop = |queues: &mut Queues| {
                let promising = if by_promise || queues.by_novelty.is_empty() {
                    queues.by_promise.pop()
                } else {
                    None
                };
                promising
                    .map(|entry| entry.0.1)
                    .or_else(|| queues.by_novelty.pop().map(|entry| entry.0.1))
            };
            let index =
                pop(&mut self.queues[first]).or_else(|| pop(&mut self.queues[1 - first]))?;
            if let Some(next) = self.moves[index].take() {
                return Some(next);
            }
        }
    }

    /// A turn is played to its end by random draws. Their other outcomes wait in the queue.
    fn finish_turn(&mut self) {
        let mut draws = 0;
        loop {
            self.player.finds.states += 1;
            if !self.player.watch_draws(&mut draws) || self.player.is_spent() {
                return;
            }
            if draws <= MAX_QUEUED_DRAWS || self.random.u32(..draws) < MAX_QUEUED_DRAWS / 2 {
                self.enqueue();
            } else {
                self.player.options(&mut self.options);
            }
            let Some(&step) = self.random.choice(&self.options).filter(|_| draws > 0) else {
                return;
            };
            self.player.take(step);
        }
    }

    /// Queues the options of the player's state that are untried, or all if the state is new.
    fn enqueue(&mut self) {
        self.player.options(&mut self.options);
        if self.player.is_at_max_depth() {
            return;
        }
        let is_draw = self.player.halt.is_mid_turn();
        let branch_distance = self.target.distance(usize::MAX, &mut self.player.machine);
        let (combination, has_new_value) = self.look_at_features(branch_distance, is_draw);
        // Each option is looked up among the others, which shows only where they are very many.
        let count = self.options.len() as u64;
        self.player.finds.work += 20 + 25 * count + count / 32 * count * 4;
        let mut here: Option<Rc<Position>> = None;
        for index in 0..self.options.len() {
            let step = self.options[index];
            let (place, distance) = self.destination(step);
            let option = FxBuildHasher.hash_one((place, step.at, step.answer.bits()));
            if !self
                .tried
                .insert(FxBuildHasher.hash_one((combination, option)))
                && !has_new_value
            {
                continue;
            }
            let is_stale = !(self
                .met
                .insert(FxBuildHasher.hash_one((branch_distance, option)))
                || has_new_value);
            let position = here
                .get_or_insert_with(|| Rc::new(self.player.position()))
                .clone();
            let (queues, index) = (&mut self.queues[usize::from(is_draw)], self.moves.len());
            queues.by_promise.push(Reverse((
                (branch_distance, is_stale, distance, self.random.u32(..)),
                index,
            )));
            queues.by_novelty.push(Reverse((
                (is_stale, position.cursor.depth, self.random.u32(..)),
                index,
            )));
            self.moves.push(Some((position, step)));
            self.player.finds.work += 60;
        }
        if here.is_some() && !is_draw && branch_distance <= self.least_branch_distance {
            self.least_branch_distance = branch_distance;
            self.target.note_milestones(self.player);
        }
    }

    /// A hash of the calls that a step goes on in, and how far it then is from the goal.
    fn destination(&self, step: Step) -> (u64, u16) {
        let (program, control) = (self.target.graph.program, &self.player.machine.control);
        let (pc, calls): (Pc, Option<&CallStack>) = match self.player.halt {
            halt if halt.is_between_runs() => (program.entry(step.answer).unwrap_or(0), None),
            Halt::Choices => (
                program.offer_at(step.at).pc,
                step.choice(&control.offers).map(|choice| &*choice.calls),
            ),
            _ => (control.pc, Some(&control.calls)),
        };
        let mut hasher = FxHasher::default();
        let distance_at = |pc| self.distances[self.target.graph.blocks.of(pc) as usize];
        let mut distance = distance_at(pc);
        let Some(calls) = calls else {
            return (0, distance);
        };
        for frame in calls.frames[1..].iter().rev().take(CALLS_TOLD) {
            frame.return_to.hash(&mut hasher);
            distance = distance.min(distance_at(frame.return_to));
        }
        // One instruction can offer several choices, which only their temps tell apart.
        let is_shared = self.player.halt == Halt::Choices
            && self
                .options
                .iter()
                .filter(|option| option.at == step.at)
                .nth(1)
                .is_some();
        let live = self.player.setting.slice.live(pc);
        for &(temp, value) in &calls.temps[calls.temps_of(calls.depth().saturating_sub(1)).start..]
        {
            let var = Facts::temp_var(program, temp);
            if has(live, var)
                && (is_shared
                    || self.target.features[..self.told]
                        .iter()
                        .any(|feature| feature.var() == var))
            {
                value.bits().hash(&mut hasher);
            }
        }
        (hasher.finish(), distance)
    }

    /// A hash of the features that are told, and whether a watched one has a new value.
    fn look_at_features(&mut self, branch_distance: u32, is_draw: bool) -> (u64, bool) {
        let (machine, mut hasher) = (&self.player.machine, FxHasher::default());
        let watched = if is_draw {
            0
        } else {
            WATCHED_FEATURES.min(self.target.features.len())
        };
        let mut has_new_value = false;
        for (index, feature) in self.target.features[..self.told.max(watched)]
            .iter()
            .enumerate()
            .filter(|(_, feature)| !self.target.graph.is_temp(feature.var()))
        {
            let cell = cell(*feature, machine);
            if index < self.told {
                cell.hash(&mut hasher);
            }
            let is_whole_list = matches!((feature, machine.slots.get(feature.var())), (Feature::Value(..), Value::List(id)) if machine.heap.list(id).items.len() > 1);
            if index < watched
                && self
                    .met
                    .insert(FxBuildHasher.hash_one((branch_distance, index, cell)))
            {
                let lists = self.lists_met.entry((branch_distance, index)).or_default();
                *lists += u32::from(is_whole_list);
                has_new_value |= !is_whole_list || *lists <= MAX_NEW_LISTS;
            }
        }
        self.player.finds.work += 3 * self.told as u64 + 5 * watched as u64;
        (hasher.finish(), has_new_value)
    }
}
