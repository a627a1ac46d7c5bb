//! Plays turn by turn, and keeps what the player sees.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::feed::{Feed, Reader};
use super::{Input, Literal};
use crate::machine::{
    Aside, Composed, Fault, FaultKind, Limit, Machine, MarkId, Pc, Program, Runaway, Shown, Stop,
    compose,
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
    pub machine: Machine<'p>,
    pub feed: Feed,
    /// `None` before the start.
    stop: Option<Stop>,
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
        }
    }

    /// Plays on until the inputs are used up or the story fails. An error is the caller's mistake.
    pub fn feed(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        self.feed.inputs.extend(inputs);
        while self.failure.is_none() {
            self.feed.take_settings(&mut self.machine)?;
            match self.feed.inputs.front() {
                Some(Input::Enter(name)) => {
                    let entry = self.find_entry(name)?;
                    self.feed.inputs.pop_front();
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
        self.machine.choose(choice);
        self.turns
            .last_mut()
            .into_iter()
            .for_each(|turn| turn.taken = Some(index));
        Ok(())
    }

    fn play_turn(&mut self) -> Result<()> {
        let mut reader = Reader::default();
        self.feed.turn = self.turns.len() + 1;
        let stop = match self.machine.replay_turn(&mut self.feed, &mut reader)? {
            Stop::Paused => Stop::Fault(Fault {
                pc: self.machine.control.pc,
                kind: FaultKind::Limit(Limit::Steps),
            }),
            stop => stop,
        };
        if let Stop::Fault(mut fault) = stop {
            if fault.kind.is_runaway() {
                self.machine.reach_choices(&mut reader);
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
}
