//! The stories that one config serves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::config::{Config, Given};
use crate::source::{Files, closest_name, did_you_mean};

/// The files and folders under `stories` in the nearest config, if there is one.
pub fn configured_stories(working_folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(config) = Config::find(working_folder, &Files::disk())? else {
        return Ok(Vec::new());
    };
    let mut stories = Vec::new();
    for story in &config.file.stories {
        for path in expand(&config.given(story), config.folder(), &config.store)? {
            if !stories.contains(&path) {
                stories.push(path);
            }
        }
    }
    Ok(stories)
}

fn expand(story: &Given<String>, folder: &Path, store: &Files) -> Result<Vec<PathBuf>> {
    let written = story.value.replace('\\', "/");
    if store.exists(&folder.join(&written)) {
        return Ok(vec![folder.join(written)]);
    }
    let (pattern, files) = (path_pattern(story)?, files_under(folder, store));
    let found: Vec<_> = files.iter().filter(|file| pattern.is_match(file)).collect();
    if found.is_empty() {
        let hint = closest_name(&written, files.iter().filter_map(|file| file.to_str()));
        return Err(story.mistake(format!(
            "there is no story `{written}`{}",
            did_you_mean(hint)
        )));
    }
    Ok(found.into_iter().map(|file| folder.join(file)).collect())
}

/// `*` stays within a folder, and `**` doesn't.
pub fn path_pattern(pattern: &Given<String>) -> Result<GlobMatcher> {
    let written = pattern.value.replace('\\', "/");
    let glob = GlobBuilder::new(written.trim_start_matches("./"))
        .literal_separator(true)
        .build();
    let glob = glob.map_err(|error| {
        pattern.mistake(format!("`{written}` isn't a pattern: {}", error.kind()))
    })?;
    Ok(glob.compile_matcher())
}

/// The project's own, relative to the folder and sorted.
pub fn files_under(folder: &Path, store: &Files) -> Vec<PathBuf> {
    let mut files = store.listing(folder).files;
    files.retain(|file| store.is_file(&folder.join(file)));
    files
}

/// The config that serves a file or folder, then the string tables that it names. Nothing if the
/// config can't be read.
pub fn configured_files(path: &Path, store: &Files) -> Vec<PathBuf> {
    let folder = store.folder_of(path);
    let Ok(Some(config)) = Config::find(folder, store) else {
        return Vec::new();
    };
    let tables = config.file.localisation.iter().flat_map(|it| &it.tables);
    let tables = tables.map(|table| config.folder().join(table.value.replace('\\', "/")));
    std::iter::once(config.path.clone()).chain(tables).collect()
}

/// What the configs of a project say is no story of theirs.
#[derive(Default)]
pub struct Exclusions(BTreeMap<PathBuf, Gitignore>);

impl Exclusions {
    /// A config that can't be read excludes nothing, and its story's check says why.
    pub fn covers(&mut self, file: &Path, store: &Files) -> Result<bool> {
        let folder = file.parent().unwrap_or(file);
        if !self.0.contains_key(folder) {
            let config = Config::find(folder, store).ok().flatten();
            let patterns = config.as_ref().map_or(Ok(Gitignore::empty()), patterns)?;
            self.0.insert(folder.to_owned(), patterns);
        }
        let patterns = &self.0[folder];
        let path = path_clean::clean(std::path::absolute(file)?);
        let inside = path
            .strip_prefix(patterns.path())
            .ok()
            .filter(|_| !patterns.is_empty());
        Ok(inside.is_some_and(|name| {
            patterns
                .matched_path_or_any_parents(name, false)
                .is_ignore()
        }))
    }
}

fn patterns(config: &Config) -> Result<Gitignore> {
    let folder = std::path::absolute(Path::new(".").join(config.folder()))?;
    let mut patterns = GitignoreBuilder::new(path_clean::clean(folder));
    for pattern in config.file.exclude.iter().map(|it| config.given(it)) {
        let written = pattern.value.replace('\\', "/");
        let added = patterns.add_line(None, written.trim_start_matches("./"));
        added.map_err(|error| pattern.mistake(format!("`{written}` isn't a pattern: {error}")))?;
    }
    Ok(patterns.build()?)
}
