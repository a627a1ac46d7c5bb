//! Fills the wire types for a playthrough, and for the answer to `why`.

use super::build::{by_file, location, variables, with_place};
use super::inputs::write_inputs;
use super::wire::*;
use crate::machine::play::Session;
use crate::machine::{Aside, Fault, Shown};
use crate::project::story::Story;
use crate::rules::Repro;
use crate::verify::Status;

pub fn played(story: &Story, session: &Session) -> Played {
    let program = session.machine.program;
    let place_of = |line: u32| program.marks[line as usize].place;
    let texts = |shown: &[Shown]| {
        shown
            .iter()
            .map(|shown| shown.text.clone())
            .collect::<Vec<_>>()
    };
    let asides = |asides: &[Aside]| {
        let played = asides.iter().map(|aside| PlayedAside {
            text: aside.shown.text.clone(),
            tags: aside.shown.tags.clone(),
            after: aside.after,
        });
        played.collect()
    };
    let steps = session.turns.iter().map(|turn| PlayedTurn {
        text: texts(&turn.lines).concat(),
        tags: turn
            .lines
            .iter()
            .flat_map(|line| line.tags.clone())
            .collect(),
        lines: (turn.lines.iter())
            .map(|line| PlayedLine {
                text: line.text.clone(),
                tags: line.tags.clone(),
                at: location(story, line.line.and_then(place_of)),
            })
            .collect(),
        choices_offered: texts(&turn.choices),
        choice_tags: turn
            .choices
            .iter()
            .map(|choice| choice.tags.clone())
            .collect(),
        commands: asides(&turn.commands),
        choices_unavailable: asides(&turn.unavailable),
        choices_skipped: asides(&turn.skipped),
        choice_taken: turn.taken.map(|index| turn.choices[index].text.clone()),
        choice_index: turn.taken,
    });
    let failure = session
        .failure
        .as_ref()
        .map(|failure| (&failure.message, program.place(failure.fault.pc)));
    let warning = |&pc| {
        with_place(
            story,
            &Fault::unset_temp_message(program, pc),
            program.place(pc),
        )
    };
    let lines = session
        .reached
        .iter()
        .filter(|&&mark| program.marks[mark as usize].is_line);
    Played {
        steps: steps.collect(),
        ended: session.has_ended(),
        pending_choices: texts(session.choices()),
        variables: variables(session.variables()),
        runtime_errors: failure
            .iter()
            .map(|(message, place)| with_place(story, message, *place))
            .collect(),
        runtime_warnings: session.warnings.iter().map(warning).collect(),
        shown: by_file(story, lines.filter_map(|&line| place_of(line))),
        fault: failure.map(|(_, place)| location(story, place)),
    }
}

pub fn explained(status: Status, reason: String, repro: Option<&Repro>) -> Explained {
    let status = match status {
        Status::Reached => LineStatus::Reached,
        Status::Dead => LineStatus::Dead,
        Status::Undecided => LineStatus::Undecided,
    };
    Explained {
        status,
        reason,
        path: repro.map(|repro| repro.path.clone()),
        inputs: repro.map(|repro| write_inputs(&repro.inputs)),
        then: None,
    }
}
