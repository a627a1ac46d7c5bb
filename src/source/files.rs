//! The one way by which stories, configs and string tables are read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::{self, Blob};
use super::paths::identity;
use super::read::{Decoded, ReadError, decode, read_from_disk, read_start_from_disk};
use super::walk::{self, Listing};

/// Where the files of a story come from: the disk, a git revision, or text in memory.
#[derive(Clone, Debug)]
pub struct Files {
    has_disk: bool,
    /// By their identity. These hide any on the disk.
    held: Arc<BTreeMap<PathBuf, Held>>,
}

#[derive(Clone, Debug)]
enum Held {
    Text(String),
    Blob(Blob),
}

impl Default for Files {
    fn default() -> Self {
        Self::disk()
    }
}

impl Files {
    /// The files as they are saved.
    pub fn disk() -> Self {
        Self {
            has_disk: true,
            held: Arc::default(),
        }
    }

    /// No files but those that [`with_text`](Self::with_text) adds.
    pub fn memory() -> Self {
        Self {
            has_disk: false,
            ..Self::disk()
        }
    }

    /// The files of a commit, branch or tag, under the paths that they have in the checkout that
    /// holds `folder`. This runs `git`.
    pub fn git_revision(folder: impl AsRef<Path>, revision: &str) -> std::io::Result<Self> {
        let blobs = git::blobs(folder.as_ref(), revision)?;
        let held = blobs
            .into_iter()
            .map(|(path, blob)| (path, Held::Blob(blob)));
        Ok(Self {
            has_disk: false,
            held: Arc::new(held.collect()),
        })
    }

    /// The same files, but with this text at `path`, as an editor has it before a save.
    #[must_use]
    pub fn with_text(mut self, path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.held).insert(identity(path.as_ref()), Held::Text(text.into()));
        self
    }

    /// Whether another program would see the same files.
    pub(crate) fn is_disk(&self) -> bool {
        self.has_disk && self.held.is_empty()
    }

    pub(crate) fn read_text(&self, path: &Path) -> Result<Decoded, ReadError> {
        decode(&self.read_bytes(path)?)
    }

    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.held_at(path) {
            Some(Held::Text(text)) => Ok(text.clone().into_bytes()),
            Some(Held::Blob(blob)) => blob.read(),
            None if self.has_disk => read_from_disk(path),
            None if self.is_dir(path) => Err(ReadError::Folder),
            None => Err(ReadError::Missing),
        }
    }

    /// The first bytes of a file, without reading the rest from the disk.
    pub(crate) fn read_start(&self, path: &Path, most: usize) -> Result<Vec<u8>, ReadError> {
        if self.has_disk && self.held_at(path).is_none() {
            return read_start_from_disk(path, most as u64);
        }
        let mut bytes = self.read_bytes(path)?;
        bytes.truncate(most);
        Ok(bytes)
    }

    /// A folder itself, or the one that holds a file.
    pub(crate) fn folder_of<'a>(&self, path: &'a Path) -> &'a Path {
        path.parent().filter(|_| !self.is_dir(path)).unwrap_or(path)
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.has_disk && path.is_file() || self.held_at(path).is_some()
    }

    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        self.has_disk && path.is_dir() || !self.held_below(path).is_empty()
    }

    /// A link that leads nowhere counts, so that reading it can say so.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.has_disk && path.symlink_metadata().is_ok() || self.is_file(path) || self.is_dir(path)
    }

    /// The names of the files and folders directly in a folder.
    pub(crate) fn names_in(&self, folder: &Path) -> std::io::Result<Vec<PathBuf>> {
        let held = self.held_below(folder);
        let mut names: Vec<_> = held
            .iter()
            .map(|name| name.iter().take(1).collect())
            .collect();
        if self.has_disk {
            match Path::new(".").join(folder).read_dir() {
                Ok(entries) => {
                    names.extend(entries.flatten().map(|entry| entry.file_name().into()))
                }
                Err(error) if names.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(sorted(names))
    }

    /// Every file down to some depth, relative to the folder.
    pub(crate) fn all_below(&self, folder: &Path, depth: Option<usize>) -> Vec<PathBuf> {
        let mut names = self.held_below(folder);
        names.retain(|name| depth.is_none_or(|depth| name.iter().count() <= depth));
        if self.has_disk {
            names.extend(walk::all_files(folder, depth));
        }
        sorted(names)
    }

    /// A project's own files: not what is hidden or ignored, or what engines and packages keep.
    pub(crate) fn listing(&self, folder: &Path) -> Listing {
        let mut listing = if self.has_disk {
            Listing::of(folder)
        } else {
            Listing::default()
        };
        let held = self.held_below(folder).into_iter();
        listing
            .files
            .extend(held.filter(|name| !name.iter().any(walk::is_foreign_name)));
        listing.files = sorted(listing.files);
        listing
    }

    fn held_at(&self, path: &Path) -> Option<&Held> {
        (!self.held.is_empty()).then(|| self.held.get(&identity(path)))?
    }

    fn held_below(&self, folder: &Path) -> Vec<PathBuf> {
        if self.held.is_empty() {
            return Vec::new();
        }
        let folder = identity(folder);
        let names = (self.held.range(folder.clone()..))
            .map_while(|(path, _)| path.strip_prefix(&folder).ok());
        names
            .filter(|name| *name != Path::new(""))
            .map(Path::to_owned)
            .collect()
    }
}

fn sorted(mut names: Vec<PathBuf>) -> Vec<PathBuf> {
    names.sort();
    names.dedup();
    names
}
