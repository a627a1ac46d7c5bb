//! The one loop that plays a turn to its end, with answers that are given beforehand.

use anyhow::Result;

use super::{Ask, Machine, Observer, Stop, Value};

/// How many steps run between two looks at the turn's work.
const FUEL: u32 = 10_000;

/// Where a replay gets its answers.
pub trait Script<O> {
    /// Comes before each stretch of steps, and gives the work that the whole turn may take.
    /// `None` pauses the turn.
    fn resume(&mut self, machine: &mut Machine, observer: &mut O) -> Result<Option<u64>>;
    fn answer(&mut self, machine: &mut Machine, observer: &mut O, ask: Ask) -> Result<Value>;
}

impl Machine<'_> {
    /// Plays on until the player or the game is next. `Paused` says that the work ran out,
    /// or that the script has paused it.
    pub fn replay_turn<O: Observer>(
        &mut self,
        script: &mut impl Script<O>,
        observer: &mut O,
    ) -> Result<Stop> {
        let start = self.work();
        loop {
            let Some(most) = script.resume(self, observer)? else {
                return Ok(Stop::Paused);
            };
            match self.run(observer, FUEL) {
                Stop::Ask(ask) if ask.begins_turn() => return Ok(Stop::Ask(ask)),
                Stop::Paused | Stop::Ask(_) if self.work() - start > most => {
                    return Ok(Stop::Paused);
                }
                Stop::Paused => {}
                Stop::Ask(ask) => {
                    let answer = script.answer(self, observer, ask)?;
                    self.answer_aloud(ask, answer, observer);
                }
                stop => return Ok(stop),
            }
        }
    }
}
