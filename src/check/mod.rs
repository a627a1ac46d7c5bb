//! The core functions: `compile`, `play`, `check` and `why`. Knows nothing of who calls them.

mod watchdog;
mod why;

use std::path::Path;

use anyhow::{Result, bail};

use self::watchdog::Watchdog;
pub use self::why::why;
use crate::explore::{self, Methods, Outcome, Request};
pub use crate::explore::{Monitor, Progress};
use crate::play::{Input, Session};
use crate::report::{self, Report, StopReason};
use crate::rules::{self, Causes, Finding, View};
use crate::settings::Settings;
use crate::source::Severity;
use crate::story::Story;
use crate::vm::{Event, Program};

/// A story, and all that is known about it.
pub struct Checked {
    pub story: Story,
    /// Absent if it doesn't compile, or was only compiled.
    pub outcome: Option<Outcome>,
    pub findings: Vec<Finding>,
    pub report: Report,
}

pub fn compile(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Checked> {
    let story = Story::load(path, settings, monitor)?;
    let findings = rules::findings(&story, None, settings);
    let report = report::build(path, &story, None, &findings);
    Ok(Checked {
        story,
        outcome: None,
        findings,
        report,
    })
}

pub fn check(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Checked> {
    let watchdog = Watchdog::new(settings, monitor);
    check_story(
        path,
        Story::load(path, settings, monitor)?,
        settings,
        &watchdog,
    )
}

fn check_story(
    path: &Path,
    mut story: Story,
    settings: &Settings,
    watchdog: &Watchdog,
) -> Result<Checked> {
    story.meet_game(settings)?;
    let Some(program) = &story.program else {
        let findings = rules::findings(&story, None, settings);
        let report = report::build(path, &story, None, &findings);
        return Ok(Checked {
            story,
            outcome: None,
            findings,
            report,
        });
    };
    let request = request(program, settings, None);
    let outcome = explore::explore(program, &request, watchdog);
    let view = View::new(&story, program, &outcome);
    let causes = Causes::new(&view);
    let findings = rules::findings(&story, Some((&view, &causes)), settings);
    let stopped_by = watchdog
        .reason()
        .or(outcome.was_cut_at_depth.then_some(StopReason::MaxDepth));
    let explored = report::explored(&view, &causes, &findings, &request, stopped_by);
    let report = report::build(path, &story, Some(explored), &findings);
    drop(causes);
    Ok(Checked {
        story,
        outcome: Some(outcome),
        findings,
        report,
    })
}

/// Checks a story that is given as ink source.
#[cfg(test)]
pub fn check_text(text: &str, settings: &Settings) -> Checked {
    check_story(
        Path::new("story.ink"),
        Story::from_ink(text),
        settings,
        &Watchdog::new(settings, &()),
    )
    .unwrap()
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
            .unwrap_or_else(|| explore::default_max_states(program)),
        shortens: settings.shortens_paths,
        jobs: settings.jobs,
        only,
        methods: Methods::default(),
    }
}
