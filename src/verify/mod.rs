//! Decides which events a story can bring about: by a path that shows one, or a proof that none
//! does. Knows nothing of files or printing.
//!
//! The work is cut into tasks that share nothing and count their own effort, and their results are
//! merged in a fixed order. So the outcome is the same on any machine and any number of threads.

pub mod analysis;
pub mod odds;
mod proof;
mod rounds;
mod search;
#[cfg(test)]
pub mod tests;
mod tuning;

use std::collections::BTreeMap;

pub use self::search::knowledge::Find;
pub use self::search::path::{Cursor, Step, Trail};
pub use self::search::replay::{Witness, replay_turn};
pub use self::search::scribe::to_inputs;
use crate::machine::{Cfg, Event, Events, FaultKind, Heap, Pc, Program};
use crate::verify::analysis::abstract_interpretation::Precision;
use crate::verify::analysis::{Branch, Facts, Reductions};

/// Every bound of a search.
#[derive(Clone, Debug)]
pub struct Request {
    /// The most choices on a path.
    pub max_depth: Option<u32>,
    /// The most states to play. The work allowed for proofs and long turns grows with it.
    pub max_states: u64,
    /// Whether to look for shorter paths to what was found.
    pub shortens: bool,
    pub jobs: usize,
    /// Decide only whether one of these can happen.
    pub only: Option<Vec<Event>>,
    pub methods: Methods,
}

/// Each can be switched off, so that tests can hold it against plain search.
#[derive(Clone, Copy, Debug)]
pub struct Methods {
    pub reductions: Reductions,
    /// Prove things on smaller stories.
    pub proofs: bool,
    /// Prove things on sets of states.
    pub symbolic: bool,
    /// Play every state.
    pub exhaustive_search: bool,
    /// What the first analysis starts with.
    pub precision: Precision,
}

impl Default for Methods {
    fn default() -> Self {
        Self {
            reductions: Reductions {
                liveness: true,
                caps: true,
            },
            proofs: true,
            symbolic: true,
            exhaustive_search: true,
            precision: Precision::Full,
        }
    }
}

pub struct Outcome {
    /// What some path has shown.
    pub seen: Events,
    /// What isn't ruled out, which includes what was seen.
    pub possible: Events,
    /// The best path to each thing that was found.
    pub paths: BTreeMap<Find, Cursor>,
    pub trail: Trail,
    /// How each faulty instruction fails.
    pub faults: BTreeMap<Pc, FaultKind>,
    /// Every state that matters was played, so the endings and softlocks are all that there are.
    pub is_complete: bool,
    /// There is no ending, or no softlock, but those found. Each follows from the one before, or has a proof of its own.
    pub has_all_endings: bool,
    pub has_all_softlocks: bool,
    /// The parts of lines that are never shown.
    pub dead_branches: Vec<Branch>,
    pub was_cut_at_depth: bool,
    pub states: u64,
    /// The states of the largest exact search, and the bytes that it kept for them.
    #[cfg_attr(not(feature = "measure"), expect(dead_code))]
    pub largest_search: (u64, usize),
    pub flow: Cfg,
    /// Absent when the story is too tangled to analyse.
    pub facts: Option<Facts>,
}

/// From most alive to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Reached,
    Undecided,
    Dead,
}

impl Outcome {
    pub fn status(&self, event: Event) -> Status {
        if self.seen.contains(event) {
            Status::Reached
        } else if self.possible.contains(event) {
            Status::Undecided
        } else {
            Status::Dead
        }
    }

    /// Holds the values that paths mention.
    pub fn heap<'a>(&'a self, program: &'a Program) -> &'a Heap {
        self.facts
            .as_ref()
            .map_or(&program.heap, |facts| &facts.heap)
    }
}

pub use self::rounds::{default_max_states, explore};
