//! Characters that pass for ink's syntax but aren't, as word processors and web pages leave them.

use super::{comments, names};
use crate::source::{Diagnostic, DiagnosticKind, FileId, Place};

/// How far back from an error a lookalike may stand and still be blamed for it.
const MAX_BLAMED_CHARACTERS: usize = 60;

/// Warns of each line that compiles, but not to what it looks like.
pub fn warnings(text: &str, file: FileId, is_target: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    if text.is_ascii() {
        return Vec::new();
    }
    let warning = |(line, text): (u32, &str)| {
        let message = hidden_syntax(text).or_else(|| false_arrow(text, &is_target))?;
        let place = Some(Place::new(file, line));
        Some(Diagnostic::warning(
            DiagnosticKind::Lookalike,
            place,
            message,
        ))
    };
    (1..)
        .zip(comments::strip(text).text.lines())
        .filter(|(_, text)| !text.is_ascii())
        .filter_map(warning)
        .collect()
}

/// Follows the bullets and dashes that open a line, up to an odd space that has syntax after it.
fn hidden_syntax(line: &str) -> Option<String> {
    let (mut rest, mut mark) = (line, None);
    loop {
        let visible = rest.trim_start_matches(is_blank);
        let gap = &rest[..rest.len() - visible.len()];
        if let Some(space) = gap.chars().find(|&character| is_odd_space(character)) {
            return Some(space_hides(space, syntax_after(mark, visible)?));
        }
        match visible.chars().next()? {
            next @ ('*' | '+' | '-') if !visible.starts_with("->") => mark = Some(next),
            '=' if mark.is_none() => return broken_heading(visible),
            _ if matches!(mark, None | Some('-')) => return broken_keyword(visible),
            _ => return None,
        }
        rest = &visible[1..];
    }
}

/// What `text` would be, if only ordinary spaces parted it from the mark before it.
fn syntax_after(mark: Option<char>, text: &str) -> Option<&'static str> {
    let next = text.chars().next()?;
    let after_next = text[next.len_utf8()..].trim_start_matches(is_blank);
    let in_choice = matches!(mark, Some('*' | '+'));
    match next {
        '-' if text.starts_with("->") => Some("divert"),
        '(' if mark.is_some() => is_label(after_next).then_some("label"),
        '{' if in_choice => Some("condition"),
        _ if in_choice => (Some(next) == mark).then_some("bullet"),
        '<' if text.starts_with("<-") => Some("thread"),
        '*' | '+' => Some("choice"),
        '-' => Some("gather"),
        '~' => Some("logic"),
        '=' => names::leading_name(after_next.trim_start_matches(['=', ' '])).map(|_| "heading"),
        _ => keyword_of(text).map(|_| "declaration"),
    }
}

fn is_label(after_bracket: &str) -> bool {
    names::leading_name(after_bracket)
        .is_some_and(|name| after_bracket[name.len()..].starts_with(')'))
}

fn broken_heading(text: &str) -> Option<String> {
    let title = text.trim_start_matches(['=', ' ', '\t']);
    let name = names::leading_name(title.strip_prefix("function ").unwrap_or(title))?;
    let space = describe_space(name.chars().find(|&character| is_odd_space(character))?);
    Some(format!(
        "This heading has {space}, which ink takes for part of its name. \
         Replace it with an ordinary space."
    ))
}

/// An odd space straight after `VAR` or the like joins it to the next word.
fn broken_keyword(text: &str) -> Option<String> {
    let keyword = keyword_of(text).filter(|&keyword| keyword != "INCLUDE")?;
    let space = text[keyword.len()..].chars().next()?;
    let is_joined = is_odd_space(space) && names::is_name_character(space);
    is_joined.then(|| space_hides(space, &format!("`{keyword}`")))
}

fn keyword_of(text: &str) -> Option<&'static str> {
    let keywords = ["VAR", "CONST", "LIST", "EXTERNAL", "INCLUDE", "TODO"];
    keywords.into_iter().find(|keyword| {
        let after = text.strip_prefix(keyword);
        after.is_some_and(|after| after.starts_with(|next| is_blank(next) || next == ':'))
    })
}

fn space_hides(space: char, syntax: &str) -> String {
    let space = describe_space(space);
    let effect = match syntax {
        "divert" | "thread" => format!("shows it as text before the {syntax}"),
        _ => format!("reads the {syntax} beside it as text"),
    };
    format!("This line has {space}, so ink {effect}. Replace it with an ordinary space.")
}

/// An arrow that a word processor has prettified, with a real target after it.
fn false_arrow(line: &str, is_target: impl Fn(&str) -> bool) -> Option<String> {
    let arrows = [
        "→", "⟶", "➔", "⇒", "–>", "—>", "−>", "‑>", "‐>", "－＞", "-＞",
    ];
    arrows.into_iter().find_map(|arrow| {
        let target = line.rsplit_once(arrow)?.1.trim_matches(is_blank);
        let name = names::leading_name(target).filter(|name| is_target(name))?;
        let after = &target[name.len()..];
        let goes_on = after.strip_prefix('.').and_then(names::leading_name);
        (after.is_empty() || after.starts_with('(') || goes_on.is_some()).then(|| {
            format!("`{arrow}` is shown as text, and doesn't divert to `{name}`. Type it as `->`.")
        })
    })
}

/// Explains an error between two pieces of text, if a lookalike touches that spot.
pub fn hint_between(before: &str, after: &str) -> Option<String> {
    let next = after.trim_start_matches([' ', '\t']).chars().next();
    let line_so_far = before.chars().rev().take_while(|&earlier| earlier != '\n');
    let mut last_word = (line_so_far.take(MAX_BLAMED_CHARACTERS))
        .skip_while(|&earlier| earlier == ' ')
        .take_while(|&earlier| names::is_name_character(earlier));
    (next.and_then(hint)).or_else(|| last_word.find_map(hint))
}

/// Explains why a name isn't known, if it has a lookalike in it.
pub fn name_hint(name: &str) -> Option<String> {
    name.chars().find_map(hint)
}

/// Explains why a string isn't closed, if a curly quote was meant to close it.
pub fn quote_hint(string: &str) -> Option<String> {
    string
        .chars()
        .rfind(|&c| matches!(c, '“' | '”'))
        .and_then(hint)
}

fn hint(character: char) -> Option<String> {
    let plain = match character {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' | '＂' => {
            return Some(format!(
                "`{character}` is a curly quote, and logic needs straight ones: `\"`."
            ));
        }
        _ if is_odd_space(character) => {
            let space = describe_space(character);
            return Some(format!(
                "There is {space} here: replace it with an ordinary space."
            ));
        }
        '–' | '—' | '−' | '‑' | '‐' => "-".to_owned(),
        '→' => "->".to_owned(),
        '×' => "*".to_owned(),
        '÷' => "/".to_owned(),
        '≤' => "<=".to_owned(),
        '≥' => ">=".to_owned(),
        '≠' => "!=".to_owned(),
        // The full-width forms mirror ASCII.
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0)?.to_string(),
        _ => return None,
    };
    Some(format!(
        "`{character}` only looks like syntax: type `{plain}` in its place."
    ))
}

fn describe_space(space: char) -> String {
    let kind = match space {
        '\u{A0}' | '\u{202F}' | '\u{2007}' => "a non-breaking space",
        '\u{3000}' => "a full-width space",
        _ if space.is_whitespace() => "an unusual space",
        _ => "an invisible character",
    };
    format!("{kind} (U+{:04X})", u32::from(space))
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t') || is_odd_space(character)
}

fn is_odd_space(character: char) -> bool {
    let is_invisible = matches!(
        character,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}'
    );
    is_invisible || (character.is_whitespace() && !character.is_ascii())
}
