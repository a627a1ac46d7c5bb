//! What the game's instructions may be answered with.

use super::{Game, Op, Pc, Program, Value};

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
