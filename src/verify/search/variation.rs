//! Variation: changes something early in a path that comes near an event, and plays the rest again.
//!
//! The other searches only add to a path, and lose the long way to the event when they go back.
//! A change stays if the path then gets no less far through the event's guards, and comes no less near
//! to passing the next. It plays only real states, and proves nothing. See Wegener, Baresel and
//! Sthamer, "Evolutionary test environment for automatic structural testing" (2001).

use super::Step;
use super::path::turns;
use super::player::{Halt, Player, Position};
use super::script::{ANY, Script};
use super::target::Target;
use crate::machine::{Event, Pc, Value};
use crate::verify::tuning::*;

/// How many guards lie between the last that was met and the event, and their branch distance. Less is better.
type Fitness = (usize, u32);

const WORST: Fitness = (usize::MAX, 0);

/// A turn, which of its steps to replace, and by what.
type Change = (usize, usize, Step);

struct Turn {
    steps: Vec<Step>,
    after: Position,
    place: Pc,
    /// The best that the path has had so far.
    fitness: Fitness,
}

pub struct Variation<'p, 'a> {
    player: &'p mut Player<'a>,
    target: Target<'p>,
    start: Position,
    path: Vec<Turn>,
    random: fastrand::Rng,
}

fn steps_of<'t>(turns: impl IntoIterator<Item = &'t Turn>) -> Vec<Vec<Step>> {
    turns.into_iter().map(|turn| turn.steps.clone()).collect()
}

impl<'p, 'a> Variation<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, target: Target<'p>, seed: u64) -> Self {
        Self {
            start: player.position(),
            player,
            target,
            path: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// Varies the first lead, which comes nearest, and then the longest, which has most to work with.
    pub fn run(mut self, leads: &[Vec<Step>]) {
        let (program, top) = (self.player.setting.program, self.start.clone());
        let most = self.player.work_left() / SHARE_FOR_A_VARIED_LEAD;
        let leads = leads
            .iter()
            .map(|lead| turns(program, lead).map(<[_]>::to_vec).collect());
        let leads: Vec<Vec<Vec<Step>>> = leads
            .filter(|lead: &Vec<_>| lead.len() <= MAX_TURNS_VARIED)
            .collect();
        let longest = (0..leads.len()).rev().max_by_key(|&lead| leads[lead].len());
        let mut chosen = Vec::from_iter(longest.into_iter().flat_map(|longest| [longest, 0]));
        chosen.dedup();
        while let Some(lead) = chosen.pop() {
            let until = self.player.work() + self.player.work_left() / (1 + chosen.len() as u64);
            self.path.clear();
            let skipped = self.player.skip_ahead(&top, &leads[lead].concat(), most);
            self.start = self.player.position();
            self.try_out(0, &leads[lead][skipped..]);
            while !self.path.is_empty()
                && self.player.work() < until
                && !self.player.is_spent()
                && !self.player.has_seen(self.target.event)
            {
                match self.random.u8(..8) {
                    0 | 1 => self.repeat_lap(),
                    2 => self.cut_lap(),
                    3 if skipped == 0 => {
                        let other = self.random.usize(..leads.len());
                        self.splice(&leads[other])
                    }
                    _ => self.change_steps(),
                }
            }
        }
    }

    /// For as long as that brings it nearer, twice as often each time.
    fn repeat_lap(&mut self) {
        let gainful = self.draw_gainful_lap().filter(|_| self.random.bool());
        let (first, end) = gainful.unwrap_or_else(|| self.draw_lap());
        let mut added = (end - first) << self.random.u8(..3);
        while end <= self.path.len() && self.path.len() + added <= MAX_TURNS_VARIED {
            let laps = self.path[first..end].iter().cycle().take(added);
            if !self.try_out(end, &steps_of(laps.chain(&self.path[end..]))) {
                return;
            }
            added *= 2;
        }
    }

    fn cut_lap(&mut self) {
        let (first, end) = self.draw_lap();
        self.try_out(first, &steps_of(&self.path[end..]));
    }

    /// Puts another path before one of the game's jumps, or else in place of the beginning.
    fn splice(&mut self, other: &[Vec<Step>]) {
        let (kept, resumed) = match self.player.setting.program.game.entries.is_empty() {
            true => (0, self.random.usize(..self.path.len())),
            false => [self.draw_run().0; 2].into(),
        };
        self.try_out(kept, &[other, &steps_of(&self.path[resumed..])].concat());
    }

    fn change_steps(&mut self) {
        let count = 1 << self.random.u8(..3);
        let changes: Vec<_> = (0..count).map(|_| self.draw_change()).collect();
        let kept = changes.iter().map(|it| it.0).min().unwrap_or(0);
        let mut turns = steps_of(&self.path[kept..]);
        for (turn, nth, step) in changes {
            turns[turn - kept][nth] = step;
        }
        self.try_out(kept, &turns);
    }

    /// Often of a decision that bears on the event, and the nearer the likelier. Of the others, a
    /// rare one comes up as often as one that is made in every turn.
    fn draw_change(&mut self) -> Change {
        let is_aimed = self.random.u8(..4) < AIMED_QUARTERS;
        let mut changes = self.possible_changes(is_aimed);
        self.player.finds.work += 6 * changes.len() as u64;
        let mut asked = Vec::from_iter(changes.iter().map(|it| it.2.at));
        asked.sort_unstable();
        asked.dedup();
        let mut near = Vec::from_iter(self.target.decisions.iter().filter(|_| is_aimed));
        near.retain(|at| asked.binary_search(at).is_ok());
        let at = match near.len().checked_ilog2() {
            Some(log) => {
                let most = near.len() >> self.random.u32(..=log);
                *near[self.random.usize(..most)]
            }
            None => asked[self.random.usize(..asked.len())],
        };
        changes.retain(|it| it.2.at == at);
        changes[self.random.usize(..changes.len())]
    }

    /// Each step of the path left to chance, and perhaps each choice that it passed over.
    fn possible_changes(&self, with_other_choices: bool) -> Vec<Change> {
        let (program, mut changes) = (self.player.setting.program, Vec::new());
        let befores = [&self.start]
            .into_iter()
            .chain(self.path.iter().map(|it| &it.after));
        for (index, (turn, before)) in self.path.iter().zip(befores).enumerate() {
            let own = turn.steps.iter().map(|&step| Step {
                answer: ANY,
                ..step
            });
            changes.extend(own.enumerate().map(|(nth, step)| (index, nth, step)));
            if with_other_choices && before.halt == Halt::Choices {
                let offered = before.saved.control.offers.iter().map(|it| it.pc);
                let others = offered
                    .filter(|&at| at != turn.steps[0].at && !program.offer_at(at).is_fallback);
                let answer = Value::Int(0);
                changes.extend(others.map(|at| (index, 0, Step { at, answer })));
            }
        }
        changes
    }

    fn place_before(&self, turn: usize) -> Pc {
        turn.checked_sub(1).map_or(0, |last| self.path[last].place)
    }

    /// Some turns that end where they began, or else a run. A late and short lap costs least to try.
    fn draw_lap(&mut self) -> (usize, usize) {
        let length = self.path.len();
        let [back, most] = [(); 2].map(|()| {
            if self.random.bool() {
                length
            } else {
                length.min(NEAR_LAPS)
            }
        });
        let end = length - self.random.usize(..=back);
        (self.draw_lap_to(end, most)).unwrap_or_else(|| self.draw_run())
    }

    /// A short one whose last turn came nearer to passing a guard that the path had met before.
    fn draw_gainful_lap(&mut self) -> Option<(usize, usize)> {
        let is_gain = |pair: &[Turn]| {
            let [before, after] = [0, 1].map(|it| pair[it].fitness);
            after.0 == before.0 && after.1 < before.1
        };
        let ends = (2..).zip(self.path.windows(2)).filter(|it| is_gain(it.1));
        let ends = Vec::from_iter(ends.map(|it| it.0));
        let end = match self.random.bool() {
            true => ends.last(),
            false => self.random.choice(&ends),
        };
        self.draw_lap_to(*end?, GAINFUL_LAPS)
    }

    /// One of the `most` shortest.
    fn draw_lap_to(&mut self, end: usize, most: usize) -> Option<(usize, usize)> {
        let firsts = (0..end)
            .rev()
            .filter(|&it| self.place_before(it) == self.place_before(end));
        let firsts = Vec::from_iter(firsts.take(most));
        Some((self.random.choice(firsts)?, end))
    }

    /// The turns from the start or a jump of the game up to the next.
    fn draw_run(&mut self) -> (usize, usize) {
        let length = self.path.len();
        let mut firsts = Vec::from_iter((0..length).filter(|&it| self.place_before(it) == 0));
        let nth = self.random.usize(..firsts.len());
        firsts.push(length);
        (firsts[nth], firsts[nth + 1])
    }

    /// Plays these turns after the first of the path, and takes that as the path unless it is worse.
    /// Says whether it is better.
    fn try_out(&mut self, kept: usize, turns: &[Vec<Step>]) -> bool {
        let last = kept.checked_sub(1).map(|last| &self.path[last]);
        let mut fitness = last.map_or(WORST, |turn| turn.fitness);
        self.player
            .restore(last.map_or(&self.start, |turn| &turn.after));
        self.player.needed = self.player.finds.trail.size();
        self.player.finds.work += 100 + 10 * turns.len() as u64;
        let best = self.path.last().map_or(WORST, |turn| turn.fitness);
        let (mut script, mut played, mut needed) = (Script::new(turns), Vec::new(), 0);
        loop {
            self.forget_guards();
            let Some(steps) = script.play_turn(self.player, &mut self.random) else {
                break;
            };
            let reached = self.fitness();
            if reached < best.min(fitness) {
                self.target.note_milestones(self.player);
            }
            // What is made up after the last turn of the script stays only if it helps.
            if reached < fitness || !script.is_improvising() {
                (fitness, needed) = (fitness.min(reached), played.len() + 1);
            }
            played.push(Turn {
                steps,
                after: self.player.position(),
                place: self.player.place(),
                fitness,
            });
        }
        // A much longer path is dear to vary, and a much shorter one has lost what a later change may need.
        let lengths = self.path.len() - self.path.len() / 8
            ..=self.path.len() + self.random.usize(..=MAX_TURNS_PAST_A_PATH);
        if fitness < best || fitness == best && needed > 0 && lengths.contains(&(kept + needed)) {
            self.path.truncate(kept);
            self.path.extend(played.into_iter().take(needed));
        } else {
            self.player.finds.trail.shrink(self.player.needed);
        }
        fitness < best
    }

    fn forget_guards(&mut self) {
        let events = self
            .target
            .guards
            .iter()
            .flat_map(|guard| outcomes(guard.pc));
        let others = events.filter(|&event| event != self.target.event);
        others.for_each(|event| self.player.forget(event));
    }

    /// Of the last turn, which met the guards that have been seen again.
    fn fitness(&mut self) -> Fitness {
        let (player, guards) = (&mut *self.player, self.target.guards);
        player.finds.work += 40 + 4 * guards.len() as u64;
        let is_met = |pc| outcomes(pc).iter().any(|&event| player.has_seen(event));
        match guards.iter().position(|guard| is_met(guard.pc)) {
            Some(met) => (met, self.target.distance(met + 1, &mut player.machine)),
            None => (guards.len(), 0),
        }
    }
}

fn outcomes(pc: Pc) -> [Event; 2] {
    [false, true].map(|holds| Event::Tested(pc, holds))
}
