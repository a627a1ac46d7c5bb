//! The progress bar, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::exit::Exit;
use crate::api::{Monitor, Progress};

/// A shorter run shows no bar.
const QUIET_TIME: Duration = Duration::from_millis(400);
const BAR_STEPS: u64 = 1000;

/// From its first use on, Ctrl-C or SIGTERM stops the search instead of the process. A second one
/// stops that too.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        let code = Exit::Interrupted as i32;
        _ = flag::register_conditional_shutdown(signal, code, is_interrupted.clone());
        _ = flag::register(signal, is_interrupted.clone());
    }
    is_interrupted
});

/// Whether a story has been saved since the check began.
pub type IsOutdated<'a> = dyn Fn() -> bool + Sync + 'a;

/// Draws on standard error, if that is a terminal.
pub struct Terminal<'a> {
    started: Instant,
    bar: OnceLock<ProgressBar>,
    is_outdated: &'a IsOutdated<'a>,
}

impl<'a> Terminal<'a> {
    pub fn new() -> Self {
        Self::until(&|| false)
    }

    pub fn until(is_outdated: &'a IsOutdated<'a>) -> Self {
        LazyLock::force(&IS_INTERRUPTED);
        Self {
            started: Instant::now(),
            bar: OnceLock::new(),
            is_outdated,
        }
    }
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

impl Monitor for Terminal<'_> {
    fn should_stop(&self) -> bool {
        is_interrupted() || (self.is_outdated)()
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
            Progress::Reading { files, total } => (
                files as f64 / total as f64,
                format!("reading the game, {} files", HumanCount(files as u64)),
            ),
            Progress::Playing { played, total } => {
                (played as f64 / total as f64, "playing at random".into())
            }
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

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.bar
            .get()
            .into_iter()
            .for_each(ProgressBar::finish_and_clear);
    }
}
