//! The safety stops for time and memory. Budgets count work, so only these depend on the machine.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::monitor::{Monitor, Progress};
use crate::project::settings::Settings;
use crate::report::StopReason;

/// Asking the system for the memory in use is slow.
const MS_BETWEEN_MEMORY_CHECKS: u64 = 40;

pub struct Watchdog<'a> {
    settings: &'a Settings,
    caller: &'a dyn Monitor,
    started: Instant,
    next_memory_check: AtomicU64,
    reason: OnceLock<StopReason>,
}

impl<'a> Watchdog<'a> {
    /// `--max-time` bounds the whole run, which may have begun before this story.
    pub fn since(started: Instant, settings: &'a Settings, caller: &'a dyn Monitor) -> Self {
        Self {
            settings,
            caller,
            started,
            next_memory_check: AtomicU64::new(MS_BETWEEN_MEMORY_CHECKS),
            reason: OnceLock::new(),
        }
    }

    /// What stopped the search, if anything did.
    pub fn reason(&self) -> Option<StopReason> {
        self.reason.get().copied()
    }

    fn alarm(&self) -> Option<StopReason> {
        let elapsed = self.started.elapsed();
        if self.caller.should_stop() {
            return Some(StopReason::Interrupted);
        }
        if self.settings.max_time.is_some_and(|most| elapsed >= most) {
            return Some(StopReason::MaxTime);
        }
        let now = elapsed.as_millis() as u64;
        if now < self.next_memory_check.load(Ordering::Relaxed) {
            return None;
        }
        self.next_memory_check
            .store(now + MS_BETWEEN_MEMORY_CHECKS, Ordering::Relaxed);
        let used_mb = memory_stats::memory_stats()?.physical_mem as u64 >> 20;
        (used_mb >= self.settings.max_memory_mb).then_some(StopReason::MaxMemory)
    }
}

impl Monitor for Watchdog<'_> {
    fn should_stop(&self) -> bool {
        self.reason.get().is_some()
            || self
                .alarm()
                .map(|reason| self.reason.get_or_init(|| reason))
                .is_some()
    }

    fn progress(&self, progress: Progress) {
        self.caller.progress(progress);
    }
}
