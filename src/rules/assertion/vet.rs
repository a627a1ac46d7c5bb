//! Assertions whose own code fails.

use anyhow::Result;

use crate::machine::{Event, Fault, Pc, Program};
use crate::project::story::Story;
use crate::rules::View;
use crate::verify::{Find, Outcome, Status};

/// An assertion whose own code fails is the caller's mistake.
pub fn vet_assertions(story: &Story, program: &Program, outcome: &Outcome) -> Result<()> {
    for assertion in &story.assertions {
        let checks = assertion.code.iter().cloned().flatten();
        for pc in checks.chain(assertion.functions.clone()) {
            // A loop of the story's runs the checks on its way round, and is no fault of theirs.
            let is_runaway = (outcome.faults.get(&pc)).is_some_and(|kind| kind.is_runaway());
            let failed =
                (!is_runaway || assertion.functions.contains(&pc)).then_some(Event::Failed(pc));
            let mut events = failed.into_iter().chain([Event::Unset(pc)]);
            if let Some(event) = events.find(|&event| outcome.status(event) == Status::Reached) {
                let problem = describe_failure(&View::new(story, program, outcome), event, pc);
                return Err(assertion.statement.mistake(&problem));
            }
        }
    }
    Ok(())
}

fn describe_failure(view: &View, event: Event, pc: Pc) -> String {
    let cursor = view.outcome.paths.get(&Find::Event(event));
    let replayed = cursor.and_then(|&cursor| view.replay(cursor));
    let path = replayed.as_ref().map(|(repro, _)| repro.path.join(" → "));
    let cause = match replayed.and_then(|(_, session)| session.failure) {
        _ if event == Event::Unset(pc) => Fault::unset_temp_message(view.program, pc),
        Some(failure) => failure.message,
        None => "it never finishes".into(),
    };
    match path.filter(|path| !path.is_empty()) {
        Some(path) => format!("it can't be worked out after [{path}]: {cause}"),
        None => format!("it can't be worked out: {cause}"),
    }
}
