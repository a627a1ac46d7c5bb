//! `game-mismatch`: the game and the story disagree about a name.

use super::Finding;
use crate::project::settings::{Level, Rule};
use crate::project::story::Story;

pub fn findings(story: &Story) -> impl Iterator<Item = Finding> {
    story.game.mismatches.iter().map(|mismatch| {
        let level = if mismatch.is_harmless {
            Level::Note
        } else {
            Level::Warning
        };
        Finding::new(Rule::GameMismatch, level, mismatch.place, &mismatch.message)
            .about(&mismatch.name)
    })
}
