//! A story with its settings, ready to be searched or played.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};

use super::watchdog::Watchdog;
use crate::machine::play::{Input, Session};
use crate::machine::{Event, Program};
use crate::monitor::Monitor;
use crate::project::game::Games;
use crate::project::roots::{self, Root};
use crate::project::settings::{Flags, Rule, Settings};
use crate::project::story::{SaveFile, Story};
use crate::released::Survival;
use crate::report::{self, Played, Report, StopReason};
use crate::rules::vet_assertions;
use crate::source::Severity;
use crate::verify::{self, Methods, Outcome, Request};

#[derive(Clone)]
pub struct Loaded {
    pub path: PathBuf,
    pub settings: Settings,
    pub story: Story,
    /// What the limit on time counts from.
    pub started: Instant,
    /// Other stories are checked in the same run.
    pub is_among_others: bool,
}

/// A story before any rule has looked at it.
pub struct Searched {
    pub(super) loaded: Loaded,
    /// Absent if it doesn't compile, or was only compiled.
    pub(super) search: Option<Search>,
    /// Why it couldn't be checked at all.
    pub(super) error: Option<String>,
}

pub(super) struct Search {
    pub request: Request,
    pub outcome: Outcome,
    pub stopped_by: Option<StopReason>,
    /// By released version.
    pub saves: Vec<(String, Survival)>,
}

impl Loaded {
    /// The one story that a file, a folder or a pattern means.
    pub fn open(path: &Path, flags: &Flags, monitor: &dyn Monitor) -> Result<Self> {
        let root = roots::only(path, &flags.store)?;
        Self::of_root(
            &root,
            flags,
            Some(&Games::default()),
            Instant::now(),
            monitor,
        )
    }

    /// For playing or compiling, where only Yarn needs the game: for the types of its functions.
    pub fn open_alone(path: &Path, flags: &Flags, monitor: &dyn Monitor) -> Result<Self> {
        let (root, games) = (roots::only(path, &flags.store)?, Games::default());
        let games = root.is_yarn(&flags.store).then_some(&games);
        Self::of_root(&root, flags, games, Instant::now(), monitor)
    }

    pub fn of_root(
        root: &Root,
        flags: &Flags,
        games: Option<&Games>,
        started: Instant,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let mut settings = Settings::load(&root.path, flags)?;
        let mut story = root.load(&settings, games, monitor)?;
        if let Some(path) = &flags.load {
            story.start_at(&SaveFile::read(path)?)?;
            // What lies behind this player is no fault of the story.
            let moot = [
                Rule::DeadContent,
                Rule::NotReached,
                Rule::NoStart,
                Rule::UnusedAllow,
            ];
            settings.levels.extend(moot.map(|rule| (rule, None)));
        }
        Ok(Self {
            started,
            ..Self::new(&root.path, story, settings)
        })
    }

    pub fn new(path: &Path, story: Story, settings: Settings) -> Self {
        Self {
            path: path.to_owned(),
            settings,
            story,
            started: Instant::now(),
            is_among_others: false,
        }
    }

    pub fn unsearched(self) -> Searched {
        Searched {
            loaded: self,
            search: None,
            error: None,
        }
    }

    pub fn check(self, monitor: &dyn Monitor) -> Result<Report> {
        Ok(self.search(monitor)?.judge().report)
    }

    pub fn search(mut self, monitor: &dyn Monitor) -> Result<Searched> {
        self.story.meet_game(&self.settings)?;
        let watchdog = Watchdog::since(self.started, &self.settings, monitor);
        let search = self.story.program.as_ref().map(|program| {
            let releases = self.releases(monitor)?;
            let mut search = self.explore(program, None, &watchdog)?;
            search.saves = self.try_saves(&releases, &search, &watchdog)?;
            anyhow::Ok(search)
        });
        Ok(Searched {
            search: search.transpose()?,
            ..self.unsearched()
        })
    }

    /// With `only`, it decides just whether one of those can happen.
    pub(super) fn explore(
        &self,
        program: &Program,
        only: Option<Vec<Event>>,
        watchdog: &Watchdog,
    ) -> Result<Search> {
        let settings = &self.settings;
        let request = Request {
            max_depth: settings.max_depth,
            max_states: (settings.max_states)
                .unwrap_or_else(|| verify::default_max_states(program)),
            shortens: settings.shortens_paths,
            jobs: settings.jobs,
            only,
            methods: Methods::default(),
        };
        let outcome = verify::explore(program, &request, watchdog);
        vet_assertions(&self.story, program, &outcome)?;
        let stopped_by =
            (watchdog.reason()).or(outcome.was_cut_at_depth.then_some(StopReason::MaxDepth));
        Ok(Search {
            request,
            outcome,
            stopped_by,
            saves: Vec::new(),
        })
    }

    /// A choice that isn't on offer is an error.
    pub fn play(&self, inputs: Vec<Input>, seed: u64) -> Result<Played> {
        let story = self.story_for(&inputs)?;
        let mut session = Session::new(story.program.as_ref().unwrap_or(self.program()?), seed);
        session.feed(inputs)?;
        Ok(report::played(&self.story, &session))
    }

    /// It knows what a fresh story takes over, if the inputs make one.
    pub(super) fn story_for(&self, inputs: &[Input]) -> Result<Cow<'_, Story>> {
        self.program()?;
        let mut story = Cow::Borrowed(&self.story);
        if inputs.iter().any(|input| *input.deed() == Input::Fresh) {
            let mut met = self.story.clone();
            met.meet_game(&self.settings)?;
            if let (Some(program), Some(met)) = (&mut story.to_mut().program, met.program) {
                program.game.carried = met.game.carried;
            }
        }
        Ok(story)
    }

    pub fn program(&self) -> Result<&Program> {
        let story = &self.story;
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
