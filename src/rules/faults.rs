//! `runtime-error`, `infinite-loop`, `assumed-fault` and `runtime-warning`: what goes wrong on some path.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Finding, Repro, View};
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{
    Binary, Construct, Domain, Event, Fault, FaultKind, Ground, Jump, Limit, MAX_TURN_STEPS, Op,
    Pc, Program, Unary, Value,
};
use crate::project::settings::{Level, Rule};
use crate::source::Place;
use crate::verify::{Cursor, Find, Status};

/// The search has already followed such a turn to its limit, which takes long.
const STEPS_INTO_RUNAWAY: u64 = 200_000;

const MOST_LINES_BEFORE_A_SILENT_LOOP: usize = 30;

pub fn findings(view: &View) -> Vec<Finding> {
    // One line can hold several instructions that fail, and it needs only its best path.
    // Options that a game may skip are kept apart, so that they hide no error on their line.
    let mut best: BTreeMap<_, (Cursor, Event)> = BTreeMap::new();
    for (&find, &cursor) in &view.outcome.paths {
        if let Find::Event(event @ (Event::Failed(pc) | Event::Unset(pc))) = find {
            let place = view.program.place(pc).ok_or(pc);
            let key = (event == Event::Unset(pc), place, game_may_skip(view, pc));
            let known = best.entry(key).or_insert((cursor, event));
            *known = (*known).min((cursor, event));
        }
    }
    let (mut faults, mut warnings) = (Vec::new(), Vec::new());
    for (cursor, event) in best.into_values() {
        match event {
            Event::Failed(pc) => faults.push((cursor, pc)),
            Event::Unset(pc) => warnings.push((cursor, pc)),
            _ => {}
        }
    }
    let mut findings = while_there_is_room(view, faults, fault);
    // Searches that skip different text can name different lines of one loop.
    let mut places = FxHashSet::default();
    findings.sort_by_key(|finding| finding.level);
    findings.retain(|finding| finding.place.is_none_or(|place| places.insert(place)));
    findings.extend(while_there_is_room(view, warnings, warning));
    findings
}

/// Shortest first. The last stands for any whose paths would make the report too large.
fn while_there_is_room(
    view: &View,
    mut found: Vec<(Cursor, Pc)>,
    finding: fn(&View, Pc, Cursor) -> Option<Finding>,
) -> Vec<Finding> {
    found.sort_unstable();
    let (listed, omitted) = found.split_at(view.room_for(found.iter().map(|path| path.0)));
    let mut findings: Vec<_> = listed
        .iter()
        .filter_map(|&(cursor, pc)| finding(view, pc, cursor))
        .collect();
    if let Some(last) = findings.last_mut().filter(|_| !omitted.is_empty()) {
        last.message += &format!(
            ". {} more places go wrong, by paths that would make the report too large",
            omitted.len()
        );
        last.lines = omitted
            .iter()
            .filter_map(|path| view.program.place(path.1))
            .collect();
    }
    findings
}

fn fault(view: &View, pc: Pc, cursor: Cursor) -> Option<Finding> {
    // Only a search can tell that a loop repeats itself; playing just runs out of steps.
    let runaway = view
        .outcome
        .faults
        .get(&pc)
        .filter(|kind| kind.is_runaway());
    let patience = runaway.map_or(MAX_TURN_STEPS, |_| STEPS_INTO_RUNAWAY);
    let (repro, session) = view.replay_with(cursor, patience)?;
    let failure = session.failure.as_ref()?;
    if rests_on_unfit_argument(view, pc, &repro) {
        return None;
    }
    let message = match runaway.filter(|_| failure.fault.kind.is_runaway()) {
        Some(&kind) => Fault { pc, kind }.message(view.program, &view.program.heap),
        None => failure.message.clone(),
    };
    let pc = match runaway {
        Some(FaultKind::Loop | FaultKind::Limit(Limit::Steps)) => failure.fault.pc,
        _ => pc,
    };
    let message = view.placed(pc, &message);
    let place = view.program.place(pc);
    let lines = session.turns.last().map_or(0, |turn| turn.lines.len());
    // A game can leave a conversation by asking for no more lines.
    let is_wordy_loop = failure.fault.kind.is_runaway()
        && view.story.game.is_known
        && lines > MOST_LINES_BEFORE_A_SILENT_LOOP;
    let wordy = is_wordy_loop.then(|| "that the game never stops asking for lines".to_owned());
    let guess = guessed_move(view, &repro).or_else(|| {
        Some((
            guessed_result(view, &repro, &session, failure.fault).or(wordy)?,
            Level::Warning,
        ))
    });
    let finding = match guess {
        Some((guess, level)) => Finding::new(
            Rule::AssumedFault,
            level,
            place,
            format!("{message}. This needs a guess: {guess}"),
        ),
        None if failure.fault.kind.is_runaway() => {
            Finding::new(Rule::InfiniteLoop, Level::Error, place, message)
        }
        None if game_may_skip(view, pc) => Finding {
            alias: Some(Rule::RuntimeError),
            ..Finding::new(Rule::AssumedFault, Level::Warning, place, message)
        },
        None => Finding::new(Rule::RuntimeError, Level::Error, place, message),
    };
    Some(finding.shown_by(repro))
}

/// Where the game's code doesn't show an argument, search makes one up, and its type may not fit.
/// The analysis takes only those that do, so a fault that it rules out is the search's own doing.
fn rests_on_unfit_argument(view: &View, pc: Pc, repro: &Repro) -> bool {
    let has_unknown_arguments =
        |it: &Jump| it.ground == Ground::Assumed && it.arguments.contains(&Domain::Anything);
    let facts = view.outcome.facts.as_ref();
    facts.is_some_and(|facts| !facts.possible.contains(Event::Failed(pc)))
        && moves(repro).any(|(_, name)| specs_for(view.program, name).any(has_unknown_arguments))
}

/// Each jump and call of the game on a path, as a verb and the name that it goes to.
fn moves(repro: &Repro) -> impl Iterator<Item = (&'static str, &String)> {
    repro.inputs.iter().filter_map(|input| match input.deed() {
        Input::Enter(name, _) => Some(("jumps to", name)),
        Input::Call(name, _) => Some(("calls", name)),
        _ => None,
    })
}

/// The ways in which the game may go to a section.
fn specs_for<'a>(program: &'a Program, name: &'a str) -> impl Iterator<Item = &'a Jump> {
    let specs = program.game.specs();
    specs.filter(move |it| program.sections[it.section as usize].name == name)
}

/// Whether the fault is that of Yarn options which the game chose not to skip.
fn game_may_skip(view: &View, pc: Pc) -> bool {
    view.program.construct(pc) == Construct::UnskippedOptions
}

fn warning(view: &View, pc: Pc, cursor: Cursor) -> Option<Finding> {
    let message = view.placed(pc, &Fault::unset_temp_message(view.program, pc));
    let finding = Finding::new(
        Rule::RuntimeWarning,
        Level::Warning,
        view.program.place(pc),
        message,
    );
    Some(finding.shown_by(view.replay(cursor)?.0))
}

/// What a fault needs the game's functions to return, that nobody has said they do.
fn guessed_result(view: &View, repro: &Repro, session: &Session, fault: Fault) -> Option<String> {
    let program = view.program;

    let calls = repro
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| matches!(input, Input::External(_)));
    let unlisted = calls
        .zip(&session.feed.externals)
        .filter(|(_, id)| !program.game.results.contains_key(id));
    let mut stubs = Vec::new();
    for ((index, input), &id) in unlisted {
        let external = &program.externals[id as usize];
        let is_stub = |result: &Literal| {
            program.game.overridden.contains(&id)
                && *result == Literal::of(external.stub, program, &program.heap)
        };
        match input {
            Input::External(Some(result)) if !is_stub(result) => {
                return Some(format!(
                    "that the game's `{}` returns {result}",
                    external.name
                ));
            }
            _ => stubs.extend(external.fallback.is_none().then_some((index, external))),
        }
    }
    // A stub's 0 is made up too, but it isn't to blame if the story fails just as well with a 1.
    let mut inputs = repro.inputs.clone();
    for &(index, external) in &stubs {
        inputs[index] = Input::External(Some(match external.stub {
            Value::Bool(_) => Literal::Bool(true),
            Value::Text(_) => Literal::Text("1".into()),
            _ => Literal::Int(1),
        }));
    }
    let (_, last) = stubs.last()?;
    let mut other = Session::new(program, 0);
    other.feed.patience = session.feed.patience;
    let fails_anyway = other.feed(inputs).is_ok()
        && other
            .failure
            .is_some_and(|failure| failure.fault.pc == fault.pc);
    let is_about_type = matches!(
        fault.kind,
        FaultKind::BadOperand(..)
            | FaultKind::BadOperands(..)
            | FaultKind::NotATarget(_)
            | FaultKind::NotAList(_)
    );
    let stub = Literal::of(last.stub, program, &program.heap);
    (!fails_anyway || is_about_type)
        .then(|| format!("that the game's `{}` returns {stub}", last.name))
}

/// Reading a game shows where it jumps and what it sets, but not when, how often or in what order.
fn guessed_move(view: &View, repro: &Repro) -> Option<(String, Level)> {
    // What the game's code doesn't even show is allowed only to keep lines alive.
    let for_unseen = if view.story.game.is_known && view.story.game.start.is_none() {
        Level::Note
    } else {
        Level::Warning
    };
    let (program, game) = (view.program, &view.program.game);
    let moves: Vec<_> = moves(repro).collect();
    let ground = |name: &str| specs_for(program, name).map(|it| it.ground).min();
    let is_unsure = |&&(_, name): &&(&str, &String)| {
        ground(name) >= Some(Ground::Assumed) || view.story.game.start.is_some()
    };
    if let Some((verb, name)) = moves.iter().rev().find(is_unsure) {
        return Some((format!("that the game {verb} `{name}`"), for_unseen));
    }
    let is_alone = moves.len() == 1
        && repro
            .inputs
            .iter()
            .find(|it| !matches!(it, Input::Set(..)))
            .is_some_and(Input::is_move);
    let read = moves
        .iter()
        .enumerate()
        .rfind(|(_, it)| ground(it.1) == Some(Ground::Traced) && !is_alone);
    if let Some((index, done @ (verb, name))) = read {
        let when = if moves[..index].contains(done) {
            "again"
        } else {
            "at this point"
        };
        return Some((
            format!("that the game {verb} `{name}` {when}"),
            Level::Warning,
        ));
    }
    let mut settings = repro.inputs.iter().flat_map(|input| match input {
        Input::Set(values, _) => &values[..],
        _ => &[],
    });
    let guessed = settings.rfind(|(name, _)| {
        program
            .find_variable(name)
            .is_some_and(|slot| game.guessed.contains(&slot))
    });
    guessed.map(|(name, value)| {
        (
            format!("that the game sets `{name}` to {value}"),
            for_unseen,
        )
    })
}

/// The faults that were neither met nor ruled out, one for each line.
pub fn undecided_faults(view: &View) -> Vec<(Option<Place>, String)> {
    let (program, outcome) = (view.program, view.outcome);
    let mut faults = BTreeMap::new();
    for event in outcome
        .possible
        .iter()
        .filter(|&event| outcome.status(event) == Status::Undecided)
    {
        let (pc, what) = match event {
            Event::Looped(pc) => (pc, "a loop or recursion here may never finish"),
            Event::Failed(pc) => (pc, possible_fault(program.op(pc))),
            _ => continue,
        };
        let placed = (pc..program.ops.len() as Pc)
            .take(8)
            .find_map(|pc| program.place(pc));
        faults.entry(placed.ok_or(pc)).or_insert_with(|| {
            (
                placed,
                if placed.is_some() {
                    what.into()
                } else {
                    view.placed(pc, what)
                },
            )
        });
    }
    faults.into_values().collect()
}

fn possible_fault(op: Op) -> &'static str {
    match op {
        Op::RunOut => "the story may run out of content here",
        Op::Binary(Binary::Divide | Binary::Remainder) => "this may divide by zero",
        Op::Random => "the range of this draw may be empty or too wide",
        Op::JumpToValue | Op::CallValue(_) | Op::VisitsOf | Op::AgeOf => {
            "this may not be a divert target"
        }
        Op::LeaveTunnel | Op::Return => "there may be nothing to return to here",
        Op::StoreTemp(_) | Op::ReferTemp(_) => "this temp may not be declared yet",
        Op::Unary(Unary::ToNearestInt) => "a number here may be too large for an integer",
        Op::Unary(Unary::Native(_)) | Op::Binary(Binary::Native(_)) => {
            "a function here may get a value that it can't use"
        }
        Op::Fail(_) => "the story fails if it gets here",
        _ => "a value here may be missing or of the wrong type",
    }
}
