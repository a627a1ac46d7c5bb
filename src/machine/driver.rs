//! What the game's instructions may be answered with.

use super::{Entry, Op, Pc, Program, SectionId, Slot, SlotKind, Value};

impl Program {
    /// What an answer to [`Op::Enter`] means. `Void` is the top, and no entry.
    pub fn entry_for(&self, answer: Value) -> Option<&Entry> {
        match answer {
            Value::Int(index) => self.game.entries.get(index as usize),
            _ => None,
        }
    }

    /// Where such an answer leads.
    pub fn entry(&self, answer: Value) -> Option<Pc> {
        self.entry_for(answer).map(|entry| entry.pc).or(self.start)
    }

    /// Where the game may go while the story stands still.
    pub fn entries(&self) -> impl Iterator<Item = Pc> + '_ {
        self.game.entries.iter().map(|entry| entry.pc)
    }

    /// Where a call by the game begins. Unlike a jump, it takes no turn.
    pub fn callee(&self, function: SectionId) -> Pc {
        let entry = self.sections[function as usize].entry;
        entry + Pc::from(self.op(entry) == Op::NextTurn)
    }

    /// The slots that a fresh story starts anew.
    pub fn forgotten_slots(&self) -> impl Iterator<Item = Slot> + '_ {
        let is_forgotten = |&slot: &Slot| {
            !matches!(
                self.slots[slot as usize].kind,
                SlotKind::Summary | SlotKind::Game
            ) && self.given_origins != Some(slot)
                && !self.game.carried.contains(&slot)
        };
        (0..self.slots.len() as Slot).filter(is_forgotten)
    }

    /// The functions that the story expects of the game, with their numbers.
    pub fn story_externals(&self) -> impl Iterator<Item = (u32, &super::External)> + Clone {
        let all = (0..).zip(&self.externals);
        all.filter(|(id, _)| !self.game.decisions.contains_key(id))
    }

    /// Whether an answer to the instruction at `pc` is one that nobody has said the game gives.
    #[inline]
    pub fn is_guess(&self, pc: Pc, answer: Value) -> bool {
        let game = &self.game;
        match self.op(pc) {
            _ if answer == Value::Void => false,
            Op::Enter => (self.entry_for(answer)).is_some_and(|it| game.spec(it.action).is_guess()),
            Op::External(id) => !game.results.contains_key(&id),
            Op::Load(slot) => game.guessed.contains(&slot),
            // These ask about a variable too, but don't say which.
            Op::LoadTemp(_) | Op::Newline | Op::HasControl(_) => !game.guessed.is_empty(),
            _ => false,
        }
    }
}
