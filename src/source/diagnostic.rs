//! What a compiler has to say about a story.

use super::{Fix, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Todo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// The official compiler reports it too.
    Compile,
    /// The official compiler reports it too, but nothing is wrong.
    FalseAlarm,
    /// Works here, but not with the official compiler on every system.
    Portability,
    /// A character that looks like syntax but is read as text.
    Lookalike,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: DiagnosticKind,
    pub place: Option<Place>,
    /// One or two sentences for a writer, with any "did you mean" at the end.
    pub message: String,
    pub fix: Option<Fix>,
}

impl Diagnostic {
    pub fn compile(severity: Severity, place: Option<Place>, message: impl Into<String>) -> Self {
        Self {
            severity,
            kind: DiagnosticKind::Compile,
            place,
            message: message.into(),
            fix: None,
        }
    }

    pub fn warning(kind: DiagnosticKind, place: Option<Place>, message: impl Into<String>) -> Self {
        Self {
            kind,
            ..Self::compile(Severity::Warning, place, message)
        }
    }
}
