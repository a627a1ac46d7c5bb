//! Three searches for a save that comes to harm: every save, known paths, and random play.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inquiry::{Inquiry, Save};
use super::outset::Trial;
use super::suspects::Cause;
use super::turns::{Opening, Step};
use crate::language::ink::save::{Chance, Name, State};
use crate::machine::play::Input;
use crate::released::Harm;

/// The most turns of one random playthrough, before a save and after it.
const MAX_TURNS: usize = 400;

/// How many turns random play goes on for a crash, once a save has gone astray.
const TURNS_ASTRAY: usize = 6;

/// How often a convicted edit is tried for a worse harm, at each save's choices.
const RETRIES: u32 = 2;

enum Node {
    Save(Option<Save>),
    Trial(Trial),
}

/// How often random play has done each thing.
#[derive(Default)]
struct Habits {
    choices: FxHashMap<(bool, Name), u32>,
    trials: FxHashMap<(Cause, Option<Name>), u32>,
}

pub struct Search<'a> {
    pub inquiry: Inquiry<'a>,
    /// The work at which random play stops.
    limit: u64,
    random: fastrand::Rng,
    habits: Habits,
}

impl<'a> Search<'a> {
    pub fn new(inquiry: Inquiry<'a>, limit: u64) -> Self {
        Self {
            inquiry,
            limit,
            random: fastrand::Rng::with_seed(0),
            habits: Habits::default(),
        }
    }

    /// Loads every save and plays every way on, the shortest first. Says whether it got through.
    pub fn try_every_save(&mut self, limit: u64) -> bool {
        let inquiry = &mut self.inquiry;
        let (old, new) = (inquiry.versions.old, inquiry.versions.new);
        // Where no value is suspect, only a crash is looked for, and printed numbers can't cause one.
        let for_text = !inquiry.suspects.is_empty();
        let (mut saves, mut trials) = (FxHashSet::default(), FxHashSet::default());
        let mut waiting = VecDeque::from([Node::Save(None)]);
        while let Some(node) = waiting.pop_front() {
            let (version, from, (openings, is_whole)) = match &node {
                Node::Save(save) => {
                    let from = save.as_ref().map(|it| &it.state);
                    (
                        old,
                        from,
                        old.openings(from, save.as_ref().map_or(&[], |it| &it.spent)),
                    )
                }
                Node::Trial(trial) => (new, Some(&trial.state), openings(inquiry, trial)),
            };
            inquiry.is_sampled |= !is_whole;
            for (opening, jump) in openings {
                let mut branches = vec![opening];
                while let Some(fixed) = branches.pop() {
                    if !inquiry.may_work_until(limit) {
                        return false;
                    }
                    let before = branches.len();
                    let played = version.play_branch(from, &fixed, &mut branches);
                    inquiry.work += branches[before..]
                        .iter()
                        .map(|it| it.len() as u64)
                        .sum::<u64>();
                    let Ok(played) = played.map_err(|work| inquiry.work += work) else {
                        continue;
                    };
                    let new_key = |inquiry: &Inquiry, state: Option<&State>, for_text| {
                        state.map(|it| inquiry.new_keys.key(it, for_text))
                    };
                    inquiry.work += inquiry.old_keys.work() + inquiry.new_keys.work();
                    match &node {
                        Node::Save(save) => {
                            if let Some(save) = inquiry.save_after(save.as_ref(), played, jump)
                                && saves.insert((
                                    inquiry.old_keys.key(&save.state, for_text),
                                    new_key(inquiry, save.twin.as_ref(), for_text),
                                    save.spent.clone(),
                                ))
                            {
                                waiting.extend(inquiry.load(&save).into_iter().map(Node::Trial));
                                waiting.push_back(Node::Save(Some(save)));
                            }
                        }
                        Node::Trial(trial) => {
                            if let Some(next) = inquiry.judge(trial, played, jump)
                                && trials.insert((
                                    new_key(inquiry, Some(&next.state), next.right.is_some()),
                                    new_key(inquiry, next.right.as_ref(), true),
                                    next.spent.clone(),
                                    next.blamed.clone(),
                                ))
                            {
                                waiting.push_back(Node::Trial(next));
                            }
                        }
                    }
                }
            }
        }
        true
    }

    /// Plays a path of the new story in the released one, saves on the way, and goes on along it.
    pub fn try_path(&mut self, inputs: &[Input]) {
        let versions = self.inquiry.versions;
        let (old, new) = (versions.old, versions.new);
        let begins_turn = |before: &Input, input: &Input| {
            matches!(input, Input::Choice(_) | Input::Enter(..) | Input::Fresh)
                && *before != Input::Fresh
        };
        let mut turns: Vec<&[Input]> = inputs.chunk_by(|a, b| !begins_turn(a, b)).collect();
        if matches!(inputs.first(), None | Some(Input::Choice(_))) {
            turns.insert(0, &[]);
        }
        let (mut steps, mut state) = (Vec::new(), None);
        for turn in turns {
            let Some(played) = new.play(state.as_ref(), turn, Chance::First) else {
                break;
            };
            self.inquiry.work += played.work;
            steps.push(new.step(state.as_ref(), turn));
            state = Some(played.state);
        }
        let mut saves: Vec<Save> = Vec::new();
        for step in &steps {
            let from = saves.last().map(|it| &it.state);
            let inputs = old.inputs_for(
                from,
                step,
                step.choice.and_then(|it| versions.matching.older(it.0)),
            );
            let played = inputs.and_then(|inputs| old.play(from, &inputs, Chance::First));
            match played.and_then(|played| self.inquiry.save_after(saves.last(), played, None)) {
                Some(save) => saves.push(save),
                None => break,
            }
        }
        // A late save has the most to lose, and the least way to go.
        for (at, save) in saves.iter().enumerate().rev().take(3) {
            let trials = self.inquiry.load(save);
            for trial in trials {
                let index = trial.outset.choice;
                let body =
                    index.and_then(|it| old.code.container_at(&save.state.flow.choices[it].target));
                let wanted = steps.get(at + 1).map(|step| step.choice.map(|it| it.0));
                let is_on_path = wanted == Some(body.and_then(|it| versions.matching.newer(it)));
                if self.is_worth_trying(&trial, is_on_path) {
                    self.walk(trial, if is_on_path { &steps[at + 1..] } else { &[] });
                }
            }
        }
    }

    /// Plays the released story once at random, and tries the saves that promise something new.
    pub fn try_at_random(&mut self) {
        let old = self.inquiry.versions.old;
        let mut save: Option<Save> = None;
        self.inquiry.work += 100;
        for _ in 0..MAX_TURNS {
            let from = save.as_ref().map(|it| &it.state);
            let openings = old
                .openings(from, save.as_ref().map_or(&[], |it| &it.spent))
                .0;
            let Some((opening, jump)) = self.pick(false, from, openings) else {
                return;
            };
            let played = old.play_at_random(from, &opening, &mut self.random);
            save = played.and_then(|played| self.inquiry.save_after(save.as_ref(), played, jump));
            let Some(save) = &save else { return };
            let is_rare = save.state.choices().any(|it| {
                self.habits
                    .choices
                    .get(&(false, it.target.clone()))
                    .is_none_or(|&taken| taken < 2)
            });
            if is_rare || self.random.u8(..6) == 0 {
                for trial in self.inquiry.load(save) {
                    if self.is_worth_trying(&trial, false) {
                        self.walk(trial, &[]);
                    }
                }
            }
            if !self.inquiry.may_work_until(self.limit) {
                return;
            }
        }
    }

    fn is_worth_trying(&mut self, trial: &Trial, is_promising: bool) -> bool {
        let outset = &trial.outset;
        let target = outset
            .choice
            .map(|it| outset.loaded.flow.choices[it].target.clone());
        let mut is_worth = outset.flaws.is_empty() && (is_promising || self.random.u8(..8) == 0);
        for flaw in &outset.flaws {
            let harm = self.inquiry.harm_of(&flaw.cause);
            let place = target
                .clone()
                .filter(|_| flaw.is_of_choice() || harm.is_none());
            let tries = self
                .habits
                .trials
                .entry((flaw.cause.clone(), place))
                .or_default();
            let is_due = match harm {
                None => is_promising || self.random.u32(..=(*tries).min(8)) == 0,
                Some(harm) => harm > Harm::Crash && *tries < RETRIES,
            };
            *tries += u32::from(is_due);
            is_worth |= is_due;
        }
        is_worth
    }

    /// Plays a trial along some steps, and then at random.
    fn walk(&mut self, mut trial: Trial, steps: &[Step]) {
        let new = self.inquiry.versions.new;
        let mut astray = 0;
        for turn in 0..MAX_TURNS {
            let from = Some(&trial.state);
            let guided = steps.get(turn).and_then(|step| match trial.outset.choice {
                Some(index) if turn == 0 => {
                    Some([&[Input::Choice(index)], &step.inputs[1..]].concat())
                }
                _ => new.inputs_for(from, step, step.choice.map(|it| it.0)),
            });
            let (played, jump) = match guided {
                Some(inputs) => (new.play(from, &inputs, Chance::First), None),
                None => {
                    let openings = openings(&self.inquiry, &trial).0;
                    let Some((opening, jump)) = self.pick(true, from, openings) else {
                        return;
                    };
                    (new.play_at_random(from, &opening, &mut self.random), jump)
                }
            };
            let Some(next) = played.and_then(|played| self.inquiry.judge(&trial, played, jump))
            else {
                return;
            };
            astray += usize::from(next.blamed.is_some());
            if astray > TURNS_ASTRAY || !self.inquiry.may_work_until(self.limit) {
                return;
            }
            trial = next;
        }
    }

    /// Of two openings at random, the one that has been taken less.
    fn pick(
        &mut self,
        is_new: bool,
        from: Option<&State>,
        openings: Vec<Opening>,
    ) -> Option<Opening> {
        let key = |opening: &Opening| match (from, opening.0.first()) {
            (Some(state), Some(&Input::Choice(index))) => {
                Some((is_new, state.choices().nth(index)?.target.clone()))
            }
            _ => None,
        };
        let two = [
            self.random.choice(&openings)?,
            self.random.choice(&openings)?,
        ];
        let picked = two
            .into_iter()
            .min_by_key(|it| key(it).and_then(|key| self.habits.choices.get(&key)))?;
        if let Some(key) = key(picked) {
            *self.habits.choices.entry(key).or_default() += 1;
        }
        Some(picked.clone())
    }
}

/// A trial begins with its own choice, or else with the game's moves.
fn openings(inquiry: &Inquiry, trial: &Trial) -> (Vec<Opening>, bool) {
    let (mut openings, is_whole) = inquiry
        .versions
        .new
        .openings(Some(&trial.state), &trial.spent);
    if !trial.has_begun {
        openings.retain(|opening| match opening.0.first() {
            Some(&Input::Choice(index)) => trial.outset.choice == Some(index),
            _ => trial.outset.choice.is_none(),
        });
    }
    (openings, is_whole)
}
