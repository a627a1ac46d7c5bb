//! `slip-backslash`: a backslash before a letter, which ink drops.

use super::spot::split_word;
use super::{Ink, Slips};
use crate::project::settings::Rule;

/// Words that mean something to ink, so that a backslash before them has a use.
const KEYWORDS: [&str; 18] = [
    "and", "or", "not", "has", "hasnt", "mod", "else", "return", "once", "cycle", "shuffle",
    "stopping", "VAR", "CONST", "LIST", "EXTERNAL", "INCLUDE", "TODO",
];

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for &(_, text) in ink.texts.iter().filter(|(_, it)| it.text().contains('\\')) {
        let mut lost = Vec::new();
        let mut characters = text.text().char_indices();
        while let Some((at, _)) = characters.find(|&(_, it)| it == '\\') {
            let sign = text.part(at..at + 1);
            let word = split_word(sign.after()).0;
            // First between braces, it keeps `{\Name: text}` from being a condition.
            let has_use = KEYWORDS.contains(&word) || sign.before().trim_end().ends_with('{');
            if characters
                .next()
                .is_some_and(|(_, it)| it.is_alphanumeric())
                && !has_use
            {
                lost.push(sign);
            }
        }
        let Some(&first) = lost.first() else {
            continue;
        };
        let letter = first.after().chars().next().unwrap_or_default();
        let is_path = first.before().ends_with(':') && !matches!(letter, 'n' | 't');
        if first.before().ends_with('<') && first.after().contains('>') {
            let message = "ink drops the backslash, so this opens the style again. A closing tag starts with `</`.";
            (slips.warn(Rule::SlipBackslash, first, message)).fix(false, [first.replace("/")]);
            continue;
        }
        if letter == 'n' && !is_path {
            slips.warn(
                Rule::SlipBackslash,
                first,
                "ink has no `\\n`: it drops the backslash and shows an `n`. Start a new line, or \
                 write `\\\\n` if the game turns that into one.",
            );
            continue;
        }
        let message = format!(
            "ink drops a backslash and shows what follows it, so `\\{letter}` is just `{letter}`. \
             To show a backslash, write two: `\\\\`."
        );
        let edits = lost.iter().map(|sign| sign.prefix("\\"));
        (slips.warn(Rule::SlipBackslash, first, message)).fix(is_path, edits);
    }
}
