//! Plays turn by turn, and keeps what the player sees.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use super::feed::{Feed, Reader};
use super::{Input, Literal};
use crate::machine::{
    Aside, Composed, Control, Fault, FaultKind, FrameKind, Limit, Machine, MarkId, Pc, Piece,
    Program, Runaway, Section, SectionId, Shown, SlotKind, Stop, Value, compose,
};
use crate::source::{SectionKind, closest_name, did_you_mean};

/// How much of a turn that never finishes is kept, to show how it began.
const MAX_RUNAWAY_PIECES: usize = 400;

pub struct Session<'p> {
    pub turns: Vec<Turn>,
    pub failure: Option<Failure>,
    /// The instructions that read an undeclared temp.
    pub warnings: Vec<Pc>,
    pub reached: BTreeSet<MarkId>,
    pub machine: Machine<'p>,
    pub feed: Feed,
    /// `None` before the start.
    stop: Option<Stop>,
    /// The name of the flow that is playing, and those that wait.
    flow: String,
    flows: BTreeMap<String, (Control, Option<Stop>, Vec<Shown>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub lines: Vec<Shown>,
    pub choices: Vec<Shown>,
    pub commands: Vec<Aside>,
    pub unavailable: Vec<Aside>,
    pub skipped: Vec<Aside>,
    pub taken: Option<usize>,
    /// The instruction that offered the choice which was taken.
    pub taken_at: Option<Pc>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub fault: Fault,
    pub message: String,
}

impl<'p> Session<'p> {
    pub fn new(program: &'p Program, seed: u64) -> Self {
        Self {
            turns: Vec::new(),
            failure: None,
            warnings: Vec::new(),
            reached: BTreeSet::new(),
            machine: Machine::new(program),
            feed: Feed::new(seed),
            stop: None,
            flow: String::new(),
            flows: BTreeMap::new(),
        }
    }

    /// Plays on until the inputs are used up or the story fails. An error is the caller's mistake.
    pub fn feed(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        self.feed.inputs.extend(inputs);
        while self.failure.is_none() {
            self.feed.take_settings(&mut self.machine)?;
            let due = self.feed.due_move(self.stop.is_some());
            match due.or_else(|| self.feed.inputs.pop_front_if(|input| input.is_move())) {
                Some(deed) => self.make_move(deed)?,
                None if self.stop.is_none() => self.make_move(Input::enter(""))?,
                None if self.feed.inputs.is_empty() => break,
                None => {
                    self.take_choice()?;
                    self.play_turn()?;
                }
            }
        }
        Ok(())
    }

    fn make_move(&mut self, deed: Input) -> Result<()> {
        match deed {
            Input::Enter(name, arguments) => return self.enter(&name, &arguments),
            Input::Call(name, arguments) => return self.call(&name, &arguments),
            Input::Flow(name) => self.switch_flow(name),
            _ => self.start_afresh(),
        }
        Ok(())
    }

    fn enter(&mut self, name: &str, arguments: &[Literal]) -> Result<()> {
        let program = self.machine.program;
        if name.is_empty() {
            let top = program.start.or(program.game.skipped_top);
            self.machine
                .enter(top.context("the story has no start; begin with {\"enter\": NAME}")?);
        } else {
            let (_, section) = self.find(name, "enter")?;
            ensure!(
                section.kind != SectionKind::Function,
                "`{name}` can't be entered, since it is a function; use {{\"call\": \"{name}\"}}"
            );
            self.machine.enter(section.entry);
            self.push_arguments(section, arguments)?;
        }
        self.play_turn()
    }

    /// What the function writes goes to the game, and the story stays where it stands.
    fn call(&mut self, name: &str, arguments: &[Literal]) -> Result<()> {
        let program = self.machine.program;
        let (id, section) = self.find(name, "call")?;
        ensure!(
            section.kind == SectionKind::Function,
            "`{name}` can't be called, since it is no function"
        );
        let waiting = self.machine.control.clone();
        self.machine.enter(program.callee(id));
        self.push_arguments(section, arguments)?;
        let control = &mut self.machine.control;
        control
            .calls_mut()
            .push(FrameKind::Function, program.driver);
        control.building.push(Piece::BeginString);
        let mut reader = Reader::default();
        self.feed.is_calling = true;
        let stop = self.machine.replay_turn(&mut self.feed, &mut reader)?;
        self.feed.is_calling = false;
        self.note_failure(stop, &mut reader);
        self.reached.extend(reader.reached);
        self.warnings.extend(reader.warnings);
        if self.failure.is_none() {
            self.machine.control = waiting;
        }
        Ok(())
    }

    fn push_arguments(&mut self, section: &Section, arguments: &[Literal]) -> Result<()> {
        ensure!(
            arguments.len() == section.parameters,
            "`{}` takes {} argument(s), but \"with\" gives {}",
            section.name,
            section.parameters,
            arguments.len()
        );
        for argument in arguments {
            let value = argument.to_value(self.machine.program, &mut self.machine.heap)?;
            ensure!(
                value != Value::Void,
                "an argument of `{}` can't be null",
                section.name
            );
            self.machine.control.stack.push(value);
        }
        Ok(())
    }

    fn start_afresh(&mut self) {
        let program = self.machine.program;
        for slot in program.forgotten_slots() {
            let info = &program.slots[slot as usize];
            // Yarn would turn a count into its own kind of number.
            match info.kind {
                SlotKind::Variable => self.machine.set_variable(slot, info.initial),
                _ => self.machine.slots.set(slot, info.initial),
            }
        }
        (self.stop, self.flow, self.flows) = Default::default();
    }

    fn switch_flow(&mut self, name: String) {
        let waiting = (
            self.machine.control.clone(),
            self.stop,
            self.choices().to_vec(),
        );
        self.flows
            .insert(std::mem::replace(&mut self.flow, name), waiting);
        // A new flow stands nowhere until the game jumps.
        let nowhere = || (Control::default(), Some(Stop::Ended(0)), Vec::new());
        let (control, stop, choices) = self.flows.remove(&self.flow).unwrap_or_else(nowhere);
        (self.machine.control, self.stop) = (control, stop);
        self.turns.push(Turn {
            choices,
            ..Turn::default()
        });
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

    fn find(&self, name: &str, verb: &str) -> Result<(SectionId, &'p Section)> {
        let program = self.machine.program;
        let id = program.find_section(name).with_context(|| {
            let hint = closest_name(name, program.sections.iter().map(|section| &*section.name));
            format!(
                "there is nothing called `{name}` to {verb}{}",
                did_you_mean(hint)
            )
        })?;
        Ok((id, &program.sections[id as usize]))
    }

    fn take_choice(&mut self) -> Result<()> {
        let choices = self.choices();
        let (index, wanted) = match &self.feed.inputs[0] {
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
        self.feed.inputs.pop_front();
        let choice = self
            .machine
            .choices()
            .nth(index)
            .cloned()
            .context("a choice has gone missing")?;
        if let Some(turn) = self.turns.last_mut() {
            (turn.taken, turn.taken_at) = (Some(index), Some(choice.pc));
        }
        self.machine.choose(choice);
        Ok(())
    }

    /// A turn that has been paused has run out of work.
    fn note_failure(&mut self, stop: Stop, reader: &mut Reader) {
        let mut fault = match stop {
            Stop::Paused => Fault {
                pc: self.machine.control.pc,
                kind: FaultKind::Limit(Limit::Steps),
            },
            Stop::Fault(fault) => fault,
            _ => return,
        };
        if fault.kind.is_runaway() {
            self.machine.reach_choices(reader);
            reader.pieces.truncate(MAX_RUNAWAY_PIECES);
        }
        if matches!(
            fault.kind,
            FaultKind::Limit(Limit::Steps | Limit::CallDepth)
        ) {
            fault.pc = Runaway::locate(&mut self.machine).pc;
        }
        self.failure = Some(Failure {
            fault,
            message: fault.message(self.machine.program, &self.machine.heap),
        });
    }

    fn play_turn(&mut self) -> Result<()> {
        let mut reader = Reader::default();
        self.feed.turn = self.turns.len() + 1;
        let stop = loop {
            let stop = self.machine.replay_turn(&mut self.feed, &mut reader)?;
            match (stop == Stop::Paused)
                .then(|| self.feed.due_move(false))
                .flatten()
            {
                Some(Input::Call(name, arguments)) => self.call(&name, &arguments)?,
                Some(Input::Flow(_)) => bail!("a flow can only be switched at the end of a turn"),
                Some(deed) => {
                    self.feed.put_back(deed);
                    break stop;
                }
                None => {
                    self.note_failure(stop, &mut reader);
                    break stop;
                }
            }
            if self.failure.is_some() {
                break stop;
            }
        };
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
            taken_at: None,
        });
        self.reached.extend(reader.reached);
        self.warnings.extend(reader.warnings);
        (self.feed.diary.iter_mut()).for_each(|diary| diary.end_turn(&reader.route));
        self.stop = Some(stop);
        Ok(())
    }
}
