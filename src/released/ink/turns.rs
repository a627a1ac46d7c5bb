//! The ways to go on from a state: the player's choices, the game's moves and the draws.

use super::version::Version;
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{Chance, Choice, Failure, Player, Pointer, Question, State};
use crate::machine::play::{Delay, Input, Literal};
use crate::machine::{Domain, Jump, Value};

/// A turn that takes more steps than this counts as endless, until a replay has confirmed it.
const PATIENCE: u64 = 2_000_000;

/// With more values than this, only some are tried.
const MAX_VALUES: usize = 256;

/// One turn, played.
pub struct Played {
    pub state: State,
    /// With every draw spelled out.
    pub inputs: Vec<Input>,
    /// The words of its text, tags and choices.
    pub shown: Vec<String>,
    pub failure: Option<Failure>,
    pub missing_temp: Option<Pointer>,
    /// It rests on a value of the game's, of which only some are tried.
    pub is_sampled: bool,
    pub work: u64,
    asked: Vec<(usize, Question)>,
}

/// A turn as it can be taken in either version.
#[derive(Clone)]
pub struct Step {
    /// The body of its choice, and how many choices with that body come before it.
    pub choice: Option<(Id, usize)>,
    pub inputs: Vec<Input>,
}

/// The inputs that begin a turn, and the jump that they use up.
pub type Opening = (Vec<Input>, Option<usize>);

impl<'v> Version<'v> {
    /// Without a state, it is a new game. `None` if the inputs don't fit.
    pub fn play(&self, from: Option<&State>, inputs: &[Input], chance: Chance) -> Option<Played> {
        let mut player = match from {
            Some(state) => Player::at(&self.code, state.clone()),
            None => Player::new(&self.code),
        };
        (player.feed.chance, player.feed.is_lenient, player.patience) = (chance, true, PATIENCE);
        (player.carried, player.game_variables) = (&self.carried, &self.game_variables);
        player.play(inputs.iter().cloned()).ok()?;
        let mut shown = Vec::new();
        for turn in &player.turns {
            let text: String = turn.lines.iter().map(|line| &*line.text).collect();
            shown.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
            shown.extend(
                turn.lines
                    .iter()
                    .flat_map(|line| &line.tags)
                    .map(|tag| format!("#{tag}")),
            );
            shown.extend(
                turn.choices
                    .iter()
                    .map(|it| format!("*{} {:?}", it.text, it.tags)),
            );
        }
        let is_open = |asked: &(usize, Question)| !self.answers(&asked.1).1;
        Some(Played {
            inputs: player.feed.used().to_vec(),
            shown,
            missing_temp: player
                .warnings
                .iter()
                .find(|it| it.is_missing_temp)
                .and_then(|it| it.at),
            is_sampled: player.has_read_game || player.feed.asked.iter().any(is_open),
            work: player.work + 60,
            failure: player.failure,
            asked: player.feed.asked,
            state: player.state,
        })
    }

    /// The answers to try, and whether they are all that there are.
    fn answers(&self, question: &Question) -> (Vec<Input>, bool) {
        let Question::External { name, is_used } = question else {
            let (size, most) = (u64::from(question.size()), MAX_VALUES as u64);
            let tried = size.min(most);
            let spread = (0..tried)
                .map(|index| question.answer((index * (size - 1) / (tried - 1).max(1)) as u32));
            return (spread.collect(), size <= most);
        };
        let id = self
            .program
            .story_externals()
            .find(|it| it.1.name == *name)
            .map(|it| it.0);
        let is_bound = id.is_some_and(|id| self.program.game.overridden.contains(&id));
        let unanswered = Input::External(is_bound.then_some(Literal::Int(0)));
        match id
            .and_then(|id| self.program.game.results.get(&id))
            .map(|domain| self.values(domain))
        {
            Some((values, is_whole)) if !values.is_empty() => (
                values
                    .into_iter()
                    .map(|it| Input::External(Some(it)))
                    .collect(),
                is_whole,
            ),
            // The game may also answer in place of a fallback, which then changes nothing.
            _ => (
                vec![unanswered],
                !is_used && (is_bound || self.code.container_at(name).is_none()),
            ),
        }
    }

    fn values(&self, domain: &Domain) -> (Vec<Literal>, bool) {
        let literal = |&value: &Value| Literal::of(value, self.program, &self.program.heap);
        match *domain {
            Domain::OneOf(ref values) => (values.iter().map(literal).collect(), true),
            Domain::Ints(low, high) if (high.abs_diff(low) as usize) < MAX_VALUES => {
                ((low..=high).map(Literal::Int).collect(), true)
            }
            Domain::Ints(low, high) => (
                [low, low.midpoint(high), high].map(Literal::Int).into(),
                false,
            ),
            Domain::Floats(low, high) => (
                [low, low.midpoint(high), high].map(Literal::Float).into(),
                false,
            ),
            Domain::Anything => (Vec::new(), false),
        }
    }

    /// Plays a turn whose first inputs are fixed. Gives the beginnings of its other outcomes too,
    /// and no turn if the game wouldn't answer as it was played.
    pub fn play_branch(
        &self,
        from: Option<&State>,
        fixed: &[Input],
        others: &mut Vec<Vec<Input>>,
    ) -> Result<Played, u64> {
        let played = self.play(from, fixed, Chance::First).ok_or(0_u64)?;
        for (at, question) in played.asked.iter().filter(|it| it.0 >= fixed.len()) {
            let (answers, given) = (self.answers(question).0, &played.inputs[*at]);
            // A turn that never ends has no last draw.
            if others.len() * at > PATIENCE as usize {
                return Ok(Played {
                    is_sampled: true,
                    ..played
                });
            }
            let unplayed = answers.iter().filter(|it| *it != given);
            others.extend(
                unplayed
                    .map(|answer| [&played.inputs[..*at], std::slice::from_ref(answer)].concat()),
            );
            if !answers.contains(given) {
                return Err(played.work);
            }
        }
        Ok(played)
    }

    /// Plays one outcome of a turn, in which the game may also set some of its variables.
    pub fn play_at_random(
        &self,
        from: Option<&State>,
        opening: &[Input],
        random: &mut fastrand::Rng,
    ) -> Option<Played> {
        let mut fixed = opening.to_vec();
        for (&slot, domain) in &self.program.game.variables {
            if let Some(value) = random
                .choice(self.values(domain).0)
                .filter(|_| random.u8(..4) == 0)
            {
                let name = self.program.slots[slot as usize].name.clone();
                fixed.push(Input::Set(vec![(name, value)], Delay::default()));
            }
        }
        let mut work = 0;
        loop {
            let mut played = self.play(from, &fixed, Chance::Seeded(random.fork()))?;
            work += played.work;
            let calls = played
                .asked
                .iter()
                .filter(|it| it.0 >= fixed.len() && matches!(it.1, Question::External { .. }));
            let wrong = calls
                .map(|(at, question)| (*at, self.answers(question).0))
                .find(|it| !it.1.contains(&played.inputs[it.0]));
            let Some((at, answers)) = wrong else {
                played.work = work;
                return Some(played);
            };
            (work < PATIENCE).then_some(())?;
            fixed = played.inputs[..at]
                .iter()
                .cloned()
                .chain(random.choice(answers))
                .collect();
        }
    }

    /// What can begin the next turn, and whether that is all. `spent` are the jumps that are used up.
    pub fn openings(&self, from: Option<&State>, spent: &[usize]) -> (Vec<Opening>, bool) {
        let game = &self.program.game;
        let choices = from.map_or(0, |state| state.choices().count());
        let mut openings: Vec<Opening> = (0..choices)
            .map(|index| (vec![Input::Choice(index)], None))
            .collect();
        let mut is_whole =
            !game.has_flows && (game.calls.is_empty() || game.harmless_calls.is_some());
        if from.is_none() && self.program.start.is_some() {
            let is_named = !self.jumps.is_empty() || !game.calls.is_empty();
            openings.push((Vec::from_iter(is_named.then(|| Input::enter(""))), None));
        }
        let standing = from.and_then(|state| state.flow.thread.previous);
        let standing = standing.and_then(|at| {
            self.program
                .find_section(&self.code.paths[self.section(at.container)])
        });
        for (index, jump) in self
            .jumps
            .iter()
            .enumerate()
            .filter(|it| !spent.contains(&it.0))
        {
            is_whole &= jump.trigger.is_none();
            let is_due = match &jump.trigger {
                None => choices == 0,
                Some(trigger) => {
                    trigger.tag.is_none()
                        && trigger
                            .from
                            .as_ref()
                            .zip(standing)
                            .is_some_and(|it| it.0.contains(&it.1))
                }
            };
            if is_due {
                let ways = self.ways(jump, Input::Enter, from.is_some(), &mut is_whole);
                openings.extend(
                    ways.into_iter()
                        .map(|way| (way, jump.is_once.then_some(index))),
                );
            }
        }
        for call in game.calls.iter().filter(|_| from.is_some()) {
            let ways = self.ways(call, Input::Call, false, &mut is_whole);
            openings.extend(ways.into_iter().map(|way| (way, None)));
        }
        (openings, is_whole)
    }

    /// Each way to make a jump or a call: with each of its arguments and settings.
    fn ways(
        &self,
        jump: &Jump,
        deed: fn(String, Vec<Literal>) -> Input,
        has_begun: bool,
        is_whole: &mut bool,
    ) -> Vec<Vec<Input>> {
        let program = self.program;
        let mut lists = vec![Vec::new()];
        for domain in &jump.arguments {
            let (mut values, is_all) = self.values(domain);
            values.extend(values.is_empty().then_some(Literal::Int(0)));
            let longer = lists.iter().flat_map(|list: &Vec<_>| {
                values
                    .iter()
                    .map(|it| [list.clone(), vec![it.clone()]].concat())
            });
            lists = longer.take(MAX_VALUES + 1).collect();
            *is_whole &= is_all && lists.len() <= MAX_VALUES;
        }
        let settings = jump.settings.iter().map(|setting| {
            let named = setting.iter().map(|&(slot, value)| {
                (
                    program.slots[slot as usize].name.clone(),
                    Literal::of(value, program, &program.heap),
                )
            });
            Some(Input::Set(named.collect(), Delay::default()))
        });
        let settings: Vec<_> = settings
            .chain(jump.settings.is_empty().then_some(None))
            .collect();
        let name = &program.sections[jump.section as usize].name;
        let both = lists
            .iter()
            .flat_map(|list| settings.iter().map(move |setting| (list, setting)));
        let ways = both.map(|(list, setting)| {
            let fresh = (jump.is_fresh && has_begun).then_some(Input::Fresh);
            fresh
                .into_iter()
                .chain([deed(name.clone(), list.clone())])
                .chain(setting.clone())
                .collect()
        });
        ways.collect()
    }

    pub fn step(&self, from: Option<&State>, inputs: &[Input]) -> Step {
        let choice = match (from, inputs.first()) {
            (Some(state), Some(&Input::Choice(index))) => self.identify(state, index),
            _ => None,
        };
        let inputs = inputs.to_vec();
        Step { choice, inputs }
    }

    fn identify(&self, state: &State, index: usize) -> Option<(Id, usize)> {
        let target = &state.choices().nth(index)?.target;
        let before = state
            .choices()
            .take(index)
            .filter(|it| it.target == *target);
        Some((self.code.container_at(target)?, before.count()))
    }

    pub fn find_choice<'s>(
        &self,
        state: &'s State,
        (body, before): (Id, usize),
    ) -> Option<(usize, &'s Choice)> {
        let same = state
            .choices()
            .enumerate()
            .filter(|it| it.1.target == self.code.paths[body]);
        { same }
            .nth(before)
            .map(|(index, choice)| (index, &**choice))
    }

    /// The inputs of a step here, where its choice has this body.
    pub fn inputs_for(
        &self,
        from: Option<&State>,
        step: &Step,
        body: Option<Id>,
    ) -> Option<Vec<Input>> {
        let mut inputs = step.inputs.clone();
        if let Some((_, before)) = step.choice {
            inputs[0] = Input::Choice(self.find_choice(from?, (body?, before))?.0);
        }
        Some(inputs)
    }
}
