//! The stories that one config serves.

use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};

use super::config::{Config, Given};
use crate::source::{closest_name, did_you_mean};

/// The files and folders under `stories` in the nearest config, if there is one.
pub fn configured_stories(working_folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(config) = Config::find(working_folder)? else {
        return Ok(Vec::new());
    };
    let mut stories = Vec::new();
    for story in &config.file.stories {
        for path in expand(&config.given(story), config.folder())? {
            if !stories.contains(&path) {
                stories.push(path);
            }
        }
    }
    Ok(stories)
}

fn expand(story: &Given<String>, folder: &Path) -> Result<Vec<PathBuf>> {
    let written = story.value.replace('\\', "/");
    if folder.join(&written).exists() {
        return Ok(vec![folder.join(written)]);
    }
    let (pattern, files) = (path_pattern(story)?, files_under(folder));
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

/// Relative to the folder and sorted, without those that git ignores.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let root = Path::new(".").join(folder);
    let entries = ignore::Walk::new(&root).flatten();
    let mut files: Vec<PathBuf> = entries
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.to_owned()))
        .collect();
    files.sort();
    files
}
