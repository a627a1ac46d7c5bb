//! `slip-printed-condition`: a condition that is printed, and tests nothing.

use super::ink::{Holder, Piece, is_test};
use super::spot::{Spot, head, last_word, split_word};
use super::{Ink, Slips, Yarn};
use crate::language::ink::syntax::ast::{Expr, PartKind};
use crate::language::yarn::syntax::tree::{Line, Term};
use crate::machine::Type;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for &(piece, value) in &ink.prints {
        if ink.is_yes_or_no(value) || is_tally(ink, value) {
            check(ink, piece, value, slips);
        }
    }
}

/// A count of visits, or a flag that is written as 0 or 1.
fn is_tally(ink: &Ink, value: &Expr) -> bool {
    ink.is_count(value)
        || matches!(value, Expr::Name(name) if ink.values.bounds(name) == Some((0.0, 1.0)) && ink.kind(value) == Some(Type::Int))
}

fn check(ink: &Ink, piece: Piece, value: &Expr, slips: &mut Slips) -> Option<()> {
    let at = ink.spot(piece.part().place)?;
    let test = at.text().strip_prefix('{')?.strip_suffix('}')?.trim();
    let is_count = is_tally(ink, value);
    let shown = if is_count {
        "a number"
    } else {
        "`true` or `false`"
    };
    let rest = at.at(at.after()).onward().trim();
    let (opening, is_choice) = match piece.run.holder {
        Holder::ChoiceStart(choice)
            if piece.index == 0 || is_blank(piece.previous(), piece.index) =>
        {
            let below_label = choice.label.is_some() && at.before().trim().is_empty();
            (below_label, true)
        }
        Holder::ChoiceStart(_) | Holder::ChoiceRest => (false, true),
        _ => (piece.opens_line(), false),
    };
    let message = if is_choice && opening {
        format!(
            "On the line below a label, `{{{test}}}` is text: the choice is always offered, and starts \
             with {shown}. Put the condition beside the label."
        )
    } else if is_choice && piece.closes_line() && !is_count && !introduces_value(at.before()) {
        format!(
            "After a choice's text, `{{{test}}}` is printed as {shown}, and the choice is always \
             offered. Put it straight after the bullet."
        )
    } else if opening && rest.text().is_empty() && !is_count && heads_lines(ink, piece, at) {
        format!(
            "Without a colon, `{{{test}}}` is printed as {shown}, and the lines below happen either \
             way. Start them with `{{{test}:`, and end them with `}}`."
        )
    } else if opening && stands_alone(rest.text(), is_test(value), is_count) {
        let body = rest.text().trim_start_matches([':', ' ']);
        let message = format!(
            "Without a colon, `{{{test}}}` is printed as {shown}, and what follows happens either \
             way. Write `{{{test}: {}}}`.",
            head(body)
        );
        let whole = at.onward();
        let edit =
            (!body.contains(['|', '#'])).then(|| whole.replace(format!("{{{test}: {body}}}")));
        (slips.warn(Rule::SlipPrintedCondition, at, message)).fix(false, edit);
        return Some(());
    } else if !is_choice
        && rest.text().starts_with("->")
        && !is_count
        && !introduces_value(at.before())
    {
        format!(
            "Without a colon, `{{{test}}}` is printed as {shown}, and the divert is always taken. \
             Write `{{{test}: {}}}`.",
            head(rest.text())
        )
    } else {
        return None;
    };
    slips.warn(Rule::SlipPrintedCondition, at, message);
    Some(())
}

/// Whether the next line is indented under this one, or is a divert.
fn heads_lines(ink: &Ink, piece: Piece, at: Spot) -> bool {
    piece.following().nth(1).is_some_and(|next| {
        let is_under = ink.spot(next.place).is_some_and(|it| it.indentation(4) > at.indentation(4));
        is_under || matches!(&next.kind, PartKind::Divert(_, call) if !["END", "DONE"].contains(&&*call.path))
    })
}

/// Whether only blank text comes before the part with this index.
fn is_blank(previous: Option<&PartKind>, index: usize) -> bool {
    index == 1 && matches!(previous, Some(PartKind::Text(text)) if text.trim().is_empty())
}

/// As in `Has the key: {has_key}`.
fn introduces_value(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with([':', '=', '(', '-'])
        || ["is", "was", "to", "now"].contains(&last_word(before))
}

/// Whether what follows a value is a line in itself, and not a remark on that value.
fn stands_alone(rest: &str, is_test: bool, is_count: bool) -> bool {
    let rest = rest.trim_start_matches([':', ' ']);
    let is_sentence = rest.starts_with(|it: char| it.is_uppercase() || "\"“'‘".contains(it));
    let is_remark = ["is", "was", "should", "means"].contains(&split_word(rest).0);
    let is_clause = rest.starts_with(char::is_alphabetic) && !is_remark;
    rest.starts_with("->") || is_sentence || is_clause && is_test && !is_count
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for &(line, text) in &yarn.lines {
        braces_for_guard(yarn, line, text, slips);
    }
}

/// `-> {$has_key} Open it`, or the same with the braces last.
fn braces_for_guard(yarn: &Yarn, line: &Line, text: Spot, slips: &mut Slips) -> Option<()> {
    let [only] = line.template.expressions[..] else {
        return None;
    };
    let (is_test, is_flag) = match yarn.script.expressions[only].terms.last()? {
        Term::Operator(operator) => (!operator.is_arithmetic(), false),
        Term::Variable(name) => (false, yarn.values.kind(name) == Some(Type::Bool)),
        _ => return None,
    };
    let written = text.text();
    let at = text.part(written.find('{')?..written.rfind('}')? + 1);
    let (before, after) = written.split_once(at.text())?;
    let is_option = text.before().trim() == "->";
    let is_first = before.is_empty() && stands_alone(after, is_test, false);
    let is_last = is_option && after.is_empty() && !before.is_empty() && !introduces_value(before);
    if (is_test || is_flag) && (is_first || is_last) {
        let test = at.text()[1..at.text().len() - 1].trim();
        let message = format!(
            "In Yarn, braces show a value, so the player reads `True` or `False` here. For a \
             condition, end the line with `<<if {test}>>`."
        );
        slips.warn(Rule::SlipPrintedCondition, at, message);
    }
    Some(())
}
