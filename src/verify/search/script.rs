//! Plays a path that has been changed, and so may no longer fit: it skips the turns that don't, and
//! plays at random until one does again.

use super::Step;
use super::player::{Halt, Player};
use crate::machine::{Op, Value};
use crate::verify::tuning::*;

/// As an answer, stands for any option.
pub const ANY: Value = Value::Unset;

pub struct Script<'s> {
    left: &'s [Vec<Step>],
    /// The turns since one fitted.
    improvised: usize,
    options: Vec<Step>,
}

impl<'s> Script<'s> {
    pub fn new(turns: &'s [Vec<Step>]) -> Self {
        Self {
            left: turns,
            improvised: 0,
            options: Vec::new(),
        }
    }

    /// Whether the last turn was made up.
    pub fn is_improvising(&self) -> bool {
        self.improvised > 0
    }

    /// Gives the steps that were taken, unless play is over.
    pub fn play_turn(
        &mut self,
        player: &mut Player,
        random: &mut fastrand::Rng,
    ) -> Option<Vec<Step>> {
        let mut wanted = self.next_turn(player)?;
        let (mut steps, mut draws) = (Vec::new(), 0);
        while !player.is_spent() && !player.is_at_max_depth() {
            let index = match player.halt {
                Halt::Choices => (!wanted.is_empty()).then_some(0),
                _ => wanted
                    .iter()
                    .position(|step| step.at == player.machine.control.pc),
            };
            let fits = |step: &Step| match player.halt {
                _ if step.answer == ANY
                    || !player.setting.guesses && step.is_guess(player.setting.program) =>
                {
                    false
                }
                Halt::Ask(ask) => player.machine.allows(ask, step.answer),
                _ => true,
            };
            let step = index.map(|index| wanted[index]).filter(fits);
            wanted = &wanted[index.map_or(0, |index| index + 1)..];
            let step = step.or_else(|| player.random_option(&mut self.options, random))?;
            player.take(step);
            player.finds.states += 1;
            steps.push(step);
            player.watch_draws(&mut draws).then_some(())?;
            if draws == 0 {
                return Some(steps);
            }
        }
        None
    }

    /// The first turn that can be played here, or one without steps to make up. None of a later run
    /// can be played until this run has stopped.
    fn next_turn(&mut self, player: &mut Player) -> Option<&'s [Step]> {
        let is_entry = |turn: &[Step]| player.setting.program.op(turn[0].at) == Op::Enter;
        let fits = |turn: &[Step]| match turn[0].answer {
            ANY => {
                is_entry(turn)
                    || player.can_take(Step {
                        answer: Value::Int(0),
                        ..turn[0]
                    })
            }
            _ => player.can_take(turn[0]),
        };
        let mut turns = self.left.iter();
        let found = match player.halt {
            Halt::Choices => (turns.take(MAX_TURNS_SKIPPED))
                .take_while(|turn| !is_entry(turn))
                .position(|turn| fits(turn)),
            _ => Some(turns.position(|turn| is_entry(turn) && fits(turn))?),
        };
        player.finds.work += 20 + 3 * found.unwrap_or(MAX_TURNS_SKIPPED) as u64;
        let Some(found) = found else {
            self.improvised += 1;
            let most = match self.left {
                [] => MAX_TURNS_PAST_A_PATH,
                _ => MAX_TURNS_OFF_A_PATH,
            };
            return (self.improvised <= most).then_some(&[]);
        };
        let turn = &self.left[found];
        (self.left, self.improvised) = (&self.left[found + 1..], 0);
        Some(turn)
    }
}
