//! The distinct places where the story stops.

use super::{Repro, View};
use crate::explore::Find;
use crate::play::Literal;
use crate::source::Place;

pub struct Ending {
    /// The last line of the final turn, or else where it stopped.
    pub place: Option<Place>,
    pub repro: Repro,
    /// The text of the final turn.
    pub final_text: String,
    pub variables: Vec<(String, Literal)>,
}

/// Shortest first, and how many more there is no room for.
pub fn endings(view: &View) -> (Vec<Ending>, usize) {
    let program = view.program;
    let found = view
        .outcome
        .paths
        .iter()
        .filter_map(|(&find, &cursor)| match find {
            Find::Ending(line) => Some((program.marks[line as usize].place, cursor)),
            Find::SilentEnding(pc) => Some((program.place(pc), cursor)),
            _ => None,
        });
    let mut found: Vec<_> = found.collect();
    found.sort_unstable();
    found.dedup_by(|later, first| later.0.is_some() && later.0 == first.0);
    found.sort_by_key(|&(place, cursor)| (cursor.is_guessed, cursor.depth, place));
    let omitted = found
        .drain(view.room_for(found.iter().map(|ending| ending.1))..)
        .count();
    let endings = found.into_iter().filter_map(|(place, cursor)| {
        let (repro, session) = view
            .replay(cursor)
            .filter(|(_, session)| session.has_ended())?;
        let final_text: String = session
            .turns
            .last()?
            .lines
            .iter()
            .map(|line| &*line.text)
            .collect();
        let variables = session
            .variables()
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        Some(Ending {
            place,
            repro,
            final_text: final_text.trim().to_owned(),
            variables,
        })
    });
    (endings.collect(), omitted)
}
