//! What other programs may call. All of it is promised for good.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use super::loaded::Loaded;
use crate::project::settings::Flags;
use crate::report::{Explained, Played, Report, parse_inputs};
use crate::source::Files;

/// An ink or Yarn story, compiled, with the settings of its `inkcheck.toml`.
#[derive(Clone)]
pub struct Story(Loaded);

impl Story {
    /// Loads what `inkcheck PATH` would: a root file, a project, or a folder with one story.
    ///
    /// A story with mistakes loads all the same, and [`check`](Self::check) lists them. Unless
    /// `files` is just the disk, the built-in compiler is used.
    ///
    /// # Errors
    ///
    /// If the story or its config can't be read.
    pub fn load(path: impl AsRef<Path>, files: &Files) -> Result<Self, Error> {
        let flags = Flags {
            store: files.clone(),
            ..Flags::default()
        };
        run(|| Loaded::open(path.as_ref(), &flags, &()).map(Self))
    }

    /// Decides every line and possible fault, as `inkcheck --json` does.
    ///
    /// # Errors
    ///
    /// If the config or an assertion doesn't fit the story.
    pub fn check(&self) -> Result<Report, Error> {
        run(|| self.afresh().check(&()))
    }

    /// Plays the `inputs` of a finding or an ending. `seed` decides the draws that they don't give.
    ///
    /// # Errors
    ///
    /// If the story doesn't compile, or an input doesn't fit it.
    pub fn play(&self, inputs: &[Value], seed: u64) -> Result<Played, Error> {
        run(|| self.0.play(parse_inputs(inputs)?, seed))
    }

    /// Finds a path to a knot, a node or a `FILE:LINE`, or says why there is none.
    ///
    /// # Errors
    ///
    /// If the story doesn't compile, or has no such place.
    pub fn why(&self, target: &str) -> Result<Explained, Error> {
        run(|| self.afresh().why(target, &()))
    }

    fn afresh(&self) -> Loaded {
        Loaded {
            started: Instant::now(),
            ..self.0.clone()
        }
    }
}

/// The caller's stack may be too small for a story that nests deeply.
fn run<T>(job: impl FnOnce() -> anyhow::Result<T>) -> Result<T, Error> {
    stacker::grow(crate::STACK_BYTES, job).map_err(|error| Error(format!("{error:#}")))
}

/// Why a call couldn't be done. It displays as a sentence for the writer.
#[derive(Clone, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
