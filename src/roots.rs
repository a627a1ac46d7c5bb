//! Finds the stories that a list of files and folders means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ignore::WalkBuilder;

use crate::explore::Monitor;
use crate::ink::includes_of;
use crate::settings::Settings;
use crate::source::{has_extension, identity, read_text};
use crate::story::{Story, yarn_folder_of, yarn_project_in};

/// What names one story.
#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    /// The `.yarn` files that were named together. `path` is then the folder that holds them.
    pub scripts: Vec<PathBuf>,
}

impl From<&Path> for Root {
    fn from(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            scripts: Vec::new(),
        }
    }
}

impl Root {
    pub fn load(&self, settings: &Settings, monitor: &dyn Monitor) -> Result<Story> {
        match self.scripts.is_empty() {
            true => Story::load(&self.path, settings, monitor),
            false => Story::load_yarn(&self.scripts, settings, monitor),
        }
    }

    /// Its own files and all that they include, whether or not they can be read or compiled.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let scripts = self.scripts.iter().map(|script| identity(script));
        let mut files = Includes::default().closure(&self.path);
        files.extend(scripts);
        files
    }
}

/// A file stands for itself, and a folder for the stories in it. All `.yarn` files are one story,
/// as they are for `ysc`. Each story comes once.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Root>> {
    let mut stories = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => stories.extend(in_folder(path)?),
            false => stories.push(path.clone()),
        }
    }
    let mut known = BTreeSet::new();
    stories.retain(|story| known.insert(identity(story)));
    let is_script = |path: &PathBuf| has_extension(path, "yarn") && !path.is_dir();
    let mut together = None;
    if stories.iter().filter(|path| is_script(path)).count() > 1 {
        let scripts: Vec<_> = stories.extract_if(.., |path| is_script(path)).collect();
        together = Some(Root {
            path: yarn_folder_of(&scripts)?,
            scripts,
        });
    }
    let alone = stories.iter().map(|path| Root::from(&**path));
    Ok(alone.chain(together).collect())
}

/// For the commands that work on one story.
pub fn only(path: &Path) -> Result<PathBuf> {
    match &find(&[path.to_owned()])?[..] {
        [story] => Ok(story.path.clone()),
        stories => {
            let listed: Vec<_> = stories
                .iter()
                .map(|s| s.path.display().to_string())
                .collect();
            bail!(
                "{} holds {} stories; name one of them: {}",
                path.display(),
                stories.len(),
                listed.join(", ")
            )
        }
    }
}

/// A story in the same folder or the one above that includes this ink file.
pub fn includer_of(path: &Path) -> Option<PathBuf> {
    let (file, mut includes) = (identity(path), Includes::default());
    let folders = path.ancestors().skip(1).take(2);
    let entries = folders.filter_map(|folder| Path::new(".").join(folder).read_dir().ok());
    let paths = entries.flatten().flatten().map(|entry| entry.path());
    let others = paths.filter(|other| has_extension(other, "ink") && identity(other) != file);
    let sized = others.map(|other| (includes.closure(&other), other));
    let (_, root) = sized
        .filter(|(files, _)| files.contains(&file))
        .max_by_key(|(files, other)| (files.len(), other.clone()))?;
    Some(root.strip_prefix(".").unwrap_or(&root).to_owned())
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut stories = ink_roots(ink_files(folder)?);
    stories.extend(yarn_project_in(folder)?);
    ensure!(
        !stories.is_empty(),
        "{} holds no .ink, .yarn or .yarnproject file, other than hidden ones and those that git ignores",
        folder.display()
    );
    Ok(stories)
}

fn ink_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkBuilder::new(folder)
        .ignore(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut files = Vec::new();
    for entry in walk {
        let entry = entry.with_context(|| format!("can't search {}", folder.display()))?;
        let path = entry.path();
        if has_extension(path, "ink") && !path.is_dir() {
            files.push(path.strip_prefix(".").unwrap_or(path).to_owned());
        }
    }
    Ok(files)
}

fn ink_roots(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let identities: Vec<_> = files.iter().map(|file| identity(file)).collect();
    let mut includes = Includes {
        by_lowercase: (identities.iter())
            .map(|file| (lowercase(file), file.clone()))
            .collect(),
        ..Includes::default()
    };
    let closures: Vec<_> = files.iter().map(|file| includes.closure(file)).collect();
    let included: BTreeSet<&PathBuf> = (closures.iter().zip(&identities))
        .flat_map(|(closure, root)| closure.iter().filter(move |file| *file != root))
        .collect();
    // Files that include each other in a circle have no root, yet must not go unchecked.
    let mut candidates: Vec<usize> = (0..files.len()).collect();
    candidates.sort_by_key(|&index| included.contains(&identities[index]));
    let mut covered = BTreeSet::new();
    candidates.retain(|&index| {
        let is_root = !covered.contains(&identities[index]);
        covered.extend(closures[index].iter().filter(|_| is_root));
        is_root
    });
    candidates.sort_unstable();
    let roots = candidates.into_iter().map(|index| files[index].clone());
    roots.collect()
}

#[derive(Default)]
struct Includes {
    written: BTreeMap<PathBuf, Vec<String>>,
    /// Stories from Windows and macOS may name a file in another letter case.
    by_lowercase: BTreeMap<String, PathBuf>,
}

impl Includes {
    fn closure(&mut self, root: &Path) -> BTreeSet<PathBuf> {
        // However deep an INCLUDE stands, it starts from the root file's folder.
        let folder = root.parent().unwrap_or(Path::new(""));
        let (mut found, mut waiting) = (BTreeSet::new(), vec![identity(root)]);
        while let Some(file) = waiting.pop() {
            if !found.insert(file.clone()) {
                continue;
            }
            let written = self.written.entry(file).or_insert_with_key(|file| {
                read_text(file).map_or(Vec::new(), |read| includes_of(&read.text))
            });
            waiting.extend(written.iter().map(|name| {
                let file = identity(&folder.join(name));
                let other_case = self.by_lowercase.get(&lowercase(&file));
                other_case
                    .filter(|_| !file.exists())
                    .unwrap_or(&file)
                    .clone()
            }));
        }
        found
    }
}

fn lowercase(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}
