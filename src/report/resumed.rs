//! Fills the wire type for a playthrough that began at a save.

use super::build::{by_file, location, variables, with_place};
use super::wire::{Played, PlayedLine, PlayedTurn};
use crate::language::ink::save::{Player, Turn};
use crate::project::story::Story;

pub fn resumed(story: &Story, player: &Player) -> Played {
    let (code, state) = (player.code, &player.state);
    let failure = player
        .failure
        .as_ref()
        .map(|it| (&it.message, code.place(it.at)));
    let warnings = player.warnings.iter();
    let values = code.globals.iter().zip(state.globals.iter());
    let pending: Vec<_> = state.choices().map(|it| it.text.clone()).collect();
    Played {
        steps: player.turns.iter().map(|it| turn(story, it)).collect(),
        ended: failure.is_none() && pending.is_empty(),
        pending_choices: pending,
        variables: variables(values.map(|(name, value)| (&**name, value.literal()))),
        runtime_errors: Vec::from_iter(failure.map(|(message, at)| with_place(story, message, at))),
        runtime_warnings: warnings
            .map(|it| with_place(story, &it.message, it.at.and_then(|at| code.place(at))))
            .collect(),
        shown: by_file(story, player.reached.iter().copied()),
        fault: failure.map(|(_, place)| location(story, place)),
    }
}

fn turn(story: &Story, turn: &Turn) -> PlayedTurn {
    let lines = turn.lines.iter().map(|line| PlayedLine {
        text: line.text.clone(),
        tags: line.tags.clone(),
        at: location(story, line.place),
    });
    PlayedTurn {
        text: turn.lines.iter().map(|line| &*line.text).collect(),
        tags: turn
            .lines
            .iter()
            .flat_map(|line| line.tags.clone())
            .collect(),
        lines: lines.collect(),
        choices_offered: turn.choices.iter().map(|it| it.text.clone()).collect(),
        choice_tags: turn.choices.iter().map(|it| it.tags.clone()).collect(),
        commands: Vec::new(),
        choices_unavailable: Vec::new(),
        choices_skipped: Vec::new(),
        choice_taken: turn
            .taken
            .and_then(|at| Some(turn.choices.get(at)?.text.clone())),
        choice_index: turn.taken,
    }
}
