//! Assertions whose own code fails.

use crate::machine::Cfg;
use crate::machine::{Event, Fault, Pc, Program};
use crate::project::story::Story;
use crate::rules::View;
use crate::verify::{Find, Outcome, Status, all_events};
use anyhow::Result;

/// An assertion whose own code fails ends paths that the story would go on with. Where that
/// happens it is the caller's mistake; where it isn't ruled out, nothing that flow leads to is dead.
pub fn vet_assertions(story: &Story, program: &Program, outcome: &mut Outcome) -> Result<()> {
    let mut is_doubtful = false;
    for assertion in &story.assertions {
        let checks = assertion.code.iter().cloned().flatten();
        for pc in checks.chain(assertion.functions.clone()) {
            // A loop of the story's runs the checks on its way round, and is no fault of theirs.
            let can_loop = assertion.functions.contains(&pc);
            let is_runaway = outcome
                .faults
                .get(&pc)
                .is_some_and(|kind| kind.is_runaway());
            for event in [Event::Failed(pc), Event::Looped(pc), Event::Unset(pc)] {
                match (outcome.status(event), event) {
                    (Status::Undecided, Event::Failed(_)) => is_doubtful = true,
                    (Status::Undecided, Event::Looped(_)) => is_doubtful |= can_loop,
                    (Status::Reached, Event::Failed(_)) if is_runaway && !can_loop => {}
                    (Status::Reached, Event::Failed(_) | Event::Unset(_)) => {
                        let problem =
                            describe_failure(&View::new(story, program, outcome), event, pc);
                        return Err(assertion.statement.mistake(&problem));
                    }
                    _ => {}
                }
            }
        }
    }
    if is_doubtful {
        let running = Cfg::of(program).reach(&outcome.flow.roots, |_| true);
        let is_fault =
            |event: &Event| matches!(event, Event::Failed(_) | Event::Looped(_) | Event::Unset(_));
        for event in all_events(program, &running)
            .iter()
            .filter(|event| !is_fault(event))
        {
            outcome.possible.insert(event);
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
