//! `slip-menu`: two menus that are offered as one, or one that falls into two.

use super::ink::{Holder, Run, choice_depths};
use super::{Ink, Slips, Yarn, warning_if};
use crate::language::ink::syntax::ast::{DivertStyle, Part, PartKind};
use crate::language::yarn::syntax::tree::{Statement, StatementKind};
use crate::project::settings::Rule;
use crate::source::Place;

/// How many diverts are followed in search of the next menu.
const MAX_DIVERTS: usize = 3;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for run in (ink.runs.iter()).filter(|run| matches!(run.holder, Holder::Flow)) {
        for (index, depth) in choice_depths(run.parts).enumerate() {
            if has_choices(&run.parts[index])
                && let Some((text, menu)) = next_menu(ink, *run, index + 1, depth)
                && let Some(at) = ink.spot(run.parts[index].place)
            {
                let line = |place: Place| match place.file == at.place().file {
                    true => format!("line {}", place.line),
                    false => ink.sources.describe(place),
                };
                let message = format!(
                    "Choices between braces don't stop the story: it goes on to show {}, and offers \
                     these together with the choices at {}. For a menu of its own, write each as \
                     `* {{condition}} …`, or put what follows under `- else:`.",
                    line(text),
                    line(menu)
                );
                slips.warn(Rule::SlipMenu, at, message);
            }
        }
    }
}

fn has_choices(part: &Part) -> bool {
    let is_choice = |part: &Part| matches!(part.kind, PartKind::Choice(_));
    matches!(&part.kind, PartKind::Conditional(block)
        if block.branches.iter().any(|branch| branch.content.iter().any(is_choice)))
}

/// The text and then the choices that flow runs on to, from within a choice of this depth.
fn next_menu(ink: &Ink, run: Run, from: usize, mut depth: usize) -> Option<(Place, Place)> {
    let (mut parts, mut knot) = (run.parts[from..].iter(), run.scope.map(|it| it.knot));
    let (mut text, mut in_tag, mut diverts) = (None, false, 0);
    loop {
        let part = parts.next()?;
        match &part.kind {
            PartKind::BeginTag | PartKind::EndTag => {
                in_tag = matches!(part.kind, PartKind::BeginTag)
            }
            PartKind::Text(words) if !in_tag && !words.trim().is_empty() => {
                text = text.or(Some(part.place));
            }
            PartKind::Choice(choice) if choice.depth <= depth => return None,
            PartKind::Choice(_) => return Some((text?, part.place)),
            PartKind::Gather { depth: dashes, .. } => depth = depth.min(dashes - 1),
            // Such a block may be the other case of the same condition, or lead elsewhere.
            PartKind::Conditional(block) if !block.is_inline => return None,
            PartKind::Divert(DivertStyle::Plain, call) if diverts < MAX_DIVERTS => {
                let mut stitches = knot.into_iter().flat_map(|knot| &knot.stitches);
                let flow = stitches
                    .find(|it| it.heading.name == call.path)
                    .or_else(|| {
                        knot = ink.knots.get(call.path.as_str()).copied();
                        knot
                    })?;
                (parts, depth, diverts) = (flow.content.iter(), 0, diverts + 1);
            }
            PartKind::Divert(..) | PartKind::TunnelReturn(_) => return None,
            _ => {}
        }
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for block in &yarn.blocks {
        for (index, statement) in block.statements.iter().enumerate() {
            let beside = [index.checked_sub(1), Some(index + 1)]
                .into_iter()
                .flatten();
            let mut beside = beside.filter_map(|index| block.statements.get(index));
            if let Some(count) = wrapped_options(statement)
                && let Some(other) = beside.find(|it| is_menu(it) || wrapped_options(it) == Some(1))
                && (is_menu(other) || count == 1 && other.place > statement.place)
                && let Some(at) = yarn.spot(statement.place)
            {
                let message = format!(
                    "An `<<if>>` around options makes them a menu of their own, apart from those at \
                     line {}. For one menu, put the condition on the option: `-> text <<if …>>`.",
                    other.place.line
                );
                // Several options may well be a menu that only some players get.
                slips.add(Rule::SlipMenu, warning_if(count == 1), at, message);
            }
        }
    }
}

fn is_menu(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Options(_))
}

/// How many options an `if` offers at most, if it holds nothing else.
fn wrapped_options(statement: &Statement) -> Option<usize> {
    let StatementKind::If(clauses) = &statement.kind else {
        return None;
    };
    let counts = clauses.iter().map(|clause| match &clause.body[..] {
        [
            Statement {
                kind: StatementKind::Options(options),
                ..
            },
        ] => Some(options.len()),
        _ => None,
    });
    counts.collect::<Option<Vec<_>>>()?.into_iter().max()
}
