//! The editor's files at one moment, and the stories that they are part of. A copy is cheap.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result};
use lsp_types::{Url, WorkspaceFoldersChangeEvent};

use super::document::Document;
use super::threads::locked;
use crate::language::ink::includes_of;
use crate::project::game::Games;
use crate::project::roots::{Home, Homes};
use crate::project::settings::{Compiler, Flags};
use crate::source::{Files, has_extension, identity, is_foreign_name, is_yarn_script};

/// A file, with when it was saved and its length.
type Saved = ((SystemTime, u64), Arc<Document>);

#[derive(Clone, Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    /// A repository's own settings can make git run any program.
    is_untrusted: bool,
    pub open: BTreeMap<PathBuf, Arc<Document>>,
    closed: Arc<Mutex<BTreeMap<PathBuf, Saved>>>,
    /// By folder, or by a file that is in no folder's stories.
    homes: Arc<Mutex<BTreeMap<PathBuf, Arc<Homes>>>>,
    pub games: Arc<Games>,
    /// Counts the changes to files that aren't story text.
    pub revision: u64,
}

fn path_of(uri: &Url) -> Option<PathBuf> {
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
    Some(identity(&path))
}

pub fn is_story_text(path: &Path) -> bool {
    has_extension(path, "ink") || is_yarn_script(path)
}

impl Workspace {
    pub fn new(folders: Vec<Url>, is_untrusted: bool) -> Self {
        Self {
            is_untrusted,
            folders: folders.iter().filter_map(path_of).collect(),
            ..Self::default()
        }
    }

    pub fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> = change
            .removed
            .iter()
            .filter_map(|it| path_of(&it.uri))
            .collect();
        self.folders.retain(|folder| !removed.contains(folder));
        (self.folders).extend(change.added.iter().filter_map(|it| path_of(&it.uri)));
        self.forget_disk();
    }

    pub fn edit(&mut self, uri: Url, version: i32, text: &str) {
        let Some(path) = path_of(&uri).filter(|path| is_story_text(path)) else {
            return;
        };
        let document = Arc::new(Document::new(uri, path.clone(), Some(version), text));
        let earlier = self.open.insert(path, document.clone());
        let includes = |it: &Document| includes_of(&it.text.source);
        if earlier.is_none_or(|earlier| includes(&earlier) != includes(&document)) {
            self.homes = Arc::default();
        }
    }

    pub fn close(&mut self, uri: &Url) {
        self.open.retain(|_, document| document.uri != *uri);
        self.homes = Arc::default();
    }

    /// Of a file that was made, changed or deleted on the disk.
    pub fn notice(&mut self, uri: &Url) {
        const OUTPUT: [&str; 5] = ["Library", "Temp", "Logs", "obj", "target"];
        let Some(path) = path_of(uri) else { return };
        let folder = self.folder_of(&path).map_or(0, |it| it.iter().count());
        let mut names = path.iter().skip(folder);
        // Engines write these all the time, and compile each ink file to JSON when it is saved.
        let is_output = names
            .any(|it| is_foreign_name(it) || OUTPUT.iter().any(|name| it == *name))
            || has_extension(&path, "json") && path.with_extension("ink").is_file();
        if is_story_text(&path) {
            self.homes = Arc::default();
        } else if !is_output {
            self.forget_disk();
        }
    }

    pub fn forget_disk(&mut self) {
        (self.homes, self.games, self.closed) = Default::default();
        self.revision += 1;
    }

    /// The official compilers can't see unsaved text.
    pub fn flags(&self) -> Flags {
        let held = |files: Files, it: &Arc<Document>| files.with_text(&it.path, &it.text.source);
        Flags {
            store: self.open.values().fold(Files::disk(), held),
            compiler: Some(Compiler::Builtin),
            no_released: self.is_untrusted,
            ..Flags::default()
        }
    }

    pub fn find(&self, uri: &Url) -> Result<Arc<Document>> {
        let path = path_of(uri).filter(|path| is_story_text(path));
        let document = path.and_then(|path| self.document(&path));
        document.with_context(|| format!("{uri} is no ink or Yarn file that can be read"))
    }

    /// `path` is an identity.
    pub fn document(&self, path: &Path) -> Option<Arc<Document>> {
        if let Some(open) = self.open.get(path) {
            return Some(open.clone());
        }
        let found = path.metadata().ok()?;
        let saving = (found.modified().ok()?, found.len());
        if let Some(known) = locked(&self.closed).get(path).filter(|it| it.0 == saving) {
            return Some(known.1.clone());
        }
        let text = Files::disk().read_text(path).ok()?.text;
        let uri = Url::from_file_path(path).ok()?;
        // Stories count this as one line end, as the official compiler does.
        let text = text.replace("\r\r\n", "\r\n");
        let document = Arc::new(Document::new(uri, path.to_owned(), None, &text));
        locked(&self.closed).insert(path.to_owned(), (saving, document.clone()));
        Some(document)
    }

    /// Those of a story's files that hold story text and can be read.
    pub fn documents(&self, home: &Home) -> Vec<Arc<Document>> {
        let is_yarn = home.files.iter().any(|path| is_yarn_script(path));
        let files = home
            .files
            .iter()
            .filter(|path| !is_yarn || is_yarn_script(path));
        files.filter_map(|path| self.document(path)).collect()
    }

    /// The stories that a file is part of, among the others of their project.
    pub fn homes(&self, file: &Path) -> Arc<Homes> {
        let project = self.folder_of(file).map(|folder| self.in_folder(folder));
        let taken = project.filter(|it| it.of_file(file).next().is_some());
        taken.unwrap_or_else(|| self.known_homes(file, Homes::around))
    }

    /// Every story of the folders and of the open files.
    pub fn all_homes(&self) -> Vec<Arc<Homes>> {
        let folders = self.folders.iter().map(|it| self.in_folder(it));
        folders
            .chain(self.open.keys().map(|it| self.homes(it)))
            .collect()
    }

    fn in_folder(&self, folder: &Path) -> Arc<Homes> {
        self.known_homes(folder, Homes::in_folder)
    }

    fn known_homes(&self, path: &Path, find: fn(&Path, &Files) -> Homes) -> Arc<Homes> {
        let mut known = locked(&self.homes);
        let homes = known.entry(path.to_owned());
        homes
            .or_insert_with(|| find(path, &self.flags().store).into())
            .clone()
    }

    /// The editor's folder, or a folder in it that has its own config.
    fn folder_of<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let is_editors = |folder: &Path| self.folders.iter().any(|it| it == folder);
        (file.ancestors().skip(1)).find(|it| is_editors(it) || it.join("inkcheck.toml").is_file())
    }
}
