//! Warnings for dialogue that was probably meant as something else.

use super::Reader;
use super::cursor::{Cursor, excerpt};
use super::expression::{variable, whole_expression};
use crate::source::DiagnosticKind;

/// What word processors make of `->`.
const FALSE_ARROWS: [&str; 4] = ["–>", "—>", "−>", "→"];

/// The rich-text tags of Unity that need neither a value nor a closing tag.
const BARE_TAGS: [&str; 14] = [
    "allcaps",
    "b",
    "br",
    "i",
    "lowercase",
    "mark",
    "nobr",
    "noparse",
    "s",
    "smallcaps",
    "sub",
    "sup",
    "u",
    "uppercase",
];

/// Those that may take named values, as in `<sprite name="coin">`.
const TAGS_WITH_ATTRIBUTES: [&str; 5] = ["a", "font", "mark", "quad", "sprite"];

impl Reader<'_> {
    /// `written` is a line's text as it stands in the file.
    pub(super) fn warn_of_slips(&mut self, written: &str, follows_command: bool) {
        if let Some(message) = lookalike(written) {
            self.report
                .remark(DiagnosticKind::Lookalike, self.place, message);
        }
        let text = written.trim();
        if follows_command {
            let message = format!(
                "`{}` follows a command, and will be shown as a line of dialogue.",
                excerpt(text)
            );
            self.report.warning(self.place, message);
        } else if let Some(problem) = half_command(text) {
            let message = format!(
                "This line will be shown as dialogue, but {problem}. A command goes between `<<` and `>>`."
            );
            let kind = match is_rich_text(text) {
                true => DiagnosticKind::FalseAlarm,
                false => DiagnosticKind::Compile,
            };
            self.report.remark(kind, self.place, message);
        }
    }
}

fn half_command(text: &str) -> Option<&'static str> {
    let opening = text.len() - text.trim_start_matches('<').len();
    let closing = text.len() - text.trim_end_matches('>').len();
    match (opening, closing) {
        (1, 1) => Some("it stands between `<` and `>`"),
        (0 | 1, 2) => Some("it ends in `>>`"),
        (0, 0) if is_bare_command(text) => Some("it reads like a command"),
        _ => None,
    }
}

/// Whether the line opens with a tag for the game's text box, such as `<i>` or `<color=red>`.
fn is_rich_text(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let Some((tag, after)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) else {
        return false;
    };
    let (name, values) = tag.split_at(tag.find([' ', '=']).unwrap_or(tag.len()));
    let is_whole = name.starts_with('/')
        || values.starts_with('=')
        || values.is_empty() && BARE_TAGS.contains(&name)
        || values.contains('=') && TAGS_WITH_ATTRIBUTES.contains(&name);
    !text.ends_with(">>") && (is_whole || after.contains(&format!("</{name}>")))
}

fn is_bare_command(text: &str) -> bool {
    let mut cursor = Cursor::new(text);
    match cursor.name() {
        Some("jump" | "detour") => {
            (cursor.name().is_some() && cursor.is_done())
                || (cursor.eat("{") && text.ends_with('}'))
        }
        Some("set" | "declare") => {
            let signs = ["=", "to ", "+=", "-=", "*=", "/=", "%="];
            variable(&mut cursor, crate::source::Role::Value).is_ok()
                && signs.iter().any(|sign| cursor.eat(sign))
                && whole_expression(cursor.rest.split(" as ").next().unwrap_or_default()).is_ok()
        }
        _ => false,
    }
}

fn lookalike(written: &str) -> Option<String> {
    if let Some(arrow) = FALSE_ARROWS
        .iter()
        .find(|arrow| written.starts_with(**arrow))
    {
        return Some(format!(
            "`{arrow}` is read as text. For an option, type `->`."
        ));
    }
    let is_invisible = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}');
    let first = written.chars().next().filter(|&c| is_invisible(c))?;
    let visible = written.trim_start_matches(is_invisible);
    let syntax = ["->", "=>", "==="]
        .into_iter()
        .find(|syntax| visible.starts_with(syntax))?;
    Some(format!(
        "A special space (U+{:04X}) comes before `{syntax}`, so the line is read as text. Type ordinary spaces.",
        u32::from(first)
    ))
}
