//! Whether a check has decided everything.

use super::assertion::{Judged, Standing, judge_assertions};
use super::faults::undecided_faults;
use super::view::View;
use crate::source::Place;
use crate::verify::Status;

pub struct Verdict {
    /// No line, fault or assertion is undecided.
    pub is_proven: bool,
    pub undecided_faults: Vec<(Option<Place>, String)>,
    pub assertions: Vec<Judged>,
}

impl Verdict {
    pub fn of(view: &View) -> Self {
        let (undecided_faults, assertions) = (undecided_faults(view), judge_assertions(view));
        let is_proven = undecided_faults.is_empty()
            && (assertions.iter()).all(|judged| judged.standing != Standing::Undecided)
            && (view.lines().iter()).all(|&(_, line)| view.line_status(line) != Status::Undecided);
        Self {
            is_proven,
            undecided_faults,
            assertions,
        }
    }
}
