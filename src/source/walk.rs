//! Finding a project's own files in a folder, or by a pattern.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::channel;

use anyhow::{Context, Result};
use globset::GlobBuilder;
use ignore::gitignore::GitignoreBuilder;
use ignore::{DirEntry, Error, WalkBuilder};

use super::paths::is_repository;
use super::{Slashed, identity, repository_of};

/// What Unity generates beside `Assets` and `ProjectSettings`.
const UNITY_OUTPUT: [&str; 6] = ["Library", "Temp", "Obj", "Logs", "Build", "Builds"];

const LINKS_UPWARD: &str = "it links to a folder above";

#[derive(Default)]
pub struct Listing {
    /// Relative to the folder, and sorted.
    pub files: Vec<PathBuf>,
    /// A sentence for each place that couldn't be searched.
    pub left_out: Vec<String>,
}

impl Listing {
    /// Through links, so a file may come under several names. Leaves out what is hidden, what git
    /// ignores, and what engines and package managers keep.
    pub(super) fn of(folder: &Path) -> Self {
        let (root, real) = (Path::new(".").join(folder), identity(folder));
        let is_in_repository = repository_of(&real).is_some();
        let mut walk = walker(&root);
        walk.git_ignore(true)
            .git_exclude(true)
            .git_global(true)
            // Inside a repository, this stops at its top. A download has only its `.gitignore`.
            .require_git(is_in_repository)
            .parents(!is_ignored_whole(&real));
        let linked = Mutex::new(BTreeSet::new());
        let (upward, links_upward) = channel();
        walk.filter_entry(move |entry| {
            if is_foreign(entry) {
                return false;
            }
            if !entry.path_is_symlink() || !entry.path().is_dir() {
                return true;
            }
            let target = identity(entry.path());
            if real.starts_with(&target) {
                _ = upward.send(entry.path().to_owned());
                return false;
            }
            // Entering each linked folder once keeps a web of links from multiplying.
            linked.lock().is_ok_and(|mut all| all.insert(target))
        });
        let mut listing = Self::default();
        let name = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
                Ok(entry) => listing.files.push(name(entry.path())),
                Err(error) => match link_in_circle(&error) {
                    Some(link) => listing.leave_out(&folder.join(name(link)), LINKS_UPWARD),
                    None => listing.pass_over(&error, folder, name),
                },
            }
        }
        for link in links_upward.try_iter() {
            listing.leave_out(&folder.join(name(&link)), LINKS_UPWARD);
        }
        listing.files.sort();
        listing
    }

    /// Keeps the wanted files, each under one name: its real one, if that is listed.
    pub fn distinct(&self, folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let real = identity(folder);
        let wanted = self.files.iter().filter(|name| is_wanted(name));
        let mut files: Vec<_> = wanted
            .map(|name| (identity(&folder.join(name)), name))
            .collect();
        files.sort_by_key(|(file, name)| *file != real.join(name));
        let mut known = BTreeSet::new();
        let first = (files.into_iter()).filter(|(file, _)| known.insert(file.clone()));
        let mut names: Vec<_> = first.map(|(_, name)| name.clone()).collect();
        names.sort();
        names
    }

    /// A faulty `.gitignore` is git's business.
    fn pass_over(&mut self, error: &Error, folder: &Path, name: impl Fn(&Path) -> PathBuf) {
        let (Some(path), Some(_)) = (path_of(error), error.io_error()) else {
            return;
        };
        let name = name(path);
        if (name.file_name()).is_some_and(|last| last.as_encoded_bytes().starts_with(b".")) {
            return;
        }
        let cause = match path.read_dir() {
            _ if path.is_symlink() && !path.exists() => {
                // If it is named like a story, it is one that can't be read.
                self.files.push(name.clone());
                "it is a link that leads nowhere".into()
            }
            Err(cause) => cause.to_string(),
            Ok(_) => error.to_string(),
        };
        self.leave_out(&folder.join(name), &cause);
    }

    fn leave_out(&mut self, path: &Path, cause: &str) {
        let shown = path.strip_prefix(".").unwrap_or(path).slashed();
        self.left_out.push(format!("{shown} is left out: {cause}"));
    }
}

/// The longest start of a pattern that is a folder.
pub fn pattern_base(pattern: &Path) -> &Path {
    let mut folders = pattern.ancestors().skip(1);
    (folders.find(|folder| folder.is_dir())).unwrap_or(Path::new(""))
}

/// The files and folders that a Unix shell would give for a pattern, sorted.
pub fn expand_pattern(pattern: &Path) -> Result<Vec<PathBuf>> {
    let base = pattern_base(pattern);
    let rest = pattern.strip_prefix(base).unwrap_or(pattern);
    let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
    let glob = GlobBuilder::new(&parts.join("/"))
        .literal_separator(true)
        .case_insensitive(cfg!(windows))
        .build()
        .with_context(|| format!("`{}` isn't a valid pattern", pattern.slashed()))?
        .compile_matcher();
    let root = Path::new(".").join(base);
    let mut walk = walker(&root);
    match parts.iter().any(|part| part == "**") {
        true => walk.filter_entry(|entry| !is_foreign(entry)),
        false => walk.max_depth(Some(parts.len())),
    };
    let entries = walk.build().flatten().filter(|entry| entry.depth() > 0);
    let found = entries.filter_map(|entry| {
        let name = entry.path().strip_prefix(&root).ok()?;
        glob.is_match(name).then(|| base.join(name))
    });
    Ok(found.collect())
}

fn walker(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp);
    walk
}

/// Packages, caches, and what Unity hides by a `~`. A writer's own `Library` is none of these.
fn is_foreign(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let is_beside = |other| path.with_file_name(other).is_dir();
    let is_output = (UNITY_OUTPUT.iter()).any(|output| name.eq_ignore_ascii_case(output));
    is_foreign_name(entry.file_name()) && entry.depth() > 0
        || is_output && is_beside("ProjectSettings")
        || name == "Library" && path.join("PackageCache").is_dir()
}

pub fn is_foreign_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name == "node_modules" || name.starts_with('.') || name.ends_with('~')
}

/// Passes over folders that can't be read, and links that lead nowhere or in a circle.
pub fn all_files(folder: &Path, depth: Option<usize>) -> Vec<PathBuf> {
    let root = Path::new(".").join(folder);
    let entries = walker(&root)
        .hidden(false)
        .max_depth(depth)
        .build()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files
        .filter_map(|file| Some(file.path().strip_prefix(&root).ok()?.to_owned()))
        .collect()
}

/// Whether a rule from above, such as `vendor/**`, covers any story in the folder. Whoever names
/// such a folder means it all the same.
fn is_ignored_whole(folder: &Path) -> bool {
    let above = (folder.ancestors().zip(folder.ancestors().skip(1)))
        .take_while(|(below, _)| !is_repository(below));
    let rules: Vec<_> = above
        .filter_map(|(_, above)| {
            let mut rules = GitignoreBuilder::new(above);
            rules.add(above.join(".git/info/exclude"));
            rules.add(above.join(".gitignore"));
            rules.build().ok()
        })
        .collect();
    ["any.ink", "any.yarn"].iter().all(|name| {
        let mut verdicts = (rules.iter()).map(|rules| rules.matched(folder.join(name), false));
        (verdicts.find(|verdict| !verdict.is_none())).is_some_and(|verdict| verdict.is_ignore())
    })
}

fn path_of(error: &Error) -> Option<&Path> {
    match error {
        Error::WithPath { path, .. } => Some(path),
        Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}

fn link_in_circle(error: &Error) -> Option<&Path> {
    match error {
        Error::Loop { child, .. } => Some(child),
        Error::WithDepth { err, .. } => link_in_circle(err),
        _ => None,
    }
}
