//! The distinct ways in which the story is over.

use super::{Repro, View};
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{MarkId, Role};
use crate::source::Place;
use crate::verify::Find;

pub struct Ending {
    /// The last text of the final turn, or else its last tag, or else where it stopped.
    pub place: Option<Place>,
    pub repro: Repro,
    /// The text of the final turn.
    pub final_text: String,
    pub variables: Vec<(String, Literal)>,
}

/// Shortest first, and how many more there is no room for.
pub fn endings(view: &View) -> (Vec<Ending>, usize) {
    let program = view.program;
    let place_of = |line: MarkId| program.marks[line as usize].place;
    let found = view
        .outcome
        .paths
        .iter()
        .filter_map(|(&find, &cursor)| match find {
            Find::Ending((text, line)) => Some((place_of(line), text, cursor)),
            Find::SilentEnding((text, pc)) => Some((program.place(pc), text, cursor)),
            _ => None,
        });
    let mut found: Vec<_> = found.collect();
    found.sort_unstable();
    found.dedup_by(|later, first| later.0.is_some() && (later.0, later.1) == (first.0, first.1));
    let named = found.into_iter().map(|(last, text, cursor)| {
        let shown = text.filter(|&line| program.closings.has_text(line));
        (shown.and_then(place_of).or(last), cursor)
    });
    let mut found: Vec<_> = named.collect();
    found.sort_by_key(|&(place, cursor)| (cursor.is_guessed, cursor.depth, place));
    let omitted = found
        .drain(view.room_for(found.iter().map(|ending| ending.1))..)
        .count();
    let endings = found.into_iter().filter_map(|(place, cursor)| {
        let (mut repro, mut session) = view.replay(cursor).filter(|(_, session)| {
            session.has_ended() || session.failure.is_none() && session.machine.is_over()
        })?;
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
        quit(&mut repro, &mut session);
        Some(Ending {
            place,
            repro,
            final_text: final_text.trim().to_owned(),
            variables,
        })
    });
    (endings.collect(), omitted)
}

/// Where the player may decline to play again, the path does, so that it plays to a stop.
fn quit(repro: &mut Repro, session: &mut Session) -> Option<()> {
    let program = session.machine.program;
    let (index, pc) = (session.machine.choices().map(|choice| choice.pc))
        .enumerate()
        .find(|&(_, pc)| program.role(pc) == Role::Quit)?;
    let text = session.choices().get(index)?.text.clone();
    session.feed([Input::Choice(index)]).ok()?;
    session.has_ended().then(|| {
        repro.inputs.push(Input::Choice(index));
        repro.path.push(text);
        repro.places.push(program.place(pc));
    })
}
