//! A story from any kind of file, compiled and lowered. Nothing after this knows its language.

mod assertions;
mod entries;
mod game;
mod ink;
mod neighbours;
mod yarn;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::entries::Start;
pub use self::neighbours::Neighbours;
pub use self::yarn::{is_yarn, yarn_files_of, yarn_folder_of};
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
    /// Set when the entries were guessed.
    pub start: Option<Start>,
    /// The writer's own rules, once they are written into the program.
    pub assertions: Vec<Assertion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ink,
    Yarn,
}

impl Language {
    /// What its writers call a top-level section.
    pub fn knot(self) -> &'static str {
        self.word("knot", "node")
    }

    pub fn choice(self) -> &'static str {
        self.word("choice", "option")
    }

    /// Both the noun and the verb.
    pub fn divert(self) -> &'static str {
        self.word("divert", "jump")
    }

    pub fn tunnel(self) -> &'static str {
        self.word("tunnel", "detour")
    }

    /// Where play begins.
    pub fn top(self) -> &'static str {
        self.word("the top of the story", "the `Start` node")
    }

    /// What ends the story for good.
    pub fn end(self) -> &'static str {
        self.word("END", "`<<stop>>`")
    }

    fn word(self, ink: &'static str, yarn: &'static str) -> &'static str {
        match self {
            Self::Ink => ink,
            Self::Yarn => yarn,
        }
    }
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
            start: None,
            assertions: Vec::new(),
        }
    }

    /// Fails if the job can't be done. Mistakes in the story are diagnostics.
    pub fn load(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Self> {
        if is_yarn(path) || settings.store.is_dir(path) {
            return Self::load_yarn(&[path.to_owned()], settings, monitor);
        }
        ink::load(path, settings, monitor)
    }

    pub fn load_yarn(
        paths: &[PathBuf],
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let stop = || monitor.should_stop();
        yarn::load(
            paths,
            settings.compiler,
            &settings.store,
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
        if let Some(program) = &mut self.program {
            self.start = entries::choose(program, &settings.entries, self.language, &neighbours)?;
            game::bind(program, &self.outline, settings, &neighbours)?;
            game::check_tag_scopes(program, &self.sources, settings, &neighbours)?;
            if !waiting.is_empty() {
                self.assertions = instrument(program, waiting);
            }
        }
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
