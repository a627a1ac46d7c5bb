//! `--odds`, which a check and `view` share.

use std::time::Instant;

use anyhow::Result;
use clap::Args;

use crate::api::{self, Checked, Monitor};

#[derive(Args, Debug)]
pub struct OddsFlag {
    /// Also play N times at random, and tell how often each line, ending and crash is met [default N: 100000, or fewer if they are very long]
    #[arg(long, value_name = "N", num_args = 0..=1,  value_parser = playthroughs, help_heading = "Reports")]
    odds: Option<Option<u64>>,
}

impl OddsFlag {
    pub fn add_to(
        &self,
        stories: &mut [Checked],
        started: Instant,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        (self.odds).map_or(Ok(()), |count| {
            api::add_odds(stories, count, started, monitor)
        })
    }
}

fn playthroughs(text: &str) -> Result<u64, &'static str> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or("give a number of playthroughs above 0, or put the story before --odds")
}
