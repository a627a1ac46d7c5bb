//! Loads the released version of a story.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Story, is_yarn};
use crate::monitor::Monitor;
use crate::project::settings::released::REVISION_PREFIX;
use crate::project::settings::{Compiler, Settings, TagRules};
use crate::source::{Files, Severity, Slashed, identity};

impl Story {
    /// `path` is this story's own. Among several stories, one that the release lacks gives `None`.
    pub fn released(
        &self,
        path: &Path,
        release: &str,
        is_among_others: bool,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>> {
        let mut settings = Settings {
            assertions: Vec::new(),
            tags: TagRules::default(),
            ..settings.clone()
        };
        let found = match release.strip_prefix(REVISION_PREFIX) {
            Some(revision) => {
                settings.store = Files::git_revision(settings.store.folder_of(path), revision)?;
                settings.compiler = Compiler::Builtin;
                Some(path.to_owned()).filter(|path| settings.store.exists(path))
            }
            None if !settings.store.exists(release.as_ref()) => {
                bail!(
                    "there is no such file or folder. For a git revision, write `{REVISION_PREFIX}{release}`"
                )
            }
            None => counterpart(path, release.as_ref(), is_among_others, &settings),
        };
        let mut story = match found {
            Some(found) if is_yarn(&found) || settings.store.is_dir(&found) => {
                Self::load_yarn(&[found], &settings, self.reading.as_deref(), monitor)?
            }
            Some(found) => Self::load(&found, &settings, monitor)?,
            None if is_among_others => return Ok(None),
            None => bail!(
                "it has no {}. If the story has moved, give its old file",
                path.slashed()
            ),
        };
        if story.program.is_none() {
            let error = story
                .diagnostics
                .iter()
                .find(|it| it.severity == Severity::Error);
            let error = error.context("it doesn't compile")?;
            let place = error
                .place
                .map(|it| format!(" ({})", story.sources.describe(it)));
            bail!(
                "it doesn't compile: {}{}",
                error.message,
                place.unwrap_or_default()
            );
        }
        // Comments and the config may speak of what only the new story has.
        story.is_released = true;
        story.reading = self.reading.clone();
        story.keep_what_fits(&mut settings);
        story.meet_game(&settings)?;
        Ok(Some(story))
    }

    /// Leaves out each setting about the game that this story can't take.
    fn keep_what_fits(&self, settings: &mut Settings) {
        let fits = |settings: &Settings| self.clone().meet_game(settings).is_ok();
        let is_empty = |it: &Settings| {
            let game = &it.game;
            it.entries.is_empty()
                && it.variables.is_empty()
                && it.externals.is_none()
                && game.jumps.is_empty()
                && game.functions.is_empty()
                && game.carries.is_empty()
        };
        if is_empty(settings) || fits(settings) {
            return;
        }
        let wanted = settings.clone();
        (settings.entries, settings.variables, settings.externals) = Default::default();
        (
            settings.game.jumps,
            settings.game.functions,
            settings.game.carries,
        ) = Default::default();
        settings.game.skips_top = false;
        add_each(settings, wanted.entries, |it| &mut it.entries, fits);
        add_each(settings, wanted.game.jumps, |it| &mut it.game.jumps, fits);
        add_each(
            settings,
            wanted.game.functions,
            |it| &mut it.game.functions,
            fits,
        );
        add_each(
            settings,
            wanted.game.carries,
            |it| &mut it.game.carries,
            fits,
        );
        add_each(settings, wanted.variables, |it| &mut it.variables, fits);
        add_each(
            settings,
            wanted.externals.unwrap_or_default(),
            |it| it.externals.get_or_insert_default(),
            fits,
        );
        settings.game.skips_top = wanted.game.skips_top;
        settings.game.skips_top &= fits(settings);
    }
}

fn add_each<T>(
    settings: &mut Settings,
    items: Vec<T>,
    list: fn(&mut Settings) -> &mut Vec<T>,
    fits: impl Fn(&Settings) -> bool,
) {
    for item in items {
        list(settings).push(item);
        if !fits(settings) {
            list(settings).pop();
        }
    }
}

/// A file stands for the story, or among several for the one of its name. In a folder, the story
/// lies where it does in the project, or directly, as source or compiled.
fn counterpart(
    story: &Path,
    release: &Path,
    is_among_others: bool,
    settings: &Settings,
) -> Option<PathBuf> {
    let store = &settings.store;
    let stem = |path: &Path| Some(path.file_name()?.to_str()?.split('.').next()?.to_owned());
    if !store.is_dir(release) {
        return (!is_among_others || stem(story) == stem(release)).then(|| release.to_owned());
    }
    let (whole, project) = (
        identity(story),
        identity(settings.project.as_deref().unwrap_or(".".as_ref())),
    );
    let names = [
        whole.strip_prefix(&project).ok(),
        whole.file_name().map(Path::new),
    ];
    let places = names.into_iter().flatten().map(|name| release.join(name));
    let mut forms = places.flat_map(|it| {
        [
            it.clone(),
            it.with_extension("ink.json"),
            it.with_extension("json"),
        ]
    });
    let is_yarn_folder = (is_yarn(story) || store.is_dir(story)) && !is_among_others;
    forms
        .find(|it| store.exists(it))
        .or_else(|| is_yarn_folder.then(|| release.to_owned()))
}
