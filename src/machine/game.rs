//! What the game around a story may do to it.

use std::collections::BTreeMap;

use super::{SectionId, Slot, Value};

#[derive(Clone, Debug, Default)]
pub struct Game {
    /// Where it may jump at the start, and whenever the story has stopped. Sorted by section.
    pub entries: Vec<Entry>,
    /// The variables that it may set after any line.
    pub variables: BTreeMap<Slot, Domain>,
    /// What its functions return, by index into the program's externals. Others may return anything.
    pub results: BTreeMap<u32, Domain>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub section: SectionId,
    /// Nobody said that the game jumps here.
    pub is_guess: bool,
}

/// The values that the game may supply.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Never empty.
    OneOf(Vec<Value>),
    Ints(i32, i32),
    Floats(f32, f32),
    Anything,
}
