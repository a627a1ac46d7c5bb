//! Inky's web export: a script that gives the compiled story to a variable.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::source::{Files, has_extension};

/// Inky pastes in the compiler's output with its byte order mark.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"^\x{FEFF}?(?:\s|//.*\n)*(?:(?:export\s+)?(?:var|let|const)\s+|window\.)storyContent\s*=[\s\x{FEFF}]*\{";
    Regex::new(opening).expect("the pattern is fixed")
});

/// Room for a comment above the story.
const OPENING_BYTES: usize = 1024;

/// The story's JSON, if the script is an export.
pub fn in_web_export(script: &str) -> Option<&str> {
    let json = &script[OPENING.find(script)?.end() - 1..];
    Some(json.trim_end().trim_end_matches(';'))
}

/// Inky names the script after the story, so only its start tells.
pub fn is_web_export(path: &Path, store: &Files) -> bool {
    has_extension(path, "js")
        && (store.read_start(path, OPENING_BYTES))
            .is_ok_and(|script| OPENING.is_match(&String::from_utf8_lossy(&script)))
}
