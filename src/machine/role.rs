//! What a choice or a line means for an ending.

use fixedbitset::FixedBitSet;

use super::MarkId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// The only choice of its menu, which just turns the page.
    Only,
    /// "Play again", in a menu that has nothing else but a way to quit.
    Restart,
    /// A choice in such a menu after which the story stops, if only for the game to restart it.
    Quit,
}

impl Role {
    /// Whether the story is over by the time that it is offered.
    pub fn closes(self) -> bool {
        matches!(self, Self::Restart | Self::Quit)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Closings {
    /// The lines that show more than tags.
    pub(super) worded: FixedBitSet,
    /// One for each offer.
    pub(super) roles: Vec<Role>,
}

impl Closings {
    #[inline(always)]
    pub fn has_text(&self, line: MarkId) -> bool {
        self.worded.contains(line as usize)
    }
}
