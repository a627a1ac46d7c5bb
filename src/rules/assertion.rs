//! `assertion`: how each of the writer's own rules stands.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{Finding, Repro, View, endings, words};
use crate::analysis::Flow;
use crate::assertions::{Assertion, Check, Claim, Moment};
use crate::explore::{Cursor, Find, Outcome, Status};
use crate::play::{Input, Literal, Session};
use crate::settings::{Level, Rule};
use crate::source::Place;
use crate::story::Story;
use crate::vm::{Event, Fault, Op, Pc, Program, SlotKind};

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

pub fn findings(view: &View) -> impl Iterator<Item = Finding> {
    judge_assertions(view).into_iter().filter_map(|judged| {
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

/// An assertion whose own code fails ends paths that the story would go on with. Where that
/// happens it is the caller's mistake; where it isn't ruled out, nothing that flow leads to is dead.
pub fn vet_assertions(story: &Story, program: &Program, outcome: &mut Outcome) -> Result<()> {
    let mut is_doubtful = false;
    for assertion in &story.assertions {
        for pc in assertion.code.iter().cloned().flatten() {
            for event in [Event::Failed(pc), Event::Looped(pc), Event::Unset(pc)] {
                match outcome.status(event) {
                    Status::Reached => {
                        let problem =
                            describe_failure(&View::new(story, program, outcome), event, pc);
                        return Err(assertion.statement.mistake(&problem));
                    }
                    Status::Undecided if event != Event::Unset(pc) => is_doubtful = true,
                    _ => {}
                }
            }
        }
    }
    if is_doubtful {
        let running = Flow::of(program).reach(&outcome.flow.roots, |_| true);
        for (pc, op) in program
            .numbered_ops()
            .filter(|&(pc, _)| running.contains(pc as usize))
        {
            let events = match op {
                Op::Show(mark) | Op::Reach(mark) => vec![Event::Reached(mark)],
                Op::Offer(_) => program
                    .offer_at(pc)
                    .lines
                    .iter()
                    .copied()
                    .map(Event::Reached)
                    .collect(),
                Op::Check | Op::JumpIf(_) => {
                    vec![Event::Tested(pc, false), Event::Tested(pc, true)]
                }
                Op::Done | Op::RunOut => vec![Event::Ended(pc)],
                _ => Vec::new(),
            };
            events
                .into_iter()
                .for_each(|event| _ = outcome.possible.insert(event));
        }
    }
    Ok(())
}

fn describe_failure(view: &View, event: Event, pc: Pc) -> String {
    let cursor = view.outcome.paths.get(&Find::Event(event));
    let replayed = cursor.and_then(|&cursor| view.replay(cursor));
    let path = replayed.as_ref().map(|(repro, _)| repro.path.join(" → "));
    let cause = match replayed.and_then(|(_, session)| session.failure) {
        _ if event == Event::Unset(pc) => Fault::unset_temp_message(view.program, pc),
        Some(failure) => failure.message,
        None => "it never finishes".into(),
    };
    match path.filter(|path| !path.is_empty()) {
        Some(path) => format!("it can't be worked out after [{path}]: {cause}"),
        None => format!("it can't be worked out: {cause}"),
    }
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
    let (is_all, counted) = (view.outcome.is_complete, words::count(found, "ending"));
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

/// The first moment of a path at which an assertion comes out one way.
struct Witness {
    check: Check,
    repro: Repro,
    values: Vec<(String, Literal)>,
    declaration: Option<Place>,
    needs_guess: bool,
}

fn witness(view: &View, assertion: &Assertion, holds: bool, cursor: Cursor) -> Option<Witness> {
    let (mut repro, whole) = view.replay(cursor)?;
    if assertion.statement.moment == Moment::Endings && !whole.has_ended() {
        return None;
    }
    let (program, stops) = stopping_at(view.program, &assertion.checks, holds);
    let mut session = Session::new(&program, 0);
    session.feed(repro.inputs.iter().cloned()).ok()?;
    let stopped = session.failure.as_ref()?.fault.pc;
    let check = assertion.checks[stops.iter().position(|&stop| stop == stopped)?];

    let machine = &session.machine;
    let slots = assertion
        .reads
        .iter()
        .map(|&slot| (&program.slots[slot as usize], machine.slots.get(slot)));
    let named = slots.clone().filter_map(|(info, value)| match info.kind {
        SlotKind::Variable | SlotKind::Visits => Some((info.name.clone(), value)),
        SlotKind::Age if info.name.ends_with(')') => Some((info.name.clone(), value)),
        SlotKind::Age => Some((format!("TURNS_SINCE(-> {})", info.name), value)),
        _ => None,
    });
    let temps = assertion.temps.iter().filter_map(|&temp| {
        Some((
            program.temp_names[temp as usize].clone(),
            machine.read(machine.resolve(temp)?)?,
        ))
    });
    let values = temps
        .chain(named)
        .map(|(name, value)| (name, Literal::of(value, &program, &machine.heap)));

    // A check at a choice runs once some choice is taken, but any would do.
    let is_before_choice =
        assertion.statement.moment == Moment::Choices && program.game.variables.is_empty();
    let taken = session
        .turns
        .iter()
        .filter(|turn| turn.taken.is_some())
        .count();
    keep_choices(&mut repro, taken.saturating_sub(is_before_choice.into()));
    Some(Witness {
        check,
        repro,
        values: values.collect(),
        declaration: slots.filter_map(|(info, _)| info.place).next(),
        needs_guess: cursor.is_guessed,
    })
}

/// A copy of the program that fails at any of these checks that comes out so, and where it fails
/// for each.
fn stopping_at(program: &Program, checks: &[Check], holds: bool) -> (Program, Vec<Pc>) {
    let (mut program, mut stops) = (program.clone(), Vec::new());
    for check in checks {
        let test = program.ops.len() as Pc;
        let (stop, onward) = (test + 2, check.pc + 1);
        let (if_true, if_false) = if holds {
            (stop, onward)
        } else {
            (onward, stop)
        };
        program.ops[check.pc as usize] = Op::Jump(test);
        program
            .ops
            .extend([Op::JumpIf(if_true), Op::Jump(if_false), Op::Fail(0)]);
        stops.push(stop);
    }
    program.places.resize(program.ops.len(), None);
    program.owners.resize(program.ops.len(), None);
    (program, stops)
}

fn keep_choices(repro: &mut Repro, count: usize) {
    let inputs = repro.inputs.iter().enumerate();
    let mut choices = inputs.filter(|(_, input)| matches!(input, Input::Choice(_)));
    if let Some((at, _)) = choices.nth(count) {
        repro.inputs.truncate(at);
        repro.path.truncate(count);
        repro.places.truncate(count);
    }
}

impl Witness {
    fn describe(&self, view: &View) -> String {
        const MOST_VALUES: usize = 8;
        let mut text = match view.program.place(self.check.pc) {
            _ if self.check.is_initial => " from the start".into(),
            Some(_) => String::new(),
            None => format!(" {}", view.locate(self.check.pc, None)),
        };
        for (index, (name, value)) in self.values.iter().take(MOST_VALUES).enumerate() {
            text += &format!("{} `{name}` is {value}", if index == 0 { ":" } else { "," });
        }
        if self.needs_guess {
            text += ". This needs a guess at where the game jumps in, or at what it returns";
        }
        text
    }
}
