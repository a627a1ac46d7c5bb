//! Writes a path down as the inputs that `play` takes.

use super::path::Step;
use super::replay::{Witness, replay};
use crate::machine::play::{Delay, Input, Literal};
use crate::machine::{
    Action, Ask, Decision, Heap, LineEnd, Machine, Moment, Observer, Program, Stop, Value,
};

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
            Some(Ask::External(id)) => match program.game.decisions.get(&id) {
                Some(&decision) => return self.game_decided(machine, step, decision, id),
                // Without a result, `play` would run the fallback.
                None if step.answer == Value::Void && program.game.overridden.contains(&id) => {
                    let stub = program.externals[id as usize].stub;
                    Some(Input::External(Some(Literal::of(stub, program, heap))))
                }
                None => Some(Input::External(literal)),
            },
            Some(Ask::Entry { .. }) => match program.entry_for(step.answer) {
                Some(entry) => return self.act(program, step, entry.action, None),
                None => None,
            },
            None => step.choice_index(machine).map(Input::Choice),
        };
        self.decisions.push((step, input));
        (self.delay, self.since_opening) = Default::default();
        if ask.is_none_or(Ask::begins_turn) {
            self.opening = (self.decisions.len(), Delay::default());
        }
    }
}

impl Scribe {
    fn game_decided(&mut self, machine: &Machine, step: Step, decision: Decision, id: u32) {
        let program = machine.program;
        let literal = |value| Literal::of(value, program, &machine.heap);
        match decision {
            Decision::Act(..) if step.answer != Value::Bool(true) => {}
            Decision::Act(action @ Action::Jump(_), Moment::Choices) => {
                // The choice was only the way to the game's code.
                self.decisions.pop();
                self.act(program, step, action, None);
            }
            Decision::Act(action, Moment::Stop) => self.act(program, step, action, None),
            Decision::Act(action, _) => self.act(program, step, action, Some(self.delay)),
            Decision::Argument => {
                let mut last = self.decisions.last_mut().and_then(|last| last.1.as_mut());
                if let Some(Input::After(_, deed)) = last {
                    last = Some(&mut **deed);
                }
                if let Some(Input::Enter(_, arguments) | Input::Call(_, arguments)) = last {
                    arguments.push(literal(match step.answer {
                        Value::Void => program.externals[id as usize].stub,
                        given => given,
                    }));
                }
            }
            Decision::Setting(jump) => {
                let index = step.answer.number().unwrap_or(0.0) as usize;
                let values = program.game.jumps[jump].settings[index].iter();
                let named = values.map(|&(slot, value)| {
                    (program.slots[slot as usize].name.clone(), literal(value))
                });
                self.decisions
                    .push((step, Some(Input::Set(named.collect(), Delay::default()))));
            }
        }
    }

    /// Without a delay, the game acts at the end of the turn.
    fn act(&mut self, program: &Program, step: Step, action: Action, mut delay: Option<Delay>) {
        let is_first = self.decisions.is_empty();
        let mut inputs = self.decisions.iter().flat_map(|decision| &decision.1);
        if inputs.all(|input| matches!(input, Input::Set(..)))
            && let Some(top) = self.decisions.first_mut()
        {
            // A jump that comes first means that the top doesn't run, so here the top is named.
            top.1 = Some(Input::enter(""));
        }
        let spec = program.game.spec(action);
        let name = program.sections[spec.section as usize].name.clone();
        let deed = match action {
            Action::Jump(_) => Input::Enter(name, Vec::new()),
            Action::Call(_) => Input::Call(name, Vec::new()),
        };
        let fresh = (spec.is_fresh && !is_first).then_some(Input::Fresh);
        for deed in fresh.into_iter().chain([deed]) {
            let timed = match delay.as_mut().map(std::mem::take) {
                Some(delay) => Input::After(delay, Box::new(deed)),
                None => deed,
            };
            self.decisions.push((step, Some(timed)));
        }
        (self.delay, self.since_opening) = Default::default();
        self.opening = (self.decisions.len(), Delay::default());
    }
}
