//! `slip-bullet`: text whose first sign is read as a choice, a gather or a label.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::ink::{Holder, Piece};
use super::spot::{Spot, head};
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::{Expr, Part, PartKind};
use crate::project::settings::{Level, Rule};

const STAGE_DIRECTIONS: [&str; 16] = [
    "sighs",
    "laughs",
    "whispers",
    "shrugs",
    "nods",
    "smiles",
    "coughs",
    "gasps",
    "groans",
    "whispering",
    "laughing",
    "quietly",
    "softly",
    "angrily",
    "sarcastically",
    "nervously",
];

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for (piece, text) in ink.prose() {
        match (piece.run.holder, piece.previous()) {
            (Holder::ChoiceStart(_), None) => start_of_choice(text, slips),
            (_, Some(PartKind::Gather { .. })) => start_of_gather(piece, text, slips),
            _ => {}
        }
    }
    let named = LazyCell::new(|| named(ink));
    for run in &ink.runs {
        let points: Vec<&Part> = (run.parts.iter())
            .filter(|part| part.weave_depth().is_some())
            .collect();
        for (index, point) in points.iter().enumerate() {
            let neighbours = &points[index.saturating_sub(1)..points.len().min(index + 2)];
            let choices = neighbours.iter().filter(|it| is_choice(it)).count();
            emphasis(ink, point, choices == 1, slips);
            stage_direction(ink, point, |label| named.contains(label), slips);
        }
    }
}

fn is_choice(part: &Part) -> bool {
    matches!(part.kind, PartKind::Choice(_))
}

/// `*knock*`. Among other choices, it may be one more of them.
fn emphasis(ink: &Ink, point: &Part, is_alone: bool, slips: &mut Slips) -> Option<()> {
    let PartKind::Choice(choice) = &point.kind else {
        return None;
    };
    let first = choice.start.first()?;
    let text = ink
        .spot(first.place)
        .filter(|_| first.place.span().is_some())?;
    let bullets = &text.before()[text.before().trim_end_matches('*').len()..];
    let (inside, _) = text.onward().text().split_once('*')?;
    let is_closed =
        inside.ends_with(|last: char| !last.is_whitespace() && !"\\[(\"".contains(last));
    let is_sum = inside.contains('{') && !inside.contains('}');
    if bullets.is_empty() || !is_closed || is_sum || !matches!(first.kind, PartKind::Text(_)) {
        return None;
    }
    let at = text.at(bullets);
    let message = format!(
        "The first `*` is read as a bullet, so the story stops and offers `{}` as a choice. \
         To show the sign, write `\\*`.",
        head(text.text())
    );
    let is_safe = is_alone && at.before().trim().is_empty() && choice.bracketed.is_empty();
    (slips.warn(Rule::SlipBullet, at, message)).fix(is_safe, [at.prefix("\\")]);
    Some(())
}

fn start_of_choice(text: Spot, slips: &mut Slips) {
    let (before, written) = (text.before(), text.text());
    if before.trim_start() == "+" && written.starts_with(|it: char| it.is_ascii_digit()) {
        let at = text.at(before.trim_start());
        let message = format!(
            "The `+` is read as a bullet, so the story stops and offers `{}` as a choice. \
             To show the sign, write `\\+`.",
            head(written)
        );
        (slips.warn(Rule::SlipBullet, at, message)).fix(false, [at.prefix("\\")]);
    }
    let is_bullet = |sign: &&str| {
        (written.strip_prefix(*sign)).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    if let Some(sign) = ["*", "+"].into_iter().find(is_bullet)
        && before.trim_end().ends_with(['*', '+'])
    {
        let message = format!(
            "A choice's bullets must be all `*` or all `+`, so this `{sign}` is shown as text and \
             doesn't nest it. Write `{sign} {sign}`."
        );
        slips.warn(Rule::SlipBullet, text.part(0..1), message);
    }
}

fn start_of_gather(piece: Piece, text: Spot, slips: &mut Slips) {
    let is_number = text.text().starts_with(|it: char| it.is_ascii_digit());
    if is_number && text.before().trim_start() == "-" && piece.opens_line() {
        let at = text.at(text.before().trim_start());
        let message = format!(
            "The `-` is read as a gather, so the player reads `{}` without it. To show the sign, \
             write `\\-`.",
            head(text.text())
        );
        (slips.warn(Rule::SlipBullet, at, message)).fix(false, [at.prefix("\\")]);
    }
}

/// `* (sighs) Fine.`
fn stage_direction(
    ink: &Ink,
    point: &Part,
    is_named: impl Fn(&str) -> bool,
    slips: &mut Slips,
) -> Option<()> {
    let label = point.label()?;
    let is_direction = STAGE_DIRECTIONS
        .iter()
        .any(|it| it.eq_ignore_ascii_case(label));
    if !is_direction || is_named(label) {
        return None;
    }
    let at = ink.spot(point.place.whole_line())?.find("(")?;
    let message = format!(
        "`({label})` is read as a label, so the player doesn't see it. To show it, write `\\({label})`."
    );
    (slips.add(Rule::SlipBullet, Level::Note, at, message)).fix(false, [at.prefix("\\")]);
    Some(())
}

/// Every name that a condition or a divert has in it.
fn named<'a>(ink: &Ink<'a>) -> FxHashSet<&'a str> {
    let mut paths = Vec::new();
    ink.each_expr(|_, expr| match expr {
        Expr::Name(path) => paths.push(path),
        Expr::DivertTarget(call) => paths.push(&call.path),
        _ => {}
    });
    for part in ink.runs.iter().flat_map(|run| run.parts) {
        if let PartKind::Divert(_, call) = &part.kind {
            paths.push(&call.path);
        }
    }
    paths.into_iter().flat_map(|path| path.split('.')).collect()
}
