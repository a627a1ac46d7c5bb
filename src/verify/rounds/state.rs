//! What the rounds of one check share.

use std::sync::OnceLock;

use super::super::Request;
use super::super::search::knowledge::{Claim, Knowledge, Standing};
use super::ledger::Method;
use crate::machine::{Event, Program};
use crate::monitor::Monitor;
use crate::verify::analysis::abstract_interpretation::Shape;
use crate::verify::analysis::{DependenceGraph, Samples, Slice};
use crate::verify::proof::symbolic::Usage;
use crate::verify::tuning::*;

pub struct Search<'a> {
    pub(super) program: &'a Program,
    pub(super) request: &'a Request,
    pub(super) monitor: &'a dyn Monitor,
    pub(super) shape: &'a Shape,
    pub(super) graph: Option<&'a DependenceGraph<'a>>,
    pub(super) usage: OnceLock<Usage<'a>>,
    pub(super) samples: Samples,
    pub(super) slice: Slice,
    /// The program with the shortcuts that go with the slice.
    pub(super) abridged: Option<Program>,
    /// How many goals were open when the slice was made.
    pub(super) sliced_goals: usize,
    pub(super) knowledge: Knowledge,
    pub(super) max_work: u64,
    pub(super) guesses: bool,
    pub(super) is_complete: bool,
    /// An exhaustive search ran out of states, though it could only sample some values.
    pub(super) is_played_out: bool,
    /// In the last round, novelty search showed something new.
    pub(super) novelty_has_paid: bool,
    /// The attempts of the last round that showed or ruled out something.
    pub(super) paid: Vec<(Event, Method)>,
    /// Once the lines are decided, the goals are these branches within them.
    pub(super) branches: Option<Vec<Event>>,
    /// The work for a last exhaustive search, should sets of states not settle the lists.
    pub(super) put_off: Option<u64>,
    /// Started by the first round that can use it.
    pub(super) pool: Option<rayon::ThreadPool>,
}

impl Search<'_> {
    /// `None` if a try at the claim is of no use.
    pub(super) fn least_work_to_check(&self, claim: Claim) -> Option<u64> {
        let automaton = self.graph?.facts.automaton.as_ref()?;
        let least = MIN_CHECK + MIN_CHECK_PER_EDGE * automaton.edges.len() as u64;
        let is_open = matches!(
            self.knowledge.claims.get(&claim),
            None | Some(Standing::Open(_))
        );
        // A path that needs a guess couldn't be played yet.
        (is_open && self.guesses && self.request.methods.symbolic).then_some(least)
    }
}
