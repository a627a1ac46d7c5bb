//! What the rounds of one check share.

use super::super::Request;
use super::super::search::knowledge::Knowledge;
use crate::machine::Program;
use crate::monitor::Monitor;
use crate::verify::analysis::abstract_interpretation::Shape;
use crate::verify::analysis::{DependenceGraph, Samples, Slice};

pub struct Search<'a> {
    pub(super) program: &'a Program,
    pub(super) request: &'a Request,
    pub(super) monitor: &'a dyn Monitor,
    pub(super) shape: &'a Shape,
    pub(super) graph: Option<&'a DependenceGraph<'a>>,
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
    /// Started by the first round that can use it.
    pub(super) pool: Option<rayon::ThreadPool>,
}
