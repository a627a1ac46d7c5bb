//! Where a loaded save leaves a story, for a check that begins there and not at the top.
//! Containers are numbered as lowering numbers them.

use crate::machine::play::Literal;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// Those that differ from their defaults.
    pub globals: Vec<(String, Held)>,
    /// For each container, its visits and the turns since the last.
    pub counts: Vec<(i32, i32)>,
    pub turns: i32,
    pub choices: Vec<SavedChoice>,
    /// How the story fails before the player can choose.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    Plain(Literal),
    /// With the lists that its items came from.
    EmptyList(Vec<String>),
    /// A variable's name, and the frame that has it, counted from 1. A global's is 0.
    Reference(String, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedChoice {
    pub text: String,
    /// The container that taking it counts visits from.
    pub from: Option<usize>,
    /// A container and an index, or how taking it fails.
    pub to: Result<(usize, usize), String>,
    /// The oldest first.
    pub frames: Vec<SavedFrame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedFrame {
    pub temps: Vec<(String, Held)>,
    /// Where flow goes on when the next frame returns.
    pub back: Option<(usize, usize)>,
}
