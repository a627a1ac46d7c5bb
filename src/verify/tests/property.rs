//! The property test: on random stories, nothing that happens may be ruled out, and nothing that
//! is reported may be made up.
//!
//! `STORIES=100000 cargo test --release agree` runs it long. `FIRST_STORY` picks the first
//! seed, and `FEATURE` keeps to the stories with that feature. With `STORIES=1`, a story that fails
//! is shrunk.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::{Result, ensure};

use super::generate::{self, Case, Known};
use super::{agreement, runtime, watched};
use crate::machine::{Event, Program};
use crate::verify::{Outcome, Status};

const MAX_STORIES_PRINTED: usize = 3;

/// How much a story had to say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tested {
    NotLoaded,
    InPart,
    /// Plain search got through it.
    InFull,
}

/// Gives the message of a panic, and doesn't print it.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_CAUGHT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CAUGHT.get() {
                usual(info);
            }
        }));
    });
    let was_caught = IS_CAUGHT.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CAUGHT.set(was_caught);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => (*payload.downcast_ref::<&str>().unwrap_or(&"")).to_owned(),
    })
}

pub fn is_line_dead(program: &Program, outcome: &Outcome, line: u32) -> bool {
    (0..)
        .zip(&program.marks)
        .filter(|(_, mark)| mark.is_line && mark.place.is_some_and(|place| place.line == line))
        .all(|(id, _)| outcome.status(Event::Reached(id)) == Status::Dead)
}

fn compare_with_known(known: &Known, program: &Program, outcome: &Outcome) -> Result<()> {
    for &line in &known.shown {
        ensure!(
            !is_line_dead(program, outcome, line),
            "the model shows a dead line: {line}"
        );
    }
    for &line in &known.failed {
        let may_fail = program.numbered_ops().any(|(pc, _)| {
            program.place(pc).is_some_and(|place| place.line == line)
                && outcome.status(Event::Failed(pc)) != Status::Dead
        });
        ensure!(may_fail, "the model has a fault that is ruled out: {line}");
    }
    Ok(())
}

fn test(case: &Case) -> Result<Tested> {
    let (story, settings) = match case.load() {
        Err(error)
            if case.features.contains(&"assertions that may be refused")
                || error.to_string().contains("no line has the tag") =>
        {
            return Ok(Tested::NotLoaded);
        }
        loaded => loaded?,
    };
    let Some(program) = &story.program else {
        return Ok(Tested::NotLoaded);
    };
    let (outcome, is_whole) = agreement::compare(case, program)?;
    if let Some(known) = &case.known {
        compare_with_known(known, program, &outcome)?;
    }
    if case.is_portable {
        runtime::compare(case, &story, &settings, &outcome)?;
    }
    if !story.assertions.is_empty() {
        watched::compare(case, &story, outcome)?;
    }
    Ok(if is_whole {
        Tested::InFull
    } else {
        Tested::InPart
    })
}

/// A failure's kind stands before its first colon.
fn verdict(case: &Case) -> Result<Tested, String> {
    let caught = catch_panic(|| test(case)).map_err(|panic| format!("a panic: {panic}"))?;
    caught.map_err(|error| format!("{error:#}"))
}

/// Drops lines for as long as the story fails in the same way.
fn shrink(mut case: Case, mut failure: String) -> (Case, String) {
    for length in [8, 5, 4, 3, 2, 1, 3, 2, 1] {
        for start in (0..case.source.lines().count()).rev() {
            let lines = case.source.split_inclusive('\n').enumerate();
            let kept = lines.filter(|(index, _)| !(start..start + length).contains(index));
            let shorter = Case {
                source: kept.map(|(_, line)| line).collect(),
                ..case.clone()
            };
            if let Err(other) = verdict(&shorter)
                && other.split(':').next() == failure.split(':').next()
            {
                (case, failure) = (shorter, other);
            }
        }
    }
    (case, failure)
}

#[test]
fn random_stories_agree_with_their_reports() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count): (usize, usize) = (setting("FIRST_STORY", 0), setting("STORIES", 100));
    let feature = std::env::var("FEATURE").ok();
    let cases = (first as u64..).map(|seed| (seed, generate::case(seed)));
    let cases = (cases.take(count))
        .filter(|(_, case)| feature.iter().all(|name| case.features.contains(&&**name)));
    let (mut tested, mut failed) = (Vec::new(), Vec::new());
    for (seed, mut case) in cases {
        match verdict(&case) {
            Ok(extent) => tested.push(extent),
            Err(mut failure) => {
                if count == 1 && case.known.is_none() {
                    (case, failure) = shrink(case, failure);
                }
                println!("story {seed} {:?}: {failure}", case.features);
                if failed.len() < MAX_STORIES_PRINTED {
                    println!("{case}");
                }
                failed.push(seed);
            }
        }
    }
    let share = |extent| tested.iter().filter(|&&other| other == extent).count();
    let (skipped, whole) = (share(Tested::NotLoaded), share(Tested::InFull));
    println!(
        "{} stories passed: {skipped} didn't load, and plain search got through {whole}",
        tested.len()
    );
    assert!(failed.is_empty(), "{} failed: {failed:?}", failed.len());
    let says_enough = 10 * skipped < count && 3 * whole > count;
    assert!(
        says_enough || count < 100 || feature.is_some(),
        "too few stories say anything"
    );
}
