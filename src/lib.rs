//! CI for interactive stories in ink and Yarn Spinner.
//!
//! inkcheck compiles a story and decides each of its lines and possible faults: by a path that
//! shows it, by a proof that none exists, or else by calling it undecided. It can't see what the
//! game around the story does, beyond what `inkcheck.toml` tells it.
//!
//! The product is the `inkcheck` program. This library only holds its entry point.

mod api;
mod dev;
mod frontend;
mod language;
mod machine;
mod monitor;
mod project;
mod report;
mod rules;
mod source;
mod verify;

#[cfg(all(unix, any(test, feature = "fuzz")))]
#[doc(hidden)]
pub use dev::fuzz;
#[cfg(feature = "measure")]
#[doc(hidden)]
pub use dev::measure;

/// For every thread that works on a story, since stories nest deeper than a usual stack allows for.
const STACK_BYTES: usize = 64 << 20;

/// Runs the command line of this process.
pub fn main() -> std::process::ExitCode {
    frontend::cli::main()
}
