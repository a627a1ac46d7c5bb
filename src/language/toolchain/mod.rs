//! Finds, downloads and runs an outside compiler. Knows nothing of its flags or output.

mod discover;
mod download;
mod environment;
mod install;
mod run;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
pub use environment::Environment;
pub use run::{Finished, RunLimits, run};

/// How often a wait asks whether to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A program that inkcheck doesn't ship.
#[derive(Clone, Copy, Debug)]
pub struct Tool<'a> {
    /// Without `.exe`.
    pub program: &'a str,
    /// The environment variable that names the program or its folder.
    pub path_variable: &'a str,
    /// A sentence on how to get by without the tool, which ends each failure to get it.
    pub alternative: &'a str,
    pub release: Option<Release<'a>>,
    pub namesake: Option<Namesake<'a>>,
}

/// Another program that goes by the tool's name, and can't stand in for it.
#[derive(Clone, Copy, Debug)]
pub struct Namesake<'a> {
    /// Ends the sentence "that is …".
    pub description: &'a str,
    pub is_at: fn(&Path) -> bool,
}

/// The version of a tool that inkcheck can download.
#[derive(Clone, Copy, Debug)]
pub struct Release<'a> {
    pub version: &'a str,
    /// The address of the folder that holds the archives.
    pub url: &'a str,
    /// The environment variable that replaces `url`.
    pub mirror_variable: &'a str,
    pub archives: &'a [Archive<'a>],
}

/// A zip file that holds the program, and beside it the files that it needs.
#[derive(Clone, Copy, Debug)]
pub struct Archive<'a> {
    /// Spelled as in [`std::env::consts::OS`].
    pub os: &'a str,
    /// Spelled as in [`std::env::consts::ARCH`].
    pub architectures: &'a [&'a str],
    pub file_name: &'a str,
    /// In lower-case hexadecimal.
    pub sha256: &'a str,
}

/// The error of work that ended because the caller asked it to.
#[derive(Clone, Copy, Debug)]
pub struct Stopped;

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "interrupted")
    }
}

impl std::error::Error for Stopped {}

impl Tool<'_> {
    /// The program that the tool's variable names, or else the one on `PATH` or in the cache.
    pub fn find(&self, environment: &Environment) -> Result<Option<PathBuf>> {
        discover::discover(self, environment).map_err(|error| advise(error, self.alternative))
    }

    /// Downloads the tool into the cache, and returns the program.
    ///
    /// `progress` gets the bytes received and the total, if known. A retry starts it again at 0.
    pub fn install(
        &self,
        environment: &Environment,
        progress: &dyn Fn(u64, Option<u64>),
        should_stop: &dyn Fn() -> bool,
    ) -> Result<PathBuf> {
        let limits = DownloadLimits::default();
        self.install_within(&limits, environment, progress, should_stop)
    }

    fn install_within(
        &self,
        limits: &DownloadLimits,
        environment: &Environment,
        progress: &dyn Fn(u64, Option<u64>),
        should_stop: &dyn Fn() -> bool,
    ) -> Result<PathBuf> {
        let attempt = || {
            let release = self.release.context("inkcheck knows no download of it")?;
            let archive = release.archive_for(environment)?;
            let folder = self
                .cache_folder(environment)
                .context("there is no home folder to keep a cache in")?;
            let destination = install::Destination::prepare(folder, self.file_name())?;
            let zip = download::download(
                &release,
                archive,
                limits,
                environment,
                progress,
                should_stop,
            )?;
            destination.install(&zip, limits, should_stop)
        };
        attempt().map_err(|error| {
            let error = error.context(format!("can't get {}", self.program));
            let advice = format!(
                "If you have {}, name it in {}. {}",
                self.program, self.path_variable, self.alternative
            );
            advise(error, &advice)
        })
    }

    fn file_name(&self) -> String {
        format!("{}{}", self.program, std::env::consts::EXE_SUFFIX)
    }

    fn cache_folder(&self, environment: &Environment) -> Option<PathBuf> {
        let name = format!("{}-{}", self.program, self.release?.version);
        Some(environment.cache.as_ref()?.join(name))
    }
}

impl Release<'_> {
    fn archive_for(&self, environment: &Environment) -> Result<&Archive<'_>> {
        let (os, architecture) = (environment.os, environment.architecture);
        self.archives
            .iter()
            .find(|archive| archive.os == os && archive.architectures.contains(&architecture))
            .with_context(|| format!("it has no official build for {os} on {architecture}"))
    }
}

/// Flattens an error to its causes and then a line of advice. [`Stopped`] stays as it is.
pub fn advise(error: anyhow::Error, advice: &str) -> anyhow::Error {
    if error.is::<Stopped>() {
        return Stopped.into();
    }
    anyhow::anyhow!("{error:#}\n{advice}")
}

/// Every bound on a download and its unpacking.
#[derive(Clone, Copy, Debug)]
struct DownloadLimits {
    attempts: u32,
    pause_before_retry: Duration,
    /// The longest wait for a connection, an answer or more bytes.
    silence: Duration,
    /// For one attempt, so that a trickle of bytes ends too.
    total_time: Duration,
    archive_bytes: u64,
    unpacked_bytes: u64,
    /// The longest wait for another run that is unpacking the same tool.
    lock_wait: Duration,
}

impl Default for DownloadLimits {
    fn default() -> Self {
        Self {
            attempts: 3,
            pause_before_retry: Duration::from_secs(1),
            silence: Duration::from_secs(20),
            total_time: Duration::from_secs(600),
            archive_bytes: 200 << 20,
            unpacked_bytes: 500 << 20,
            lock_wait: Duration::from_secs(120),
        }
    }
}
