//! Proofs show that something can't happen, on a smaller story: by abstract interpretation, or on sets of states.

mod flows;
mod refinement;
mod softlock;
pub mod symbolic;

pub use self::flows::allow_for_flows;
pub use self::refinement::{Attempt, prove};
pub use self::softlock::confirm;
use super::analysis::DependenceGraph;
use super::analysis::abstract_interpretation::Shape;
use super::search::knowledge::Knowledge;
use super::search::player::Setting;

/// What a task may read.
pub struct Tools<'a> {
    pub setting: Setting<'a>,
    pub graph: Option<&'a DependenceGraph<'a>>,
    pub shape: &'a Shape,
    pub knowledge: &'a Knowledge,
    pub proves: bool,
}
