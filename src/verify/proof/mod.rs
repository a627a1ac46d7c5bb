//! Proofs show that something can't happen, by abstract interpretation of a smaller story.

mod flows;
mod refinement;
mod softlock;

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
