//! Flags and `inkcheck.toml` as one struct. Knows nothing of who uses it.

mod config;
mod file;
mod flags;
mod game;
pub mod released;
mod rule;
mod stories;
mod string_table;
mod supply;
mod tags;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use globset::GlobMatcher;

use self::config::Config;
pub use self::config::{FILE_NAME, Given, toml_key, toml_string};
pub use self::file::{AssertAt, Carriers};
use self::file::{EVERY_SLIP_RULE, EVERY_TAG_RULE, Spanned};
pub use self::flags::{Compiler, Flags};
pub use self::game::{GameFolder, GameSettings, JumpSetting};
pub use self::rule::{Level, Rule};
pub use self::stories::{Exclusions, configured_files, configured_stories, files_under};
pub use self::string_table::StringTable;
pub use self::supply::Supply;
pub use self::tags::{Requirement, TagRules};
use crate::language::ink::Includes;
use crate::source::{FileId, Files, Sources, closest_name, did_you_mean, identity};

/// Half of what a small laptop has.
const DEFAULT_MAX_MEMORY_MB: u64 = 4096;

#[derive(Clone, Debug)]
pub struct Settings {
    pub store: Files,
    pub includes: Includes,
    pub compiler: Compiler,
    /// Patterns for where the game may jump in.
    pub entries: Vec<Given<String>>,
    pub game: GameSettings,
    /// The variables that the game sets.
    pub variables: Vec<(Given<String>, Supply)>,
    /// Every function that the game provides, if the config says.
    pub externals: Option<Vec<(Given<String>, Supply)>>,
    pub assertions: Vec<Given<String>>,
    pub assert_at: AssertAt,
    /// The versions whose saves must survive, as paths from the working folder or revisions.
    pub released: Vec<String>,
    pub tags: TagRules,
    /// The folder of the config, if there is one.
    pub project: Option<PathBuf>,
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
    /// The settings for one story: the nearest config in its folder or above, under the flags.
    pub fn load(story: &Path, flags: &Flags) -> Result<Self> {
        let folder = flags.store.folder_of(story);
        match Config::find(folder, &flags.store)? {
            Some(config) => Self::from_config(&config, flags),
            None => Ok(Self::from_flags(flags)),
        }
    }

    pub fn from_flags(flags: &Flags) -> Self {
        Self::merge(&Config::default(), flags)
    }

    /// The settings of a config with this text, in the working folder.
    #[cfg(test)]
    pub fn from_toml(text: &str) -> Result<Self> {
        let config = Config::parse(Path::new(FILE_NAME), text)?;
        Ok(Self {
            project: None,
            ..Self::from_config(&config, &Flags::default())?
        })
    }

    /// Whether a pattern fits a source file's name, its path from the story, or its path from the config.
    pub fn file_matches(&self, pattern: &GlobMatcher, sources: &Sources, file: FileId) -> bool {
        let name = Path::new(&sources.file(file).name);
        let from_project = || {
            let project = identity(self.project.as_ref()?);
            let path = identity(&sources.folder.join(name));
            Some(pattern.is_match(path.strip_prefix(project).ok()?))
        };
        pattern.is_match(name)
            || name.file_name().is_some_and(|name| pattern.is_match(name))
            || from_project() == Some(true)
    }

    fn from_config(config: &Config, flags: &Flags) -> Result<Self> {
        let merged = Self::merge(config, flags);
        let mut game = GameSettings::read(config)?;
        if flags.no_game {
            game.folder = GameFolder::None;
        }
        Ok(Self {
            game,
            max_time: flags.max_time.or(max_time(config)?),
            levels: levels(config)?,
            tags: TagRules::read(config)?,
            project: Some(config.folder().to_owned()),
            ..merged
        })
    }

    /// The settings that need no checking.
    fn merge(config: &Config, flags: &Flags) -> Self {
        let (file, budget) = (&config.file, &config.file.budget);
        let either = |flagged: &[String], written: &[Spanned<String>]| match flagged {
            [] => written.iter().map(|it| config.given(it)).collect(),
            _ => flagged.iter().cloned().map(Given::by_flag).collect(),
        };
        let flagged = flags
            .variables
            .iter()
            .map(|(name, supply)| (Given::by_flag(name.clone()), supply.clone()));
        let supplies = |table: &BTreeMap<Spanned<String>, Supply>| -> Vec<_> {
            let named = table.iter();
            named
                .map(|(name, supply)| (config.given(name), supply.clone()))
                .collect()
        };
        Self {
            store: flags.store.clone(),
            includes: flags.includes.clone(),
            // An official compiler can read only the disk.
            compiler: match flags.store.is_disk() {
                true => flags.compiler.or(file.compiler).unwrap_or_default(),
                false => Compiler::Builtin,
            },
            entries: either(&flags.entries, &file.entries),
            game: GameSettings {
                folder: if flags.no_game {
                    GameFolder::None
                } else {
                    GameFolder::Auto
                },
                ..GameSettings::default()
            },
            variables: (supplies(&file.game.variables).into_iter().chain(flagged)).collect(),
            externals: file.game.externals.as_ref().map(supplies),
            // One more rule on the command line must not switch off the project's own.
            assertions: [
                either(&[], &file.assertions),
                either(&flags.assertions, &[]),
            ]
            .concat(),
            assert_at: file.assert_at,
            released: released::of(config, flags),
            tags: TagRules::default(),
            project: None,
            max_depth: flags.max_depth.or(budget.max_depth),
            max_states: flags.max_states.or(budget.max_states.map(u64::from)),
            max_time: flags.max_time,
            max_memory_mb: (flags.max_memory.or(budget.max_memory.map(u64::from)))
                .unwrap_or(DEFAULT_MAX_MEMORY_MB),
            jobs: flags
                .jobs
                .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
            shortens_paths: !flags.no_min_repro,
            strict: flags.strict || file.strict,
            require_proof: flags.require_proof || file.require_proof,
            levels: BTreeMap::new(),
        }
    }
}

fn max_time(config: &Config) -> Result<Option<Duration>> {
    let Some(seconds) = &config.file.budget.max_time else {
        return Ok(None);
    };
    match Duration::try_from_secs_f64(seconds.value) {
        Ok(time) if !time.is_zero() => Ok(Some(time)),
        _ => Err(config
            .given(seconds)
            .mistake("`max-time` must be a number of seconds above 0")),
    }
}

fn levels(config: &Config) -> Result<BTreeMap<Rule, Option<Level>>> {
    let mut levels = BTreeMap::new();
    for (name, severity) in &config.file.rules {
        if name.value == EVERY_TAG_RULE || name.value == EVERY_SLIP_RULE {
            for &rule in Rule::ALL
                .iter()
                .filter(|rule| rule.name().starts_with(name.value.trim_end_matches('*')))
            {
                levels.entry(rule).or_insert(severity.level());
            }
            continue;
        }
        let rule = Rule::from_name(&name.value).ok_or_else(|| {
            let names: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
            let hint = match closest_name(&name.value, names.iter().copied()) {
                None => format!("; the rules are {}", names.join(", ")),
                meant => did_you_mean(meant),
            };
            config
                .given(name)
                .mistake(format!("there is no rule `{}`{hint}", name.value))
        })?;
        levels.insert(rule, severity.level());
    }
    Ok(levels)
}
