//! Plays turn by turn. Where the inputs don't answer a question, a seeded draw does.

use std::collections::{BTreeSet, VecDeque};

use anyhow::{Context, Result, bail, ensure};

use super::input::find_item;
use super::{Delay, Input, Literal};
use crate::machine::{
    Aside, Ask, Composed, Event, Fault, FaultKind, Limit, LineEnd, MAX_TURN_STEPS, Machine, MarkId,
    Observer, Pc, Piece, Program, Runaway, Shown, Slot, Stop, Value, compose,
};
use crate::source::{closest_name, did_you_mean};

/// How much of a turn that never finishes is kept, to show how it began.
const MAX_RUNAWAY_PIECES: usize = 400;

pub struct Session<'p> {
    pub turns: Vec<Turn>,
    pub failure: Option<Failure>,
    /// The instructions that read an undeclared temp.
    pub warnings: Vec<Pc>,
    pub reached: BTreeSet<MarkId>,
    /// The game's functions that were called, in order.
    pub externals: Vec<u32>,
    pub machine: Machine<'p>,
    /// The steps that a turn may take once the inputs are used up.
    pub patience: u64,
    /// `None` before the start.
    stop: Option<Stop>,
    inputs: VecDeque<Input>,
    random: fastrand::Rng,
    /// What the game is about to set, and when.
    pending: VecDeque<(Vec<(Slot, Value)>, Delay)>,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub lines: Vec<Shown>,
    pub choices: Vec<Shown>,
    pub commands: Vec<Aside>,
    pub unavailable: Vec<Aside>,
    pub skipped: Vec<Aside>,
    pub taken: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub fault: Fault,
    pub message: String,
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    reached: BTreeSet<MarkId>,
    warnings: BTreeSet<Pc>,
    counts_lines: bool,
    line_end: Option<LineEnd>,
}

impl Observer for Reader {
    const READS: bool = true;
    const ASKS_GAME: bool = false;

    fn event(&mut self, event: Event) {
        match event {
            Event::Reached(mark) => _ = self.reached.insert(mark),
            Event::Unset(pc) => _ = self.warnings.insert(pc),
            _ => {}
        }
    }

    fn piece(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    fn line_ended(&mut self, end: LineEnd, _: bool) -> bool {
        self.line_end = self.counts_lines.then_some(end);
        self.counts_lines
    }
}

impl<'p> Session<'p> {
    pub fn new(program: &'p Program, seed: u64) -> Self {
        Self {
            turns: Vec::new(),
            failure: None,
            warnings: Vec::new(),
            reached: BTreeSet::new(),
            externals: Vec::new(),
            machine: Machine::new(program),
            patience: MAX_TURN_STEPS,
            stop: None,
            inputs: VecDeque::new(),
            random: fastrand::Rng::with_seed(seed),
            pending: VecDeque::new(),
        }
    }

    /// Plays on until the inputs are used up or the story fails. An error is the caller's mistake.
    pub fn feed(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        self.inputs.extend(inputs);
        while self.failure.is_none() {
            self.take_settings()?;
            match self.inputs.front() {
                Some(Input::Enter(name)) => {
                    let entry = self.find_entry(name)?;
                    self.inputs.pop_front();
                    self.machine.enter(entry);
                }
                _ if self.stop.is_none() => {
                    let start = self.machine.program.start;
                    self.machine.enter(
                        start.context("the story has no start; begin with {\"enter\": NAME}")?,
                    );
                }
                None => break,
                Some(_) => self.take_choice()?,
            }
            self.play_turn()?;
        }
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stop, Some(Stop::Ended(_)))
    }

    pub fn choices(&self) -> &[Shown] {
        self.turns.last().map_or(&[], |turn| &turn.choices)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&'p str, Literal)> + '_ {
        let (program, machine) = (self.machine.program, &self.machine);
        program.variables().map(move |(slot, info)| {
            (
                &*info.name,
                Literal::of(machine.slots.get(slot), program, &machine.heap),
            )
        })
    }

    fn find_entry(&self, name: &str) -> Result<Pc> {
        let program = self.machine.program;
        if let Some(top) = program.start.filter(|_| name.is_empty()) {
            return Ok(top);
        }
        let Some(section) = program
            .find_section(name)
            .map(|id| &program.sections[id as usize])
        else {
            let hint = closest_name(name, program.sections.iter().map(|section| &*section.name));
            bail!(
                "there is nothing called `{name}` to enter{}",
                did_you_mean(hint)
            );
        };
        ensure!(
            section.can_be_entered(),
            "`{name}` can't be entered, since it is a function or needs arguments"
        );
        Ok(section.entry)
    }

    fn take_choice(&mut self) -> Result<()> {
        let choices = self.choices();
        let (index, wanted) = match &self.inputs[0] {
            Input::Choice(index) => (
                Some(*index).filter(|&index| index < choices.len()),
                format!("there is no choice {index}"),
            ),
            Input::ChoiceText(text) => (
                choices.iter().position(|choice| choice.text == text.trim()),
                format!("there is no choice {text:?}"),
            ),
            _ => (
                None,
                "the next input isn't a choice, and the story asks for no draw or result".into(),
            ),
        };
        let Some(index) = index else {
            let listed: Vec<_> = (0..)
                .zip(choices)
                .map(|(index, choice)| format!("{index}: {:?}", choice.text))
                .collect();
            match listed.is_empty() {
                true => bail!(
                    "{wanted} after turn {}: the story has ended",
                    self.turns.len()
                ),
                false => bail!(
                    "{wanted} after turn {}; the choices are {}",
                    self.turns.len(),
                    listed.join(", ")
                ),
            }
        };
        self.inputs.pop_front();
        let choice = self
            .machine
            .choices()
            .nth(index)
            .cloned()
            .context("a choice has gone missing")?;
        self.machine.choose(choice);
        self.turns
            .last_mut()
            .into_iter()
            .for_each(|turn| turn.taken = Some(index));
        Ok(())
    }

    fn take_settings(&mut self) -> Result<()> {
        let program = self.machine.program;
        while let Some(Input::Set(values, after)) = self.inputs.front() {
            let mut resolved = Vec::new();
            for (name, literal) in values {
                let slot = program.find_variable(name).with_context(|| {
                    let hint = closest_name(name, program.variables().map(|(_, info)| &*info.name));
                    format!(
                        "the story has no variable `{name}` to set{}",
                        did_you_mean(hint)
                    )
                })?;
                ensure!(
                    *literal != Literal::Nothing,
                    "`{name}` can't be set to null"
                );
                let value = literal.to_value(program, &mut self.machine.heap)?;
                if let Some(kind) = program
                    .fixed_type(slot)
                    .filter(|&kind| kind != value.kind())
                {
                    bail!(
                        "`{name}` holds {}, so it can't be set to {literal}",
                        kind.describe_plainly()
                    );
                }
                resolved.push((slot, value));
            }
            self.pending.push_back((resolved, *after));
            self.inputs.pop_front();
        }
        while let Some((values, _)) = self
            .pending
            .pop_front_if(|setting| setting.1 == Delay::default())
        {
            values
                .into_iter()
                .for_each(|(slot, value)| self.machine.set_variable(slot, value));
        }
        Ok(())
    }

    fn play_turn(&mut self) -> Result<()> {
        const FUEL: u32 = 100_000;
        let mut reader = Reader::default();
        let start = self.machine.work();
        let stop = loop {
            self.take_settings()?;
            reader.counts_lines = !self.pending.is_empty();
            let limit = if self.inputs.is_empty() {
                self.patience
            } else {
                MAX_TURN_STEPS
            };
            match self.machine.run(&mut reader, FUEL) {
                Stop::Paused | Stop::Ask(_) if self.machine.work() - start > limit => {
                    break Stop::Fault(Fault {
                        pc: self.machine.control.pc,
                        kind: FaultKind::Limit(Limit::Steps),
                    });
                }
                Stop::Paused => {
                    if let Some(end) = reader.line_end.take() {
                        self.pending[0].1.pass(end);
                    }
                }
                Stop::Ask(ask) => {
                    let answer = self.answer(ask)?;
                    self.machine.answer_aloud(ask, answer, &mut reader);
                }
                stop => break stop,
            }
        };
        if let Stop::Fault(mut fault) = stop {
            if matches!(
                fault.kind,
                FaultKind::Limit(Limit::Steps | Limit::CallDepth)
            ) {
                fault.pc = Runaway::locate(&mut self.machine).pc;
            }
            if fault.kind.is_runaway() {
                reader.pieces.truncate(MAX_RUNAWAY_PIECES);
            }
            self.failure = Some(Failure {
                fault,
                message: fault.message(self.machine.program, &self.machine.heap),
            });
        }
        let Composed {
            mut lines,
            choices,
            commands,
            unavailable,
            skipped,
        } = compose(&reader.pieces, self.machine.program, &self.machine.heap);
        if lines.len() > 1 {
            lines.pop_if(|last| last.text.is_empty() && last.tags.is_empty());
        }
        let choices = if stop == Stop::Choices {
            choices
        } else {
            Vec::new()
        };
        self.turns.push(Turn {
            lines,
            choices,
            commands,
            unavailable,
            skipped,
            taken: None,
        });
        self.reached.extend(reader.reached);
        self.warnings.extend(reader.warnings);
        self.stop = Some(stop);
        Ok(())
    }

    fn answer(&mut self, ask: Ask) -> Result<Value> {
        if let Ask::External(id) = ask {
            self.externals.push(id);
        }
        let machine = &mut self.machine;
        let given = match (ask, self.inputs.front()) {
            (Ask::Number(..), Some(&Input::Random(number))) if number.fract() == 0.0 => {
                Value::Int(number as i32)
            }
            (Ask::Number(..) | Ask::Fraction, Some(&Input::Random(number))) => {
                Value::float(number as f32)
            }
            (Ask::Pick(_), Some(&Input::Pick(member))) => Value::Int(member as i32),
            (Ask::Shuffle(..), Some(&Input::Shuffle(branch))) => Value::Int(branch as i32),
            (Ask::Item(_), Some(Input::ListItem(name))) => {
                Value::Int(find_item(name, &machine.heap)? as i32)
            }
            (Ask::Skip, Some(Input::Skip)) => Value::Bool(true),
            (Ask::External(_), Some(Input::External(None))) => Value::Void,
            (Ask::External(_), Some(Input::External(Some(literal)))) => {
                literal.to_value(machine.program, &mut machine.heap)?
            }
            _ => return Ok(machine.random_answer(ask, &mut self.random)),
        };
        self.inputs.pop_front();
        // A runtime that is reset keeps the origins that its empty lists took on, so it can draw any item.
        ensure!(
            matches!(ask, Ask::Item(_)) || machine.allows(ask, given),
            "an input in turn {} doesn't fit: {}",
            self.turns.len() + 1,
            describe(ask, machine)
        );
        Ok(given)
    }
}

fn describe(ask: Ask, machine: &Machine) -> String {
    match ask {
        Ask::Number(low, high) => format!("the story draws a whole number from {low} to {high}"),
        Ask::Fraction => "the story draws a number that is at least 0 and less than 1".into(),
        Ask::External(id) => format!(
            "the game's `{}` returns {}",
            machine.program.externals[id as usize].name,
            machine
                .fixed_type(ask)
                .map_or("a value", |kind| kind.describe_plainly())
        ),
        _ => {
            let open: Vec<_> = machine
                .answers(ask)
                .map(|answer| machine.heap.describe(answer, machine.program))
                .collect();
            let what = if matches!(ask, Ask::Pick(_)) {
                "members"
            } else {
                "branches"
            };
            format!("the story can take one of the {what} {}", open.join(", "))
        }
    }
}
