//! What surrounds a story: its config, the files that belong to it, its assertions and its game.

pub mod assertions;
pub mod game;
mod language;
pub mod names;
mod neighbours;
pub mod roots;
pub mod settings;
pub mod story;
