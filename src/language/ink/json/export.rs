//! Inky's web export: a script that gives the compiled story to a variable.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::source::has_extension;

/// Inky pastes in the compiler's output with its byte order mark.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"^\x{FEFF}?(?:\s|//.*\n)*(?:(?:export\s+)?(?:var|let|const)\s+|window\.)storyContent\s*=[\s\x{FEFF}]*\{";
    Regex::new(opening).expect("the pattern is fixed")
});

/// Room for a comment above the story.
const OPENING_BYTES: u64 = 1024;

/// The story's JSON, if the script is an export.
pub fn in_web_export(script: &str) -> Option<&str> {
    let json = &script[OPENING.find(script)?.end() - 1..];
    Some(json.trim_end().trim_end_matches(';'))
}

/// Inky names the script after the story, so only its start tells.
pub fn is_web_export(path: &Path) -> bool {
    let mut start = Vec::new();
    has_extension(path, "js")
        && path.is_file()
        && (File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut start)))
            .is_ok()
        && OPENING.is_match(&String::from_utf8_lossy(&start))
}
