//! A playthrough, and the answer to `why`, for a terminal.

use std::fmt::Write;

use super::page::{DIM, Tone, path, plain};
use crate::report::{Explained, LineStatus, Played, PlayedTurn};

/// A turn's lines and choices.
pub fn turn(turn: &PlayedTurn) -> String {
    let tags = |tags: &[String]| {
        tags.iter()
            .map(|tag| format!(" {DIM}# {}{DIM:#}", plain(tag)))
            .collect::<String>()
    };
    let mut text = String::new();
    let mut commands = turn.commands.iter().peekable();
    let mut skipped = turn.choices_skipped.iter().peekable();
    let mut asides_up_to = |index: usize, text: &mut String| {
        while let Some(choice) = skipped.next_if(|choice| choice.after <= index) {
            _ = writeln!(text, "  {DIM}-: {} (skipped){DIM:#}", plain(&choice.text));
        }
        while let Some(command) = commands.next_if(|command| command.after <= index) {
            _ = writeln!(text, "{DIM}<<{}>>{DIM:#}", plain(&command.text));
        }
    };
    let mut unavailable = turn.choices_unavailable.iter().peekable();
    let mut unavailable_up_to = |index: usize, text: &mut String| {
        while let Some(choice) = unavailable.next_if(|choice| choice.after <= index) {
            let (label, tags) = (plain(&choice.text), tags(&choice.tags));
            _ = writeln!(text, "  {DIM}-: {label} (unavailable){DIM:#}{tags}");
        }
    };
    for (index, line) in turn
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.text.trim().is_empty() || !line.tags.is_empty())
    {
        asides_up_to(index, &mut text);
        let rows: Vec<String> = line.text.trim_end().lines().map(plain).collect();
        _ = writeln!(text, "{}{}", rows.join("\n"), tags(&line.tags));
    }
    asides_up_to(usize::MAX, &mut text);
    for (index, (choice, choice_tags)) in turn
        .choices_offered
        .iter()
        .zip(&turn.choice_tags)
        .enumerate()
    {
        unavailable_up_to(index, &mut text);
        _ = writeln!(text, "  {index}: {}{}", plain(choice), tags(choice_tags));
    }
    unavailable_up_to(usize::MAX, &mut text);
    if let Some(taken) = &turn.choice_taken {
        _ = writeln!(text, "> {}\n", plain(taken));
    }
    text
}

/// How a playthrough came to stop.
pub fn outcome(played: &Played) -> String {
    let warnings = played
        .runtime_warnings
        .iter()
        .map(|warning| Tone::Warning.line(warning));
    let errors = played
        .runtime_errors
        .iter()
        .map(|error| Tone::Bad.line(error));
    warnings
        .chain(errors)
        .chain(played.ended.then(|| Tone::Good.line("the story has ended")))
        .collect()
}

pub fn explanation(target: &str, explained: &Explained) -> String {
    let (tone, status) = match explained.status {
        LineStatus::Reached => (Tone::Good, "is reached"),
        LineStatus::Dead => (Tone::Bad, "is dead"),
        LineStatus::Undecided => (Tone::Warning, "is undecided"),
    };
    let mut text = tone.line(&format!("{target} {status}: {}", explained.reason));
    if let (Some(choices), Some(inputs)) = (&explained.path, &explained.inputs) {
        let moves: Vec<_> = inputs
            .iter()
            .filter(|input| input.is_number() || input.get("enter").is_some())
            .cloned()
            .collect();
        _ = writeln!(text, "    path: {}", plain(&path(choices, &moves, true)));
        _ = writeln!(
            text,
            "    inputs: {}",
            plain(&serde_json::Value::from(inputs.clone()).to_string())
        );
    }
    text
}
