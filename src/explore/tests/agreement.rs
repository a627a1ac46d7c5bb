//! The property test: on random stories, reduced search and proofs must agree with plain search.
//!
//! `STORIES=100000 cargo test --release agree` runs it long, and `FIRST_STORY` picks the first seed.

use std::collections::BTreeMap;

use super::generate;
use crate::analysis::Reductions;
use crate::explore::{Find, Methods, Outcome, Request, Status, explore, to_inputs};
use crate::play::Session;
use crate::story::Story;
use crate::vm::{Domain, Entry, Event, FaultKind, MAX_TURN_STEPS, Program, Value};

const PLAIN: Methods = Methods {
    reductions: Reductions {
        liveness: false,
        caps: false,
    },
    sketches: false,
    sweeps: true,
};

fn search(program: &Program, methods: Methods, max_states: u64) -> Outcome {
    explore(
        program,
        &Request {
            max_depth: None,
            max_states,
            shortens: methods.sweeps,
            jobs: 1,
            only: None,
            methods,
        },
        &(),
    )
}

/// Some stories get entries, a variable that the game sets, or listed results.
fn program(seed: u64, source: &str) -> Option<Program> {
    let mut program = Story::from_ink(source).program?;
    if seed.is_multiple_of(5) {
        let section = program.find_section("k2").unwrap();
        program.game.entries.push(Entry {
            section,
            is_guess: seed.is_multiple_of(2),
        });
    }
    if seed.is_multiple_of(7) {
        program.game.variables.insert(
            program.find_variable("b").unwrap(),
            Domain::OneOf(vec![Value::Int(0), Value::Int(3)]),
        );
    }
    if seed.is_multiple_of(3) {
        program.game.results = (0..program.externals.len() as u32)
            .map(|id| (id, Domain::Ints(1, 2)))
            .collect();
    }
    Some(program)
}

/// Where a loop is said to be depends on where it was noticed. And proofs assume that the game
/// gives values of the right type, which a guess may not be.
fn is_comparable(event: Event, outcome: &Outcome) -> bool {
    match event {
        Event::Reached(_) | Event::Unset(_) | Event::Ended(_) => true,
        Event::Failed(pc) => match outcome.faults[&pc] {
            FaultKind::BadOperand(..) | FaultKind::BadOperands(..) => {
                !outcome.paths[&Find::Event(event)].is_guessed
            }
            kind => !kind.is_runaway(),
        },
        _ => false,
    }
}

fn assert_never_denies(name: &str, program: &Program, checked: &Outcome, witness: &Outcome) {
    for event in witness
        .seen
        .iter()
        .filter(|&event| is_comparable(event, witness))
    {
        if checked.status(event) == Status::Dead {
            let steps = witness.trail.steps(witness.paths[&Find::Event(event)]);
            let inputs = to_inputs(program, witness.heap(program), &steps, MAX_TURN_STEPS);
            panic!("{name} rules out {event:?}, which happens by {inputs:?}");
        }
    }
    let loops = |outcome: &Outcome| outcome.faults.values().any(|&kind| kind == FaultKind::Loop);
    let allows_loop = checked
        .possible
        .iter()
        .any(|event| matches!(event, Event::Looped(_)));
    assert!(allows_loop || !loops(witness), "{name} rules out a loop");
}

/// Holds a line that is said to be reached against the text itself, since all searches share the marks.
fn assert_is_written(session: &Session, line: &str) {
    let numbered = line
        .match_indices("Line ")
        .map(|(at, _)| line[at..].split_inclusive('.').next().unwrap());
    let shown = session
        .turns
        .iter()
        .flat_map(|turn| turn.lines.iter().chain(&turn.choices));
    let text: String = shown.map(|shown| &*shown.text).collect();
    // A turn that fails or ends drops the choices that it has offered.
    let is_dropped = line.trim_start().starts_with(['*', '+']) && session.choices().is_empty();
    // Of a turn that never finishes, only the start is kept.
    let is_cut = (session.failure.as_ref()).is_some_and(|failure| failure.fault.kind.is_runaway());
    assert!(
        is_dropped || is_cut || numbered.into_iter().all(|words| text.contains(words)),
        "{line} isn't in {text}"
    );
}

fn assert_paths_replay(source: &str, program: &Program, outcome: &Outcome) {
    for (&find, &cursor) in &outcome.paths {
        let is_runaway =
            matches!(find, Find::Event(Event::Failed(pc)) if outcome.faults[&pc].is_runaway());
        let may_run_away = outcome.faults.values().any(|kind| kind.is_runaway());
        if is_runaway || may_run_away && matches!(find, Find::Event(_)) {
            continue;
        }
        let mut session = Session::new(program, 0);
        let inputs = to_inputs(
            program,
            outcome.heap(program),
            &outcome.trail.steps(cursor),
            MAX_TURN_STEPS,
        );
        session.feed(inputs.clone()).unwrap();
        match find {
            Find::Event(Event::Reached(mark)) => {
                assert!(session.reached.contains(&mark), "{find:?} isn't shown");
                let mark = &program.marks[mark as usize];
                if let Some(place) = mark.place.filter(|_| mark.is_line) {
                    assert_is_written(
                        &session,
                        source.lines().nth(place.line as usize - 1).unwrap(),
                    );
                }
            }
            Find::Event(Event::Failed(pc)) => {
                let failure = session.failure;
                let place = failure.as_ref().map(|failure| failure.fault.pc);
                assert_eq!(place, Some(pc), "{inputs:?} gives {failure:?}")
            }
            Find::Event(Event::Unset(pc)) => {
                assert!(session.warnings.contains(&pc), "{find:?} isn't shown")
            }
            Find::Ending(_) | Find::SilentEnding(_) => {
                assert!(session.has_ended(), "{find:?} doesn't end")
            }
            _ => {}
        }
    }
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

/// Says whether plain search got through the story.
fn compare(source: &str, program: &Program) -> bool {
    let plain = search(program, PLAIN, 2000);
    let reduced = search(
        program,
        Methods {
            sketches: false,
            ..Methods::default()
        },
        2000,
    );
    let proofs = search(
        program,
        Methods {
            sweeps: false,
            ..Methods::default()
        },
        300,
    );
    let full = search(program, Methods::default(), 2000);
    let all = [
        ("plain search", &plain),
        ("reduced search", &reduced),
        ("a proof", &proofs),
        ("the full search", &full),
    ];
    for (name, outcome) in all {
        all.iter()
            .for_each(|(_, witness)| assert_never_denies(name, program, outcome, witness));
    }
    assert_paths_replay(source, program, &full);
    for outcome in [&reduced, &full]
        .into_iter()
        .filter(|outcome| outcome.is_complete)
    {
        assert!(
            endings(&plain)
                .keys()
                .all(|ending| endings(outcome).contains_key(ending)),
            "an ending is lost"
        );
        assert!(
            has_softlock(outcome) || !has_softlock(&plain),
            "a softlock is lost"
        );
    }
    if plain.is_complete {
        assert!(reduced.is_complete, "reductions add states");
        assert_eq!(endings(&reduced), endings(&plain));
        assert!(
            all.iter()
                .all(|(_, outcome)| has_softlock(&plain) || !has_softlock(outcome)),
            "a softlock is made up"
        );
    }
    plain.is_complete
}

/// In these, a guessed result is a list that the story goes on to compare with a number.
#[test]
fn paths_replay_after_a_guess_of_the_wrong_type() {
    for seed in [25_136, 25_849, 28_852] {
        let source = generate::story(seed);
        let program = program(seed, &source).unwrap();
        assert_paths_replay(
            &source,
            &program,
            &search(&program, Methods::default(), 2000),
        );
    }
}

#[test]
fn reductions_and_proofs_agree_with_plain_search() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (setting("FIRST_STORY", 0), setting("STORIES", 60));
    let (mut compiled, mut complete) = (0, 0);
    for seed in first..first + count {
        let source = generate::story(seed);
        let Some(program) = program(seed, &source) else {
            continue;
        };
        compiled += 1;
        let verdict = std::panic::catch_unwind(|| compare(&source, &program));
        complete += u64::from(verdict.unwrap_or_else(|_| panic!("story {seed}:\n{source}")));
    }
    println!("{compiled} of {count} stories compiled, and plain search got through {complete}");
    assert!(
        2 * complete >= count || count < 50,
        "too few stories say anything: {complete} of {count}"
    );
}
