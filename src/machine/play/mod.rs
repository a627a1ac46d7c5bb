//! One playthrough, with its text: the unreduced machine on a list of inputs.

pub mod diary;
mod feed;
mod input;
mod session;
#[cfg(test)]
mod tests;

pub use input::{Delay, Input, Literal};
pub use session::Session;
