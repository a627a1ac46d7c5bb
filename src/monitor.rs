//! How a caller watches and stops long work.

pub trait Monitor: Sync {
    /// Polled often, from any thread.
    fn should_stop(&self) -> bool {
        false
    }

    fn progress(&self, _progress: Progress) {}
}

/// Never stops, and shows nothing.
impl Monitor for () {}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Searching {
        /// The share of the budget that is spent, from 0 to 1.
        spent: f64,
        states: u64,
        undecided_lines: usize,
    },
    /// The game's code and scenes.
    Reading {
        files: usize,
        total: usize,
    },
    /// Random playthroughs, for the odds.
    Playing {
        played: u64,
        total: u64,
    },
    Downloading {
        bytes: u64,
        total: Option<u64>,
    },
}
