//! CI for interactive stories in ink and Yarn Spinner.
//!
//! inkcheck compiles a story and decides each of its lines and possible faults: by a path that
//! shows it, by a proof that none exists, or else by calling it undecided. It can't see what the
//! game around the story does, beyond what `inkcheck.toml` tells it.
//!
//! Load a [`Story`] from some [`Files`], and then check it, play it or ask why.
//!
//! ```
//! use inkcheck::{Files, Story};
//!
//! let text = "VAR oil = 0\n* [Light the lamp] It burns for {60 / oil} hours.\n-> END";
//! let story = Story::load("lamp.ink", &Files::memory().with_text("lamp.ink", text))?;
//! let crash = &story.check()?.findings[0];
//! assert_eq!(crash.message, "division by zero: `oil` is 0");
//!
//! let played = story.play(crash.inputs.as_deref().unwrap_or_default(), 0)?;
//! assert_eq!(played.fault.as_ref(), Some(&crash.at));
//! # Ok::<(), inkcheck::Error>(())
//! ```

mod api;
mod dev;
mod frontend;
mod language;
mod machine;
mod monitor;
mod project;
mod released;
mod report;
mod rules;
mod source;
mod verify;

pub use api::{Error, Story};
#[cfg(all(unix, any(test, feature = "fuzz")))]
#[doc(hidden)]
pub use dev::fuzz;
#[cfg(feature = "measure")]
#[doc(hidden)]
pub use dev::measure;
pub use source::Files;

/// What the calls of a [`Story`] give. Each serialises as the JSON of the matching command.
pub mod output {
    pub use crate::report::{
        Assertion, Compile, Ending, Evidence, Explained, Explore, Finding, Game, GameName, Issue,
        IssueSeverity, Level, Limits, LineStatus, Lines, Location, Played, PlayedAside, PlayedLine,
        PlayedTurn, Report, RuntimeError, Stats, StopReason, UndecidedFault, UnvisitedKnot,
        Verdict,
    };
}

/// For every thread that works on a story, since stories nest deeper than a usual stack allows for.
const STACK_BYTES: usize = 64 << 20;

/// Runs the command line of this process.
pub fn main() -> std::process::ExitCode {
    frontend::cli::main()
}
