//! Finds the stories that a file is part of, as an editor must.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Includes, Root, find};
use crate::project::settings::{Exclusions, configured_stories};
use crate::project::story::yarn_folder_of;
use crate::source::{Files, has_extension, identity, is_yarn_script};

/// A story, and its files by their identity.
#[derive(Clone, Debug)]
pub struct Home {
    pub root: Root,
    pub files: BTreeSet<PathBuf>,
}

/// The stories that one run of the command line would check together.
#[derive(Default)]
pub struct Homes(pub Vec<Home>);

impl Homes {
    /// Those that the config at a folder lists, or else all in the folder.
    pub fn in_folder(folder: &Path, store: &Files) -> Self {
        // A story's check says what is wrong with a config.
        let mut given = configured_stories(folder).unwrap_or_default();
        if given.is_empty() {
            given.push(folder.to_owned());
        }
        Self::of(find(&given, store, |_| {}).unwrap_or_default(), store)
    }

    /// For a file that no folder's stories take in: it and those beside or a little above it.
    pub fn around(file: &Path, store: &Files) -> Self {
        const LEVELS: usize = 4;
        let beside = |folder: &Path, is_wanted: &dyn Fn(&Path) -> bool| -> Vec<PathBuf> {
            let names = store.names_in(folder).unwrap_or_default().into_iter();
            names
                .map(|name| folder.join(name))
                .filter(|it| is_wanted(it))
                .collect()
        };
        let folders = file.ancestors().skip(1).take(LEVELS);
        let is_root = |path: &Path| match is_yarn_script(file) {
            true => has_extension(path, "yarnproject"),
            false => has_extension(path, "ink"),
        };
        let mut paths: Vec<_> = folders.flat_map(|it| beside(it, &is_root)).collect();
        if !is_yarn_script(file) {
            paths = super::ink_roots(paths, store);
        }
        let homes = Self::of(paths.iter().map(|it| Root::from(&**it)).collect(), store);
        if homes.of_file(file).next().is_some() {
            return homes;
        }
        let scripts = beside(store.folder_of(file), &is_yarn_script);
        let root = match yarn_folder_of(&scripts, store) {
            Ok(path) if scripts.len() > 1 && is_yarn_script(file) => Root {
                path,
                scripts,
                found_in: None,
            },
            _ => Root::from(file),
        };
        Self::of(vec![root], store)
    }

    /// Whether the config says that a file is no story of its own.
    pub fn excludes(file: &Path, store: &Files) -> bool {
        Exclusions::default().covers(file, store).unwrap_or(false)
    }

    pub fn of_file<'a>(&'a self, file: &Path) -> impl Iterator<Item = &'a Home> {
        self.0.iter().filter(move |home| home.files.contains(file))
    }

    fn of(roots: Vec<Root>, store: &Files) -> Self {
        let mut includes = Includes::new(store);
        let homes = roots.into_iter().map(|root| Home {
            files: match root.is_yarn(store) {
                true => root.files(store),
                false => includes.closure(&root.path),
            },
            root: Root {
                path: identity(&root.path),
                ..root
            },
        });
        Self(homes.collect())
    }
}
