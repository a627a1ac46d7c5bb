//! Hears one turn of a search's path, in which the game's driver runs too.

use crate::machine::play::diary::{Diary, lines_in};
use crate::machine::play::{Input, Literal};
use crate::machine::{
    Action, Ask, Decision, Event, Machine, MarkId, Moment, Observer, Pc, Piece, Value,
};
use crate::verify::{Step, Witness};

type Question = (Ask, Pc);

#[derive(Default)]
pub struct Listener {
    pub pieces: Vec<Piece>,
    pub route: Vec<MarkId>,
    diary: Diary,
    /// Each after so many lines, with the question that it answers and where that is asked.
    pub asides: Vec<(usize, Input, Option<Question>)>,
    /// The choice was only the way to the game's code.
    pub is_choice_the_games: bool,
}

impl Observer for Listener {
    const READS: bool = true;

    fn event(&mut self, event: Event) {
        if let Event::Reached(mark) = event {
            self.route.push(mark);
        }
    }

    fn piece(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }
}

impl Witness for Listener {
    fn decided(&mut self, machine: &Machine, step: Step, ask: Option<Ask>) {
        let game = &machine.program.game;
        match ask.filter(|_| step.answer != Value::Void) {
            None => {}
            Some(Ask::Entry { .. }) => {
                let entry = machine.program.entry_for(step.answer);
                entry.inspect(|entry| self.act(machine, entry.action));
            }
            Some(Ask::External(id)) if game.decisions.contains_key(&id) => {
                self.game_decided(machine, game.decisions[&id], step.answer);
            }
            Some(ask) => {
                (self.diary).note(machine, &self.pieces, (ask, step.answer), None);
                let draw = self.diary.draws.pop();
                if let Some(draw) = draw.filter(|draw| !draw.is_ignored(machine))
                    && let Some(input) = draw.input
                {
                    let after = draw.after.max(self.asides.last().map_or(0, |it| it.0));
                    self.asides.push((after, input, Some((ask, draw.pc))));
                }
            }
        }
    }
}

impl Listener {
    fn game_decided(&mut self, machine: &Machine, decision: Decision, answer: Value) {
        let program = machine.program;
        let literal = |value| Literal::of(value, program, &machine.heap);
        match decision {
            Decision::Act(action, moment) if answer == Value::Bool(true) => {
                self.is_choice_the_games |=
                    matches!(action, Action::Jump(_)) && moment == Moment::Choices;
                self.act(machine, action);
            }
            Decision::Act(..) => {}
            Decision::Argument => {
                if let Some((_, Input::Enter(_, with) | Input::Call(_, with), _)) =
                    self.asides.last_mut()
                {
                    with.push(literal(answer));
                }
            }
            Decision::Setting(jump) => {
                let index = answer.number().unwrap_or(0.0) as usize;
                let values = program.game.jumps[jump].settings[index].iter();
                let values = values
                    .map(|&(slot, to)| (program.slots[slot as usize].name.clone(), literal(to)));
                self.add(machine, Input::Set(values.collect(), Default::default()));
            }
        }
    }

    fn act(&mut self, machine: &Machine, action: Action) {
        let spec = machine.program.game.spec(action);
        let name = machine.program.sections[spec.section as usize].name.clone();
        if spec.is_fresh {
            self.add(machine, Input::Fresh);
        }
        let deed = match action {
            Action::Jump(_) => Input::Enter(name, Vec::new()),
            Action::Call(_) => Input::Call(name, Vec::new()),
        };
        self.add(machine, deed);
    }

    fn add(&mut self, machine: &Machine, input: Input) {
        (self.asides).push((lines_in(&self.pieces, machine), input, None));
    }
}
