//! The writer's own rules. They become ordinary instructions, so that search and proofs need to
//! know nothing of them.

mod comments;
mod instrument;
mod routine;
mod sites;
mod statement;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::comments::{in_comments, yarn_sites};
pub use self::instrument::instrument;
pub use self::routine::Routine;
pub use self::sites::Site;
pub use self::statement::{Claim, Moment, Statement};
use crate::machine::{Pc, Slot, TempId};

/// An assertion, as it stands in the program.
#[derive(Clone)]
pub struct Assertion {
    pub statement: Statement,
    pub checks: Vec<Check>,
    /// The instructions that work it out at each check. They hold no loop.
    pub code: Vec<Range<Pc>>,
    /// Its copies of the functions that it calls.
    pub functions: Range<Pc>,
    pub reads: Vec<Slot>,
    pub temps: Vec<TempId>,
}

#[derive(Clone, Copy)]
pub struct Check {
    pub pc: Pc,
    /// The instruction that follows it, if it counts only where the story stops there.
    pub ending: Option<Pc>,
    /// It runs before the story has done anything.
    pub is_initial: bool,
    pub is_at_choice: bool,
}
