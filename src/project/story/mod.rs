//! A story from any kind of file, compiled and lowered. Nothing after this knows its language.

mod assertions;
mod ink;
mod released;
mod save;
mod yarn;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

pub use self::save::SaveFile;
pub use self::yarn::{is_yarn, yarn_files_of, yarn_folder_of};
use super::game::{self, Reading, Side, Subject, driver};
pub use super::language::Language;
pub use super::neighbours::Neighbours;
use crate::language::toolchain::Environment;
use crate::machine::Program;
use crate::monitor::Monitor;
use crate::project::assertions::{Assertion, instrument};
use crate::project::settings::Settings;
use crate::source::{Counts, Diagnostic, Outline, Sources};

#[derive(Clone)]
pub struct Story {
    pub language: Language,
    /// `builtin`, the official compiler's name, or `none` for a story that came compiled.
    pub compiler: &'static str,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub counts: Counts,
    pub outline: Outline,
    /// `None` if it doesn't compile.
    pub program: Option<Program>,
    /// The compiled form of an ink story.
    pub tree: Option<crate::language::ink::json::tree::Story>,
    /// The compiled form of a Yarn story.
    pub yarn: Option<crate::language::yarn::Program>,
    /// The program before the game's code was tied into it, if that changed the story's own.
    pub undriven: Option<Program>,
    /// The code and scenes around it, if they were read.
    pub reading: Option<Arc<Reading>>,
    pub game: Side,
    /// The writer's own rules, once they are written into the program.
    pub assertions: Vec<Assertion>,
    /// It is an earlier version, which is only played for its saves.
    pub is_released: bool,
}

impl Story {
    /// Stands in for a story that can't be loaded.
    pub fn unreadable(sources: Sources, why: Diagnostic) -> Self {
        Self {
            language: Language::Ink,
            compiler: "none",
            sources,
            diagnostics: vec![why],
            counts: Counts::default(),
            outline: Outline::default(),
            program: None,
            tree: None,
            yarn: None,
            undriven: None,
            reading: None,
            game: Default::default(),
            assertions: Vec::new(),
            is_released: false,
        }
    }

    /// Fails if the job can't be done. Mistakes in the story are diagnostics.
    pub fn load(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Self> {
        if is_yarn(path) || settings.store.is_dir(path) {
            return Self::load_yarn(&[path.to_owned()], settings, None, monitor);
        }
        ink::load(path, settings, monitor)
    }

    pub fn load_yarn(
        paths: &[PathBuf],
        settings: &Settings,
        reading: Option<&Reading>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let stop = || monitor.should_stop();
        yarn::load(
            paths,
            settings,
            reading.map(Reading::definitions).unwrap_or_default(),
            &Environment::of_process(),
            &stop,
        )
    }

    /// Tells the program what the game around it may do, and writes the assertions into it.
    pub fn meet_game(&mut self, settings: &Settings) -> Result<()> {
        let neighbours = Neighbours::new(settings.project.as_deref(), &self.sources);
        let mut waiting = Vec::new();
        if let Some(prepared) = assertions::prepare(self, settings, &neighbours)? {
            (self.program, waiting) = (Some(prepared.program), prepared.assertions);
        }
        let Some(program) = &mut self.program else {
            return Ok(());
        };
        let story = Subject {
            language: self.language,
            sources: &self.sources,
            outline: &self.outline,
            neighbours: &neighbours,
        };
        self.game = game::learn(program, &story, settings, self.reading.as_deref())?;
        program.resume();
        self.game.place_mismatches(&mut self.sources);
        if !waiting.is_empty() {
            self.assertions = instrument(program, waiting);
        }
        self.undriven = driver::breaks_in(program).then(|| program.clone());
        let moved = driver::lower(program);
        let endings = self
            .assertions
            .iter_mut()
            .flat_map(|it| &mut it.checks)
            .flat_map(|check| &mut check.ending);
        endings.for_each(|pc| *pc = moved.get(pc).copied().unwrap_or(*pc));
        Ok(())
    }

    #[cfg(test)]
    pub fn from_yarn(text: &str) -> Self {
        Self::of_yarn(
            crate::language::yarn::compile_text("story.yarn", text),
            "builtin",
        )
        .unwrap()
    }

    #[cfg(test)]
    pub fn from_ink(text: &str) -> Self {
        Self::of_ink(
            crate::language::ink::compile_text("story.ink", text),
            "builtin",
        )
        .unwrap()
    }
}
