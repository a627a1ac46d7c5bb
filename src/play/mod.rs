//! One playthrough, with its text: the unreduced machine on a list of inputs.

mod input;
mod session;

pub use input::{Input, Literal};
pub use session::Session;
