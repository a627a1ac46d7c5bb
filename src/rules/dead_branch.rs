//! `dead-branch`: a part of a reached line that no player can see.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Finding, View};
use crate::machine::{MarkId, Op, Pc};
use crate::project::settings::{Level, Rule};
use crate::source::FileId;
use crate::verify::Status;

const MAX_QUOTED: usize = 3;

/// Other stories of the run include the `shared` files too, and so may show the rest of a line there.
pub fn findings(view: &View, shared: &BTreeSet<FileId>) -> Vec<Finding> {
    let program = view.program;
    let start =
        |pc: Pc| (program.place(pc)).map(|place| (place, place.span().map(|span| span.start)));
    let text = |pc: Pc| match program.op(pc) {
        Op::Text(id) => program.texts[id as usize].trim(),
        _ => "",
    };
    // The same words can be compiled more than once, and then each copy must be dead.
    let mut copies: FxHashMap<_, usize> = FxHashMap::default();
    for (pc, _) in program
        .numbered_ops()
        .filter(|&(pc, _)| !text(pc).is_empty())
    {
        *copies.entry((start(pc), text(pc))).or_default() += 1;
    }
    let mut lines: BTreeMap<MarkId, Vec<Pc>> = BTreeMap::new();
    for branch in &view.outcome.dead_branches {
        let first = branch.texts[0];
        let left = copies.entry((start(first), text(first))).or_insert(1);
        *left -= 1;
        let is_shared = program
            .place(first)
            .is_some_and(|place| shared.contains(&place.file));
        if *left == 0 && view.line_status(branch.line) == Status::Reached && !is_shared {
            lines.entry(branch.line).or_default().push(first);
        }
    }
    let finding = |mut parts: Vec<Pc>| {
        parts.sort_by_key(|&pc| start(pc));
        let quoted = parts
            .iter()
            .take(MAX_QUOTED)
            .map(|&pc| format!("\"{}\"", text(pc)));
        let mut named = quoted.collect::<Vec<_>>().join(" or ");
        if parts.len() > MAX_QUOTED {
            named += &format!(" or {} more", parts.len() - MAX_QUOTED);
        }
        let message = format!("players reach this line, but none can see {named} in it");
        Finding::new(
            Rule::DeadBranch,
            Level::Note,
            program.place(parts[0]),
            message,
        )
    };
    lines.into_values().map(finding).collect()
}
