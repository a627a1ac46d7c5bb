//! Whether the saves of a released story survive in a new version of it. Knows nothing of files or formats.

mod ink;
#[cfg(test)]
mod tests;
mod yarn;

use anyhow::{Result, ensure};

use crate::machine::play::Input;
use crate::machine::{MAX_TURN_STEPS, Program};
use crate::monitor::Monitor;
use crate::project::story::{Language, Story};
use crate::source::Place;
use crate::verify::{Find, Outcome, Request, to_inputs};

/// A comparison may take one step for so many states that the ordinary check may play.
const STATES_PER_STEP: u64 = 2;

/// Enough for every save of a small story.
const LEAST_WORK: u64 = 200_000;

/// The ordinary check of the new story.
pub struct NewGame<'a> {
    pub request: &'a Request,
    pub outcome: &'a Outcome,
}

/// With nothing broken and no doubt, it is proven that every save survives.
#[derive(Debug, Default)]
pub struct Survival {
    /// One for each edit.
    pub broken: Vec<Broken>,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug)]
pub struct Doubt {
    pub reason: String,
    pub place: Option<Place>,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    NoLoad,
    Crash,
    WrongPlace,
    WrongState,
}

/// One of the saves that an edit harms. It has been replayed.
#[derive(Clone, Debug)]
pub struct Broken {
    pub harm: Harm,
    pub edit: Edit,
    /// Play of the released story up to the save, and the text of its choices.
    pub inputs: Vec<Input>,
    pub path: Vec<String>,
    pub save: serde_json::Value,
    /// The same after loading, up to the harm.
    pub then: Vec<Input>,
    pub then_path: Vec<String>,
    /// How and where it crashes.
    pub failure: Option<(String, Option<Place>)>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    /// In the new story.
    pub place: Option<Place>,
    pub change: String,
    pub advice: String,
}

/// Both stories have compiled, and met their game.
pub fn compare(
    old: &Story,
    new: &Story,
    known: &NewGame,
    monitor: &dyn Monitor,
) -> Result<Survival> {
    ensure!(
        old.language == new.language,
        "it is in another language than the story"
    );
    match new.language {
        Language::Ink => ink::compare(old, new, known, monitor),
        Language::Yarn => yarn::compare(old, new, known, monitor),
    }
}

impl NewGame<'_> {
    fn work(&self) -> u64 {
        (self.request.max_states / STATES_PER_STEP).max(LEAST_WORK)
    }

    fn uses_proofs(&self) -> bool {
        self.request.methods.proofs
    }

    fn inputs_to(&self, program: &Program, find: Find) -> Option<Vec<Input>> {
        let steps = self.outcome.trail.steps(*self.outcome.paths.get(&find)?);
        Some(to_inputs(
            program,
            self.outcome.heap(program),
            &steps,
            MAX_TURN_STEPS,
        ))
    }
}

impl Harm {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoLoad => "no-load",
            Self::Crash => "crash",
            Self::WrongPlace => "wrong-place",
            Self::WrongState => "wrong-state",
        }
    }
}

impl Edit {
    fn new(place: Option<Place>, change: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            place,
            change: change.into(),
            advice: advice.into(),
        }
    }
}
