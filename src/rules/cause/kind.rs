//! The reasons that a line can have for being dead.

use std::hash::Hash;

use crate::machine::{Pc, SectionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// A condition never comes out so.
    Condition(Pc, bool),
    /// A choice is offered but can't be taken, or a fallback is never needed.
    NeverTaken(Pc),
    NoReturn(Pc),
    /// The section's address is taken, but no divert goes there.
    NeverComputed(Pc),
    /// Nothing leads to the start of a section.
    Orphan(SectionId),
    /// The game never runs the top.
    SkippedTop,
    /// Flow has gone elsewhere just before.
    After(Pc),
    /// The instruction always fails, or the game's function stands in for its fallback.
    Blocked(Pc),
}
