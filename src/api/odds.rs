//! Adds the odds of random play to the reports of a run.

use std::time::Instant;

use anyhow::Result;

use super::watchdog::Watchdog;
use crate::monitor::Monitor;
use crate::report::{Checked, Odds};
use crate::verify::odds::tally;

/// `started` is what the limit on time counts from.
pub fn add_odds(
    stories: &mut [Checked],
    playthroughs: Option<u64>,
    started: Instant,
    monitor: &dyn Monitor,
) -> Result<()> {
    for checked in stories {
        let (story, settings) = (&checked.story, &checked.settings);
        if let (Some(program), Some(outcome), Some(explore)) = (
            &story.program,
            &checked.outcome,
            &mut checked.report.explore,
        ) {
            let watchdog = Watchdog::since(started, settings, monitor);
            let tally = tally(program, outcome, playthroughs, settings.jobs, &watchdog)?;
            explore.odds = Some(Odds::of(story, program, explore, &tally));
        }
    }
    Ok(())
}
