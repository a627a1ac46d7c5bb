//! Collects diagnostics while a project compiles.

use crate::source::{Diagnostic, DiagnosticKind, MAX_SUGGESTIONS, Place, Severity, closest_name};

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

    pub fn extend(&mut self, diagnostics: Vec<Diagnostic>) {
        let is_error = |said: &&Diagnostic| said.severity == Severity::Error;
        self.errors += diagnostics.iter().filter(is_error).count();
        self.diagnostics.extend(diagnostics);
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// A sentence to end a message with, with a space before it, or nothing.
    pub fn hint<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        self.hints += 1;
        if self.hints > MAX_SUGGESTIONS {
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

pub(super) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest_name(name, known).map_or_else(String::new, |near| format!(" Did you mean `{near}`?"))
}
