//! Tests of the compiler as a whole: source in, story and diagnostics out.

mod diagnostics;
mod files;
mod limits;
mod lookalikes;
mod output;

use super::{Compiled, compile_text};
use crate::source::{Diagnostic, DiagnosticKind, Severity};

/// Compiles a story whose lines end in `// error: words`, `// warning: words` and so on, and checks
/// that it gives just those diagnostics, on those lines, with those words in them.
#[track_caller]
fn check(story: &str) -> Compiled {
    let compiled = compile_text("story.ink", story);
    assert_annotated(&compiled);
    compiled
}

#[track_caller]
fn assert_annotated(compiled: &Compiled) {
    let mut expected = Vec::new();
    for (_, file) in compiled.sources.iter() {
        for (number, line) in file.lines() {
            let notes = line
                .split("// ")
                .skip(1)
                .filter_map(|note| note.split_once(": "));
            let place = format!("{}:{number}", file.name);
            expected.extend(notes.map(|(label, words)| (format!("{place} {label}"), words.trim())));
        }
    }
    let describe = |said: &Diagnostic| {
        let place = compiled.sources.describe(said.place.unwrap());
        (format!("{place} {}", label(said)), said.message.clone())
    };
    let found: Vec<_> = compiled.diagnostics.iter().map(describe).collect();
    let agree = found.len() == expected.len()
        && (found.iter().zip(&expected))
            .all(|(is, wanted)| is.0 == wanted.0 && is.1.contains(wanted.1));
    assert!(agree, "expected {expected:#?}\nfound {found:#?}");
    let has_error = found.iter().any(|(heading, _)| heading.ends_with("error"));
    assert_eq!(compiled.story.is_none(), has_error);
}

fn label(diagnostic: &Diagnostic) -> &'static str {
    match (diagnostic.kind, diagnostic.severity) {
        (DiagnosticKind::Portability, _) => "portability",
        (DiagnosticKind::Lookalike, _) => "lookalike",
        (_, Severity::Error) => "error",
        (_, Severity::Warning) => "warning",
        (_, Severity::Todo) => "todo",
    }
}
