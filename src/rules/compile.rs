//! `compile`, `portability` and `lookalike`: what the compiler had to say.

use super::Finding;
use crate::project::settings::{Level, Rule};
use crate::project::story::Story;
use crate::source::{DiagnosticKind, Severity};

pub fn findings(story: &Story) -> Vec<Finding> {
    let findings = story.diagnostics.iter().filter_map(|said| {
        let rule = match said.kind {
            DiagnosticKind::Compile => Rule::Compile,
            DiagnosticKind::FalseAlarm => return None,
            DiagnosticKind::Portability => Rule::Portability,
            DiagnosticKind::Lookalike => Rule::Lookalike,
        };
        let finding = match said.severity {
            Severity::Error => Finding::new(rule, Level::Error, said.place, &said.message),
            Severity::Warning => Finding::new(rule, Level::Warning, said.place, &said.message),
            Severity::Todo => Finding::new(
                rule,
                Level::Note,
                said.place,
                format!("TODO: {}", said.message),
            ),
        };
        let fix = said.fix.clone();
        Some(Finding { fix, ..finding })
    });
    findings.collect()
}
