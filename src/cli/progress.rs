//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

use super::exit::Exit;
use crate::check::{Monitor, Progress};

/// A shorter run shows no bar.
const QUIET_TIME: Duration = Duration::from_millis(400);
const BAR_STEPS: u64 = 1000;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Draws on standard error, if that is a terminal.
pub struct Terminal {
    started: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Terminal {
    /// From here on, Ctrl-C stops the search instead of the process. A second one stops that too.
    pub fn new() -> Self {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            _ = ctrlc::set_handler(|| {
                if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
                    std::process::exit(Exit::Interrupted as i32);
                }
            });
        });
        Self {
            started: Instant::now(),
            bar: OnceLock::new(),
        }
    }
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

impl Monitor for Terminal {
    fn should_stop(&self) -> bool {
        is_interrupted()
    }

    fn progress(&self, progress: Progress) {
        if self.started.elapsed() < QUIET_TIME {
            return;
        }
        let (share, message) = match progress {
            Progress::Searching {
                spent,
                states,
                undecided_lines,
            } => (
                spent,
                format!(
                    "{} states, {} line(s) undecided",
                    HumanCount(states),
                    HumanCount(undecided_lines as u64)
                ),
            ),
            Progress::Downloading { bytes, total } => (
                total.map_or(0.0, |total| bytes as f64 / total as f64),
                format!("downloading inklecate, {}", HumanBytes(bytes)),
            ),
        };
        let style = || {
            ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
                .unwrap_or(ProgressStyle::default_bar())
        };
        let bar = self
            .bar
            .get_or_init(|| ProgressBar::new(BAR_STEPS).with_style(style()));
        bar.set_message(message);
        bar.set_position((share * BAR_STEPS as f64) as u64);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar
            .get()
            .into_iter()
            .for_each(ProgressBar::finish_and_clear);
    }
}
