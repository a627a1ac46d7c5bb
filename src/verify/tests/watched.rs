//! Holds assertions against the story itself: they change nothing, and none is proven that a
//! playthrough breaks.

use anyhow::{Context, Result, ensure};

use super::generate::{Case, numbered};
use super::property::is_line_dead;
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{Event, Program};
use crate::project::story::Story;
use crate::rules::{Judged, Standing, Verdict, View, vet_assertions};
use crate::verify::Outcome;

const WALKS: u64 = 4;
const MAX_TURNS: usize = 10;

pub fn compare(case: &Case, story: &Story, outcome: Outcome) -> Result<()> {
    let program = story.program.as_ref().unwrap();
    vet_assertions(story, program, &outcome).context("a harmless assertion is blamed")?;
    let judged = Verdict::of(&View::new(story, program, &outcome)).assertions;
    for (assertion, judged) in story.assertions.iter().zip(&judged) {
        if let Some(comment) = assertion.statement.place {
            compare_with_line(case, program, &outcome, comment.line, judged)?;
        }
    }
    let (bare, _) = without_assertions(case).load()?;
    (0..WALKS).try_for_each(|seed| walk(program, bare.program.as_ref().unwrap(), &judged, seed))
}

fn is_cleared(judged: &Judged) -> bool {
    matches!(judged.standing, Standing::Proven | Standing::NeverEvaluated)
}

/// The first line after a comment shows just when the assertion is broken.
fn compare_with_line(
    case: &Case,
    program: &Program,
    outcome: &Outcome,
    comment: u32,
    judged: &Judged,
) -> Result<()> {
    let mut after = case.source.lines().skip(comment as usize);
    let line = case.line_of(after.find_map(|line| numbered(line).next()).unwrap());
    let is_shown = (0..).zip(&program.marks).any(|(id, mark)| {
        mark.is_line
            && mark.place.is_some_and(|place| place.line == line)
            && outcome.seen.contains(Event::Reached(id))
    });
    let is_wrong = match judged.standing {
        Standing::Broken => is_line_dead(program, outcome, line),
        _ => is_shown && is_cleared(judged),
    };
    ensure!(
        !is_wrong,
        "an assertion differs from its line: {}",
        judged.message
    );
    Ok(())
}

fn without_assertions(case: &Case) -> Case {
    let config = case.config.lines();
    let config = config.filter(|line| !line.starts_with("assertions"));
    Case {
        source: case.source.replace("// inkcheck: assert", "//"),
        config: config.flat_map(|line| [line, "\n"]).collect(),
        ..case.clone()
    }
}

fn walk(watched: &Program, bare: &Program, judged: &[Judged], seed: u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sessions = [watched, bare].map(|program| Session::new(program, seed));
    let mut path = Vec::new();
    for _ in 0..MAX_TURNS {
        for session in &mut sessions {
            session.feed.patience = 5000;
            session.feed(path.last().cloned())?;
        }
        let failure = sessions[1].failure.as_ref();
        if failure.is_some_and(|failure| failure.fault.kind.is_runaway()) {
            break;
        }
        let [with, without] = sessions.each_ref().map(last_turn);
        ensure!(
            with == without,
            "assertions change the story: {path:?} gives {with} for {without}"
        );
        let session = &sessions[1];
        if failure.is_some() {
            break;
        }
        for judged in judged.iter().filter(|judged| is_cleared(judged)) {
            ensure!(
                is_broken(&judged.text, session) != Some(true),
                "a walk breaks an assertion: {}, but not on {path:?}",
                judged.message
            );
        }
        match session.choices().len() {
            0 => break,
            count => path.push(Input::Choice(random.usize(..count))),
        }
    }
    Ok(())
}

fn last_turn(session: &Session) -> String {
    let turn = session.turns.last().unwrap();
    let shown = turn.lines.iter().chain(&turn.choices);
    let text: Vec<_> = shown.map(|shown| &shown.text).collect();
    let failure = session.failure.as_ref().map(|failure| &failure.message);
    let variables: Vec<_> = session.variables().collect();
    format!("{text:?} {failure:?} {variables:?}")
}

/// Works out `[at MOMENT: ]NAME <= NUMBER` where a turn has ended. `None` for any other form.
fn is_broken(assertion: &str, session: &Session) -> Option<bool> {
    let (moment, claim) = assertion.split_once(": ").unwrap_or(("", assertion));
    let (name, most) = claim.split_once(" <= ")?;
    let value = match session.variables().find(|variable| variable.0 == name) {
        Some((_, Literal::Int(number))) => number as f32,
        Some((_, Literal::Float(number))) => number,
        Some(_) => return None,
        None => (name == "CHOICE_COUNT()").then_some(session.choices().len() as f32)?,
    };
    let applies = match moment {
        "at choices" => !session.choices().is_empty(),
        "at endings" => session.has_ended(),
        _ => true,
    };
    Some(applies && value > most.parse().ok()?)
}
