//! What can be known about a program without searching it. Knows nothing of search order.
//!
//! [`abstract_interpretation`] of the whole story yields the [`Facts`]. The dependence graph is built
//! from those, and the slice, the shortcuts, the features and the samples from the graph.

pub mod abstract_interpretation;
mod abstract_value;
pub mod automaton;
mod blame;
mod blocks;
mod branches;
mod caps;
mod chaining;
mod dependence;
mod dominators;
mod facts;
mod features;
mod samples;
mod shortcuts;
mod slice;
mod term;

pub use abstract_value::{AbstractValue, AbstractValues, COUNTING_STEP, Operation};
pub use blame::Blame;
pub use branches::{Branch, branches};
pub use dependence::DependenceGraph;
pub use facts::{Facts, Var};
pub use features::{Feature, Guard, Influences};
pub use samples::Samples;
pub use shortcuts::shortcuts;
pub use slice::{Reductions, Slice, has, unite};
pub use term::{Term, Valuation};
