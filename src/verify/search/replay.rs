//! Plays a path on the unreduced machine, and writes it down as the inputs that `play` takes.

use anyhow::Result;

use super::path::{Answers, Step, turns};
use crate::machine::play::{Delay, Input, Literal};
use crate::machine::{
    Ask, Heap, LineEnd, MAX_TURN_STEPS, Machine, Observer, Program, Script, Stop, Value,
};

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
    fn resume(&mut self, _: &mut Machine, _: &mut W) -> Result<u64> {
        Ok(if self.answers.0.is_empty() {
            self.patience
        } else {
            MAX_TURN_STEPS
        })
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

/// The path as `play` takes it, with every draw and call to the game spelled out.
pub fn to_inputs(program: &Program, heap: &Heap, steps: &[Step], patience: u64) -> Vec<Input> {
    let mut scribe = Scribe::default();
    let mut machine = Machine::with_heap(program, heap.clone());
    let stop = replay(&mut machine, steps, patience, &mut scribe);
    if stop == Some(Stop::Paused) {
        // What a turn that never finishes draws after its last decision makes no difference.
        let needed = scribe
            .decisions
            .iter()
            .enumerate()
            .filter(|(_, decision)| Some(&decision.0) == steps.last());
        let same_before = steps
            .iter()
            .filter(|step| Some(*step) == steps.last())
            .count();
        let last = needed
            .take(same_before)
            .last()
            .map_or(usize::MAX, |(index, _)| index + 1);
        scribe.decisions.truncate(last);
    }
    scribe
        .decisions
        .into_iter()
        .filter_map(|decision| decision.1)
        .collect()
}

#[derive(Default)]
struct Scribe {
    decisions: Vec<(Step, Option<Input>)>,
    /// Since the last decision, and since the last opening if that came after it.
    delay: Delay,
    since_opening: Delay,
    /// The last moment when the game could set a variable: before which decision, and how long
    /// after the one before that.
    opening: (usize, Delay),
}

impl Observer for Scribe {
    fn line_ended(&mut self, end: LineEnd, is_opening: bool) -> bool {
        self.delay.extend(end);
        self.since_opening.extend(end);
        if is_opening {
            self.opening = (self.decisions.len(), self.delay);
            self.since_opening = Delay::default();
        }
        false
    }
}

impl Witness for Scribe {
    fn decided(&mut self, machine: &Machine, step: Step, ask: Option<Ask>) {
        let (program, heap) = (machine.program, &machine.heap);
        let literal = Some(step.answer)
            .filter(|&answer| answer != Value::Void)
            .map(|answer| Literal::of(answer, program, heap));
        let number = step.answer.number().unwrap_or(0.0);
        let input = match ask {
            Some(Ask::Variable(slot)) => {
                let Some(literal) = literal else { return };
                let setting = vec![(program.slots[slot as usize].name.clone(), literal)];
                let (before, after) = self.opening;
                if before == self.decisions.len() {
                    self.delay = self.since_opening;
                }
                self.decisions
                    .insert(before, (step, Some(Input::Set(setting, after))));
                self.opening = (before + 1, Delay::default());
                return;
            }
            Some(Ask::Number(..) | Ask::Fraction) => Some(Input::Random(number)),
            Some(Ask::Pick(_)) => Some(Input::Pick(number as u32)),
            Some(Ask::Skip) => (step.answer == Value::Bool(true)).then_some(Input::Skip),
            Some(Ask::Shuffle(..)) => Some(Input::Shuffle(number as u32)),
            Some(Ask::Item(_)) => Some(Input::ListItem(heap.catalog.full_name(number as u32))),
            Some(Ask::External(_)) => Some(Input::External(literal)),
            Some(Ask::Entry { .. }) => {
                literal.map(|_| Input::Enter(program.sections[number as usize].name.clone()))
            }
            None => step.choice_index(machine).map(Input::Choice),
        };
        let has_only_run_top = matches!(input, Some(Input::Enter(_)))
            && self
                .decisions
                .iter()
                .all(|(_, input)| matches!(input, None | Some(Input::Set(..))));
        if let Some(top) = self.decisions.first_mut().filter(|_| has_only_run_top) {
            // A jump that comes first means that the top doesn't run, so here the top is named.
            top.1 = Some(Input::Enter(String::new()));
        }
        self.decisions.push((step, input));
        (self.delay, self.since_opening) = Default::default();
        if ask.is_none_or(Ask::begins_turn) {
            self.opening = (self.decisions.len(), Delay::default());
        }
    }
}
