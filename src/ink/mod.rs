//! The ink language.

mod compile;
pub mod json;
mod syntax;

pub use compile::{Compiled, compile, compile_text};
pub use syntax::includes_of;
