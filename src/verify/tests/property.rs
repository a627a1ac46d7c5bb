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
use super::{agreement, carried, runtime, watched};
use crate::machine::{Event, Program};
use crate::project::story::Language;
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
    carried::compare(program)?;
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

/// Each kind is too rare among the random stories for a short run to meet.
#[test]
fn rare_stories_agree_with_their_reports() {
    let left_over_temp = "VAR lit = false\n=== k1 ===\n~ temp t = 1\n-> END\n=== k2 ===\n{lit:\n~ temp t = 2\n}\n\
        * [Line 1.]\n{k1 > 0 && not lit: Line 2.}\n- ~ lit = not lit\n-> END\n";
    let fallback_from_thread = "+ [Line 1.] -> k2\n* [Line 2.]\n<- idle\nLine 3.\n=== k2 ===\n<- idle\n-> DONE\n\
        === idle ===\n* ->\n{RANDOM(1, 2) >= 2: Line 4.}\n";
    let small_budget = "VAR a = 0\nVAR fuel = 0\nEXTERNAL ask()\n=== k0 ===\n~ a = ask()\n* Line 1. {&one|two}[!] More.\n\
        - Line 2.\n{fuel < 2:\n~ fuel++\n-> k0\n}\n* {ask() > a} Line 3. {&one|two}[!] More.\n";
    let text_for_game = "=== function glance() ===\nLine 1.\n";
    let count_after_fresh = "title: Start\n---\nLine 3.\n===\ntitle: Gate\n---\n<<jump Yard>>\n===\ntitle: Yard\n---\n\
        <<if visited(\"Yard\")>>\nLine 1.\n<<endif>>\n-> Line 2.\n    <<jump Gate>>\n===\n";
    let leap_beside_count = "title: Start\n---\n<<declare $most = 16777214>>\n<<declare $fuel = 0>>\n\
        <<set $most *= 1000000000000>>\n<<if $fuel < 2>>\n<<jump Yard>>\n<<endif>>\n===\n\
        title: Gate\n---\n<<set $most += 2>>\n<<if $fuel < 2>>\n<<set $fuel += 1>>\n<<jump Gate>>\n<<endif>>\n<<jump Yard>>\n===\n\
        title: Yard\n---\n-> Line 1. <<if $most % 2 == 0>>\n===\n";
    let doubling = "title: Start\n---\n<<declare $a = 3>>\n-> Line 1.\n    <<set $a = $a + $a>>\n    <<jump Start>>\n\
        -> Line 2. <<if 7 % $a != 1>>\n===\n";
    let sum_that_wraps_to_little = "VAR most = 2147483646\n* [Line 1.]\n~ most++\n* [Line 2.]\n- {most + most == -2: Line 3.}\n-> END\n";
    let empty_list_in_recursion = "LIST fruit = (fig), plum\nLIST tool = awl, saw\nVAR many = 0\n~ many = RANDOM(0, 900) > 5\n\
        {sift(fruit + LIST_RANDOM(LIST_ALL(fruit)), RANDOM(-900, 0))}\n* [Line 1.]\n- {sift(fruit - fig, 1)}\nLine 2.\n-> END\n\
        === function sift(things, n)\n~ temp spare = awl\n~ spare = things\n{LIST_ALL(things) ? saw: Line 3.}\n{n > 0: {sift(things, n - 1)}}\n";
    for (language, source, config) in [
        (Language::Ink, empty_list_in_recursion, ""),
        (Language::Ink, sum_that_wraps_to_little, ""),
        (Language::Yarn, doubling, ""),
        (
            Language::Yarn,
            leap_beside_count,
            "[[game.jumps]]\nto = 'Gate'\nonce = true\nfresh = true",
        ),
        (Language::Ink, left_over_temp, ""),
        (Language::Ink, fallback_from_thread, ""),
        (Language::Ink, small_budget, ""),
        (
            Language::Ink,
            text_for_game,
            "[game.functions]\nglance = []",
        ),
        (
            Language::Yarn,
            count_after_fresh,
            "[[game.jumps]]\nto = 'Yard'\nfrom = 'Start'\nfresh = true",
        ),
    ] {
        let case = Case {
            language,
            features: Vec::new(),
            source: source.into(),
            config: config.into(),
            is_portable: false,
            known: None,
        };
        assert!(verdict(&case).unwrap() != Tested::NotLoaded, "{case}");
    }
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
