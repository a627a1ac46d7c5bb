//! The questions that a story puts to chance and to the game, and their answers.

use super::{Machine, Observer, Quiet, Variable};
use crate::machine::{
    Action, Domain, FaultKind, FrameKind, ItemId, List, ListId, Piece, Slot, Type, Value, truth,
};

/// How many of a shuffle's branches one slot keeps track of.
const BRANCHES_PER_SLOT: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    /// A number from the first to the second.
    Number(i32, i32),
    /// A float from 0 to [`Ask::MAX_FRACTION`].
    Fraction,
    /// The index of one that holds, among so many conditions on top of the stack.
    Pick(u32),
    /// An item of this list, by its id as an `Int`.
    Item(ListId),
    /// The index of a branch that this round hasn't used.
    Shuffle(Slot, u32),
    /// Whether the game goes on, although no choice can be taken.
    Skip,
    /// `Void` for the top, or the index of one of the game's entries.
    Entry { is_first: bool },
    /// A result, or `Void` to run the fallback or give the stub.
    External(u32),
    /// What the game has set this variable to since the last line, or `Void` if it hasn't.
    Variable(Slot),
}

impl Ask {
    pub const MAX_FRACTION: f32 = 1.0_f32.next_down();

    /// Whether the answer begins a turn, as a choice does, and so leaves nothing but the variables.
    pub fn begins_turn(self) -> bool {
        matches!(self, Self::Entry { .. })
    }

    pub fn number(low: Value, high: Value) -> Result<Self, FaultKind> {
        match (low, high) {
            (Value::Int(low), Value::Int(high))
                if (0..i64::from(i32::MAX)).contains(&(i64::from(high) - i64::from(low))) =>
            {
                Ok(Self::Number(low, high))
            }
            _ => Err(FaultKind::BadRandom(low, high)),
        }
    }

    /// The slots that a shuffle keeps its round in: a bit for each branch that it has used, and in
    /// the last, how many it has drawn.
    pub fn shuffle_slots(first: Slot, branches: u32) -> std::ops::Range<Slot> {
        first..first + branches.div_ceil(BRANCHES_PER_SLOT) + 1
    }
}

impl Machine<'_> {
    /// The branches that a shuffle may show next.
    pub fn unused_branches(&self, first: Slot, branches: u32) -> impl Iterator<Item = u32> + '_ {
        (0..branches).filter(move |branch| {
            self.used_bits(first + branch / BRANCHES_PER_SLOT) >> (branch % BRANCHES_PER_SLOT) & 1
                == 0
        })
    }

    /// The members that a pick may take.
    pub(super) fn eligible(&self, members: u32) -> impl Iterator<Item = i32> + '_ {
        let stack = &self.control.stack;
        (0..)
            .zip(&stack[stack.len() - members as usize..])
            .filter(|&(_, &condition)| truth(condition, &self.heap) == Ok(true))
            .map(|(member, _)| member)
    }

    /// The only type that the game's answer may have.
    pub fn fixed_type(&self, ask: Ask) -> Option<Type> {
        match ask {
            Ask::External(id) => self.program.externals[id as usize].returns,
            Ask::Variable(slot) => self.program.fixed_type(slot),
            _ => None,
        }
    }

    fn may_enter(&self, is_first: bool, answer: Value) -> bool {
        // Whatever is entered begins with the game's calls, so none has to come before it.
        self.program.entry_for(answer).map_or(is_first, |entry| {
            let is_resumed = self.program.resumption.is_some();
            !(is_first && (is_resumed || matches!(entry.action, Action::Call(_))))
                && entry
                    .spent
                    .is_none_or(|slot| self.slots.get(slot) != Value::Bool(true))
        })
    }

    fn used_bits(&self, slot: Slot) -> i32 {
        match self.slots.get(slot) {
            Value::Int(bits) => bits,
            _ => 0,
        }
    }

    /// The answer that a path gives where it names none.
    pub fn default_answer(&self, ask: Ask) -> Value {
        match ask {
            Ask::Number(low, _) => Value::Int(low),
            Ask::Fraction => Value::float(0.0),
            Ask::Skip => Value::Bool(false),
            Ask::Pick(members) => Value::Int(self.eligible(members).next().unwrap_or(0)),
            Ask::Item(id) => Value::Int(self.heap.list(id).items[0] as i32),
            Ask::Shuffle(slot, branches) => {
                Value::Int(self.unused_branches(slot, branches).next().unwrap_or(0) as i32)
            }
            Ask::External(id) => match self.program.game.results.get(&id) {
                Some(Domain::OneOf(values)) => values[0],
                Some(&Domain::Ints(low, _)) => Value::Int(low),
                Some(&Domain::Floats(low, _)) => Value::float(low),
                Some(Domain::Anything) | None => Value::Void,
            },
            Ask::Variable(_) | Ask::Entry { .. } => Value::Void,
        }
    }

    /// Every answer to a question that has a list of them.
    pub fn answers(&self, ask: Ask) -> Box<dyn Iterator<Item = Value> + '_> {
        let number = |number: u32| Value::Int(number as i32);
        match ask {
            Ask::Number(low, high) => Box::new((low..=high).map(Value::Int)),
            Ask::Item(id) => Box::new(self.heap.list(id).items.iter().copied().map(number)),
            Ask::Shuffle(slot, branches) => {
                Box::new(self.unused_branches(slot, branches).map(number))
            }
            Ask::Pick(members) => Box::new(self.eligible(members).map(Value::Int)),
            Ask::Entry { is_first } => {
                let entries = (0..self.program.game.entries.len() as u32).map(number);
                let top = self.program.start.map(|_| Value::Void);
                Box::new(
                    top.into_iter()
                        .chain(entries)
                        .filter(move |&answer| self.may_enter(is_first, answer)),
                )
            }
            Ask::Fraction | Ask::Skip | Ask::External(_) | Ask::Variable(_) => {
                Box::new(std::iter::empty())
            }
        }
    }

    /// A fair draw. The game's functions give their default.
    pub fn random_answer(&self, ask: Ask, random: &mut fastrand::Rng) -> Value {
        match ask {
            Ask::Number(low, high) => Value::Int(random.i32(low..=high)),
            Ask::Fraction => Value::float(random.f32().min(Ask::MAX_FRACTION)),
            _ => random
                .choice(self.answers(ask).collect::<Vec<_>>())
                .unwrap_or(self.default_answer(ask)),
        }
    }

    pub fn allows(&self, ask: Ask, answer: Value) -> bool {
        match (ask, answer) {
            (Ask::Number(low, high), Value::Int(number)) => (low..=high).contains(&number),
            (Ask::Item(id), Value::Int(item)) => self.heap.list(id).has(item as ItemId),
            (Ask::Shuffle(slot, branches), Value::Int(branch)) => self
                .unused_branches(slot, branches)
                .any(|unused| unused as i32 == branch),
            (Ask::Fraction, Value::Float(bits)) => {
                (0.0..=Ask::MAX_FRACTION).contains(&f32::from_bits(bits))
            }
            (Ask::Pick(members), Value::Int(member)) => {
                self.eligible(members).any(|eligible| eligible == member)
            }
            (Ask::Entry { is_first }, _) => self.may_enter(is_first, answer),
            (Ask::Skip, Value::Bool(_)) | (Ask::External(_) | Ask::Variable(_), Value::Void) => {
                true
            }
            (Ask::External(_) | Ask::Variable(_), _) => self
                .fixed_type(ask)
                .is_none_or(|kind| kind == self.program.adopt(answer).kind()),
            _ => false,
        }
    }

    pub fn answer(&mut self, ask: Ask, answer: Value) {
        self.answer_aloud(ask, answer, &mut Quiet);
    }

    /// Completes the instruction that asked, with an answer that it [`allows`](Self::allows).
    pub fn answer_aloud(&mut self, ask: Ask, answer: Value, observer: &mut impl Observer) {
        let pc = self.control.pc;
        let result = match (ask, answer) {
            (Ask::Item(_), Value::Int(item)) => self.heap.add_list(List::of([item as ItemId])),
            (Ask::Shuffle(slot, branches), Value::Int(branch)) => {
                self.use_branch(slot, branches, branch as u32);
                answer
            }
            (Ask::External(id), Value::Void) => {
                let external = &self.program.externals[id as usize];
                if let Some(fallback) = external.fallback {
                    self.control.pc = fallback;
                    return self.push_frame(FrameKind::Function, pc + 1, observer);
                }
                external.stub
            }
            (Ask::External(_), _) => self.program.adopt(answer),
            (Ask::Entry { .. }, _) => return self.enter(self.program.entry(answer).unwrap_or(pc)),
            (Ask::Skip, Value::Bool(true)) => {
                observer.piece(Piece::Skip);
                answer
            }
            (Ask::Variable(slot), _) => {
                if answer != Value::Void {
                    self.set_variable(slot, answer);
                }
                return self.control.settled.push(slot);
            }
            _ => answer,
        };
        let (popped, _) = self.program.op(pc).stack_effect(self.program);
        let stack = &mut self.control.stack;
        stack.truncate(stack.len() - popped);
        stack.push(result);
        self.control.pc = pc + 1;
    }

    /// Sets a variable as the game does.
    pub fn set_variable(&mut self, slot: Slot, value: Value) {
        let value = self.assigned(Variable::Slot(slot), self.program.adopt(value));
        self.slots.set(slot, value);
    }

    fn use_branch(&mut self, first: Slot, branches: u32, branch: u32) {
        let slot = first + branch / BRANCHES_PER_SLOT;
        let bits = self.used_bits(slot) | 1 << (branch % BRANCHES_PER_SLOT);
        self.slots.set(slot, Value::Int(bits));
        let count = Ask::shuffle_slots(first, branches).end - 1;
        let drawn = self.used_bits(count) + 1;
        self.slots.set(count, Value::Int(drawn));
        if drawn as u32 == branches {
            for slot in Ask::shuffle_slots(first, branches) {
                self.slots.set(slot, Value::Int(0));
            }
        }
    }
}
