//! The moment of a path at which an assertion comes out one way.

use crate::machine::play::{Input, Literal, Session};
use crate::machine::{Op, Pc, Program, SlotKind};
use crate::project::assertions::{Assertion, Check, Moment};
use crate::rules::{Repro, View};
use crate::source::Place;
use crate::verify::Cursor;

/// The first moment of a path at which an assertion comes out one way.
pub(super) struct Witness {
    pub check: Check,
    pub repro: Repro,
    pub values: Vec<(String, Literal)>,
    pub declaration: Option<Place>,
    pub needs_guess: bool,
}

pub(super) fn witness(
    view: &View,
    assertion: &Assertion,
    holds: bool,
    cursor: Cursor,
) -> Option<Witness> {
    let (mut repro, whole) = view.replay(cursor)?;
    let (program, stops) = stopping_at(view.program, &assertion.checks, holds);
    let mut session = Session::new(&program, 0);
    session.feed(repro.inputs.iter().cloned()).ok()?;
    let stopped = session.failure.as_ref()?.fault.pc;
    let check = assertion.checks[stops.iter().position(|&stop| stop == stopped)?];
    if assertion.statement.moment == Moment::Endings && !check.is_at_choice && !whole.has_ended() {
        return None;
    }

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
    let is_before_choice = check.is_at_choice && program.game.variables.is_empty();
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
    program
        .origins
        .resize(program.ops.len(), Default::default());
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
    pub(super) fn describe(&self, view: &View) -> String {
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
