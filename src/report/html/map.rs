//! The knots of a story, and the diverts between them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::status_name;
use crate::machine::{self, Op, Pc, SectionId};
use crate::report::{Checked, Location};
use crate::rules::View;
use crate::source::{Place, SectionKind};

/// The first knot stands for the top of the story.
pub fn knots(checked: &Checked, view: &View) -> Value {
    let program = view.program;
    let knots: Vec<_> = view.knots().collect();
    let index_of = |section: Option<SectionId>| {
        let Some(id) = section else { return Some(0) };
        let knot = program.knot_of(id);
        Some(knots.binary_search_by_key(&knot, |knot| knot.0).ok()? + 1)
    };
    // The game and divert values come in by stubs, which may lie in any knot.
    let mut owners: Vec<_> = program
        .origins
        .iter()
        .map(|origin| origin.section)
        .collect();
    let entries = program.sections.iter().map(|section| section.entry);
    for start in entries.chain(program.targets.iter().map(|target| target.pc)) {
        let stub = &program.ops[(start as usize).min(program.ops.len())..];
        let length = stub
            .iter()
            .position(|op| !op.goes_on())
            .map_or(0, |last| last + 1);
        let reached = stub[..length].iter().find_map(|op| match op {
            Op::Reach(mark) => Some(program.marks[*mark as usize].section),
            _ => None,
        });
        if let Some(section) = reached {
            owners[start as usize..][..length].fill(section);
        }
    }
    let holder = |pc: Pc| index_of(*owners.get(pc as usize)?);
    let jumps = view
        .outcome
        .flow
        .edges()
        .iter()
        .map(|edge| (edge.from, edge.to));
    let named = program.numbered_ops().filter_map(|(pc, op)| match op {
        Op::Push(machine::Value::Target(id)) => Some((pc, program.targets[id as usize].pc)),
        _ => None,
    });
    let mut diverts = vec![BTreeSet::new(); knots.len() + 1];
    for (from, to) in jumps.chain(named) {
        if let (Some(source), Some(target)) = (holder(from), holder(to))
            && source != target
            && target > 0
            && (source > 0 || program.place(from).is_some())
        {
            diverts[source].insert(target);
        }
    }
    let at_line = |at: &Location| {
        let file = checked.story.sources.find(at.file.as_ref()?)?;
        let place = Some(Place::new(file, at.line?));
        let above = (0..).zip(&program.sections).filter(|(_, section)| {
            section.kind != SectionKind::Stitch
                && section.place <= place
                && section.place.is_some_and(|heading| heading.file == file)
        });
        index_of(
            above
                .max_by_key(|(_, section)| section.place)
                .map(|(id, _)| id),
        )
    };
    let explore = || checked.report.explore.iter();
    let endings: BTreeSet<_> = (explore().flat_map(|explore| &explore.endings_found))
        .filter_map(|ending| at_line(&ending.at))
        .collect();
    let faults: BTreeSet<_> = (explore().flat_map(|explore| &explore.runtime_errors))
        .filter_map(|error| at_line(&error.at))
        .collect();
    let dead_lines = view
        .lines()
        .into_iter()
        .filter(|line| view.line_status(line.1) == crate::verify::Status::Dead);
    let partly_dead: BTreeSet<_> = dead_lines
        .filter_map(|line| index_of(view.knot_of(line.1)))
        .collect();
    let headings = knots.iter().map(|&(id, knot)| {
        (
            &*knot.name,
            knot.place,
            status_name(view.section_status(id)),
        )
    });
    let all = [("(top)", None, "reached")]
        .into_iter()
        .chain(headings)
        .enumerate();
    all.map(|(index, (name, place, status))| {
        json!({
            "name": name,
            "file": place.map_or(0, |place| place.file.0),
            "line": place.map_or(1, |place| place.line),
            "status": status,
            "hasEnding": endings.contains(&index),
            "hasFault": faults.contains(&index),
            "hasDeadLines": partly_dead.contains(&index),
            "diverts": diverts[index],
        })
    })
    .collect()
}
