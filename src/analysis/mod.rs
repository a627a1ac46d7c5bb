//! What can be known about a program without searching it. Knows nothing of search order.
//!
//! A [`sketch`] plays the story on sets of values, merging the paths that meet. Whatever doesn't
//! happen there can't happen. Its first run also yields the [`Facts`] that the other analyses read.

mod blame;
mod blocks;
mod caps;
mod dependence;
mod dominators;
mod events;
mod facts;
mod features;
mod flow;
mod samples;
mod shortcuts;
pub mod sketch;
mod slice;
mod term;
mod vague;

pub use blame::Blame;
pub use dependence::Dependence;
pub use events::Events;
pub use facts::{Facts, Var};
pub use features::{Feature, Guard, Influences};
pub use flow::{Edge, Flow, Link, components, target_named_at};
pub use samples::Samples;
pub use shortcuts::shortcuts;
pub use slice::{Reductions, Slice, has, unite};
pub use term::Term;
pub use vague::Vague;
