//! A loaded save on trial, and how far its trial has come.

use std::rc::Rc;

use super::flaws::Flaw;
use super::suspects::Cause;
use crate::language::ink::save::State;

/// An index into the inquiry's turns, which each name the one before.
pub type Trail = Option<usize>;

/// A loaded save, and one of its choices.
pub struct Outset {
    pub inputs: Trail,
    pub had: State,
    pub loaded: State,
    /// It counts all that the save holds. Without one, the game is next.
    pub choice: Option<usize>,
    pub flaws: Vec<Flaw>,
}

#[derive(Clone)]
pub struct Trial {
    pub outset: Rc<Outset>,
    pub then: Trail,
    pub state: State,
    /// What the state should be, while it is another and nothing has shown that.
    pub right: Option<State>,
    /// What has sent it astray.
    pub blamed: Option<Cause>,
    pub spent: Vec<usize>,
    pub has_begun: bool,
}

impl Outset {
    /// The loaded state with all its flaws mended, but for one.
    pub fn mended(&self, but: Option<usize>) -> State {
        let mut state = self.loaded.clone();
        let flaws = self.flaws.iter().enumerate().filter(|it| Some(it.0) != but);
        flaws.for_each(|(_, flaw)| flaw.mend(&mut state, self.choice));
        state
    }
}
