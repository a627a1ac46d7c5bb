//! What lowering knew about each instruction, so that no later pass has to guess it back.

use super::SectionId;
use crate::source::Place;

#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub place: Option<Place>,
    /// The top of the story has none.
    pub section: Option<SectionId>,
    pub construct: Construct,
}

/// The part of the language that an instruction stands for, where its opcode doesn't say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Construct {
    #[default]
    Plain,
    /// Counts the turn or a visit on the way to a place. No story sees those half counted.
    Arrival,
    /// Branches to one case of a sequence, a switch, a group or a computed jump.
    Case,
    /// The same, to a section that the story never names. That doesn't count as a reference, or
    /// the jump would refer to every section.
    BlindCase,
    /// The content ends after a list of choices.
    EndOfChoices,
    /// Fails for options of which none is available, in a game that doesn't skip them.
    UnskippedOptions,
    /// Works out an assertion, without a loop.
    Assertion,
    /// A copy of a function that an assertion calls.
    AssertionFunction,
    /// Does what the game does.
    Game,
}
