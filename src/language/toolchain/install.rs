//! Unpacks an archive into the cache, whole or not at all.
//!
//! Files go to a staging folder, and one rename puts it in place. A lock, which the system frees
//! when its holder is killed, keeps two runs from sharing the staging folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::discover::is_program;
use super::{DownloadLimits, POLL_INTERVAL, Stopped};
use crate::source::Slashed;

/// A tool's folder in the cache.
pub(super) struct Destination {
    folder: PathBuf,
    program_name: String,
    lock: File,
}

impl Destination {
    /// Comes before the download, so that a cache that can't be written wastes none.
    pub(super) fn prepare(folder: PathBuf, program_name: String) -> Result<Self> {
        let cache = folder.parent().unwrap_or(&folder);
        let lock = fs::create_dir_all(cache)
            .and_then(|()| File::create(folder.with_added_extension("lock")))
            .with_context(|| format!("the cache {} can't be written", cache.slashed()))?;
        Ok(Self {
            folder,
            program_name,
            lock,
        })
    }

    pub(super) fn install(
        self,
        zip: &[u8],
        limits: &DownloadLimits,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<PathBuf> {
        self.wait_for_lock(limits, should_stop)?;
        let program = self.folder.join(&self.program_name);
        if is_program(&program) {
            return Ok(program);
        }
        let staging = self.folder.with_added_extension("partial");
        let installed = self.replace_folder(zip, &staging, limits);
        // Whatever stays behind is removed by the next install.
        let _ = remove_folder(&staging);
        installed.with_context(|| format!("unpacking into {} failed", self.folder.slashed()))?;
        Ok(program)
    }

    fn wait_for_lock(&self, limits: &DownloadLimits, should_stop: &dyn Fn() -> bool) -> Result<()> {
        let started = Instant::now();
        loop {
            match self.lock.try_lock() {
                Ok(()) => return Ok(()),
                Err(TryLockError::WouldBlock) => thread::sleep(POLL_INTERVAL),
                Err(TryLockError::Error(error)) => {
                    bail!("{} can't be locked: {error}", self.folder.slashed())
                }
            }
            ensure!(!should_stop(), Stopped);
            ensure!(
                started.elapsed() < limits.lock_wait,
                "another inkcheck has been installing it for more than {:?}",
                limits.lock_wait
            );
        }
    }

    fn replace_folder(&self, zip: &[u8], staging: &Path, limits: &DownloadLimits) -> Result<()> {
        remove_folder(staging)?;
        let program = unpack(zip, staging, limits.unpacked_bytes)?
            .into_iter()
            .find(|file| file.ends_with(&self.program_name))
            .with_context(|| format!("the archive holds no {}", self.program_name))?;
        // Archives made on Windows carry no executable bit.
        #[cfg(unix)]
        fs::set_permissions(
            &program,
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )?;
        remove_folder(&self.folder)?;
        // The archive may wrap its files in a folder of its own.
        Ok(fs::rename(
            program.parent().unwrap_or(staging),
            &self.folder,
        )?)
    }
}

/// Returns the files written.
fn unpack(zip: &[u8], folder: &Path, max_bytes: u64) -> Result<Vec<PathBuf>> {
    let mut archive = ZipArchive::new(Cursor::new(zip))?;
    let mut files = Vec::new();
    let mut bytes_left = max_bytes;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.name()?.replace('\\', "/");
        ensure!(
            stays_inside(Path::new(&name)) && !entry.is_symlink(),
            "the archive's entry {name:?} could lead outside the folder"
        );
        if entry.is_dir() {
            continue;
        }
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file = File::create(&path)?;
        // The sizes that an archive declares may be false, so count what comes out.
        let written = io::copy(&mut entry.take(bytes_left + 1), &mut file)?;
        bytes_left = bytes_left
            .checked_sub(written)
            .with_context(|| format!("the archive unpacks to more than {max_bytes} bytes"))?;
        // Or a power cut could keep the rename and lose the contents.
        file.sync_all()?;
        files.push(path);
    }
    Ok(files)
}

fn stays_inside(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
