//! Searches play real states, so whatever they find comes with a path.

pub mod branch_distance;
pub mod climb;
pub mod directed;
pub mod exhaustive;
pub mod frontier;
pub mod key;
mod key_writer;
pub mod knowledge;
pub mod leads;
pub mod novelty;
pub mod options;
pub mod path;
pub mod player;
pub mod read_through;
pub mod replay;
pub mod scribe;
mod script;
pub mod shorten;
pub mod target;
pub mod traps;
pub mod variation;
mod visited;

use self::knowledge::Find;
use self::path::{Cursor, Step, Trail};
