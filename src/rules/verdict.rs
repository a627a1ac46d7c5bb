//! Whether a check has decided everything.

use super::assertion::{Judged, Standing, judge_assertions};
use super::faults::undecided_faults;
use super::view::View;
use crate::source::Place;
use crate::verify::Status;

pub struct Verdict {
    /// No line, fault or assertion is undecided.
    pub is_proven: bool,
    pub has_all_lines: bool,
    pub undecided_faults: Vec<(Option<Place>, String)>,
    pub assertions: Vec<Judged>,
}

impl Verdict {
    pub fn of(view: &View) -> Self {
        let (undecided_faults, assertions) = (undecided_faults(view), judge_assertions(view));
        let has_all_lines =
            (view.lines().iter()).all(|&(_, line)| view.line_status(line) != Status::Undecided);
        let is_proven = has_all_lines
            && undecided_faults.is_empty()
            && (assertions.iter()).all(|judged| judged.standing != Standing::Undecided);
        Self {
            is_proven,
            has_all_lines,
            undecided_faults,
            assertions,
        }
    }
}
