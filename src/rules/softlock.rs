//! `softlock`: the player still has choices, but none can lead to an ending.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::machine::{Event, Op};
use crate::project::settings::{Level, Rule};
use crate::verify::Find;

pub fn findings(view: &View) -> Vec<Finding> {
    let (program, outcome) = (view.program, view.outcome);
    let language = view.story.language;
    // Choices of one section that trap the player are one trap.
    let mut traps = BTreeMap::new();
    for (&find, &cursor) in &outcome.paths {
        if let Find::Softlock(pc) = find {
            let known = traps.entry(program.owner(pc)).or_insert((cursor, pc));
            *known = (*known).min((cursor, pc));
        }
    }
    let has_stopped = outcome
        .seen
        .iter()
        .any(|event| matches!(event, Event::Ended(_)))
        || (outcome.paths.keys())
            .any(|find| matches!(find, Find::Ending(_) | Find::SilentEnding(_)));
    let is_mapped = program.origins.iter().any(|origin| origin.place.is_some());
    let is_written = |pc| {
        if is_mapped {
            program.place(pc).is_some()
        } else {
            program.section_at(pc).is_some()
        }
    };
    let has_end = program
        .numbered_ops()
        .any(|(pc, op)| op == Op::End && is_written(pc));
    if let Some(&(_, pc)) = traps.values().min().filter(|_| !has_stopped && !has_end) {
        let message = format!(
            "the story never stops and has no {}, so it is taken to be endless by design",
            language.end()
        );
        return vec![Finding::new(
            Rule::Softlock,
            Level::Note,
            program.place(pc),
            message,
        )];
    }
    // So are all that one path dooms the player to.
    let mut paths = FxHashSet::default();
    let distinct = traps
        .into_values()
        .filter(|trap| paths.insert(outcome.trail.steps(trap.0)));
    let findings = distinct.filter_map(|(cursor, pc)| {
        let message = view.placed(
            pc,
            &format!(
                "after this path no ending can be reached: the player can only go round these {}s",
                language.choice()
            ),
        );
        Some(
            Finding::new(Rule::Softlock, Level::Warning, program.place(pc), message)
                .shown_by(view.replay(cursor)?.0),
        )
    });
    findings.collect()
}
