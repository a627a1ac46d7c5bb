//! Collects diagnostics while a project compiles.

use crate::source::{Diagnostic, DiagnosticKind, Place, Severity, closest_name};

/// Each hint looks at every known name, so a story with thousands of slips gets only this many.
const MAX_HINTS: usize = 100;

#[derive(Default)]
pub(super) struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    hints: usize,
}

impl Report {
    pub fn error(&mut self, place: impl Into<Option<Place>>, message: impl Into<String>) {
        self.errors += 1;
        self.diagnostics
            .push(Diagnostic::compile(Severity::Error, place.into(), message));
    }

    pub fn warning(&mut self, place: Place, message: impl Into<String>) {
        self.remark(DiagnosticKind::Compile, place, message);
    }

    pub fn remark(&mut self, kind: DiagnosticKind, place: Place, message: impl Into<String>) {
        self.diagnostics
            .push(Diagnostic::warning(kind, Some(place), message));
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// A sentence to end a message with, with a space before it, or nothing.
    pub fn hint<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        self.hints += 1;
        if self.hints > MAX_HINTS {
            return String::new();
        }
        did_you_mean(name, known)
    }

    /// In the order of the source.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.place);
        self.diagnostics.dedup();
        self.diagnostics
    }
}

/// Comparing two names takes time in the product of their lengths.
const MAX_HINTED_NAME_BYTES: usize = 200;

pub(super) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    if name.len() > MAX_HINTED_NAME_BYTES {
        return String::new();
    }
    closest_name(name, known).map_or_else(String::new, |near| format!(" Did you mean `{near}`?"))
}
