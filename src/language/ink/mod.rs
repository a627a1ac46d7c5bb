//! The ink language.

mod compile;
pub mod inklecate;
pub mod json;
pub mod lower;
pub mod save;
pub mod syntax;
mod watch;

#[cfg(test)]
pub use compile::compile_text;
pub use compile::{Compiled, Includes, Locator, builtins, compile};
pub use lower::{Anchor, Watch};
pub use syntax::{includes_of, line_comments};
pub use watch::lower_watched;
