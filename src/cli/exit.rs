//! The exit codes.

use crate::check::DoesNotCompile;
use crate::report::human::plain;
use crate::report::{Level, Report, StopReason, Verdict};
use crate::settings::Settings;
use crate::toolchain::Stopped;

/// Worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine = 0,
    StoryFails = 1,
    CouldNotRun = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn of(report: &Report, settings: &Settings) -> Self {
        let worst_allowed = if settings.strict {
            Level::Note
        } else {
            Level::Warning
        };
        let explore = report.explore.as_ref();
        if explore.is_some_and(|explore| explore.stopped_by == Some(StopReason::Interrupted)) {
            Self::Interrupted
        } else if !report.compile.success
            || report
                .findings
                .iter()
                .any(|finding| finding.severity < worst_allowed)
            || settings.require_proof
                && explore.is_some_and(|explore| explore.verdict == Verdict::Partial)
        {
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
