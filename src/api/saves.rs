//! Play from a save and to one, and the saves of released versions.

use anyhow::{Context, Result};
use serde_json::Value;

use super::loaded::{Loaded, Search};
use crate::language::ink::save::{Chance, Code, Player};
use crate::machine::play::{Input, Session};
use crate::monitor::Monitor;
use crate::project::story::{SaveFile, Story};
use crate::released::{self, NewGame, Survival};
use crate::report::{self, Played};

/// Why a line is dead in a check from a save. The usual causes speak of the whole story.
pub(super) const BEHIND_SAVE: &str = "no way on from the save leads there";

/// How many seeds are tried for one under which the game draws what a path needs.
const MAX_SEEDS: i32 = 2_000;

/// Trying them may take this many steps.
const MAX_SEED_WORK: u64 = 50_000_000;

/// A save from which one turn leads to a line.
pub struct Approach {
    pub save: Value,
    /// The inputs of that turn.
    pub then: Vec<Input>,
    /// The text of the choice that begins it.
    pub choice: Option<String>,
    /// The turn needs draws that no seed was found for.
    pub needs_luck: bool,
}

impl Loaded {
    pub(super) fn releases(&self, monitor: &dyn Monitor) -> Result<Vec<(&String, Story)>> {
        let loaded = self.settings.released.iter().map(|name| {
            let story = self.story.released(
                &self.path,
                name,
                self.is_among_others,
                &self.settings,
                monitor,
            );
            let story = story.with_context(|| format!("can't use the released {name}"))?;
            Ok(story.map(|story| (name, story)))
        });
        loaded.filter_map(Result::transpose).collect()
    }

    pub(super) fn try_saves(
        &self,
        releases: &[(&String, Story)],
        search: &Search,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(String, Survival)>> {
        let known = NewGame {
            request: &search.request,
            outcome: &search.outcome,
        };
        let compared = releases.iter().map(|(name, old)| {
            let survival = released::compare(old, &self.story, &known, monitor);
            Ok((
                name.to_string(),
                survival.with_context(|| format!("can't use the released {name}"))?,
            ))
        });
        compared.collect()
    }

    /// Without a seed, the draws that the inputs don't give are those of the C# runtime.
    pub fn play_from(
        &self,
        save: &SaveFile,
        inputs: Vec<Input>,
        seed: Option<u64>,
    ) -> Result<(Played, Result<Value>)> {
        let (code, carried) = self.code_for(&inputs)?;
        let mut player = save.load(&code)?;
        player.feed.chance = seed.map_or(Chance::Official, |seed| {
            Chance::Seeded(fastrand::Rng::with_seed(seed))
        });
        (player.keeps_places, player.carried) = (true, &carried);
        player.play(inputs)?;
        Ok((report::resumed(&self.story, &player), player.save()))
    }

    /// What `state.ToJson()` gives where [`play`](Self::play) stops.
    pub fn save_after(&self, inputs: Vec<Input>, seed: u64) -> Result<Value> {
        let story = self.story_for(&inputs)?;
        let mut session = Session::new(story.program.as_ref().unwrap_or(self.program()?), seed);
        session.feed(inputs.iter().cloned())?;
        match session.feed.drawn {
            drawn if drawn.is_empty() => story.save_after(&inputs),
            drawn => story.save_with(&inputs, Chance::Repeated(drawn.into())),
        }
    }

    /// Saves before the last turn of a path.
    pub fn approach(&self, from: Option<&SaveFile>, inputs: &[Input]) -> Result<Approach> {
        let (code, carried) = self.code_for(inputs)?;
        let begin = || {
            let mut player = from.map_or_else(|| Ok(Player::new(&code)), |it| it.load(&code))?;
            player.carried = &carried;
            anyhow::Ok(player)
        };
        let is_choice = |input: &Input| matches!(input, Input::Choice(_) | Input::ChoiceText(_));
        let last = inputs.iter().rposition(is_choice);
        let (mut player, mut then) = (begin()?, &inputs[last.unwrap_or(0)..]);
        if let Some(last) = last {
            player.play(inputs[..last].iter().cloned())?;
        }
        // A tester can't make the game jump, so the save is taken just after it has.
        if let Some(jump) = then
            .iter()
            .rposition(|it| matches!(it.deed(), Input::Enter(name, _) if !name.is_empty()))
        {
            player = begin()?;
            player.stops_after_last_jump = true;
            player.play(
                inputs[..inputs.len() - then.len() + jump + 1]
                    .iter()
                    .cloned(),
            )?;
            then = &then[jump + 1..];
        }
        let choice = match then.first() {
            Some(Input::Choice(index)) => {
                player.state.choices().nth(*index).map(|it| it.text.clone())
            }
            _ => None,
        };
        let mut save = player.save()?;
        let seed = lucky_seed(&code, &save, then)?;
        if let Some(seed) = seed {
            save["storySeed"] = seed.into();
        }
        Ok(Approach {
            save,
            then: then.to_vec(),
            choice,
            needs_luck: seed.is_none(),
        })
    }

    /// The story as saves name its parts, and the globals that a fresh story takes over.
    fn code_for(&self, inputs: &[Input]) -> Result<(Code<'_>, Vec<usize>)> {
        let story = self.story_for(inputs)?;
        let code = Code::new(self.story.saved_tree()?)?;
        let carried = story.carried(&code);
        Ok((code, carried))
    }
}

/// A seed under which the C# runtime draws just what these inputs do.
fn lucky_seed(code: &Code, save: &Value, then: &[Input]) -> Result<Option<i32>> {
    let is_drawn = |it: &&Input| {
        matches!(
            it,
            Input::Random(_) | Input::Shuffle(_) | Input::ListItem(_)
        )
    };
    let first = save["storySeed"].as_i64().unwrap_or(0) as i32;
    let mut work = 0;
    for seed in (0..MAX_SEEDS).map(|tried| first.wrapping_add(tried)) {
        let mut player = Player::load(code, save)?;
        (player.state.seed, player.feed.chance) = (seed, Chance::Official);
        let has_played = player
            .play(then.iter().filter(|it| !is_drawn(it)).cloned())
            .is_ok();
        let drawn = player.feed.used().iter().filter(is_drawn);
        if has_played && drawn.eq(then.iter().filter(is_drawn)) {
            return Ok(Some(seed));
        }
        work += player.work;
        if work > MAX_SEED_WORK {
            break;
        }
    }
    Ok(None)
}
