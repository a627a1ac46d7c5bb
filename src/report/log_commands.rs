//! Keeps story text from being obeyed by a CI service that reads the log.
//!
//! GitHub's runner acts on `##[name]` anywhere in a line and on `::name::` at its start, Azure's
//! agent on `##vso[name]` anywhere, and TeamCity on `##teamcity[name]`. They read whatever a step
//! prints, so this works on finished output.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Colours, which are stripped on the way to a log, and what .NET's string search passes over.
const UNSEEN: &str = r"(?:\x1b\[[0-9;]*m|\p{Default_Ignorable_Code_Point})";

/// Each captures what stands before and after the last sign of the marker.
static HASHES: LazyLock<Regex> =
    LazyLock::new(|| pattern(format!(r"(#{UNSEEN}*)#((?:[a-zA-Z]|{UNSEEN})*\[)")));
static COLONS: LazyLock<Regex> =
    LazyLock::new(|| pattern(format!(r"(?m)^((?:\s|{UNSEEN})*:{UNSEEN}*):(\S)")));

fn pattern(text: String) -> Regex {
    Regex::new(&text).expect("a valid pattern")
}

/// For text that has no escapes: a space breaks each marker.
pub fn defuse(text: &str) -> String {
    let text = defuse_hashes(text, "# ");
    match text.contains(':') {
        true => COLONS.replace_all(&text, "$1 :$2").into_owned(),
        false => text.into_owned(),
    }
}

/// Writes `spelling` for the second `#` of each marker. With an escape for it, nothing is lost.
pub fn defuse_hashes<'a>(text: &'a str, spelling: &str) -> Cow<'a, str> {
    // Most output is spared the making of the pattern.
    match text.contains('#') {
        true => HASHES.replace_all(text, format!("${{1}}{spelling}${{2}}")),
        false => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_marker_is_broken() {
        for (text, defused) in [
            ("a ##[error]b ###vso[x.y]", "a ## [error]b ### vso[x.y]"),
            ("##teamcity[a]##[##[b]", "## teamcity[a]## [## [b]"),
            ("#\u{200B}#\u{AD}[a]", "#\u{200B}# \u{AD}[a]"),
            ("#\x1b[0m#[a]", "#\x1b[0m# [a]"),
            ("a\n \x1b[1m::error::b", "a\n \x1b[1m: :error::b"),
        ] {
            assert_eq!(defuse(text), defused);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        let text = "## Title [1]\n:: Start\na::b:: # tag #[x] ##\x1b[0m";
        assert_eq!(defuse(text), text);
    }
}
