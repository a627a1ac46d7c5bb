//! `slip-tilde`: logic that is printed and not run.

use super::ink::{Holder, Piece};
use super::spot::{Spot, head, split_word};
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::{Expr, PartKind};
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let is_step = |(piece, text): &(Piece, Spot)| {
        (text.text().ends_with("++") || text.text().ends_with("--")) && piece.closes_line()
    };
    for (piece, text) in ink
        .closing_prose(*b"=(~")
        .chain(ink.prose().filter(is_step))
    {
        let (before, logic) = text.text().rsplit_once('~').unwrap_or(("", text.text()));
        let code = text.at(logic).trim();
        let is_whole = before.is_empty() && (piece.index == 0 || piece.opens_line());
        let has_tilde = logic.len() < text.text().len();
        let is_label = matches!(piece.run.holder, Holder::ChoiceBrackets);
        if is_label || before.ends_with('\\') || !(is_whole || has_tilde) {
            continue;
        }
        // A divert after `=` is the value.
        let value_follows = code.text().ends_with('=') && piece.opens_line();
        let code = if value_follows { code.onward() } else { code };
        if !is_statement(ink, code.text()) {
            continue;
        }
        let (shown, ends_line) = (head(code.text()), code.onward().text() == code.text());
        if piece.opens_line() && !has_tilde {
            let message = format!(
                "Without a `~`, this line is shown as text and changes nothing. Write `~ {shown}`."
            );
            let edit = ends_line.then(|| code.prefix("~ "));
            (slips.warn(Rule::SlipTilde, code, message)).fix(!code.text().ends_with("--"), edit);
            continue;
        }
        let message = format!(
            "Here `{shown}` is shown as text and changes nothing. Logic needs a line of its own: \
             `~ {shown}`."
        );
        let is_line = matches!(piece.next(), Some(PartKind::LineEnd { .. }))
            || matches!(piece.run.holder, Holder::ChoiceStart(_));
        let edit = (has_tilde && ends_line && is_line).then(|| {
            let gap = &text.text()[before.trim_end().len()..before.len()];
            text.at(gap).replace(format!("\n{}", text.margin().text()))
        });
        (slips.warn(Rule::SlipTilde, code, message)).fix(false, edit);
    }
}

/// Whether it would do something after a `~`, with names that the story has.
fn is_statement(ink: &Ink, text: &str) -> bool {
    let (name, rest) = split_word(text);
    let rest = rest.trim_start();
    if !rest.starts_with(['=', '+', '-', '(']) && name != "temp" || text.contains('{') {
        return false;
    }
    let assigns = |rest: &str, signs: &[&str]| {
        let value = signs
            .iter()
            .find_map(|sign| rest.trim_start().strip_prefix(sign));
        value.is_some_and(|value| ink.as_logic(value).is_some())
    };
    if name == "temp" {
        assigns(split_word(rest).1, &["="])
    } else if ink.functions.contains(name) {
        matches!(ink.as_logic(text), Some(Expr::Call(_)))
    } else {
        // A name that breaks off, as in `Ivo--`, is prose.
        let is_step = rest == "++" || rest == "--" && !name.starts_with(char::is_uppercase);
        ink.variables.contains(name) && (is_step || assigns(rest, &["=", "+=", "-="]))
    }
}
