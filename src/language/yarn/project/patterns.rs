//! Finding files by the patterns of a `.yarnproject`.
//!
//! They are .NET's: only `*` and `**` are special, letter case is ignored, and a pattern may start
//! with `../`. Excluding a folder excludes all that is in it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};

use super::name_in;
use crate::source::Files;

/// The names of the files that match, relative to the folder, sorted.
pub fn matching(
    folder: &Path,
    included: &[&str],
    excluded: &[&str],
    store: &Files,
) -> Result<Vec<String>> {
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
            included_by(folder, pattern, store)?
                .into_iter()
                .filter(|name| !is_excluded(name)),
        );
    }
    Ok(names.into_iter().collect())
}

fn included_by(folder: &Path, pattern: &str, store: &Files) -> Result<Vec<String>> {
    let segments = segments(pattern);
    // Start at the last folder that the pattern spells out, so that `../Shared/*` searches only there.
    let mut prefix = String::new();
    let mut rest = segments.as_slice();
    while let [first, _, ..] = rest
        && !first.contains('*')
        && store.is_dir(&folder.join(format!("{prefix}{first}/")))
    {
        prefix = format!("{prefix}{first}/");
        rest = &rest[1..];
    }
    let root = folder.join(&prefix);
    let glob = matcher(rest)?;
    let depth = (!rest.iter().any(|segment| segment == "**")).then_some(rest.len());
    let found = store
        .all_below(&root, depth)
        .into_iter()
        .map(|name| name_in(Path::new(""), &name));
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
