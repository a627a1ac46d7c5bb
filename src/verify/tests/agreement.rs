//! Holds five searches of one story against each other, and their paths against `play`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, bail, ensure};

use super::generate::{Case, numbered};
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{Event, FaultKind, MAX_TURN_STEPS, Program};
use crate::monitor::Monitor;
use crate::project::story::Language;
use crate::source::SectionKind;
use crate::verify::analysis::abstract_interpretation::Precision;
use crate::verify::analysis::{Branch, Facts, Reductions};
use crate::verify::proof::symbolic::tests::proves;
use crate::verify::search::knowledge::Claim;
use crate::verify::{Cursor, Find, Methods, Outcome, Request, Status, explore, to_inputs};

const MAX_STATES: u64 = 400;

const PLAIN: Methods = Methods {
    reductions: Reductions {
        liveness: false,
        caps: false,
    },
    proofs: false,
    symbolic: false,
    exhaustive_search: true,
    precision: Precision::Full,
};

/// Gives up on a hard story by counting how often it is asked, which is the same on any machine.
#[derive(Default)]
struct Patience(AtomicU32);

impl Patience {
    const MAX_POLLS: u32 = 150;
}

impl Monitor for Patience {
    fn should_stop(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed) >= Self::MAX_POLLS
    }
}

struct Search {
    name: &'static str,
    outcome: Outcome,
    gave_up: bool,
}

fn search(name: &'static str, program: &Program, methods: Methods) -> Search {
    let request = Request {
        max_depth: None,
        max_states: MAX_STATES,
        shortens: methods.exhaustive_search,
        jobs: 1,
        only: None,
        methods,
    };
    let patience = Patience::default();
    Search {
        name,
        outcome: explore(program, &request, &patience),
        gave_up: patience.should_stop(),
    }
}

fn inputs(program: &Program, outcome: &Outcome, cursor: Cursor) -> Vec<Input> {
    let steps = outcome.trail.steps(cursor);
    to_inputs(program, outcome.heap(program), &steps, MAX_TURN_STEPS)
}

fn runs_away(outcome: &Outcome) -> bool {
    outcome.faults.values().any(|kind| kind.is_runaway())
}

/// Where a loop is said to be depends on where it was noticed. And proofs assume that the game
/// gives values of the right type, which in these stories is a number.
fn is_comparable(event: Event, program: &Program, outcome: &Outcome) -> bool {
    match event {
        Event::Reached(_) | Event::Unset(_) | Event::Ended(_) => true,
        Event::Failed(pc) => match outcome.faults[&pc] {
            FaultKind::BadOperand(..) | FaultKind::BadOperands(..) => {
                let inputs = inputs(program, outcome, outcome.paths[&Find::Event(event)]);
                inputs.iter().all(|input| match input {
                    Input::External(Some(given)) => matches!(given, Literal::Int(_)),
                    _ => true,
                })
            }
            kind => !kind.is_runaway(),
        },
        _ => false,
    }
}

fn never_denies(program: &Program, checked: &Search, witness: &Outcome) -> Result<()> {
    let Search { name, outcome, .. } = checked;
    for event in witness.seen.iter() {
        if outcome.status(event) == Status::Dead && is_comparable(event, program, witness) {
            let inputs = inputs(program, witness, witness.paths[&Find::Event(event)]);
            let (what, place) = match event {
                Event::Reached(mark) => ("a line".into(), program.marks[mark as usize].place),
                Event::Failed(pc) => (format!("{:?}", witness.faults[&pc]), program.place(pc)),
                _ => ("an event".into(), None),
            };
            let line = place.map_or(0, |place| place.line);
            bail!("{name} rules out {what}: {event:?} on line {line} happens by {inputs:?}");
        }
    }
    let loops = witness.faults.values().any(|&kind| kind == FaultKind::Loop);
    let allows_loop = (outcome.possible.iter()).any(|event| matches!(event, Event::Looped(_)));
    ensure!(allows_loop || !loops, "{name} rules out a loop");
    Ok(())
}

/// Holds a line that is said to be reached against the text itself, since all searches share the marks.
fn is_written(session: &Session, line: &str) -> bool {
    let shown = (session.turns.iter()).flat_map(|turn| turn.lines.iter().chain(&turn.choices));
    let text: String = shown.map(|shown| &*shown.text).collect();
    numbered(line).all(|words| text.contains(words))
}

/// What a function writes when the game calls it is no part of the transcript.
fn is_called_by_game(program: &Program, section: Option<u32>) -> bool {
    let is_function = |id: u32| program.sections[id as usize].kind == SectionKind::Function;
    !program.game.calls.is_empty() && section.is_some_and(is_function)
}

fn paths_replay(case: &Case, program: &Program, outcome: &Outcome) -> Result<()> {
    let mut by_path: BTreeMap<Cursor, Vec<Find>> = BTreeMap::new();
    for (&find, &cursor) in &outcome.paths {
        let is_checked = match find {
            Find::Event(Event::Reached(_) | Event::Failed(_) | Event::Unset(_)) => {
                !runs_away(outcome)
            }
            Find::Ending(_) | Find::SilentEnding(_) => true,
            _ => false,
        };
        if is_checked {
            by_path.entry(cursor).or_default().push(find);
        }
    }
    for (cursor, finds) in by_path {
        let inputs = inputs(program, outcome, cursor);
        let mut session = Session::new(program, 0);
        session.feed(inputs.clone())?;
        for find in finds {
            let is_shown = match find {
                Find::Event(Event::Reached(id)) => {
                    let mark = &program.marks[id as usize];
                    if let Some(place) = mark.place.filter(|_| mark.is_line) {
                        let line = case.line(place.line);
                        ensure!(
                            is_written(&session, line) || is_called_by_game(program, mark.section),
                            "a reached line isn't written: `{line}` by {inputs:?}, with {:?}",
                            session.failure
                        );
                    }
                    session.reached.contains(&id)
                }
                Find::Event(Event::Failed(pc)) => {
                    (session.failure.as_ref()).is_some_and(|failure| failure.fault.pc == pc)
                }
                Find::Event(Event::Unset(pc)) => session.warnings.contains(&pc),
                _ => session.has_ended(),
            };
            ensure!(is_shown, "a path doesn't replay: {find:?} by {inputs:?}");
        }
    }
    Ok(())
}

fn endings(outcome: &Outcome) -> BTreeMap<Find, (bool, u32)> {
    let endings = outcome
        .paths
        .iter()
        .filter(|(find, _)| matches!(find, Find::Ending(_) | Find::SilentEnding(_)));
    endings
        .map(|(&find, cursor)| (find, (cursor.is_guessed, cursor.depth)))
        .collect()
}

fn has_softlock(outcome: &Outcome) -> bool {
    outcome
        .paths
        .keys()
        .any(|find| matches!(find, Find::Softlock(_)))
}

/// Search finds most events before a proof is tried, so this asks the sets of states about those too.
fn sets_allow(program: &Program, facts: &Facts, witness: &Outcome) -> Result<()> {
    const MAX_EVENTS: usize = 12;
    let is_asked = |&event: &Event| {
        facts.possible.contains(event)
            && (matches!(event, Event::Tested(..)) || is_comparable(event, program, witness))
    };
    let mut events: Vec<Event> = witness.seen.iter().filter(is_asked).collect();
    events.sort_by_key(|&event| std::cmp::Reverse(witness.paths[&Find::Event(event)].depth));
    let drawn = fastrand::Rng::with_seed(0)
        .choose_multiple(events.iter().skip(MAX_EVENTS / 2), MAX_EVENTS / 2);
    for &event in events.iter().take(MAX_EVENTS / 2).chain(drawn) {
        ensure!(
            !proves(program, facts, Claim::Never(event), &|_| false),
            "sets of states rule out an event: {event:?} by {:?}",
            inputs(program, witness, witness.paths[&Find::Event(event)])
        );
    }
    for &ending in endings(witness).keys().take(MAX_EVENTS / 2) {
        let is_proven = proves(program, facts, Claim::AllEndings, &|find| find != ending);
        ensure!(!is_proven, "sets of states lose an ending: {ending:?}");
    }
    ensure!(
        !has_softlock(witness) || !proves(program, facts, Claim::AllSoftlocks, &|_| false),
        "sets of states lose a softlock"
    );
    let mut loops = facts
        .possible
        .iter()
        .filter(|event| matches!(event, Event::Looped(_)));
    ensure!(
        !witness.faults.values().any(|&kind| kind == FaultKind::Loop)
            || loops.any(|event| !proves(program, facts, Claim::Never(event), &|_| false)),
        "sets of states lose a loop"
    );
    Ok(())
}

/// Gives the outcome of the full search, and says whether plain search got through the story.
pub fn compare(case: &Case, program: &Program) -> Result<(Outcome, bool)> {
    let full = search("the full search", program, Methods::default());
    paths_replay(case, program, &full.outcome)?;
    if let Some(facts) = &full.outcome.facts {
        sets_allow(program, facts, &full.outcome)?;
    }
    // Without caps, a loop that counts runs to the limit of a turn, which takes long.
    if runs_away(&full.outcome) {
        return Ok((full.outcome, false));
    }
    let without = |proofs: bool, exhaustive_search: bool| Methods {
        proofs: !proofs,
        symbolic: !proofs,
        exhaustive_search: !exhaustive_search,
        ..Methods::default()
    };
    let plain = search("plain search", program, PLAIN);
    let reduced = search("reduced search", program, without(true, false));
    let proofs = search("a proof", program, without(false, true));
    // Only a large story needs these, and none is generated.
    let precision = [Precision::OneStore, Precision::Least][case.source.len() % 2];
    let coarse = search(
        "a coarse analysis",
        program,
        Methods {
            precision,
            ..Methods::default()
        },
    );
    if let Some(facts) = &coarse.outcome.facts {
        sets_allow(program, facts, &full.outcome)?;
    }
    let all = [&full, &reduced, &proofs, &coarse, &plain];
    for checked in all {
        for witness in all {
            never_denies(program, checked, &witness.outcome)?;
        }
    }
    for Search { name, outcome, .. } in [&reduced, &full, &proofs, &coarse] {
        let found = endings(outcome);
        ensure!(
            !outcome.has_all_endings
                || (endings(&plain.outcome).keys()).all(|ending| found.contains_key(ending)),
            "{name} loses an ending"
        );
        ensure!(
            !outcome.has_all_softlocks || has_softlock(outcome) || !has_softlock(&plain.outcome),
            "{name} loses a softlock"
        );
        let is_shown = |branch: &Branch| {
            all.iter()
                .any(|other| other.outcome.seen.contains(branch.event))
        };
        ensure!(
            !outcome.dead_branches.iter().any(is_shown),
            "{name} rules out a branch"
        );
    }
    let is_whole = plain.outcome.is_complete;
    if is_whole && !plain.gave_up && !reduced.gave_up {
        ensure!(reduced.outcome.is_complete, "reductions add states");
        let (ours, theirs) = (endings(&reduced.outcome), endings(&plain.outcome));
        ensure!(
            ours == theirs,
            "reductions change the endings: {ours:?} for {theirs:?}"
        );
        ensure!(
            has_softlock(&plain.outcome) || !all.iter().any(|other| has_softlock(&other.outcome)),
            "a softlock is made up"
        );
    }
    Ok((full.outcome, is_whole))
}

#[test]
fn paths_replay_after_a_guess_of_the_wrong_type() {
    let source = "LIST fruit = (fig), plum\nEXTERNAL ask()\nVAR got = 0\n~ got = ask()\n\
        {got == plum: Line 1.}\n* [Line 2.]\n- ~ temp unused = got > 1\nLine 3.\n\
        {got > 1: Line 4.}\n-> END\n";
    let case = Case {
        language: Language::Ink,
        features: Vec::new(),
        source: source.into(),
        config: String::new(),
        is_portable: false,
        known: None,
    };
    let program = case.load().unwrap().0.program.unwrap();
    let outcome = search("", &program, Methods::default()).outcome;
    assert!(outcome.paths.values().any(|cursor| cursor.is_guessed));
    paths_replay(&case, &program, &outcome).unwrap();
}
