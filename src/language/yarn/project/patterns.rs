//! Finding files by the patterns of a `.yarnproject`.
//!
//! They are .NET's: only `*` and `**` are special, letter case is ignored, and a pattern may start
//! with `../`. Excluding a folder excludes all that is in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;

use super::name_in;

/// The names of the files that match, relative to the folder, sorted.
pub fn matching(folder: &Path, included: &[&str], excluded: &[&str]) -> Result<Vec<String>> {
    let excluded: Vec<_> = excluded
        .iter()
        .map(|pattern| matcher(&segments(pattern)))
        .collect::<Result<_>>()?;
    let is_excluded = |name: &str| {
        Path::new(name)
            .ancestors()
            .any(|part| excluded.iter().any(|glob| glob.is_match(part)))
    };
    let mut names = BTreeSet::new();
    for pattern in included {
        names.extend(
            included_by(folder, pattern)?
                .into_iter()
                .filter(|name| !is_excluded(name)),
        );
    }
    Ok(names.into_iter().collect())
}

fn included_by(folder: &Path, pattern: &str) -> Result<Vec<String>> {
    let segments = segments(pattern);
    // Start at the last folder that the pattern spells out, so that `../Shared/*` searches only there.
    let mut prefix = String::new();
    let mut rest = segments.as_slice();
    while let [first, _, ..] = rest
        && !first.contains('*')
        && folder.join(format!("{prefix}{first}/")).is_dir()
    {
        prefix = format!("{prefix}{first}/");
        rest = &rest[1..];
    }
    let root = folder.join(&prefix);
    let glob = matcher(rest)?;
    let depth = (!rest.iter().any(|segment| segment == "**")).then_some(rest.len());
    let found = files(&root, walker(&root).max_depth(depth)).into_iter();
    Ok(found
        .filter(|name| glob.is_match(name))
        .map(|name| format!("{prefix}{name}"))
        .collect())
}

fn segments(pattern: &str) -> Vec<String> {
    let mut segments = Vec::new();
    if pattern.starts_with('/') {
        segments.push(String::new());
    }
    for segment in pattern.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            "*.*" => segments.push("*".into()),
            _ if segment.starts_with("**.") => segments.extend(["**".into(), segment[1..].into()]),
            _ => segments.push(segment.into()),
        }
    }
    if pattern.ends_with(['/', '\\']) {
        segments.push("**".into());
    }
    segments
}

fn matcher(segments: &[String]) -> Result<GlobMatcher> {
    let pattern = segments.join("/");
    let escaped: Vec<_> = pattern.split('*').map(globset::escape).collect();
    let glob = GlobBuilder::new(&escaped.join("*"))
        .literal_separator(true)
        .case_insensitive(true)
        .build();
    Ok(glob
        .with_context(|| format!("`{pattern}` isn't a valid pattern"))?
        .compile_matcher())
}

fn walker(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(or_here(root));
    walk.standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp);
    walk
}

/// Passes over folders that can't be read, and links that lead nowhere or in a circle.
fn files(root: &Path, walk: &WalkBuilder) -> Vec<String> {
    let root = or_here(root);
    let entries = walk.build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(|entry| name_in(&root, entry.path())).collect()
}

/// The parent of a bare file name is the empty path, which can't be opened.
fn or_here(folder: &Path) -> PathBuf {
    Path::new(".").join(folder)
}
