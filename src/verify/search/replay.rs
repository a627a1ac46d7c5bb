//! Plays a path on the unreduced machine.

use anyhow::Result;

use super::path::{Answers, Step, turns};
use crate::machine::{Ask, MAX_TURN_STEPS, Machine, Observer, Script, Stop, Value};

/// Sees every decision of a replay, default answers included.
pub trait Witness: Observer {
    fn decided(&mut self, _machine: &Machine, _step: Step, _ask: Option<Ask>) {}
}

impl Witness for crate::machine::Quiet {}

impl Witness for Vec<crate::machine::Piece> {}

struct Follower<'a> {
    answers: Answers<'a>,
    patience: u64,
}

impl<W: Witness> Script<W> for Follower<'_> {
    fn resume(&mut self, _: &mut Machine, _: &mut W) -> Result<Option<u64>> {
        Ok(Some(if self.answers.0.is_empty() {
            self.patience
        } else {
            MAX_TURN_STEPS
        }))
    }

    fn answer(&mut self, machine: &mut Machine, witness: &mut W, ask: Ask) -> Result<Value> {
        let step = self.answers.next(machine, ask);
        witness.decided(machine, step, Some(ask));
        Ok(step.answer)
    }
}

/// Plays one turn of a path, whose first step begins it. Once its steps are used up, it pauses
/// after `patience` work. Gives `None` if the turn can't begin.
pub fn replay_turn(
    machine: &mut Machine,
    stop: Option<Stop>,
    turn: &[Step],
    patience: u64,
    witness: &mut impl Witness,
) -> Option<Stop> {
    let (&first, rest) = turn.split_first()?;
    let stop = match stop {
        None | Some(Stop::Ended(_)) => Stop::Ask(Ask::Entry {
            is_first: stop.is_none(),
        }),
        Some(stop) => stop,
    };
    first.fits(machine, stop).then_some(())?;
    if let Stop::Ask(ask) = stop {
        witness.decided(machine, first, Some(ask));
        machine.answer(ask, first.answer);
    } else {
        witness.decided(machine, first, None);
        machine.choose(first.choice(&machine.control.offers)?.clone());
    }
    let mut follower = Follower {
        answers: Answers(rest),
        patience,
    };
    machine.replay_turn(&mut follower, witness).ok()
}

/// Gives where the path leaves the machine, or `None` if it doesn't fit the story. `patience` is
/// for the last turn.
pub fn replay(
    machine: &mut Machine,
    steps: &[Step],
    patience: u64,
    witness: &mut impl Witness,
) -> Option<Stop> {
    let (mut turns, mut stop) = (turns(machine.program, steps).peekable(), None);
    while let Some(turn) = turns.next() {
        let patience = turns.peek().map_or(patience, |_| MAX_TURN_STEPS);
        stop = Some(replay_turn(machine, stop, turn, patience, witness)?);
    }
    stop
}
