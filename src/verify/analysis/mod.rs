//! What can be known about a program without searching it. Knows nothing of search order.
//!
//! A [`sketch`] plays the story on sets of values, merging the paths that meet. Whatever doesn't
//! happen there can't happen. Its first run also yields the [`Facts`] that the other analyses read.

pub mod abstract_interpretation;
mod abstract_value;
mod blame;
mod blocks;
mod caps;
mod dependence;
mod dominators;
mod facts;
mod features;
mod samples;
mod shortcuts;
mod slice;
mod term;

pub use abstract_value::AbstractValue;
pub use blame::Blame;
pub use dependence::DependenceGraph;
pub use facts::{Facts, Var};
pub use features::{Feature, Guard, Influences};
pub use samples::Samples;
pub use shortcuts::shortcuts;
pub use slice::{Reductions, Slice, has, unite};
pub use term::Term;
