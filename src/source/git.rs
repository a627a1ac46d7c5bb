//! The files of a git revision.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::paths::{identity, repository_of};
use super::read::{MAX_FILE_BYTES, ReadError};

#[derive(Clone, Debug)]
pub struct Blob {
    repository: Arc<Path>,
    id: String,
    size: u64,
}

impl Blob {
    pub fn read(&self) -> Result<Vec<u8>, ReadError> {
        match self.size > MAX_FILE_BYTES {
            true => Err(ReadError::TooLarge),
            false => git(&self.repository, &["cat-file", "blob", &self.id]).map_err(ReadError::Io),
        }
    }
}

/// Each regular file, by the path that it has in the checkout. Links and submodules are left out.
pub fn blobs(folder: &Path, revision: &str) -> io::Result<Vec<(PathBuf, Blob)>> {
    let top = repository_of(&identity(folder));
    let repository: Arc<Path> = top
        .ok_or_else(|| io::Error::other(format!("{} isn't in a git repository", folder.display())))?
        .into();
    let listed = git(
        &repository,
        &["ls-tree", "-rzl", "--end-of-options", revision],
    )?;
    let listed = String::from_utf8_lossy(&listed);
    let blobs = listed.split('\0').filter_map(|entry| {
        let (facts, name) = entry.split_once('\t')?;
        let ["100644" | "100755", _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let blob = Blob {
            repository: repository.clone(),
            id: id.to_owned(),
            size: size.parse().ok()?,
        };
        Some((repository.join(name), blob))
    });
    Ok(blobs.collect())
}

fn git(repository: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let run = Command::new("git")
        .current_dir(repository)
        .args(arguments)
        .stdin(Stdio::null())
        .output();
    let output = run.map_err(|error| io::Error::other(format!("can't run git: {error}")))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(format!(
            "git says: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}
