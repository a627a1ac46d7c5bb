//! Finds the slip behind a syntax error by trying the usual cures.
//!
//! A parser knows where it got stuck, but not what the writer meant. So each likely edit is made and
//! the file is parsed again. One that takes the error away names its cause, and the other errors
//! that go with it were only echoes.

use std::collections::BTreeSet;

use regex::Regex;

use super::{Diagnostic, Edit, Fix, Place, Severity, edited};

/// How far above an error its cause may stand.
const MAX_LINES_ABOVE: u32 = 200;
/// How much text may be parsed again for one file.
const MAX_BYTES: usize = 32 << 20;
const MAX_ERRORS: usize = 50;
const MAX_LINE_BYTES: usize = 2_000;

/// A common way to break a line, and its cure.
pub struct Repair {
    /// Its group `it` is what gets replaced.
    pattern: Regex,
    /// This and the message may use the pattern's groups, as in `${it}`.
    replacement: &'static str,
    message: &'static str,
    /// Only what follows the first match of this is looked at.
    after: Option<Regex>,
    is_safe: bool,
    shows_below: bool,
}

impl Repair {
    pub fn new(pattern: &str, replacement: &'static str, message: &'static str) -> Self {
        Self {
            pattern: Regex::new(pattern).expect("the pattern is fixed"),
            replacement,
            message,
            after: None,
            is_safe: false,
            shows_below: false,
        }
    }

    pub fn after(self, pattern: &str) -> Self {
        let after = Some(Regex::new(pattern).expect("the pattern is fixed"));
        Self { after, ..self }
    }

    /// See [`Fix::is_safe`].
    pub fn safe(self) -> Self {
        Self {
            is_safe: true,
            ..self
        }
    }

    /// The error may stand on a later line than the slip.
    pub fn showing_below(self) -> Self {
        Self {
            shows_below: true,
            ..self
        }
    }

    /// Each match alone, since the others may be prose, and then all together.
    fn attempts(&self, line: Place, text: &str) -> Vec<(Vec<Edit>, String)> {
        let start = match &self.after {
            Some(after) => after.find(text).map(|found| found.end()),
            None => Some(0),
        };
        let (mut next, mut each) = (start, Vec::new());
        while let Some(found) = next.and_then(|at| self.pattern.captures_at(text, at)) {
            let bytes = found.name("it").expect("each pattern has it").range();
            let (mut text, mut message) = (String::new(), String::new());
            found.expand(self.replacement, &mut text);
            found.expand(self.message, &mut message);
            next = (!bytes.is_empty()).then_some(bytes.end);
            each.push((vec![Edit { line, bytes, text }], message));
        }
        if let [(_, message), _, ..] = &each[..] {
            let all = each.iter().flat_map(|(edits, _)| edits.clone()).collect();
            each.push((all, message.clone()));
        }
        each
    }
}

/// Rewrites the errors of one file whose cause is among `repairs`, and drops their echoes. An error
/// stays on its line, where the official compilers put it too.
pub fn name_causes(
    text: &str,
    diagnostics: &mut Vec<Diagnostic>,
    repairs: &[Repair],
    parse: impl Fn(&str) -> Vec<Diagnostic>,
) {
    let lines: Vec<&str> = text.lines().collect();
    let original = error_lines(diagnostics);
    let mut budget = MAX_BYTES;
    let mut echoes = BTreeSet::<u32>::new();
    for &error in original.iter().take(MAX_ERRORS) {
        let is_here = |said: &&mut Diagnostic| error_line(said) == Some(error);
        let Some(said) = diagnostics.iter_mut().find(is_here) else {
            continue;
        };
        let Some(place) = said.place.filter(|_| !echoes.contains(&error)) else {
            continue;
        };
        let above = (error.saturating_sub(MAX_LINES_ABOVE).max(1)..=error).rev();
        let mut attempts = above.flat_map(|number| {
            let written = lines.get(number as usize - 1).copied().unwrap_or_default();
            let line = Place::new(place.file, number);
            let fits = move |repair: &&Repair| {
                written.len() <= MAX_LINE_BYTES && (number == error || repair.shows_below)
            };
            repairs.iter().filter(fits).flat_map(move |repair| {
                let attempts = repair.attempts(line, written).into_iter();
                attempts.map(move |(edits, message)| (number, repair.is_safe, edits, message))
            })
        });
        let cure = attempts.find_map(|(number, is_safe, edits, message)| {
            budget = budget.checked_sub(text.len())?;
            let added: usize = edits.iter().map(|it| it.text.matches('\n').count()).sum();
            let as_before = |line: u32| match line > number {
                true => line.saturating_sub(added as u32).max(number),
                false => line,
            };
            let left = error_lines(&parse(&edited(text, &edits)));
            let left: BTreeSet<u32> = left.into_iter().map(as_before).collect();
            // Further down, a cure may lay bare errors that the parser had skipped.
            let is_cured = left.range(number..=error).next().is_none()
                && left.range(..number).all(|line| original.contains(line));
            is_cured.then_some((number, Fix { edits, is_safe }, message, left))
        });
        let Some((number, fix, message, left)) = cure else {
            continue;
        };
        said.message = match number == error {
            true => message,
            false => format!("The cause is on line {number}. {message}"),
        };
        let start = lines[number as usize - 1].as_ptr().addr() - text.as_ptr().addr();
        let bytes = &fix.edits[0].bytes;
        said.place = Some(match number == error {
            true => place.spanning(start + bytes.start..start + bytes.end),
            false => place.whole_line(),
        });
        said.fix = Some(fix);
        echoes.extend(original.range(error..).filter(|line| !left.contains(line)));
    }
    diagnostics.retain(|said| {
        said.fix.is_some() || error_line(said).is_none_or(|line| !echoes.contains(&line))
    });
}

fn error_line(said: &Diagnostic) -> Option<u32> {
    let place = said.place.filter(|_| said.severity == Severity::Error);
    place.map(|place| place.line)
}

fn error_lines(diagnostics: &[Diagnostic]) -> BTreeSet<u32> {
    diagnostics.iter().filter_map(error_line).collect()
}
