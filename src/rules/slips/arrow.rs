//! `slip-arrow`: a divert or an option whose arrow is mistyped.

use super::ink::Piece;
use super::spot::{Spot, is_word};
use super::{Ink, Slips, Yarn};
use crate::language::ink::syntax::ast::PartKind;
use crate::language::yarn::syntax::tree::StatementKind;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for (piece, text) in ink.closing_prose(*b"-<>") {
        divert(ink, piece, text, slips);
    }
}

fn divert(ink: &Ink, piece: Piece, text: Spot, slips: &mut Slips) -> Option<()> {
    let call = text.text();
    let named = match call.strip_suffix(')') {
        Some(open) => &call[..open.rfind('(')?],
        None => call,
    };
    let target = &named[named.trim_end_matches(|it| is_word(it) || it == '.').len()..];
    if !target.split('.').all(|name| ink.targets.contains(name)) {
        return None;
    }
    let before = text.at(target).before().trim_end();
    let spaced = |first: char, second: char| {
        let rest = before.strip_suffix(second)?;
        let start = rest.trim_end().strip_suffix(first)?;
        (rest.ends_with([' ', '\t'])).then(|| text.at(&before[start.len()..]))
    };
    let (arrow, meant, problem) = if let Some(arrow) = spaced('-', '>') {
        (arrow, "->", "With a space in it, the arrow is")
    } else if let Some(arrow) = spaced('<', '-') {
        (arrow, "<-", "With a space in it, the arrow is")
    } else if let Some(start) = before.strip_suffix("=>") {
        (text.at(&before[start.len()..]), "->", "`=>` is")
    } else {
        return lone_name(piece, text, target, slips);
    };
    let message =
        format!("{problem} text, so the story doesn't go to `{target}`. Write `{meant} {target}`.");
    // Before a real divert, it may be a prompt that is meant to be read.
    let is_safe = !is_diverted(piece);
    (slips.warn(Rule::SlipArrow, arrow, message)).fix(is_safe, [arrow.replace(meant)]);
    Some(())
}

fn is_diverted(piece: Piece) -> bool {
    let mut next = (piece.following()).filter(|it| !matches!(it.kind, PartKind::LineEnd { .. }));
    next.next()
        .is_some_and(|it| matches!(it.kind, PartKind::Divert(..)))
}

/// `- END` or `> cellar`, with half an arrow, where nothing else leads on.
fn lone_name(piece: Piece, text: Spot, target: &str, slips: &mut Slips) -> Option<()> {
    let line = text.at(text.at(target).before().trim());
    let is_last = piece
        .following()
        .nth(1)
        .is_none_or(|next| next.weave_depth().is_some());
    let is_code = ["END", "DONE"].contains(&target) || target.contains('_');
    if !piece.opens_line() || !is_last || !is_code || !["-", ">"].contains(&line.text()) {
        return None;
    }
    let message = format!(
        "With half an arrow, `{target}` is shown as text, and the story doesn't go there. Write `-> {target}`."
    );
    (slips.warn(Rule::SlipArrow, line, message)).fix(false, [line.replace("->")]);
    Some(())
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for &(_, text) in &yarn.lines {
        if text.text().starts_with("- >") && text.before().trim().is_empty() {
            let arrow = text.part(0..3);
            let message =
                "With a space in it, the arrow is shown as text. For an option, write `->`.";
            (slips.warn(Rule::SlipArrow, arrow, message)).fix(true, [arrow.replace("->")]);
        }
    }
    for last in yarn.blocks.iter().filter_map(|it| it.statements.last()) {
        if let StatementKind::Options(options) = &last.kind
            && let [only] = &options[..]
            && only.body.is_empty()
            && let title = &*yarn.script.lines[only.line].template.text
            && yarn.titles.contains(title)
            && let Some(line) = yarn.spot(last.place)
        {
            let message = format!(
                "In Yarn `->` offers an option, so the player reads `{title}` and doesn't go to that \
                 node. Write `<<jump {title}>>`."
            );
            let edit = line.replace(format!("<<jump {title}>>"));
            (slips.warn(Rule::SlipArrow, line, message)).fix(false, [edit]);
        }
    }
}
