//! The ink language.

mod compile;
pub mod inklecate;
pub mod json;
pub mod lower;
mod syntax;

pub use compile::{Compiled, compile, compile_text};
pub use syntax::includes_of;
