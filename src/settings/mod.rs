//! Flags and `inkcheck.toml` as one struct. Knows nothing of who uses it.

mod flags;
mod rule;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

pub use self::flags::{Compiler, Flags};
pub use self::rule::{Level, Rule};

/// Half of what a small laptop has.
const DEFAULT_MAX_MEMORY_MB: u64 = 4096;

#[derive(Clone, Debug)]
pub struct Settings {
    pub compiler: Compiler,
    /// Patterns for where the game may jump in.
    pub entries: Vec<String>,
    pub max_depth: Option<u32>,
    /// Without one, the budget follows the size of the story.
    pub max_states: Option<u64>,
    pub max_time: Option<Duration>,
    pub max_memory_mb: u64,
    pub jobs: usize,
    pub shortens_paths: bool,
    pub strict: bool,
    pub require_proof: bool,
    /// The rules whose level is changed. `None` turns one off.
    pub levels: BTreeMap<Rule, Option<Level>>,
}

impl Settings {
    /// The settings for one story.
    pub fn load(_story: &Path, flags: &Flags) -> Result<Self> {
        Ok(Self::from_flags(flags))
    }

    pub fn from_flags(flags: &Flags) -> Self {
        Self {
            compiler: flags.compiler.unwrap_or_default(),
            entries: flags.entries.clone(),
            max_depth: flags.max_depth,
            max_states: flags.max_states,
            max_time: flags.max_time,
            max_memory_mb: flags.max_memory.unwrap_or(DEFAULT_MAX_MEMORY_MB),
            jobs: flags
                .jobs
                .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
            shortens_paths: !flags.no_min_repro,
            strict: flags.strict,
            require_proof: flags.require_proof,
            levels: BTreeMap::new(),
        }
    }
}
