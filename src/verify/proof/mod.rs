//! Proofs show that something can't happen, on a smaller story: by abstract interpretation, or on sets of states.

mod flows;
mod refinement;
mod softlock;
pub mod symbolic;

use std::sync::OnceLock;

pub use self::flows::allow_for_flows;
pub use self::refinement::{Attempt, prove};
pub use self::softlock::confirm;
use super::analysis::DependenceGraph;
use super::analysis::abstract_interpretation::Shape;
use super::search::knowledge::Knowledge;
use super::search::player::Setting;

/// What a task may read.
pub struct Tools<'r, 'a> {
    pub setting: Setting<'r>,
    pub graph: Option<&'a DependenceGraph<'a>>,
    pub shape: &'a Shape,
    /// Made by the first check.
    pub usage: &'r OnceLock<symbolic::Usage<'a>>,
    pub knowledge: &'r Knowledge,
    pub proves: bool,
}
