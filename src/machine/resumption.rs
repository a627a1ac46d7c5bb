//! A playthrough that begins at a loaded save.

use super::{Pc, Program, Slot, Value};

#[derive(Clone, Debug)]
pub struct Resumption {
    /// The code that offers the saved choices.
    pub pc: Pc,
    pub values: Vec<(Slot, Value)>,
}

impl Program {
    /// Makes the save the start, if there is one. What the game may do is learned before this, from
    /// the story as a new player has it.
    pub fn resume(&mut self) {
        let Some(resumption) = &self.resumption else {
            return;
        };
        for &(slot, value) in &resumption.values {
            self.slots[slot as usize].initial = value;
        }
        (self.start, self.game.skipped_top) = (Some(resumption.pc), None);
        // A fresh story is no longer this player's.
        self.game.jumps.retain(|jump| !jump.is_fresh);
    }
}
