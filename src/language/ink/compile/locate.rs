//! Finding the file that an `INCLUDE` names, as Windows would, on any system.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::source::{Files, closest_name};

/// The names in a folder, by their lower case.
type Listing = FxHashMap<String, Vec<String>>;

/// Goes by folder listings and not by what opens, so that every system gives the same answer.
pub struct Locator {
    root: PathBuf,
    store: Files,
    listings: FxHashMap<String, Listing>,
}

pub struct Located {
    /// As the file system spells it, with `/`.
    pub name: String,
    pub case_differs: bool,
}

impl Locator {
    pub fn new(root: &Path, store: &Files) -> Self {
        Self {
            root: root.to_owned(),
            store: store.clone(),
            listings: FxHashMap::default(),
        }
    }

    /// A name that matches no file comes back as it was written.
    pub fn locate(&mut self, written: &str) -> Located {
        let written = written.replace('\\', "/");
        let mut name = String::from(if written.starts_with('/') { "/" } else { "" });
        let mut case_differs = false;
        for step in written.split('/').filter(|step| !matches!(*step, "" | ".")) {
            if !name.is_empty() && !name.ends_with('/') {
                name.push('/');
            }
            let respelled = self.respell(&name, step);
            case_differs |= respelled.is_some();
            name.push_str(respelled.as_deref().unwrap_or(step));
        }
        Located { name, case_differs }
    }

    fn respell(&mut self, folder: &str, name: &str) -> Option<String> {
        let spellings = self.listing(folder)?.get(&name.to_lowercase())?;
        let is_exact = spellings.iter().any(|spelling| spelling == name);
        spellings.iter().min().filter(|_| !is_exact).cloned()
    }

    /// Looks beside the including file, then for a missing extension, then for a slip.
    pub fn file_meant(&mut self, missing: &str, includer: &str) -> Option<String> {
        let beside = format!("{}{missing}", folder_prefix(includer));
        let mut guesses = [beside, format!("{missing}.ink")].into_iter();
        guesses
            .find(|guess| self.store.is_file(&self.root.join(guess)))
            .or_else(|| {
                let folder = folder_prefix(missing);
                let neighbours = self.listing(folder)?.values().flatten().map(String::as_str);
                let closest = closest_name(&missing[folder.len()..], neighbours)?;
                Some(format!("{folder}{closest}"))
            })
    }

    fn listing(&mut self, folder: &str) -> Option<&Listing> {
        if !self.listings.contains_key(folder) {
            let entries = self
                .store
                .names_in(&self.root.join(folder))
                .ok()?
                .into_iter();
            let mut listing = Listing::default();
            for name in entries.filter_map(|entry| entry.into_os_string().into_string().ok()) {
                listing.entry(name.to_lowercase()).or_default().push(name);
            }
            self.listings.insert(folder.to_owned(), listing);
        }
        self.listings.get(folder)
    }
}

/// `acts/` of `acts/first.ink`.
fn folder_prefix(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}
