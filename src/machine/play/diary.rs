//! What a playthrough asked of chance and the game, and where it went, for telling it afterwards.

use super::{Input, Literal};
use crate::machine::{Ask, Domain, Machine, MarkId, Op, Pc, Piece, Value, compose};

/// A turn that never finishes may draw for ever.
const MAX_DRAWS_A_TURN: usize = 10_000;
/// Finding a draw's place among the lines takes as long as the turn did so far.
const MAX_PLACED_A_TURN: usize = 100;
/// A draw with more outcomes has none listed.
const MAX_OUTCOMES: usize = 40;

#[derive(Default)]
pub struct Diary {
    pub draws: Vec<Draw>,
    /// The lines and sections that were reached, in order.
    pub route: Vec<MarkId>,
    drawn_this_turn: usize,
}

pub struct Draw {
    pub ask: Ask,
    pub pc: Pc,
    /// What says so in a list of inputs. Declining to skip has none.
    pub input: Option<Input>,
    /// Every input that would fit, if they are few.
    pub outcomes: Vec<Input>,
    /// How many of the turn's lines came before it.
    pub after: usize,
    /// If no input gave it, how many of those were still waiting.
    pub unlisted_before: Option<usize>,
}

impl Diary {
    pub fn note(
        &mut self,
        machine: &Machine,
        pieces: &[Piece],
        (ask, answer): (Ask, Value),
        unlisted_before: Option<usize>,
    ) {
        let after = match self.drawn_this_turn {
            ..MAX_PLACED_A_TURN => lines_in(pieces, machine),
            MAX_DRAWS_A_TURN.. => return,
            _ => self.draws.last().map_or(0, |last| last.after),
        };
        self.drawn_this_turn += 1;
        let results = &machine.program.game.results;
        let outcomes: Vec<Value> = match ask {
            Ask::External(id) => match results.get(&id) {
                Some(Domain::OneOf(values)) => values.clone(),
                _ => Vec::new(),
            },
            _ => machine.answers(ask).take(MAX_OUTCOMES + 1).collect(),
        };
        let listed = outcomes.iter().filter(|_| outcomes.len() <= MAX_OUTCOMES);
        self.draws.push(Draw {
            ask,
            pc: machine.control.pc,
            input: input_for(machine, ask, answer),
            outcomes: (listed.filter_map(|&it| input_for(machine, ask, it))).collect(),
            after,
            unlisted_before,
        });
    }

    pub fn end_turn(&mut self, route: &[MarkId]) {
        self.route.extend(route);
        self.drawn_this_turn = 0;
    }
}

impl Draw {
    /// Whether the story drops what the game's function gives.
    pub fn is_ignored(&self, machine: &Machine) -> bool {
        matches!(self.ask, Ask::External(_)) && machine.program.op(self.pc + 1) == Op::Pop
    }
}

/// How many whole lines a turn has written.
pub fn lines_in(pieces: &[Piece], machine: &Machine) -> usize {
    let lines = compose(pieces, machine.program, &machine.heap).lines;
    let is_open = |text: &str| machine.program.verbatim.is_none() && !text.ends_with('\n');
    lines.len() - usize::from(lines.last().is_some_and(|last| is_open(&last.text)))
}

fn input_for(machine: &Machine, ask: Ask, answer: Value) -> Option<Input> {
    let number = answer.number().unwrap_or(0.0);
    let literal = || Literal::of(answer, machine.program, &machine.heap);
    match ask {
        Ask::Number(..) | Ask::Fraction => Some(Input::Random(number)),
        Ask::Pick(_) => Some(Input::Pick(number as u32)),
        Ask::Shuffle(..) => Some(Input::Shuffle(number as u32)),
        Ask::Item(_) => Some(Input::ListItem(
            machine.heap.catalog.full_name(number as u32),
        )),
        Ask::Skip => (answer == Value::Bool(true)).then_some(Input::Skip),
        Ask::External(_) => Some(Input::External((answer != Value::Void).then(literal))),
        Ask::Variable(slot) => (answer != Value::Void).then(|| {
            let name = machine.program.slots[slot as usize].name.clone();
            Input::Set(vec![(name, literal())], Default::default())
        }),
        Ask::Entry { .. } => None,
    }
}
