//! `slip-comment`: text that `//` or `/*` turns into a comment.

use super::spot::{Spot, last_word, tail};
use super::{Ink, Slips, Yarn, warning_if};
use crate::language::ink::syntax::unclosed_comment;
use crate::project::settings::Rule;

const SCHEMES: [&str; 7] = ["http", "https", "ftp", "file", "res", "user", "steam"];

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for &(_, text) in &ink.texts {
        address(text, r"/\/", slips);
    }
    for (id, file) in ink.sources.iter() {
        let opener = unclosed_comment(&file.text);
        if let Some(at) = opener.and_then(|at| Spot::of_bytes(ink.sources, id, at..at + 2)) {
            // At the start of a line, it is a way to set the rest of a file aside.
            slips.add(
                Rule::SlipComment,
                warning_if(!at.before().trim().is_empty()),
                at,
                "This `/*` starts a comment that nothing closes, so ink leaves out the rest of the \
                 file. Close it with `*/`, or write `/\\*` to show the signs.",
            );
        }
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for &(_, text) in &yarn.lines {
        address(text, r"\/\/", slips);
    }
}

/// `slashes` is how the language shows two.
fn address(text: Spot, slashes: &str, slips: &mut Slips) {
    let (Some(kept), Some(lost)) = (
        text.text().strip_suffix(':'),
        text.after().strip_prefix("//"),
    ) else {
        return;
    };
    let (path, rest) = lost.split_at(lost.find(char::is_whitespace).unwrap_or(lost.len()));
    let scheme = last_word(kept);
    let has_host = path.trim_end_matches('.').contains('.') && !scheme.is_empty();
    if path.is_empty() || !(has_host || SCHEMES.contains(&&*scheme.to_lowercase())) {
        return;
    }
    let cut = text.at(&text.after()[..2 + path.len()]);
    let escaped = path.replace('/', r"\/");
    let path = match path.starts_with('/') || path.contains("//") {
        true => &escaped,
        false => path,
    };
    let message = format!(
        "`//` starts a comment, so this line ends at `{}`. To keep the address, write `{scheme}:{slashes}…`.",
        tail(text.text())
    );
    // What was in the comment has never been read as part of the story.
    let wakes_syntax = lost.contains(['{', '}', '|', '[', ']', '\\'])
        || ["->", "<-", "<<"].iter().any(|mark| lost.contains(mark))
        || rest.contains("://");
    let edit = cut.replace(format!("{slashes}{}", path.replace('#', r"\#")));
    (slips.warn(Rule::SlipComment, cut, message)).fix(!wakes_syntax, [edit]);
}
