//! Stops a dear method that keeps failing on this story, so that its work goes to the others or is saved.

use crate::machine::Event;
use crate::verify::search::knowledge::Knowledge;
use crate::verify::tuning::*;

#[derive(Clone, Copy)]
pub enum Method {
    /// A check of a branch, after the first.
    Recheck,
    /// A directed search and a proof, after the first few.
    LongAttempt,
}

pub struct Credit {
    /// For each method, the work that it may still spend in vain.
    left: [i64; 2],
    /// What this round has been given.
    lent: Vec<(Method, Event, u64)>,
}

impl Credit {
    pub fn new(work: u64) -> Self {
        Self {
            left: [work.try_into().unwrap_or(i64::MAX); 2],
            lent: Vec::new(),
        }
    }

    pub fn allows(&self, method: Method) -> bool {
        self.left[method as usize] > 0
    }

    pub fn lend(&mut self, method: Method, gate: Event, work: u64) {
        let left = &mut self.left[method as usize];
        *left = left.saturating_sub_unsigned(work);
        self.lent.push((method, gate, work));
    }

    /// Each gate that the round has decided earns its method more tries.
    pub fn settle(&mut self, knowledge: &Knowledge) {
        for (method, _, work) in self.lent.drain(..).filter(|it| !knowledge.is_open(it.1)) {
            let left = &mut self.left[method as usize];
            *left = left.saturating_add_unsigned(work.saturating_mul(TRIES_EARNED));
        }
    }
}
