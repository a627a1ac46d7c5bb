//! Writing files so that each is whole, or as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::Slashed;

pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let existing = fs::metadata(path).ok();
        if existing
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file())
        {
            // A device or a pipe can't be replaced, only written to.
            return fs::write(path, contents);
        }
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let draft = draft_beside(path, contents)?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(path).map(drop).map_err(|error| error.error)
    };
    write().with_context(|| cannot_write(path))
}

/// Fails if the file exists.
pub fn write_new_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<_> { Ok(draft_beside(path, contents)?.persist_noclobber(path)?) };
    write().map(drop).with_context(|| cannot_write(path))
}

pub fn append_to_file(path: &Path, contents: &[u8]) -> Result<()> {
    let append = || {
        let mut file = File::options().create(true).append(true).open(path)?;
        let length = file.metadata()?.len();
        file.write_all(contents)
            .inspect_err(|_| _ = file.set_len(length))
    };
    append().with_context(|| cannot_write(path))
}

fn draft_beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    // Unlike a usual temporary file, this gets the permissions of any new file.
    let mut draft = tempfile::Builder::new()
        .make_in(folder.unwrap_or(Path::new(".")), |draft| {
            File::create_new(draft)
        })?;
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn cannot_write(path: &Path) -> String {
    format!("can't write {}", path.slashed())
}
