//! Runs one call on a thread of its own, with progress and cancellation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::oneshot;
use tokio::time::sleep;

use crate::api::{Monitor, Progress};

const TIME_BETWEEN_NOTIFICATIONS: Duration = Duration::from_millis(250);

/// An `Err` is the text of a tool error.
pub async fn run<T: Send + 'static>(
    call: RequestContext<RoleServer>,
    work: impl FnOnce(&dyn Monitor) -> Result<T> + Send + 'static,
) -> Result<T, String> {
    let started = Instant::now();
    let watch = Arc::new(Watch::default());
    let (sender, mut receiver) = oneshot::channel();
    let monitor = Arc::clone(&watch);
    std::thread::Builder::new()
        .name("mcp-call".into())
        .stack_size(crate::STACK_BYTES)
        .spawn(move || _ = sender.send(work(&*monitor)))
        .map_err(|error| format!("can't start a thread: {error}"))?;
    loop {
        tokio::select! {
            result = &mut receiver => {
                let result = result.map_err(|_| "inkcheck crashed on this story; this is a bug in inkcheck")?;
                return result.map_err(|error| format!("{error:#}"));
            }
            () = call.ct.cancelled() => {
                watch.is_cancelled.store(true, Ordering::Relaxed);
                return Err("the call was cancelled".into());
            }
            () = sleep(TIME_BETWEEN_NOTIFICATIONS) => notify(&call, started, &watch).await,
        }
    }
}

async fn notify(call: &RequestContext<RoleServer>, started: Instant, watch: &Watch) {
    if let Some(token) = call.meta.get_progress_token() {
        // The protocol wants a number that only rises, and one call may search twice.
        let seconds = started.elapsed().as_millis() as f64 / 1000.0;
        let progress = ProgressNotificationParam::new(token, seconds).with_message(watch.status());
        _ = call.peer.notify_progress(progress).await;
    }
}

#[derive(Default)]
struct Watch {
    is_cancelled: AtomicBool,
    latest: Mutex<Option<Progress>>,
}

impl Watch {
    fn status(&self) -> String {
        match self.latest.lock().ok().and_then(|latest| *latest) {
            None => "reading the story".into(),
            Some(Progress::Searching {
                spent,
                states,
                undecided_lines,
            }) => format!(
                "{states} states, {undecided_lines} line(s) undecided, {:.0}% of the budget spent",
                spent * 100.0
            ),
            Some(Progress::Reading { files, total }) => {
                format!("reading the game, {files} of {total} files")
            }
            Some(Progress::Playing { .. }) => "playing at random".into(),
            Some(Progress::Downloading { bytes, .. }) => {
                format!("downloading inklecate, {} kB so far", bytes / 1000)
            }
        }
    }
}

impl Monitor for Watch {
    fn should_stop(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    fn progress(&self, progress: Progress) {
        if let Ok(mut latest) = self.latest.lock() {
            *latest = Some(progress);
        }
    }
}
