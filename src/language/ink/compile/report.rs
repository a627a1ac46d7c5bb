//! Gathers the diagnostics of one compilation.

use rustc_hash::FxHashSet;

use crate::language::ink::syntax::lookalike;
use crate::source::{Diagnostic, MAX_SUGGESTIONS, Place, Severity, Sources, closest_name};

pub struct Report<'a> {
    sources: &'a Sources,
    diagnostics: Vec<Diagnostic>,
    suggestions: usize,
}

impl<'a> Report<'a> {
    pub fn new(sources: &'a Sources, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            sources,
            diagnostics,
            suggestions: 0,
        }
    }

    pub fn error(&mut self, place: impl Into<Option<Place>>, message: impl Into<String>) {
        self.add(Severity::Error, place.into(), message);
    }

    pub fn add(&mut self, severity: Severity, place: Option<Place>, message: impl Into<String>) {
        self.extend([Diagnostic::compile(severity, place, message)]);
    }

    pub fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.extend(diagnostics);
    }

    pub fn has_errors(&self) -> bool {
        (self.diagnostics.iter()).any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Another place, for use in a message.
    pub fn describe(&self, place: Place) -> String {
        self.sources.describe(place)
    }

    /// A sentence on what an unknown name may have been meant as, or else `advice`.
    pub fn suggestion<'n>(
        &mut self,
        name: &str,
        known: impl IntoIterator<Item = &'n str>,
        advice: &str,
    ) -> String {
        self.suggestion_by(
            name,
            || closest_name(name, known).map(str::to_owned),
            advice,
        )
    }

    pub fn suggestion_by(
        &mut self,
        name: &str,
        search: impl FnOnce() -> Option<String>,
        advice: &str,
    ) -> String {
        self.suggestions += 1;
        let may_search = self.suggestions <= MAX_SUGGESTIONS;
        let meant = || Some(format!("Did you mean `{}`?", may_search.then(search)??));
        (lookalike::name_hint(name).or_else(meant)).unwrap_or_else(|| advice.to_owned())
    }

    /// Puts the diagnostics in source order, without the repeats of a file included twice.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        (self.diagnostics).retain(|said| seen.insert((said.place, said.message.clone())));
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.place);
        self.diagnostics
    }
}

/// `1 argument`, `2 arguments`.
pub fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}
