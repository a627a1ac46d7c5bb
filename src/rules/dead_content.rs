//! `dead-content`: lines and knots that no player can see. Those that share a cause are one finding.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Cause;
use super::{Causes, Finding, View, words};
use crate::machine::{MarkId, Op, SectionId, Slot};
use crate::project::settings::{Level, Rule};
use crate::source::{Place, SectionKind};
use crate::verify::Status;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Cause(Option<Cause>),
    /// Conditions that need other values of one variable.
    Variable(Slot),
    /// Conditions that are the same as this one.
    Alike(Cause),
    /// Functions that nothing calls.
    Uncalled,
}

impl Group {
    /// With fewer causes, each is a finding of its own.
    fn least_causes(self) -> usize {
        if matches!(self, Self::Variable(_)) {
            2
        } else {
            3
        }
    }
}

#[derive(Default)]
struct Dead {
    /// In source order.
    lines: Vec<MarkId>,
    knots: Vec<SectionId>,
    causes: Vec<Cause>,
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
    // A fallback is there for playing without the game.
    let is_fallback = |id: SectionId| {
        view.story
            .game
            .externals
            .contains_key(&view.program.sections[id as usize].name)
    };
    by_cause.retain(|cause, _| !matches!(*cause, Some(Cause::Orphan(id)) if is_fallback(id)));
    // Games keep their declarations in a node of their own.
    by_cause.retain(|_, dead| !dead.lines.is_empty() || !view.story.game.is_known);
    let patterns = patterns(view, causes, by_cause.keys().flatten().copied());
    let mut groups: BTreeMap<Group, Dead> = BTreeMap::new();
    for (cause, dead) in by_cause {
        let pattern = cause.and_then(|cause| patterns.get(&cause).copied());
        let group = groups
            .entry(pattern.unwrap_or(Group::Cause(cause)))
            .or_default();
        group.causes.extend(cause);
        group.lines.extend(dead.lines);
        group.knots.extend(dead.knots);
    }
    let findings = groups
        .into_iter()
        .filter_map(|(group, dead)| finding(view, causes, group, &dead));
    findings.collect()
}

/// The group of each cause that is one of several of its kind.
fn patterns(
    view: &View,
    causes: &Causes,
    all: impl Iterator<Item = Cause>,
) -> BTreeMap<Cause, Group> {
    let mut firsts = FxHashMap::default();
    let mut members: BTreeMap<Group, Vec<Cause>> = BTreeMap::new();
    for cause in all {
        let group = match (cause, causes.culprit(cause)) {
            (_, Some(slot)) => Some(Group::Variable(slot)),
            (Cause::Orphan(id), _) => (view.program.sections[id as usize].kind
                == SectionKind::Function)
                .then_some(Group::Uncalled),
            _ => causes
                .likeness(cause)
                .map(|form| Group::Alike(*firsts.entry(form).or_insert(cause))),
        };
        if let Some(group) = group {
            members.entry(group).or_default().push(cause);
        }
    }
    members.retain(|group, causes| causes.len() >= group.least_causes());
    let pairs = members
        .into_iter()
        .flat_map(|(group, causes)| causes.into_iter().map(move |cause| (cause, group)));
    pairs.collect()
}

fn finding(view: &View, causes: &Causes, group: Group, dead: &Dead) -> Option<Finding> {
    let program = view.program;
    let cause = dead.causes.first().copied();
    if matches!(cause, Some(Cause::Blocked(pc)) if matches!(program.op(pc), Op::External(_))) {
        // A fallback is there for playing without the game.
        return None;
    }
    let (place, section) = anchor(view, cause, dead);
    // Where other knots are named too, "here" wouldn't say which one lacks its way in.
    let is_one_of_several =
        matches!(cause, Some(Cause::Orphan(id)) if dead.knots.iter().any(|&knot| knot != id));
    let explained = || {
        cause.map_or("no path leads here".into(), |cause| {
            causes.explain(cause, section.filter(|_| !is_one_of_several), place)
        })
    };
    let (mut what, count) = (extent(view, dead), dead.causes.len());
    let (reason, subject) = match group {
        Group::Variable(slot) => {
            let conditions = dead.causes.iter().filter_map(|cause| match *cause {
                Cause::Condition(pc, holds) => Some((pc, holds)),
                _ => None,
            });
            let reason = causes.only_ever(slot, &conditions.collect::<Vec<_>>(), place, true);
            (
                format!(
                    "{count} conditions need another value, but {}",
                    reason.in_full()
                ),
                &*program.slots[slot as usize].name,
            )
        }
        Group::Alike(_) => (
            format!("{}. The same goes for {} like it", explained(), count - 1),
            "",
        ),
        Group::Uncalled => {
            let names = dead.causes.iter().filter_map(|cause| match *cause {
                Cause::Orphan(id) => Some(&program.sections[id as usize].name),
                _ => None,
            });
            (
                format!("nothing calls the functions {}", words::names(names)),
                "",
            )
        }
        Group::Cause(_) => {
            match section
                .map(|id| &program.sections[id as usize])
                .filter(|_| dead.knots.is_empty())
            {
                Some(own)
                    if own.kind == SectionKind::Function
                        && matches!(cause, Some(Cause::Orphan(_))) =>
                {
                    what = format!("the function `{}` ({what})", own.name);
                }
                Some(own) if place.is_none() || place == own.place => {
                    what = format!("{what} in `{}`", own.name)
                }
                _ => {}
            }
            (explained(), "")
        }
    };
    let marks = dead.lines.iter().map(|&line| &program.marks[line as usize]);
    let mut lines: Vec<Place> = marks.filter_map(|mark| mark.place).collect();
    lines.sort_unstable();
    let message = format!("{what} can never be seen: {reason}");
    // Writers keep a menu for testing at the top of such a story.
    let level = if cause == Some(Cause::SkippedTop) {
        Level::Note
    } else {
        Level::Warning
    };
    let finding = Finding::new(Rule::DeadContent, level, place, message);
    Some(Finding { lines, ..finding }.about(subject))
}

/// "3 lines", or "the knot `attic` (3 lines)".
fn extent(view: &View, dead: &Dead) -> String {
    let lines = words::count(dead.lines.len(), "line");
    if dead.knots.is_empty() {
        return lines;
    }
    let names = words::names(
        dead.knots
            .iter()
            .map(|&id| &view.program.sections[id as usize].name),
    );
    let plural = if dead.knots.len() == 1 { "" } else { "s" };
    let knots = format!("the {}{plural} {names}", view.story.language.knot());
    let own: FxHashSet<_> = dead.knots.iter().copied().collect();
    let is_elsewhere = |&line: &MarkId| view.knot_of(line).is_none_or(|knot| !own.contains(&knot));
    match dead.lines.iter().any(is_elsewhere) {
        true => format!("{lines}, with {knots},"),
        false if dead.lines.is_empty() => knots,
        false => format!("{knots} ({lines})"),
    }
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
                program.owner(pc) == mark.section && program.place(pc) <= mark.place
            });
            (!is_near, mark.place)
        });
    nearest.map_or((None, None), |mark| (mark.place, mark.section))
}
