//! The exit codes.

use crate::api::{Checked, DoesNotCompile};
use crate::language::toolchain::Stopped;
use crate::report::StopReason;
use crate::report::human::plain;

/// Worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine = 0,
    StoryFails = 1,
    CouldNotRun = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn of(checked: &Checked) -> Self {
        let explore = checked.report.explore.as_ref();
        if explore.is_some_and(|explore| explore.stopped_by == Some(StopReason::Interrupted)) {
            Self::Interrupted
        } else if checked.report.error.is_some() {
            Self::CouldNotRun
        } else if checked.fails() {
            Self::StoryFails
        } else {
            Self::Fine
        }
    }

    /// Tells the user about an error.
    pub fn after(error: &anyhow::Error) -> Self {
        if error.is::<Stopped>() {
            return Self::Interrupted;
        }
        super::output::complain(&plain(&format!("{error:#}")));
        if error.is::<DoesNotCompile>() {
            Self::StoryFails
        } else {
            Self::CouldNotRun
        }
    }
}
