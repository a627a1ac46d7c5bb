//! What the config says of the game's folder, jumps and calls.

use std::path::PathBuf;

use anyhow::Result;
use globset::GlobMatcher;

use super::config::{Config, Given};
use super::file::Folder;
use super::stories::{files_under, path_pattern};
use super::supply::Supply;
use crate::machine::play::Literal;
use crate::source::Slashed;

#[derive(Clone, Debug, Default)]
pub struct GameSettings {
    pub folder: GameFolder,
    pub skips_top: bool,
    pub has_flows: Option<bool>,
    pub carries: Vec<Given<String>>,
    pub jumps: Vec<JumpSetting>,
    pub functions: Vec<(Given<String>, Vec<Supply>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GameFolder {
    /// Wherever the game is found.
    #[default]
    Auto,
    None,
    At(PathBuf),
}

#[derive(Clone, Debug)]
pub struct JumpSetting {
    pub to: Given<String>,
    pub story: Option<GlobMatcher>,
    pub from: Option<Given<String>>,
    pub on_tag: Option<Given<String>>,
    pub is_once: bool,
    pub is_fresh: bool,
    pub with: Vec<Supply>,
    pub set: Vec<Vec<(Given<String>, Literal)>>,
}

impl JumpSetting {
    pub fn to(to: Given<String>) -> Self {
        Self {
            to,
            story: None,
            from: None,
            on_tag: None,
            is_once: false,
            is_fresh: false,
            with: Vec::new(),
            set: Vec::new(),
        }
    }
}

impl GameSettings {
    pub(super) fn read(config: &Config) -> Result<Self> {
        let game = &config.file.game;
        let jumps = game.jumps.iter().map(|jump| {
            let set = jump.set.iter().map(|table| {
                table
                    .iter()
                    .map(|(name, value)| (config.given(name), value.0.clone()))
                    .collect()
            });
            Ok(JumpSetting {
                to: config.given(&jump.to),
                story: jump
                    .story
                    .as_ref()
                    .map(|it| story_pattern(config, config.given(it)))
                    .transpose()?,
                from: jump.from.as_ref().map(|it| config.given(it)),
                on_tag: jump.on_tag.as_ref().map(|it| config.given(it)),
                is_once: jump.once,
                is_fresh: jump.fresh,
                with: jump.with.clone(),
                set: set.collect(),
            })
        });
        let functions = game
            .functions
            .iter()
            .map(|(name, with)| (config.given(name), with.clone()));
        Ok(Self {
            folder: folder(config)?,
            skips_top: game.top == Some(false),
            has_flows: game.flows,
            carries: game.carries.iter().map(|it| config.given(it)).collect(),
            jumps: jumps.collect::<Result<_>>()?,
            functions: functions.collect(),
        })
    }
}

fn folder(config: &Config) -> Result<GameFolder> {
    let Some(given) = config.file.game.folder.as_ref().map(|it| config.given(it)) else {
        return Ok(GameFolder::Auto);
    };
    match &given.value {
        Folder::Switch(true) => Ok(GameFolder::Auto),
        Folder::Switch(false) => Ok(GameFolder::None),
        Folder::Path(written) => match config.folder().join(written.replace('\\', "/")) {
            path if config.store.is_dir(&path) => Ok(GameFolder::At(path)),
            path => Err(given.mistake(format!(
                "there is no folder {} to read the game from",
                path.slashed()
            ))),
        },
    }
}

/// One that matches no file would drop its jump without a word.
fn story_pattern(config: &Config, given: Given<String>) -> Result<GlobMatcher> {
    let pattern = path_pattern(&given)?;
    let files = files_under(config.folder(), &config.store);
    let fits = |file: &PathBuf| {
        pattern.is_match(file) || file.file_name().is_some_and(|name| pattern.is_match(name))
    };
    match files.iter().any(fits) {
        true => Ok(pattern),
        false => Err(given.mistake(format!("`{}` matches no story", given.value))),
    }
}
