//! `assertion`: how each of the writer's own rules stands.

mod vet;
mod witness;

use std::ops::RangeInclusive;

pub use self::vet::vet_assertions;
use self::witness::witness;
use super::{Finding, Repro, View, endings, words};
use crate::machine::Event;
use crate::machine::play::Literal;
use crate::project::assertions::{Assertion, Check, Claim, Moment};
use crate::project::settings::{Level, Rule};
use crate::source::Place;
use crate::verify::{Cursor, Find, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Proven,
    Broken,
    Undecided,
    NeverEvaluated,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proven => "proven",
            Self::Broken => "broken",
            Self::Undecided => "undecided",
            Self::NeverEvaluated => "never-evaluated",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Judged {
    pub text: String,
    /// The line that broke it or met it, or else its comment or knot.
    pub place: Option<Place>,
    pub standing: Standing,
    pub message: String,
    /// The path that breaks it, or that meets a goal.
    pub repro: Option<Repro>,
    /// What it reads, at that moment.
    pub values: Vec<(String, Literal)>,
    needs_guess: bool,
}

pub fn findings(assertions: &[Judged]) -> impl Iterator<Item = Finding> {
    assertions.iter().cloned().filter_map(|judged| {
        let level = match judged.standing {
            Standing::Proven => return None,
            Standing::Broken if !judged.needs_guess => Level::Error,
            _ => Level::Warning,
        };
        Some(Finding {
            repro: judged.repro,
            ..Finding::new(Rule::Assertion, level, judged.place, judged.message).about(judged.text)
        })
    })
}

pub fn judge_assertions(view: &View) -> Vec<Judged> {
    let assertions = view.story.assertions.iter();
    assertions.map(|assertion| judge(view, assertion)).collect()
}

fn judge(view: &View, assertion: &Assertion) -> Judged {
    const UNDECIDED: &str = "is undecided; a larger --max-states may decide it";
    let statement = &assertion.statement;
    let knot = match &statement.moment {
        Moment::Entering(name) => view.program.find_section(name),
        _ => None,
    };
    let plain = |standing, verdict: &str| Judged {
        text: statement.text.value.clone(),
        place: statement
            .place
            .or_else(|| view.program.sections[knot? as usize].place),
        standing,
        message: format!("`{}` {verdict}", statement.text.value),
        repro: None,
        values: Vec::new(),
        needs_guess: false,
    };
    if let Claim::Endings(wanted) = &statement.claim {
        let (standing, verdict) = count_endings(view, wanted);
        return plain(standing, &verdict);
    }
    let is_goal = statement.claim == Claim::Possible;
    let is_live = |check: &&Check| {
        check
            .ending
            .is_none_or(|pc| view.outcome.status(Event::Ended(pc)) != Status::Dead)
    };
    let checks: Vec<&Check> = assertion.checks.iter().filter(is_live).collect();
    let can_be = |holds| {
        (checks.iter())
            .any(|check| view.outcome.status(Event::Tested(check.pc, holds)) != Status::Dead)
    };
    let path_to = |check: &&Check| {
        view.outcome
            .paths
            .get(&Find::Event(Event::Tested(check.pc, is_goal)))
            .copied()
    };
    let mut paths: Vec<Cursor> = checks.iter().filter_map(path_to).collect();
    paths.sort_unstable();
    if let Some(shown) = paths
        .into_iter()
        .find_map(|cursor| witness(view, assertion, is_goal, cursor))
    {
        let (standing, verdict) = if is_goal {
            (Standing::Proven, "is met")
        } else {
            (Standing::Broken, "is broken")
        };
        let place = view
            .program
            .place(shown.check.pc)
            .filter(|_| knot.is_none());
        let judged = plain(standing, &format!("{verdict}{}", shown.describe(view)));
        return Judged {
            place: place.or(judged.place).or(shown.declaration),
            repro: Some(shown.repro),
            values: shown.values,
            needs_guess: shown.needs_guess,
            ..judged
        };
    }
    match (can_be(is_goal), can_be(!is_goal), is_goal) {
        (true, ..) => plain(Standing::Undecided, UNDECIDED),
        (_, true, true) => plain(Standing::Broken, "can't be met on any path"),
        (_, false, true) => plain(Standing::Broken, "can't be met, since no path gets there"),
        (_, true, false) => plain(Standing::Proven, "holds on every path"),
        (_, false, false) => plain(
            Standing::NeverEvaluated,
            "is never checked, since no path gets there",
        ),
    }
}

fn count_endings(view: &View, wanted: &RangeInclusive<usize>) -> (Standing, String) {
    let (listed, omitted) = endings(view);
    let found = listed.len() + omitted;
    let (is_all, counted) = (view.outcome.has_all_endings, words::count(found, "ending"));
    let has = format!(
        "the story has {}{counted}",
        if is_all { "" } else { "at least " }
    );
    match wanted.contains(&found) {
        true if is_all || *wanted.end() == usize::MAX => {
            (Standing::Proven, format!("holds: {has}"))
        }
        false if is_all || found > *wanted.end() => (Standing::Broken, format!("is broken: {has}")),
        _ => (
            Standing::Undecided,
            format!("is undecided: {has}, and a larger --max-states may tell if there are more"),
        ),
    }
}
