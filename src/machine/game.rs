//! What the game around a story may do to it.

use std::collections::BTreeMap;

use super::{Op, Pc, Program, SectionId, Slot, Value};

#[derive(Clone, Debug, Default)]
pub struct Game {
    /// Where it may jump at the start, and whenever the story has stopped. Sorted by section.
    pub entries: Vec<Entry>,
    /// The variables that it may set after any line.
    pub variables: BTreeMap<Slot, Domain>,
    /// What its functions return, by index into the program's externals. Others may return anything.
    pub results: BTreeMap<u32, Domain>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub section: SectionId,
    /// Nobody said that the game jumps here.
    pub is_guess: bool,
}

/// The values that the game may supply.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Never empty.
    OneOf(Vec<Value>),
    Ints(i32, i32),
    Floats(f32, f32),
    Anything,
}

impl Program {
    /// The answers that [`Op::Enter`] takes: `Void` for the top, and the number of each section.
    pub fn entry_answers(&self, is_first: bool) -> impl Iterator<Item = Value> + '_ {
        let top = self.start.filter(|_| is_first).map(|_| Value::Void);
        let entries = self.game.entries.iter();
        (top.into_iter()).chain(entries.map(|entry| Value::Int(entry.section as i32)))
    }

    /// Where such an answer leads.
    pub fn entry(&self, answer: Value) -> Option<Pc> {
        match answer {
            Value::Int(section) => Some(self.sections[section as usize].entry),
            _ => self.start,
        }
    }

    /// Where the game may jump in.
    pub fn entries(&self) -> impl Iterator<Item = Pc> + '_ {
        self.entry_answers(false)
            .filter_map(|answer| self.entry(answer))
    }

    /// Whether an answer to the instruction at `pc` is one that nobody has said the game gives.
    #[inline]
    pub fn is_guess(&self, pc: Pc, answer: Value) -> bool {
        let Game {
            entries, results, ..
        } = &self.game;
        match (self.op(pc), answer) {
            (Op::Enter, Value::Int(id)) => entries
                .binary_search_by_key(&(id as u32), |entry| entry.section)
                .is_ok_and(|at| entries[at].is_guess),
            (Op::External(id), _) => answer != Value::Void && !results.contains_key(&id),
            _ => false,
        }
    }
}
