//! What a turn writes, and what the player gets.

use super::super::{MarkId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// One of [`Program::texts`].
    Text(u32),
    Value(Value),
    /// What follows comes from this line.
    Line(MarkId),
    Newline,
    Glue,
    BeginTag,
    EndTag,
    BeginString,
    EndString,
    EndLabel,
    BeginFunction,
    EndFunction,
    /// The labels so far belong to a choice, which the player sees or doesn't.
    Offer(bool),
    /// The line that follows is for the game, not for the player.
    Command,
    /// The game passes over the choices so far, of which none can be taken.
    Skip,
}

/// A line or a choice, as the player gets it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub text: String,
    pub tags: Vec<String>,
    /// The source line where its text begins.
    pub line: Option<MarkId>,
    /// Other source lines that give it a tag, or words by glue.
    pub also: Vec<MarkId>,
}

/// A command among the lines, or a choice that can't be taken among those that can.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aside {
    /// How many of those come before it.
    pub after: usize,
    pub shown: Shown,
}

/// All that one turn hands to the game.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    pub lines: Vec<Shown>,
    pub choices: Vec<Shown>,
    pub commands: Vec<Aside>,
    pub unavailable: Vec<Aside>,
    /// Choices that the game passed over, among the lines.
    pub skipped: Vec<Aside>,
}
