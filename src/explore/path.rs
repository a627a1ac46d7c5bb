//! Paths, kept as a tree of the decisions that they make.
//!
//! A step names the instruction that asked, not a position among the options, so a path still
//! means something after a detour is cut out of it. Questions whose answer can't matter have no
//! step, and get the machine's default answer.

use rustc_hash::FxHashMap;

use crate::play::{Input, Literal};
use crate::vm::{
    Ask, Heap, MAX_TURN_STEPS, Machine, Observer, Op, Parked, Pc, Program, Stop, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The instruction that asked or offered, or [`Step::GAME`].
    pub at: Pc,
    /// For a choice, which of those that one instruction offered. For the game, the section that
    /// it enters, or `Void` for the top.
    pub answer: Value,
}

impl Step {
    pub const GAME: Pc = Pc::MAX;

    pub fn is_choice(self, program: &Program) -> bool {
        self.at != Self::GAME && matches!(program.op(self.at), Op::Offer(_))
    }

    /// Whether a turn begins with it.
    pub fn begins_turn(self, program: &Program) -> bool {
        self.at == Self::GAME || self.is_choice(program)
    }

    /// Whether it rests on something that nobody has said the game does.
    pub fn is_guess(self, program: &Program) -> bool {
        match self.answer {
            Value::Void => false,
            Value::Int(id) if self.at == Self::GAME => {
                let entries = &program.game.entries;
                entries
                    .binary_search_by_key(&(id as u32), |entry| entry.section)
                    .is_ok_and(|at| entries[at].is_guess)
            }
            _ => {
                matches!(program.op(self.at), Op::External(id) if !program.game.results.contains_key(&id))
            }
        }
    }

    pub fn entry(self, program: &Program) -> Option<Pc> {
        match self.answer {
            Value::Int(section) => Some(program.sections[section as usize].entry),
            _ => program.start,
        }
    }

    /// Where the choice that it takes stands, among those that the player sees.
    pub fn choice_index(self, machine: &Machine) -> Option<usize> {
        let taken = self.choice(&machine.control.offers)?;
        machine
            .choices()
            .position(|choice| std::ptr::eq(choice, taken))
    }

    /// The choice that it takes, among those on offer.
    pub fn choice(self, offers: &[Parked]) -> Option<&Parked> {
        let Value::Int(nth) = self.answer else {
            return None;
        };
        offers
            .iter()
            .filter(|offer| offer.pc == self.at)
            .nth(nth as usize)
    }
}

/// The end of a path in a [`Trail`]. Better paths sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub is_guessed: bool,
    /// The choices made, and the times that the game jumped in after the start.
    pub depth: u32,
    node: u32,
}

impl Cursor {
    pub const START: Self = Self {
        is_guessed: false,
        depth: 0,
        node: u32::MAX,
    };

    pub fn is_better_than(self, other: Self) -> bool {
        (self.is_guessed, self.depth) < (other.is_guessed, other.depth)
    }

    /// Where it stands in its trail.
    pub(super) fn index(self) -> u32 {
        self.node
    }

    pub fn is_start(self) -> bool {
        self.node == Self::START.node
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// Each step, after the one before it.
    nodes: Vec<(u32, Step)>,
}

impl Trail {
    #[inline]
    pub fn extend(&mut self, from: Cursor, step: Step, program: &Program) -> Cursor {
        self.nodes.push((from.node, step));
        Cursor {
            is_guessed: from.is_guessed || step.is_guess(program),
            depth: from.depth + u32::from(!from.is_start() && step.begins_turn(program)),
            node: self.nodes.len() as u32 - 1,
        }
    }

    pub fn add(&mut self, steps: &[Step], program: &Program) -> Cursor {
        steps.iter().fold(Cursor::START, |cursor, &step| {
            self.extend(cursor, step, program)
        })
    }

    pub fn steps(&self, cursor: Cursor) -> Vec<Step> {
        let nodes = std::iter::successors(self.nodes.get(cursor.node as usize), |node| {
            self.nodes.get(node.0 as usize)
        });
        let mut steps: Vec<Step> = nodes.map(|node| node.1).collect();
        steps.reverse();
        steps
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The cursor at each index.
    pub(super) fn cursors(&self, program: &Program) -> Vec<Cursor> {
        let (mut copy, mut cursors) = (Self::default(), Vec::with_capacity(self.nodes.len()));
        for &(parent, step) in &self.nodes {
            let from = cursors
                .get(parent as usize)
                .copied()
                .unwrap_or(Cursor::START);
            cursors.push(copy.extend(from, step, program));
        }
        cursors
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice())
    }

    /// Forgets the newest steps.
    pub(super) fn shrink(&mut self, size: usize) {
        self.nodes.truncate(size);
    }

    /// Copies a path from another trail. `copied` lets paths go on sharing their beginnings.
    pub(super) fn import(
        &mut self,
        other: &Self,
        cursor: Cursor,
        copied: &mut FxHashMap<u32, u32>,
    ) -> Cursor {
        let mut missing = Vec::new();
        let mut node = cursor.node;
        while let Some(&(parent, step)) = other
            .nodes
            .get(node as usize)
            .filter(|_| !copied.contains_key(&node))
        {
            missing.push((node, step));
            node = parent;
        }
        let mut last = copied.get(&node).copied().unwrap_or(Cursor::START.node);
        for (original, step) in missing.into_iter().rev() {
            self.nodes.push((last, step));
            last = self.nodes.len() as u32 - 1;
            copied.insert(original, last);
        }
        Cursor {
            node: last,
            ..cursor
        }
    }
}

/// Sees every decision of a replay, default answers included.
pub trait Witness: Observer {
    fn decided(&mut self, _machine: &Machine, _step: Step, _ask: Option<Ask>) {}
}

impl Witness for crate::vm::Quiet {}
impl Witness for Vec<crate::vm::Piece> {}

/// Plays one turn of a path, whose first step begins it. Steps that don't fit are passed over.
/// Once they are used up, it pauses after `patience` steps. Gives `None` if the turn can't begin.
pub fn replay_turn(
    machine: &mut Machine,
    stop: Option<Stop>,
    turn: &[Step],
    patience: u64,
    witness: &mut impl Witness,
) -> Option<Stop> {
    let (&first, mut rest) = turn.split_first()?;
    match stop {
        None | Some(Stop::Ended(_))
            if first.at == Step::GAME && (stop.is_none() || first.answer != Value::Void) =>
        {
            witness.decided(machine, first, None);
            machine.enter(first.entry(machine.program)?);
        }
        Some(Stop::Choices) => {
            let choice = first.choice(&machine.control.offers)?.clone();
            witness.decided(machine, first, None);
            machine.choose(choice);
        }
        _ => return None,
    }
    let start = machine.work();
    while machine.work() - start
        < if rest.is_empty() {
            patience
        } else {
            MAX_TURN_STEPS
        }
    {
        match machine.run(witness, 10_000) {
            Stop::Paused => {}
            Stop::Ask(ask) => {
                let at = machine.control.pc;
                let mut answer = machine.default_answer(ask);
                if let Some(index) = rest.iter().position(|step| step.at == at) {
                    answer = Some(rest[index].answer)
                        .filter(|&given| machine.allows(ask, given))
                        .unwrap_or(answer);
                    rest = &rest[index + 1..];
                }
                witness.decided(machine, Step { at, answer }, Some(ask));
                machine.answer(ask, answer);
            }
            stop => return Some(stop),
        }
    }
    Some(Stop::Paused)
}

pub fn turns<'a>(program: &'a Program, steps: &'a [Step]) -> impl Iterator<Item = &'a [Step]> {
    steps.chunk_by(|_, next| !next.begins_turn(program))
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
    /// Lines since the last decision.
    lines: u32,
    /// The last moment when the game could set a variable: before which decision, and how many
    /// lines after the one before that.
    opening: (usize, u32),
}

impl Observer for Scribe {
    fn line_ended(&mut self) -> bool {
        self.lines += 1;
        self.opening = (self.decisions.len(), self.lines);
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
                    self.lines -= after;
                }
                self.decisions
                    .insert(before, (step, Some(Input::Set(setting, after))));
                self.opening = (before + 1, 0);
                return;
            }
            Some(Ask::Number(..) | Ask::Fraction) => Some(Input::Random(number)),
            Some(Ask::Pick(_)) => Some(Input::Pick(number as u32)),
            Some(Ask::Skip) => (step.answer == Value::Bool(true)).then_some(Input::Skip),
            Some(Ask::Shuffle(..)) => Some(Input::Shuffle(number as u32)),
            Some(Ask::Item(_)) => Some(Input::ListItem(heap.catalog.full_name(number as u32))),
            Some(Ask::External(_)) => Some(Input::External(literal)),
            None if step.at == Step::GAME => {
                literal.map(|_| Input::Enter(program.sections[number as usize].name.clone()))
            }
            None => step.choice_index(machine).map(Input::Choice),
        };
        let has_only_run_top = step.at == Step::GAME
            && self
                .decisions
                .iter()
                .all(|(_, input)| matches!(input, None | Some(Input::Set(..))));
        if let (Some(Input::Enter(_)), Some(top)) = (
            &input,
            self.decisions.first_mut().filter(|_| has_only_run_top),
        ) {
            // A jump that comes first means that the top doesn't run, so here the top is named.
            top.1 = Some(Input::Enter(String::new()));
        }
        self.decisions.push((step, input));
        self.lines = 0;
        if ask.is_none() {
            self.opening = (self.decisions.len(), 0);
        }
    }
}
