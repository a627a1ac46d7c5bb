//! The wire types, and one file for each format. Knows nothing of how anything was found.

mod build;
pub mod human;
mod inputs;
mod wire;

pub use self::build::{build, explained, explored, location, played};
pub use self::inputs::parse_inputs;
pub use self::wire::*;
