//! Tests of the search as a whole.

mod agreement;
mod carried;
mod findings;
pub mod generate;
mod idioms;
mod property;
mod reductions;
mod runtime;
mod searches;
mod sets;
mod watched;
