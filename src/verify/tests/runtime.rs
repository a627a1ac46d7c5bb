//! Holds a search against `bladeink`, a port of the official runtime. All our searches run one
//! machine, so only another can show where that is wrong.

use std::cell::Cell;
use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, ensure};
use bladeink::value_type::ValueType;

use super::generate::{Case, numbered};
use super::property::{catch_panic, is_line_dead};
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{Event, FaultKind, MAX_TURN_STEPS, Op, Pc, Program};
use crate::project::settings::{Settings, Supply};
use crate::project::story::Story;
use crate::verify::{Find, Outcome, Status, to_inputs};

const WALKS: u64 = 6;
const MAX_REPLAYS: usize = 6;
const MAX_LINES_AND_CHOICES: usize = 40;

/// Why a playthrough can't go on.
enum Halt {
    Fault(String),
    /// It takes too long, or has come to where the port differs.
    Unknown,
}

struct Runtime {
    story: bladeink::story::Story,
    text: String,
    /// What the player and the game did.
    log: Vec<String>,
    reads_turns_since: bool,
}

impl Runtime {
    fn new(json: &str, settings: &Settings, seed: u64) -> Self {
        let mut story = bladeink::story::Story::new_with_seed(json, seed as i32).unwrap();
        // A clock that ticks once a step, so that a time limit is a limit on steps.
        let steps = Cell::new(0);
        story.set_time_source(move || Duration::from_micros(steps.replace(steps.get() + 1)));
        story.set_allow_external_function_fallbacks(true);
        let listed = settings.externals.iter().flatten().next();
        let supply = listed.map_or(Supply::Any, |result| result.1.clone());
        let mut random = fastrand::Rng::with_seed(seed);
        let ask = move |_: &str, _: &[ValueType]| {
            Ok(match draw(&supply, &Literal::Int(0), &mut random) {
                Literal::Int(number) => Some(ValueType::Int(number)),
                other => unreachable!("`ask` is given {other}"),
            })
        };
        story.bind_external_function("ask", ask, false).unwrap();
        Self {
            story,
            text: String::new(),
            log: Vec::new(),
            reads_turns_since: json.contains("\"turns\""),
        }
    }

    /// Says whether a line came.
    fn next_line(&mut self) -> Result<bool, Halt> {
        match catch_panic(|| self.story.continue_async(2.0)) {
            Ok(Ok(())) if self.story.is_async_continue_active() => return Err(Halt::Unknown),
            Ok(Ok(())) => {}
            // The official runtime only warns of an undeclared temp.
            Ok(Err(error)) if error.to_string().contains("was not found") => {
                return Err(Halt::Unknown);
            }
            Ok(Err(error)) => return Err(Halt::Fault(error.to_string())),
            Err(panic) if panic.contains("divi") || panic.contains("remainder") => {
                return Err(Halt::Fault(panic));
            }
            // Such as a sum that should wrap, in a debug build.
            Err(_) => return Err(Halt::Unknown),
        }
        let line = self.story.get_current_text().unwrap();
        self.text += &line;
        self.log.push(line.trim().to_owned());
        Ok(!line.is_empty())
    }

    fn choices(&self) -> Vec<String> {
        let choices = self.story.get_current_choices();
        choices.iter().map(|choice| choice.text.clone()).collect()
    }

    fn choose(&mut self, index: usize) -> Result<(), Halt> {
        self.log.push(format!("choose {index}"));
        let chosen = self.story.choose_choice_index(index);
        chosen.map_err(|error| Halt::Fault(error.to_string()))
    }

    fn enter(&mut self, knot: &str) -> Result<(), Halt> {
        // The port dates the visit one turn too early.
        if self.reads_turns_since {
            return Err(Halt::Unknown);
        }
        self.log.push(format!("enter {knot}"));
        self.story.choose_path_string(knot, true, None).unwrap();
        Ok(())
    }

    fn set(&mut self, name: &str, literal: &Literal) -> Result<(), Halt> {
        let value = match literal {
            Literal::Bool(flag) => ValueType::Bool(*flag),
            Literal::Int(number) => ValueType::Int(*number),
            Literal::Float(number) => ValueType::Float(*number),
            Literal::Text(text) if name != "fruit" => text.as_str().into(),
            // The port has no way to make a divert target, and a list's origins would differ.
            _ => return Err(Halt::Unknown),
        };
        self.log.push(format!("set {name} = {literal}"));
        self.story.set_variable(name, &value).unwrap();
        Ok(())
    }

    fn walk(&mut self, settings: &Settings, random: &mut fastrand::Rng) -> Result<(), Halt> {
        let entries = settings.entries.iter();
        let entries: Vec<_> = entries.map(|name| name.value.replace('*', "0")).collect();
        if let Some(entry) = random.choice(&entries).filter(|_| random.bool()) {
            self.enter(entry)?;
        }
        for _ in 0..MAX_LINES_AND_CHOICES {
            for (name, supply) in &settings.variables {
                if random.u8(..3) == 0 {
                    let held = match self.story.get_variable(&name.value) {
                        Some(ValueType::Bool(flag)) => Literal::Bool(flag),
                        Some(ValueType::Int(number)) => Literal::Int(number),
                        _ => Literal::Text("y".into()),
                    };
                    _ = self.set(&name.value, &draw(supply, &held, random));
                }
            }
            let choices = self.choices();
            if self.story.can_continue() {
                self.next_line()?;
            } else if !choices.is_empty() {
                self.text += &choices.concat();
                self.choose(random.usize(..choices.len()))?;
            } else if let Some(entry) = random.choice(&entries) {
                self.enter(entry)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Plays inputs as a game would, which can set a variable only between two lines that it gets.
    fn replay(&mut self, inputs: &[Input]) -> Result<(), Halt> {
        let mut inputs = inputs.iter().peekable();
        let is_setting = |input: &&Input| matches!(input, Input::Set(..));
        let mut pending = VecDeque::new();
        pending.extend(std::iter::from_fn(|| inputs.next_if(is_setting)));
        let mut next = inputs.next_if(|input| matches!(input, Input::Enter(..)));
        let mut lines = 0;
        loop {
            match next {
                Some(Input::Choice(index)) => self.choose(*index)?,
                Some(Input::Enter(knot, _)) if !knot.is_empty() => self.enter(knot)?,
                _ => {}
            }
            pending.extend(std::iter::from_fn(|| inputs.next_if(is_setting)));
            for count in 0.. {
                while let Some(Input::Set(values, after)) = pending.front().copied()
                    && after.lines <= lines
                {
                    (values.iter()).try_for_each(|(name, value)| self.set(name, value))?;
                    pending.pop_front();
                    lines = 0;
                }
                match self.story.can_continue() {
                    true if count > MAX_LINES_AND_CHOICES => return Err(Halt::Unknown),
                    true => lines += u32::from(self.next_line()?),
                    false => break,
                }
            }
            self.text += &self.choices().concat();
            (next, lines) = (inputs.next(), 0);
            if next.is_none() {
                return Ok(());
            }
        }
    }
}

/// Any value is one of the type of `held`.
fn draw(supply: &Supply, held: &Literal, random: &mut fastrand::Rng) -> Literal {
    match (supply, held) {
        (Supply::OneOf(values), _) => random.choice(values).unwrap().clone(),
        (&Supply::Ints(low, high), _) => Literal::Int(random.i32(-2..6).clamp(low, high)),
        (&Supply::Floats(low, high), _) => Literal::Float(low + random.f32() * (high - low)),
        (Supply::Any, Literal::Bool(_)) => Literal::Bool(random.bool()),
        (Supply::Any, Literal::Int(_)) => Literal::Int(random.i32(-2..6)),
        (Supply::Any, _) => held.clone(),
    }
}

pub fn compare(case: &Case, story: &Story, settings: &Settings, outcome: &Outcome) -> Result<()> {
    let program = story.program.as_ref().unwrap();
    // Unlike inkjs, the port counts no visit for `->-> knot`, or for a fallback that opens a knot.
    let lines: Vec<&str> = case
        .source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let opens_with_fallback =
        |pair: &[&str]| pair[0].starts_with('=') && matches!(pair[1], "* ->" | "+ ->");
    if case.source.contains("->-> ") || lines.windows(2).any(opens_with_fallback) {
        return Ok(());
    }
    // The official runtime fails where an undeclared temp is passed by `ref`, and the port goes on.
    let refers_too_early = |(&pc, &kind): (&Pc, &FaultKind)| {
        kind == FaultKind::UndeclaredTemp && matches!(program.op(pc), Op::ReferTemp(_))
    };
    if outcome.faults.iter().any(refers_too_early) {
        return Ok(());
    }
    let json = crate::language::ink::json::write(story.tree.as_ref().unwrap());
    for seed in 0..WALKS {
        let mut runtime = Runtime::new(&json, settings, seed);
        let end = runtime.walk(settings, &mut fastrand::Rng::with_seed(seed));
        for words in numbered(&runtime.text) {
            ensure!(
                !is_line_dead(program, outcome, case.line_of(words)),
                "the runtime shows a dead line: {words} in {:?}",
                runtime.log
            );
        }
        if let Err(Halt::Fault(message)) = end {
            ensure!(
                allows_fault(program, outcome, message.contains("ran out")),
                "the runtime has a fault that is ruled out: {message} after {:?}",
                runtime.log
            );
        }
    }
    let mut runtime = Runtime::new(&json, settings, 0);
    for inputs in paths_without_draws(program, outcome) {
        runtime.story.reset_state().unwrap();
        (runtime.text, runtime.log) = Default::default();
        let fault = match runtime.replay(&inputs) {
            Ok(()) => None,
            Err(Halt::Fault(message)) => Some(message),
            Err(Halt::Unknown) => break,
        };
        compare_replay(program, &inputs, &runtime.text, fault.as_deref())?;
        if fault.is_some() {
            runtime = Runtime::new(&json, settings, 0);
        }
    }
    Ok(())
}

/// The port doesn't say where it failed.
fn allows_fault(program: &Program, outcome: &Outcome, ran_out: bool) -> bool {
    program.numbered_ops().any(|(pc, op)| {
        (op == Op::RunOut) == ran_out && outcome.status(Event::Failed(pc)) != Status::Dead
    })
}

/// Faults first, then the longest.
fn paths_without_draws(program: &Program, outcome: &Outcome) -> Vec<Vec<Input>> {
    if outcome.faults.values().any(|kind| kind.is_runaway()) {
        return Vec::new();
    }
    let mut paths: Vec<_> = outcome.paths.iter().collect();
    paths.sort_by_key(|(find, cursor)| {
        let is_fault = matches!(find, Find::Event(Event::Failed(_)));
        std::cmp::Reverse((is_fault, **cursor))
    });
    paths.dedup_by_key(|path| *path.1);
    let inputs = paths.into_iter().take(3 * MAX_REPLAYS).map(|(_, &cursor)| {
        let steps = outcome.trail.steps(cursor);
        to_inputs(program, outcome.heap(program), &steps, MAX_TURN_STEPS)
    });
    let is_sure =
        |input: &Input| matches!(input, Input::Choice(_) | Input::Enter(..) | Input::Set(..));
    let sure = inputs.filter(|inputs| inputs.len() < 20 && inputs.iter().all(is_sure));
    sure.take(MAX_REPLAYS).collect()
}

fn compare_replay(
    program: &Program,
    inputs: &[Input],
    text: &str,
    fault: Option<&str>,
) -> Result<()> {
    let mut session = Session::new(program, 0);
    session.feed(inputs.iter().cloned())?;
    let failure = session.failure.as_ref().map(|failure| &failure.message);
    ensure!(
        failure.is_some() == fault.is_some(),
        "a path ends otherwise in the runtime: {inputs:?} gives {failure:?} here and {fault:?} there"
    );
    let shown = (session.turns.iter()).flat_map(|turn| turn.lines.iter().chain(&turn.choices));
    let ours: String = shown
        .flat_map(|line| line.text.split_whitespace())
        .collect();
    let theirs: String = text.split_whitespace().collect();
    // The port loses the line that it is looking past when it fails.
    ensure!(
        ours == theirs || fault.is_some() && ours.starts_with(&theirs),
        "a path reads otherwise in the runtime: {inputs:?} gives {ours} here and {theirs} there"
    );
    Ok(())
}
