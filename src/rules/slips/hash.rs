//! `slip-hash`: text that `#` turns into a tag.

use super::spot::{Spot, head, last_word, split_word, tail};
use super::{Ink, Slips, Yarn};
use crate::project::settings::Rule;

/// Words that no sentence ends with, or that a number follows.
const WANT_A_NUMBER: [&str; 24] = [
    "a", "the", "my", "your", "our", "at", "to", "of", "in", "is", "are", "re", "was", "number",
    "room", "door", "case", "floor", "level", "rule", "issue", "order", "cell", "platform",
];

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for &(piece, text) in ink.texts.iter().filter(|(_, it)| precedes_hash(*it)) {
        check(text, piece.in_tag, "tag", slips);
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for &(_, text) in yarn.lines.iter().filter(|(_, it)| precedes_hash(*it)) {
        check(text, false, "hashtag", slips);
    }
}

fn precedes_hash(text: Spot) -> bool {
    text.after().trim_ascii_start().starts_with('#') && !text.text().is_empty()
}

fn check(text: Spot, in_tag: bool, noun: &str, slips: &mut Slips) {
    let after = text.after().trim_ascii_start();
    let (kept, hash) = (text.text(), text.at(&after[..1]));
    let tag = text.at(&after[1..]).onward().text();
    let tag = tag.split(['#', ']']).next().unwrap_or(tag).trim_end();
    let is_joined = text.after().starts_with('#');
    let is_markup = is_joined && is_markup(kept, tag);
    let message = if in_tag && kept.ends_with([':', '=']) && is_colour(tag) {
        format!(
            "This `#` starts a second tag, so `{}` is left without its colour. Write `\\#`.",
            tail(kept)
        )
    } else if is_markup || !in_tag && is_sentence(kept, tag, is_joined) {
        format!(
            "`#` starts a {noun}, so the player reads only `{}`, and not `{}`. To show the sign, write `\\#`.",
            tail(kept),
            head(tag)
        )
    } else {
        return;
    };
    let mut edits = vec![hash.prefix("\\")];
    // The next colour of the line is in a tag only until this one is mended.
    let rest = text.at(&after[1..]).onward();
    let further = rest.text().match_indices('#').map(|(_, it)| rest.at(it));
    edits.extend(
        further
            .filter(|it| is_markup && self::is_markup(it.before(), it.after()))
            .map(|it| it.prefix("\\")),
    );
    if !(in_tag && is_markup && text.before().contains(['<', '[', '&'])) {
        (slips.warn(Rule::SlipHash, hash, message)).fix(is_markup, edits);
    }
}

/// As in `<color=#ff2200>`, `<#ff2200>`, `href="#top"` or `&#39;`.
fn is_markup(before: &str, after: &str) -> bool {
    let (word, rest) = split_word(after);
    let is_value = before.trim_end_matches(['"', '\'']).ends_with('=');
    let is_open = before.rfind(['<', '[']) > before.rfind(['>', ']']);
    !before.ends_with('\\')
        && !word.is_empty()
        && (is_open && (is_value || is_colour(word))
            || before.ends_with('&') && rest.starts_with(';'))
}

fn is_colour(word: &str) -> bool {
    matches!(word.len(), 3 | 4 | 6 | 8) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a sentence runs on through the sign.
fn is_sentence(kept: &str, tag: &str, is_joined: bool) -> bool {
    let is_quoted = kept.matches('"').count() % 2 == 1 && tag.matches('"').count() % 2 == 1;
    let is_unfinished = kept.ends_with(|last: char| last.is_alphanumeric() || last == ',');
    let has_key = split_word(tag.trim_start())
        .1
        .trim_start()
        .starts_with([':', '=', '(']);
    if has_key || !(is_unfinished || is_quoted) {
        return false;
    }
    let closes = (tag.trim_end_matches(['"', '”', '’', '\'', ')'])).ends_with(['.', '!', '?', '…']);
    let (word, words) = (last_word(kept), tag.split_whitespace().count());
    let is_number = tag.starts_with(|first: char| first.is_ascii_digit() || first == '{');
    let wants_more = WANT_A_NUMBER.contains(&&*word.to_lowercase());
    let is_sharp = is_joined && matches!(word.as_bytes(), [b'A'..=b'G']);
    is_quoted
        || is_number && (closes || wants_more || words > 2)
        || is_sharp && !tag.starts_with(char::is_alphanumeric)
        || closes && (words > 2 || wants_more)
}
