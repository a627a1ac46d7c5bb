//! Which ink files include which, without compiling them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::language::ink::{Locator, includes_of};
use crate::source::{Files, has_extension, identity};

/// How many folders to look in for a file's includer: its own, and those above.
const INCLUDER_FOLDERS: usize = 4;

/// Those of the files that no other includes.
pub fn ink_roots(files: Vec<PathBuf>, store: &Files) -> Vec<PathBuf> {
    let identities: Vec<_> = files.iter().map(|file| identity(file)).collect();
    let mut includes = Includes::new(store);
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

/// Reads each file once, however often it is asked.
#[derive(Default)]
pub struct Includes {
    store: Files,
    written: BTreeMap<PathBuf, Vec<String>>,
    /// By the folder of a root file.
    locators: BTreeMap<PathBuf, Locator>,
    /// Each ink file of a folder, with its closure.
    by_folder: BTreeMap<PathBuf, Vec<(PathBuf, BTreeSet<PathBuf>)>>,
}

impl Includes {
    pub fn new(store: &Files) -> Self {
        Self {
            store: store.clone(),
            ..Self::default()
        }
    }

    /// The largest story that includes the file, in the same folder or a little above.
    pub fn includer_of(&mut self, path: &Path) -> Option<PathBuf> {
        let file = identity(path);
        let folders: Vec<_> = path.ancestors().skip(1).take(INCLUDER_FOLDERS).collect();
        folders.iter().for_each(|folder| self.read_folder(folder));
        let (root, _) = (folders.iter().flat_map(|&folder| &self.by_folder[folder]))
            .filter(|(other, files)| files.contains(&file) && identity(other) != file)
            .max_by_key(|(other, files)| (files.len(), other))?;
        Some(root.strip_prefix(".").unwrap_or(root).to_owned())
    }

    fn read_folder(&mut self, folder: &Path) {
        if self.by_folder.contains_key(folder) {
            return;
        }
        let names = self.store.names_in(folder).unwrap_or_default().into_iter();
        let paths = names.map(|name| Path::new(".").join(folder).join(name));
        let stories = (paths.filter(|path| has_extension(path, "ink")))
            .map(|path| (path.clone(), self.closure(&path)))
            .collect();
        self.by_folder.insert(folder.to_owned(), stories);
    }

    /// The root and all that it includes.
    pub fn closure(&mut self, root: &Path) -> BTreeSet<PathBuf> {
        // However deep an INCLUDE stands, it starts from the root file's folder.
        let folder = root.parent().unwrap_or(Path::new(""));
        let locator = (self.locators.entry(folder.to_owned()))
            .or_insert_with(|| Locator::new(folder, &self.store));
        let (mut found, mut waiting) = (BTreeSet::new(), vec![identity(root)]);
        while let Some(file) = waiting.pop() {
            if !found.insert(file.clone()) {
                continue;
            }
            let written = self.written.entry(file).or_insert_with_key(|file| {
                self.store
                    .read_text(file)
                    .map_or(Vec::new(), |read| includes_of(&read.text))
            });
            let names = written.iter().map(|name| locator.locate(name).name);
            waiting.extend(names.map(|name| identity(&folder.join(name))));
        }
        found
    }
}
