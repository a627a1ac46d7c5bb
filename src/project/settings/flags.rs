//! The settings that a caller can give directly. Each overrides `inkcheck.toml`.

use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

use super::supply::Supply;
use crate::language::ink::Includes;
use crate::source::Files;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compiler {
    /// The official compiler if it is already installed, else the built-in one
    #[default]
    Auto,
    /// inkcheck's own
    Builtin,
    /// inklecate, which is downloaded if need be, or ysc
    Official,
}

impl Compiler {
    /// The environment variable that stands for the flag, unless it is empty. CI systems pass an
    /// unset input that way.
    pub fn variable() -> Option<&'static str> {
        Some("INKCHECK_COMPILER")
            .filter(|name| std::env::var_os(name).is_none_or(|value| !value.is_empty()))
    }
}

#[derive(Args, Clone, Debug, Default)]
pub struct Flags {
    /// Where the game may jump in: a knot, `*` for every knot, `shop.*` for the stitches of one
    #[arg(long = "entry", value_name = "GLOB", help_heading = "The game's side")]
    pub entries: Vec<String>,
    /// Check the story alone, without reading the game's code and scenes
    #[arg(long, help_heading = "The game's side")]
    pub no_game: bool,
    /// The variables that the game sets, besides those of the config.
    #[arg(skip)]
    pub variables: Vec<(String, Supply)>,
    /// What must always hold, such as 'gold >= 0'. Start with `at KNOT:`, `at endings:`, `at choices:` or `possible at KNOT:` for the other kinds
    #[arg(
        long = "assert",
        value_name = "EXPR",
        allow_hyphen_values = true,
        help_heading = "Your own rules"
    )]
    pub assertions: Vec<String>,
    /// The released versions of the story, in place of those of the config.
    #[arg(skip)]
    pub released: Vec<String>,
    /// No released version is checked, whatever the config says.
    #[arg(skip)]
    pub no_released: bool,
    /// Begin at this ink save, and not at the top
    #[arg(long, value_name = "FILE", help_heading = "Saves")]
    pub load: Option<std::path::PathBuf>,
    /// Fail on warnings too
    #[arg(long, help_heading = "Exit code")]
    pub strict: bool,
    /// Fail if any line or possible fault is undecided
    #[arg(long, help_heading = "Exit code")]
    pub require_proof: bool,
    /// Follow no path for more than this many choices [default: no limit]
    #[arg(long, value_name = "N", help_heading = "Budget")]
    pub max_depth: Option<u32>,
    /// Play at most this many states [default: enough for a few seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Budget")]
    pub max_states: Option<u64>,
    /// Stop after this many seconds, and report what is known
    #[arg(long, value_name = "S", value_parser = seconds, help_heading = "Budget")]
    pub max_time: Option<Duration>,
    /// Stop at this much memory, and report what is known [default: 4096]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Budget")]
    pub max_memory: Option<u64>,
    /// Threads to search on; the report is the same for any number [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024), help_heading = "Budget")]
    pub jobs: Option<usize>,
    /// Don't look for the shortest path to each ending and fault
    #[arg(long, help_heading = "Budget")]
    pub no_min_repro: bool,
    /// Which compiler to use [default: auto]
    #[arg(long, value_enum, env = Compiler::variable())]
    pub compiler: Option<Compiler>,
    #[arg(skip)]
    pub store: Files,
    /// What the stories of one run have parsed.
    #[arg(skip)]
    pub includes: Includes,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "give a number of seconds above 0".into())
}
