//! Answers a story's questions from a list of inputs. Where they don't fit, a seeded draw does.

use std::collections::{BTreeSet, VecDeque};

use anyhow::{Context, Result, bail, ensure};

use super::input::{Delay, Input, Literal, find_item};
use crate::machine::{
    Ask, Event, LineEnd, MAX_TURN_STEPS, Machine, MarkId, Observer, Pc, Piece, Script, Slot, Value,
};
use crate::source::{closest_name, did_you_mean};

#[derive(Default)]
pub struct Feed {
    pub inputs: VecDeque<Input>,
    /// The game's functions that were called, in order.
    pub externals: Vec<u32>,
    /// The draws that no input gave.
    pub drawn: Vec<Input>,
    /// The steps that a turn may take once the inputs are used up.
    pub patience: u64,
    /// The number of the turn, for messages.
    pub turn: usize,
    /// Kept only for a caller who asks for it.
    pub diary: Option<super::diary::Diary>,
    random: fastrand::Rng,
    /// The game is calling a function, so its next move has to wait.
    pub is_calling: bool,
    /// What the game is about to do, and when.
    pending: VecDeque<(Pending, Delay)>,
}

enum Pending {
    Set(Vec<(Slot, Value)>),
    Move(Input),
}

#[derive(Default)]
pub struct Reader {
    pub pieces: Vec<Piece>,
    pub reached: BTreeSet<MarkId>,
    pub warnings: BTreeSet<Pc>,
    pub route: Vec<MarkId>,
    counts_lines: bool,
    line_end: Option<LineEnd>,
}

impl Observer for Reader {
    const READS: bool = true;
    const ASKS_GAME: bool = false;

    fn event(&mut self, event: Event) {
        if let Event::Reached(mark) = event {
            self.route.push(mark);
        }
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

impl Feed {
    pub fn new(seed: u64) -> Self {
        Self {
            patience: MAX_TURN_STEPS,
            random: fastrand::Rng::with_seed(seed),
            ..Self::default()
        }
    }

    /// Takes in what the game does after a delay, and makes the settings that are due.
    pub fn take_settings(&mut self, machine: &mut Machine) -> Result<()> {
        loop {
            self.pending.push_back(match self.inputs.front() {
                Some(Input::Set(values, after)) => {
                    (Pending::Set(resolve(values, machine)?), *after)
                }
                Some(Input::After(after, deed)) => (Pending::Move((**deed).clone()), *after),
                _ => break,
            });
            self.inputs.pop_front();
        }
        while let Some((Pending::Set(values), _)) = self.pending.pop_front_if(|(what, after)| {
            matches!(what, Pending::Set(_)) && *after == Delay::default()
        }) {
            values
                .into_iter()
                .for_each(|(slot, value)| machine.set_variable(slot, value));
        }
        Ok(())
    }

    /// Makes a move the next that is due.
    pub fn put_back(&mut self, deed: Input) {
        self.pending
            .push_front((Pending::Move(deed), Delay::default()));
    }

    /// The move that the game has been waiting to make, if its time has come or the turn `is_over`.
    pub fn due_move(&mut self, is_over: bool) -> Option<Input> {
        let is_due = |(what, after): &mut (Pending, Delay)| {
            matches!(what, Pending::Move(_)) && (is_over || *after == Delay::default())
        };
        match self.pending.pop_front_if(is_due)?.0 {
            Pending::Move(input) => Some(input),
            Pending::Set(_) => None,
        }
    }
}

fn resolve(values: &[(String, Literal)], machine: &mut Machine) -> Result<Vec<(Slot, Value)>> {
    let program = machine.program;
    let resolve = |(name, literal): &(String, Literal)| {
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
        let value = literal.to_value(program, &mut machine.heap)?;
        if let Some(kind) = program
            .fixed_type(slot)
            .filter(|&kind| kind != value.kind())
        {
            bail!(
                "`{name}` holds {}, so it can't be set to {literal}",
                kind.describe_plainly()
            );
        }
        Ok((slot, value))
    };
    values.iter().map(resolve).collect()
}

impl Script<Reader> for Feed {
    fn resume(&mut self, machine: &mut Machine, reader: &mut Reader) -> Result<Option<u64>> {
        if let Some(end) = reader.line_end.take() {
            self.pending[0].1.pass(end);
        }
        self.take_settings(machine)?;
        reader.counts_lines = !self.pending.is_empty();
        let is_due = self
            .pending
            .front()
            .is_some_and(|next| next.1 == Delay::default());
        let is_done = self.inputs.is_empty() && self.pending.is_empty();
        Ok((self.is_calling || !is_due).then_some(if is_done {
            self.patience
        } else {
            MAX_TURN_STEPS
        }))
    }

    fn answer(&mut self, machine: &mut Machine, reader: &mut Reader, ask: Ask) -> Result<Value> {
        if let Ask::External(id) = ask {
            // The inputs spell out what the game does, so its driver does nothing.
            if machine.program.game.decisions.contains_key(&id) {
                return Ok(machine.default_answer(ask));
            }
            self.externals.push(id);
        }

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
            _ => {
                let answer = machine.random_answer(ask, &mut self.random);
                self.drawn.extend(match (ask, answer) {
                    (Ask::Number(..), Value::Int(number)) => Some(Input::Random(number.into())),
                    (Ask::Shuffle(..), Value::Int(branch)) => Some(Input::Shuffle(branch as u32)),
                    (Ask::Item(_), Value::Int(item)) => {
                        Some(Input::ListItem(machine.heap.catalog.full_name(item as u32)))
                    }
                    _ => None,
                });
                if let Some(diary) = &mut self.diary {
                    let waiting = Some(self.inputs.len());
                    diary.note(machine, &reader.pieces, (ask, answer), waiting);
                }
                return Ok(answer);
            }
        };
        self.inputs.pop_front();
        // A runtime that is reset keeps the origins that its empty lists took on, so it can draw any item.
        ensure!(
            matches!(ask, Ask::Item(_)) || machine.allows(ask, given),
            "an input in turn {} doesn't fit: {}",
            self.turn,
            describe(ask, machine)
        );
        if let Some(diary) = &mut self.diary {
            diary.note(machine, &reader.pieces, (ask, given), None);
        }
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
