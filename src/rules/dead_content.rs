//! `dead-content`: lines and knots that no player can see. Those that share a cause are one finding.

use std::collections::BTreeMap;

use super::cause::Cause;
use super::{Causes, Finding, View, words};
use crate::explore::Status;
use crate::settings::{Level, Rule};
use crate::source::{Place, SectionKind};
use crate::vm::{MarkId, SectionId, Slot};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Cause(Option<Cause>),
    Variable(Slot),
}

#[derive(Default)]
struct Dead {
    /// In source order.
    lines: Vec<MarkId>,
    knots: Vec<SectionId>,
    first_cause: Option<Cause>,
}

pub fn findings(view: &View, causes: &Causes) -> Vec<Finding> {
    let root = |mark| causes.of(mark).map(|cause| causes.root(cause));
    let mut by_cause: BTreeMap<Option<Cause>, Dead> = BTreeMap::new();
    for (_, line) in view
        .lines()
        .into_iter()
        .filter(|&(_, line)| view.line_status(line) == Status::Dead)
    {
        by_cause.entry(root(line)).or_default().lines.push(line);
    }
    for (id, knot) in view
        .knots()
        .filter(|&(id, _)| view.section_status(id) == Status::Dead)
    {
        by_cause.entry(root(knot.mark)).or_default().knots.push(id);
    }
    let culprits: BTreeMap<Cause, Slot> = by_cause
        .keys()
        .flatten()
        .filter_map(|&cause| Some((cause, causes.culprit(cause)?)))
        .collect();
    let mut blocked: BTreeMap<Slot, usize> = BTreeMap::new();
    culprits
        .values()
        .for_each(|&slot| *blocked.entry(slot).or_default() += 1);
    let mut groups: BTreeMap<Group, Dead> = BTreeMap::new();
    for (cause, dead) in by_cause {
        let pattern = cause
            .and_then(|cause| culprits.get(&cause))
            .filter(|slot| blocked[slot] > 1);
        let group = groups
            .entry(pattern.map_or(Group::Cause(cause), |&slot| Group::Variable(slot)))
            .or_default();
        group.first_cause = group.first_cause.or(cause);
        group.lines.extend(dead.lines);
        group.knots.extend(dead.knots);
    }
    let findings = groups
        .into_iter()
        .filter_map(|(group, dead)| finding(view, causes, group, &dead, &blocked));
    findings.collect()
}

fn finding(
    view: &View,
    causes: &Causes,
    group: Group,
    dead: &Dead,
    blocked: &BTreeMap<Slot, usize>,
) -> Option<Finding> {
    let program = view.program;
    let mut lines: Vec<Place> = dead
        .lines
        .iter()
        .filter_map(|&line| program.marks[line as usize].place)
        .collect();
    lines.sort_unstable();
    let mut what = words::count(dead.lines.len(), "line");
    if !dead.knots.is_empty() {
        let names = words::names(
            dead.knots
                .iter()
                .map(|&id| &program.sections[id as usize].name),
        );
        let noun = format!(
            "{}{}",
            view.story.language.knot(),
            if dead.knots.len() == 1 { "" } else { "s" }
        );
        let has_others = dead.lines.iter().any(|&line| {
            view.knot_of(line)
                .is_none_or(|knot| !dead.knots.contains(&knot))
        });
        what = if has_others {
            format!("{what}, with the {noun} {names},")
        } else {
            format!("the {noun} {names} ({what})")
        };
    }
    let cause = match group {
        Group::Cause(cause) => cause,
        Group::Variable(slot) => {
            let (place, _) = anchor(view, dead.first_cause, dead);
            let message = format!(
                "{what} can never be seen: {} conditions need another value, but {}",
                blocked[&slot],
                causes.explain_culprit(slot)
            );
            let finding = Finding::new(Rule::DeadContent, Level::Warning, place, message);
            return Some(Finding { lines, ..finding }.about(&program.slots[slot as usize].name));
        }
    };
    let (place, section) = anchor(view, cause, dead);
    if let Some(Cause::Blocked(pc)) = cause
        && matches!(program.op(pc), crate::vm::Op::External(_))
    {
        // A fallback is there for playing without the game.
        return None;
    }
    if let Some(section) = section
        .map(|id| &program.sections[id as usize])
        .filter(|_| dead.knots.is_empty())
    {
        match cause {
            Some(Cause::Orphan(_)) if section.kind == SectionKind::Function => {
                what = format!("the function `{}` ({what})", section.name)
            }
            _ if place.is_none() || place == section.place => {
                what = format!("{what} in `{}`", section.name)
            }
            _ => {}
        }
    }
    let reason = cause.map_or("no path leads here".into(), |cause| {
        causes.explain(cause, section, place)
    });
    Some(Finding {
        lines,
        ..Finding::new(
            Rule::DeadContent,
            Level::Warning,
            place,
            format!("{what} can never be seen: {reason}"),
        )
    })
}

/// Where to show a finding: at the dead line nearest after its cause, or at an orphan's heading.
fn anchor(view: &View, cause: Option<Cause>, dead: &Dead) -> (Option<Place>, Option<SectionId>) {
    let program = view.program;
    let origin = match cause {
        Some(Cause::Orphan(id)) => return (program.sections[id as usize].place, Some(id)),
        Some(
            Cause::Condition(pc, _)
            | Cause::NeverTaken(pc)
            | Cause::NoReturn(pc)
            | Cause::After(pc)
            | Cause::Blocked(pc),
        ) => Some(pc),
        _ => None,
    };
    let marks = dead.lines.iter().copied().chain(
        dead.knots
            .iter()
            .map(|&id| program.sections[id as usize].mark),
    );
    let nearest = marks
        .map(|mark| &program.marks[mark as usize])
        .min_by_key(|mark| {
            let is_near = origin.is_some_and(|pc| {
                program.owners[pc as usize] == mark.section && program.place(pc) <= mark.place
            });
            (!is_near, mark.place)
        });
    nearest.map_or((None, None), |mark| (mark.place, mark.section))
}
