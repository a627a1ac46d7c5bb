//! `slip-glue`: glue before a choice, which joins nothing.

use super::ink::Piece;
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::PartKind;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for &run in &ink.runs {
        let parts = run.parts.iter().enumerate();
        for (index, _) in parts.filter(|(_, part)| matches!(part.kind, PartKind::Glue)) {
            let in_tag = false;
            check(ink, Piece { run, index, in_tag }, slips);
        }
    }
}

fn check(ink: &Ink, glue: Piece, slips: &mut Slips) -> Option<()> {
    let mut following =
        (glue.following()).filter(|it| !matches!(it.kind, PartKind::LineEnd { .. }));
    let PartKind::Choice(choice) = &following.next()?.kind else {
        return None;
    };
    // Glue that ends the lines of one choice leads on to the gather, not to the next choice.
    let mut above = glue.run.parts[..glue.index].iter().rev();
    let owner = above.find(|part| part.weave_depth().is_some());
    let depth = owner.map_or(0, |owner| match owner.kind {
        PartKind::Gather { depth, .. } => depth - 1,
        _ => owner.weave_depth().unwrap_or_default(),
    });
    let goes_on = (choice.start.iter().chain(&choice.rest)).find_map(|part| match &part.kind {
        PartKind::Text(text) => text.trim_start().chars().next(),
        _ => None,
    });
    let breaks_off = matches!(glue.previous(), Some(PartKind::Text(text)) if text.trim_end().ends_with(char::is_alphanumeric));
    if choice.depth <= depth || !(goes_on?.is_lowercase() || breaks_off) {
        return None;
    }
    let line = ink.spot(glue.part().place)?.onward();
    let at = line.at(line.text().rmatches("<>").next()?);
    slips.warn(
        Rule::SlipGlue,
        at,
        "Glue doesn't reach across a choice, so the chosen words come on a line of their own. \
         Put the start of the sentence in each choice, after its brackets: `* [a comet] I saw a comet.`",
    );
    Some(())
}
