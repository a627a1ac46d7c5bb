//! Finds the stories that a list of files and folders means.

mod homes;
mod includes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

pub use self::homes::{Home, Homes};
pub use self::includes::Includes;
use self::includes::ink_roots;
use crate::language::ink::json::is_web_export;
use crate::monitor::Monitor;
use crate::project::game::{Foreign, Games, Reading};
use crate::project::settings::{Exclusions, Settings};
use crate::project::story::{Story, is_yarn, yarn_files_of, yarn_folder_of};
use crate::source::{
    Files, Slashed, expand_pattern, has_extension, identity, is_story_source, is_yarn_script,
};

/// What names one story.
#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    /// The `.yarn` files that were named together. `path` is then the folder that holds them.
    pub scripts: Vec<PathBuf>,
    /// The folder that it was found in, if it wasn't named itself.
    pub found_in: Option<PathBuf>,
}

impl From<&Path> for Root {
    fn from(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            scripts: Vec::new(),
            found_in: None,
        }
    }
}

impl Root {
    /// Without `games`, none is read.
    pub fn load(
        &self,
        settings: &Settings,
        games: Option<&Games>,
        monitor: &dyn Monitor,
    ) -> Result<Story> {
        let store = &settings.store;
        let reading = match games {
            Some(games) => self.game(settings, games, monitor)?,
            None => None,
        };
        let story = match (self.is_yarn(store), &self.scripts[..]) {
            (false, _) => Story::load(&self.path, settings, monitor)?,
            (_, []) => Story::load_yarn(
                std::slice::from_ref(&self.path),
                settings,
                reading.as_deref(),
                monitor,
            )?,
            (_, scripts) => Story::load_yarn(scripts, settings, reading.as_deref(), monitor)?,
        };
        Ok(Story { reading, ..story })
    }

    /// The code and scenes around it.
    pub fn game(
        &self,
        settings: &Settings,
        games: &Games,
        monitor: &dyn Monitor,
    ) -> Result<Option<Arc<Reading>>> {
        let store = &settings.store;
        if !store.exists(&self.path) {
            return Ok(None);
        }
        let first = match self.scripts.first() {
            None if store.is_dir(&self.path) => yarn_files_of(&self.path, store).into_iter().next(),
            first => first.cloned(),
        };
        let home = store.folder_of(first.as_ref().unwrap_or(&self.path));
        games.around(home, self.found_in.as_deref(), settings, monitor)
    }

    pub fn is_yarn(&self, store: &Files) -> bool {
        is_yarn(&self.path) || store.is_dir(&self.path)
    }

    /// Its own files and all that they include, whether or not they can be read or compiled.
    pub fn files(&self, store: &Files) -> BTreeSet<PathBuf> {
        let files = if !self.scripts.is_empty() {
            self.scripts.clone()
        } else if self.is_yarn(store) {
            yarn_files_of(&self.path, store)
        } else {
            return Includes::new(store).closure(&self.path);
        };
        let files = files.iter().chain([&self.path]);
        files.map(|file| identity(file)).collect()
    }
}

/// A file stands for itself, a folder for the stories in it, and a pattern for what it matches. All
/// `.yarn` files are one story, as they are for `ysc`. Each story comes once. `note` is told of
/// each place that is left out.
pub fn find(paths: &[PathBuf], store: &Files, mut note: impl FnMut(&str)) -> Result<Vec<Root>> {
    let mut stories = Vec::new();
    for given in paths {
        let matches = expand(given, store)?;
        for path in &matches {
            if !store.is_dir(path) {
                stories.push(Root::from(&**path));
                continue;
            }
            let found = in_folder(path, store, &mut note)?;
            ensure!(
                !found.is_empty() || matches.len() > 1,
                "{} holds no .ink, .yarn or .yarnproject file, other than hidden ones, those that \
                 git ignores or the config excludes, and those of packages",
                path.slashed()
            );
            stories.extend(found.iter().map(|story| Root {
                found_in: Some(path.clone()),
                ..Root::from(&**story)
            }));
        }
    }
    ensure!(!stories.is_empty(), "none of these folders holds a story");
    let mut known = BTreeSet::new();
    stories.retain(|story| known.insert(identity(&story.path)));
    let is_script = |story: &Root| is_yarn_script(&story.path) && !store.is_dir(&story.path);
    if stories.iter().filter(|story| is_script(story)).count() > 1 {
        let together: Vec<Root> = stories.extract_if(.., |story| is_script(story)).collect();
        let found_in = together[0].found_in.clone();
        let scripts: Vec<PathBuf> = together.into_iter().map(|story| story.path).collect();
        stories.push(Root {
            path: yarn_folder_of(&scripts, store)?,
            scripts,
            found_in,
        });
    }
    Ok(stories)
}

/// For the commands that work on one story.
pub fn only(path: &Path, store: &Files) -> Result<Root> {
    match &find(&[path.to_owned()], store, |_| {})?[..] {
        [story] if !story.scripts.is_empty() && story.found_in.is_none() => bail!(
            "{} matches several Yarn files; name one of them, their folder or their project",
            path.slashed()
        ),
        [story] => Ok(story.clone()),
        stories => {
            let listed: Vec<_> = stories.iter().map(|s| s.path.slashed()).collect();
            bail!(
                "{} holds {} stories; name one of them: {}",
                path.slashed(),
                stories.len(),
                listed.join(", ")
            )
        }
    }
}

/// Whether a shell should have expanded this. Those of Windows never do.
pub fn is_pattern(path: &Path, store: &Files) -> bool {
    let has_wildcard =
        |part: &std::ffi::OsStr| part.to_string_lossy().contains(['*', '?', '[', '{']);
    // The prefix of a Windows path may be `\\?\`.
    let mut parts = path
        .components()
        .filter(|part| !matches!(part, std::path::Component::Prefix(_)));
    !store.exists(path) && parts.any(|part| has_wildcard(part.as_os_str()))
}

fn expand(path: &Path, store: &Files) -> Result<Vec<PathBuf>> {
    ensure!(
        store.exists(path) || !path.slashed().contains('"'),
        "there is no such file as {}. On Windows, `\\\"` doesn't close a quotation: leave out the `\\` at the end of a folder's name",
        path.slashed()
    );
    if !is_pattern(path, store) {
        return Ok(vec![path.to_owned()]);
    }
    let matches = expand_pattern(path)?;
    ensure!(
        !matches.is_empty(),
        "there is no such file as {}, and none that matches it",
        path.slashed()
    );
    Ok(matches)
}

fn in_folder(folder: &Path, store: &Files, note: &mut impl FnMut(&str)) -> Result<Vec<PathBuf>> {
    store
        .names_in(folder)
        .with_context(|| format!("can't search {}", folder.slashed()))?;
    let mut listing = store.listing(folder);
    listing.left_out.iter().for_each(|place| note(place));
    let has_left_out_scripts = keep_own(folder, &mut listing.files, store, note)?;
    let files = |is_wanted: &dyn Fn(&Path) -> bool| -> Vec<PathBuf> {
        let names = listing.distinct(folder, is_wanted).into_iter();
        let paths = names.map(|name| folder.join(name));
        paths
            .map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned())
            .collect()
    };
    let mut stories = ink_roots(files(&|name| has_extension(name, "ink")), store);
    // Beside its source, an export is only an older copy.
    if stories.is_empty() {
        stories = files(&|name| is_web_export(&folder.join(name), store));
    }
    let projects = files(&|name| has_extension(name, "yarnproject"));
    let scripts = files(&is_yarn_script);
    if projects.is_empty() && has_left_out_scripts {
        stories.extend(scripts);
    } else if projects.is_empty() {
        stories.extend((!scripts.is_empty()).then(|| folder.to_owned()));
    } else if let Some(strays) = describe_strays(&scripts, &projects, store) {
        note(&strays);
    }
    stories.extend(projects);
    Ok(stories)
}

/// Drops the stories that the config excludes, and those of plugins and builds if there are others.
/// Says whether a Yarn script is among them.
fn keep_own(
    folder: &Path,
    files: &mut Vec<PathBuf>,
    store: &Files,
    note: &mut impl FnMut(&str),
) -> Result<bool> {
    let scripts = |files: &[PathBuf]| files.iter().filter(|file| is_yarn_script(file)).count();
    let (foreign, before) = (Foreign::among(files), scripts(files));
    let mut exclusions = Exclusions::default();
    let mut kept = Vec::new();
    for file in files
        .drain(..)
        .filter(|file| is_story_source(file) || has_extension(file, "js"))
    {
        if !exclusions.covers(&folder.join(&file), store)? {
            kept.push(file);
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = kept
        .into_iter()
        .partition(|file| foreign.holder(file).is_none());
    let stories = others.iter().filter(|file| is_story_source(file));
    let holders: BTreeSet<String> = stories
        .filter_map(|file| foreign.holder(file))
        .map(|it| path_clean::clean(folder.join(it)).slashed())
        .collect();
    *files = own;
    if !files
        .iter()
        .any(|file| is_story_source(file) || is_web_export(&folder.join(file), store))
    {
        files.extend(others);
    } else if !holders.is_empty() {
        let holders = Vec::from_iter(holders).join(", ");
        note(&format!(
            "the stories of plugins and builds are left out: {holders}"
        ));
    }
    Ok(scripts(files) < before)
}

/// A script below a project that doesn't take it in was left out on purpose.
fn describe_strays(scripts: &[PathBuf], projects: &[PathBuf], store: &Files) -> Option<String> {
    let homes: Vec<_> = projects.iter().filter_map(|it| it.parent()).collect();
    let mut strays: Vec<_> = (scripts.iter())
        .filter(|script| !homes.iter().any(|home| script.starts_with(home)))
        .collect();
    if !strays.is_empty() {
        let taken = projects
            .iter()
            .flat_map(|project| yarn_files_of(project, store));
        let taken: BTreeSet<_> = taken.map(|file| identity(&file)).collect();
        strays.retain(|script| !taken.contains(&identity(script)));
    }
    let first = strays.first()?.slashed();
    Some(match strays.len() - 1 {
        0 => format!("{first} is left out: no Yarn project takes it in"),
        more => format!("{first} and {more} more are left out: no Yarn project takes them in"),
    })
}
