//! `compile`, `portability` and `lookalike`: what the compiler had to say.

use super::Finding;
use crate::settings::{Level, Rule};
use crate::source::{DiagnosticKind, Severity};
use crate::story::Story;

pub fn findings(story: &Story) -> Vec<Finding> {
    let findings = story.diagnostics.iter().map(|said| {
        let rule = match said.kind {
            DiagnosticKind::Compile => Rule::Compile,
            DiagnosticKind::Portability => Rule::Portability,
            DiagnosticKind::Lookalike => Rule::Lookalike,
        };
        match said.severity {
            Severity::Error => Finding::new(rule, Level::Error, said.place, &said.message),
            Severity::Warning => Finding::new(rule, Level::Warning, said.place, &said.message),
            Severity::Todo => Finding::new(
                rule,
                Level::Note,
                said.place,
                format!("TODO: {}", said.message),
            ),
        }
    });
    findings.collect()
}
