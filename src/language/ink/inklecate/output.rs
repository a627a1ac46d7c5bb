//! Reads what `inklecate -j` prints.

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::language::toolchain::Finished;
use crate::source::Severity;

/// How much of a failed run's output a message quotes.
const EXCERPT_CHARACTERS: usize = 300;

#[derive(Debug)]
pub(super) struct Verdict {
    pub compiled: bool,
    pub issues: Vec<Issue>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Issue {
    pub severity: Severity,
    /// The file as its INCLUDE spells it, and the line.
    pub location: Option<(String, u32)>,
    pub message: String,
}

/// One of the objects that inklecate prints.
#[derive(Deserialize)]
struct Printed {
    #[serde(rename = "compile-success")]
    success: Option<bool>,
    #[serde(default)]
    issues: Vec<String>,
}

/// Fails unless the exit status, the reported success and the issues all tell the same tale.
pub(super) fn parse(finished: &Finished) -> Result<Verdict> {
    let (mut success, mut issues) = (None, Vec::new());
    for printed in finished.stdout.lines().flat_map(objects) {
        success = printed.success.or(success);
        issues.extend(printed.issues.iter().map(|text| issue(text, success)));
    }
    let has_error = issues.iter().any(|issue| issue.severity == Severity::Error);
    let compiled = match (finished.status.code(), success, has_error) {
        (Some(0), Some(true), false) => true,
        (Some(1), Some(false), true) => false,
        (Some(0 | 1), ..) => bail!(
            "it gave no usable answer ({}){}",
            finished.status,
            excerpt(finished)
        ),
        _ => bail!("it crashed ({}){}", finished.status, excerpt(finished)),
    };
    Ok(Verdict { compiled, issues })
}

/// A line may hold several objects, after a byte order mark or a launcher's own words.
fn objects(line: &str) -> impl Iterator<Item = Printed> {
    let json = line.find('{').map_or("", |start| &line[start..]);
    let stream = serde_json::Deserializer::from_str(json).into_iter();
    stream.map_while(Result::ok)
}

/// Reads `ERROR: 'story.ink' line 2: message`, where the place may be missing.
fn issue(text: &str, success: Option<bool>) -> Issue {
    let (severity, rest) = match text.split_once(": ") {
        Some(("ERROR", rest)) => (Severity::Error, rest),
        Some(("WARNING", rest)) => (Severity::Warning, rest),
        Some(("TODO", rest)) => (Severity::Todo, rest),
        _ if success == Some(false) => (Severity::Error, text),
        _ => (Severity::Warning, text),
    };
    let (location, message) = split_location(rest).unzip();
    Issue {
        severity,
        location,
        message: message.unwrap_or(rest).trim().to_owned(),
    }
}

fn split_location(text: &str) -> Option<((String, u32), &str)> {
    let (file, rest) = text.strip_prefix('\'')?.split_once("' line ")?;
    let (line, message) = rest.split_once(':')?;
    Some(((file.to_owned(), line.parse().ok()?), message))
}

/// The start of what the program said, on one line. .NET names an exception before its trace.
fn excerpt(finished: &Finished) -> String {
    let outputs = [finished.stderr.trim(), finished.stdout.trim()];
    let Some(said) = outputs.into_iter().find(|said| !said.is_empty()) else {
        return String::new();
    };
    let lines = said.lines().map(str::trim);
    let words: String = lines
        .take_while(|line| !line.starts_with("at "))
        .flat_map(|line| line.chars().filter(|c| !c.is_control()).chain([' ']))
        .take(EXCERPT_CHARACTERS)
        .collect();
    format!(": {}", words.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_read_from_one_line_and_around_noise() {
        let stdout = concat!(
            "launcher {1.0}\n\u{FEFF}{\"compile-success\": true}\r\n",
            r#"{"issues":["TODO: 'a.ink' line 1: polish"]}{"issues":["odd"]}{"export-complete": true}"#,
        );
        let verdict = parse(&Finished {
            status: Default::default(),
            stdout: stdout.to_owned(),
            stderr: String::new(),
        })
        .unwrap();
        assert!(verdict.compiled);
        let issues = verdict.issues.iter();
        let issues: Vec<_> = issues.map(|it| (it.severity, &*it.message)).collect();
        let expected = [(Severity::Todo, "polish"), (Severity::Warning, "odd")];
        assert_eq!(issues, expected);
    }

    #[test]
    fn a_place_is_told_from_quotes_in_the_name_and_the_message() {
        let read = issue("ERROR: 'amy's: day.ink' line 12: see 'b' line 3: x", None);
        assert_eq!(read.location, Some(("amy's: day.ink".to_owned(), 12)));
        assert_eq!(read.message, "see 'b' line 3: x");

        let read = issue("WARNING: 'x' is odd: on line 3", None);
        assert_eq!(read.location, None);
        assert_eq!(read.message, "'x' is odd: on line 3");
    }
}
