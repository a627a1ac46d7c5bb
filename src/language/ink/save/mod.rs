//! ink's save format, and play on the container tree that it describes.
//!
//! A save names positions in the tree, and holds what the flat program has no use for: thread
//! numbers, the pieces of the last line, every count. Loaded into a changed story it can stand
//! where no instruction begins. So saves are made and tried here, and tests hold this to the machine.

mod chance;
mod code;
mod feed;
mod flow;
mod list;
mod logic;
mod operators;
mod output;
mod player;
mod read;
mod start;
mod state;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub use self::chance::Chance;
pub use self::code::{Code, Link, Pointer};
pub use self::feed::Question;
pub use self::list::{Entry, List};
pub use self::player::{Failure, FailureKind, Player, Turn};
pub use self::read::{is_save, parse, read};
pub use self::start::start_of;
pub use self::state::{Choice, Frame, State, Thread};
pub use self::value::{Name, Value};
pub use self::write::write;
