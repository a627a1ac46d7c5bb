//! The wire types, and one file for each format. Knows nothing of how anything was found.

mod baseline;
mod build;
mod conclusion;
mod explored;
mod format;
mod game;
mod github;
mod html;
pub mod human;
mod inputs;
mod json;
mod junit;
mod lcov;
mod line_hash;
mod log_commands;
mod markdown;
mod played;
mod quoting;
mod run;
mod sarif;
mod spreadsheet;
mod wire;
mod wording;

pub use self::baseline::{Baseline, Changes};
pub use self::build::{build, location};
pub use self::explored::explored;
pub use self::format::Format;
pub use self::game::{Evidence, Game, GameName};
pub use self::inputs::parse_inputs;
pub use self::json::json_line;
pub use self::log_commands::defuse;
pub use self::played::{explained, played};
pub use self::quoting::unquote_inputs;
pub use self::run::{Checked, Run};
pub use self::wire::*;
