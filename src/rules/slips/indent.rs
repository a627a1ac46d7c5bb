//! `slip-indent`: indentation that shows another menu than the one that is played.

use super::{Ink, Slips, Yarn};
use crate::language::ink::syntax::ast::{Part, PartKind};
use crate::language::yarn::syntax::tree::{Branch, Statement, StatementKind};
use crate::project::settings::Rule;

/// How wide Inky shows a tab, and how wide Yarn Spinner takes one to be.
const INK_TAB: usize = 4;
const YARN_TAB: usize = 8;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for run in &ink.runs {
        let points = run.parts.iter().enumerate();
        let points: Vec<_> = points
            .filter(|(_, it)| it.weave_depth().is_some())
            .collect();
        for pair in points.windows(2) {
            let [(from, above), (to, choice)] = *pair else {
                continue;
            };
            indented_choice(ink, above, &run.parts[from + 1..to], choice, slips);
        }
    }
}

/// A choice that stands among the lines of another, but has no more bullets than that.
fn indented_choice(
    ink: &Ink,
    above: &Part,
    between: &[Part],
    choice: &Part,
    slips: &mut Slips,
) -> Option<()> {
    let (PartKind::Choice(outer), PartKind::Choice(inner)) = (&above.kind, &choice.kind) else {
        return None;
    };
    let leaves = |part: &Part| {
        matches!(
            part.kind,
            PartKind::Divert(..) | PartKind::TunnelReturn(_) | PartKind::Conditional(_)
        )
    };
    if outer.depth != inner.depth || outer.rest.iter().chain(between).any(leaves) {
        return None;
    }
    let (outer_at, at) = (ink.spot(above.place)?, ink.spot(choice.place)?);
    // Where tabs and spaces are mixed, each editor shows something else.
    let deeper = at.before().strip_prefix(outer_at.before())?;
    if deeper.len() + deeper.matches('\t').count() * (INK_TAB - 1) < 2 || !deeper.trim().is_empty()
    {
        return None;
    }
    // Left of the lines above it, it is only a sibling that isn't lined up.
    let body = between.iter().filter(|it| it.place.line > above.place.line);
    let mut margins = body.filter_map(|it| Some(ink.spot(it.place)?.indentation(INK_TAB)));
    if margins
        .next()
        .is_some_and(|first| first > at.indentation(INK_TAB))
    {
        return None;
    }
    let bullet = if inner.is_sticky { "+ " } else { "* " };
    let message = format!(
        "ink counts bullets and ignores indentation, so this choice is offered beside the one at \
         line {}, and not after it. To nest it, write `{}`.",
        above.place.line,
        bullet.repeat(inner.depth + 1).trim_end()
    );
    slips.warn(Rule::SlipIndent, at, message);
    Some(())
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for block in &yarn.blocks {
        for (index, statement) in block.statements.iter().enumerate() {
            if let StatementKind::Options(options) = &statement.kind {
                fallen_out(yarn, options, &block.statements[index + 1..], slips);
                options.iter().for_each(|it| _ = pushed_in(yarn, it, slips));
            }
        }
    }
}

/// A line that is indented under an option, but isn't part of it.
fn fallen_out(
    yarn: &Yarn,
    options: &[Branch],
    rest: &[Statement],
    slips: &mut Slips,
) -> Option<()> {
    let last = options.last()?;
    let arrow = yarn.spot(yarn.script.lines[last.line].place)?;
    let is_under = |statement: &&Statement| {
        (yarn.spot(statement.place))
            .is_some_and(|it| it.indentation(YARN_TAB) > arrow.indentation(YARN_TAB))
    };
    let strays = rest.iter().take_while(is_under).count();
    let at = yarn.spot(rest[..strays].first()?.place)?;
    let splits = (rest.get(strays)).is_some_and(|it| matches!(it.kind, StatementKind::Options(_)));
    let effect = match (splits, options.len()) {
        (true, _) => "The options below become a second menu",
        (false, 1) => return None,
        (false, _) => "It runs whichever option is taken",
    };
    let first = last.body.first().and_then(|it| yarn.spot(it.place));
    let uneven = first.filter(|first| first.indentation(YARN_TAB) > at.indentation(YARN_TAB));
    let (cause, cure) = match uneven {
        Some(first) => (
            format!(
                "This line is indented less than line {}",
                first.place().line
            ),
            "Line the two up",
        ),
        None => (
            "A line above this one, blank or a comment, is indented less".to_owned(),
            "Indent that line too, or delete it",
        ),
    };
    let message = format!(
        "{cause}, which ends the option at line {}. {effect}. {cure}.",
        arrow.place().line
    );
    let edit = uneven.map(|first| at.margin().replace(first.margin().text()));
    (slips.warn(Rule::SlipIndent, at, message)).fix(false, edit);
    Some(())
}

/// An option that one stray space puts inside the one above.
fn pushed_in(yarn: &Yarn, option: &Branch, slips: &mut Slips) -> Option<()> {
    let inner = (option.body.first()).filter(|it| matches!(it.kind, StatementKind::Options(_)))?;
    let (arrow, at) = (
        yarn.spot(yarn.script.lines[option.line].place)?,
        yarn.spot(inner.place)?,
    );
    if at.indentation(YARN_TAB) == arrow.indentation(YARN_TAB) + 1 {
        let message = format!(
            "This option is indented by one space more than the one at line {}, so it is only \
             offered after that one is taken. Line the two up.",
            arrow.place().line
        );
        let edit = at.margin().replace(arrow.margin().text());
        (slips.warn(Rule::SlipIndent, at, message)).fix(false, [edit]);
    }
    Some(())
}
