//! Extreme and broken input. A test that fails here is more likely to hang or overflow its stack
//! than to miss an assertion.

use super::{Compiled, compile_text};
use crate::language::ink::json;

fn compile(story: &str) -> Compiled {
    compile_text("story.ink", story)
}

#[track_caller]
fn assert_refused(story: &str, reason: &str) {
    let compiled = compile(story);
    assert!(compiled.story.is_none());
    let mut messages = compiled.diagnostics.iter().map(|said| &said.message);
    assert!(messages.any(|message| message.contains(reason)));
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn endless_nesting_is_refused() {
    let openers = ["{", "{x:", "{\"", "{x:\n", "{\n- x:\n"].map(|open| ("", open));
    let in_logic =
        ["(", "f(", "-", "not ", "-(", "-> a(", "1+(", "\"-> a("].map(|open| ("~ x = ", open));
    for (start, open) in openers.into_iter().chain(in_logic) {
        let story = format!("{start}{}", open.repeat(100_000));
        assert_refused(&story, "nested more than 100 deep");
    }
}

#[test]
fn deep_nesting_within_the_limit_compiles() {
    let rising = "1 or 1 == 1 ? 1 + 1 - 1 * 1 / 1 % (";
    for story in [
        nest("{a|", "b", "}", 100),
        nest("{\"", "b", "\"}", 50),
        nest("{true:\n", "b\n", "}\n", 100),
        format!("{{{}}}", nest(rising, "1", ")", 99)),
    ] {
        assert!(compile(&story).story.is_some());
    }
}

#[test]
fn unclosed_nesting_takes_no_exponential_time() {
    for open in ["{", "{\"", "{\n- true:\n", "{-(", "{a|#", "{\"{a:"] {
        assert!(compile(&open.repeat(30)).story.is_none());
    }
}

#[test]
fn a_long_chain_of_operators_is_not_nesting() {
    let story = format!("{{{}1}}", "1 + ".repeat(100_000));
    assert!(compile(&story).story.is_some());
}

#[test]
fn weaves_that_go_too_deep_are_refused() {
    let staircase: String = (1..300)
        .map(|depth| "*".repeat(depth) + " Down\n")
        .collect();
    assert_refused(&staircase, "Choices are nested");
    assert_refused(&"- On\n".repeat(50_000), "Start a new stitch");
}

#[test]
fn the_deepest_story_that_compiles_can_be_read_back() {
    let gathers = json::MAX_CONTAINER_DEPTH - 3;
    assert_refused(&"- On\n".repeat(gathers + 1), "Start a new stitch");
    let story = compile(&"- On\n".repeat(gathers)).story.unwrap();
    assert!(json::read(&json::write(&story)).is_ok());
}

#[test]
fn thousands_of_errors_are_all_reported() {
    let story: String = (0..5_000)
        .map(|n| format!("== room_{n}\n-> rooom_{n}\n"))
        .collect();
    assert_eq!(compile(&story).diagnostics.len(), 5_000);
}

#[test]
fn any_slip_gives_a_story_or_an_error() {
    let original: Vec<char> = include_str!("ferry.ink").chars().collect();
    let slips: Vec<char> = "{}|[]()\"\\#~*+-<>=:,.\n\r\u{A0}é“".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut story = original.clone();
        let at = random.usize(..story.len());
        match random.u8(..3) {
            0 => story.truncate(at),
            1 => _ = story.remove(at),
            _ => story.insert(at, slips[random.usize(..slips.len())]),
        }
        let compiled = compile(&story.into_iter().collect::<String>());
        match compiled.story {
            Some(story) => assert!(json::read(&json::write(&story)).is_ok()),
            None => assert!(!compiled.diagnostics.is_empty()),
        }
    }
}
