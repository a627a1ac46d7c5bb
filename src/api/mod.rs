//! The core functions: `compile`, `play`, `check` and `why`. Knows nothing of who calls them.

mod allow;
pub mod init;
mod judge;
mod several;
mod shared;
mod watchdog;
mod why;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};

pub use self::several::check_all;
use self::watchdog::Watchdog;
pub use self::why::why;
use crate::machine::play::{Input, Session};
use crate::machine::{Event, Program};
pub use crate::monitor::{Monitor, Progress};
use crate::project::roots::Root;
use crate::project::settings::Settings;
use crate::project::story::Story;
pub use crate::report::Checked;
use crate::report::{self, StopReason};
use crate::source::Severity;
use crate::verify::{self, Methods, Outcome, Request};

/// A story before any rule has looked at it.
pub struct Searched {
    path: PathBuf,
    settings: Settings,
    story: Story,
    /// Absent if it doesn't compile, or was only compiled.
    search: Option<Search>,
    /// Why it couldn't be checked at all.
    error: Option<String>,
}

struct Search {
    request: Request,
    outcome: Outcome,
    stopped_by: Option<StopReason>,
}

impl Searched {
    fn compiled(path: &Path, story: Story, settings: &Settings) -> Self {
        Self {
            path: path.to_owned(),
            settings: settings.clone(),
            story,
            search: None,
            error: None,
        }
    }

    pub fn judge_alone(self) -> Checked {
        judge::judge(vec![self]).remove(0)
    }
}

pub fn compile(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Checked> {
    let story = Story::load(path, settings, monitor)?;
    Ok(Searched::compiled(path, story, settings).judge_alone())
}

pub fn check(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Checked> {
    Ok(load_and_search(&path.into(), settings, Instant::now(), monitor)?.judge_alone())
}

fn load_and_search(
    root: &Root,
    settings: &Settings,
    started: Instant,
    monitor: &dyn Monitor,
) -> Result<Searched> {
    let watchdog = Watchdog::since(started, settings, monitor);
    search(
        &root.path,
        root.load(settings, monitor)?,
        settings,
        &watchdog,
    )
}

fn search(
    path: &Path,
    mut story: Story,
    settings: &Settings,
    watchdog: &Watchdog,
) -> Result<Searched> {
    story.meet_game(settings)?;
    let Some(program) = &story.program else {
        return Ok(Searched::compiled(path, story, settings));
    };
    let request = request(program, settings, None);
    let outcome = verify::explore(program, &request, watchdog);
    crate::rules::vet_assertions(&story, program, &outcome)?;
    let stopped_by = watchdog
        .reason()
        .or(outcome.was_cut_at_depth.then_some(StopReason::MaxDepth));
    Ok(Searched {
        search: Some(Search {
            request,
            outcome,
            stopped_by,
        }),
        ..Searched::compiled(path, story, settings)
    })
}

/// Searches a story that is already in memory.
#[cfg(any(test, feature = "fuzz", feature = "measure"))]
pub fn search_loaded(
    path: &Path,
    story: Story,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Searched> {
    search(path, story, settings, &Watchdog::new(settings, monitor))
}

/// Checks a story that is given as ink source.
#[cfg(test)]
pub fn check_text(text: &str, settings: &Settings) -> Checked {
    search_loaded(Path::new("story.ink"), Story::from_ink(text), settings, &())
        .unwrap()
        .judge_alone()
}

/// Plays a list of inputs. A choice that isn't on offer is an error.
pub fn play(
    path: &Path,
    settings: &Settings,
    inputs: Vec<Input>,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<report::Played> {
    let story = Story::load(path, settings, monitor)?;
    let mut session = Session::new(playable(&story)?, seed);
    session.feed(inputs)?;
    Ok(report::played(&story, &session))
}

/// The story doesn't compile, so it can't be played or asked about.
#[derive(Debug)]
pub struct DoesNotCompile(String);

impl std::fmt::Display for DoesNotCompile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the story doesn't compile: {}", self.0)
    }
}

impl std::error::Error for DoesNotCompile {}

pub fn playable(story: &Story) -> Result<&Program> {
    if let Some(program) = &story.program {
        return Ok(program);
    }
    let errors = story
        .diagnostics
        .iter()
        .filter(|said| said.severity == Severity::Error);
    let first = errors.take(5).map(|error| match error.place {
        Some(place) => format!("{} ({})", error.message, story.sources.describe(place)),
        None => error.message.clone(),
    });
    bail!(DoesNotCompile(first.collect::<Vec<_>>().join("; ")))
}

fn request(program: &Program, settings: &Settings, only: Option<Vec<Event>>) -> Request {
    Request {
        max_depth: settings.max_depth,
        max_states: settings
            .max_states
            .unwrap_or_else(|| verify::default_max_states(program)),
        shortens: settings.shortens_paths,
        jobs: settings.jobs,
        only,
        methods: Methods::default(),
    }
}
