//! `--watch`: checks again whenever a story is saved.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::exit::Exit;
use super::output;
use super::progress::{IsOutdated, is_interrupted};
use crate::api::Checked;
use crate::project::roots::{self, Root};
use crate::source::{Files, Slashed, has_extension, identity, is_story_source, pattern_base};

/// An editor saves in several steps. This is also how soon Ctrl-C is noticed.
const SETTLING_TIME: Duration = Duration::from_millis(100);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Goes on until Ctrl-C, whatever a check finds or fails on.
pub fn run<C: std::borrow::Borrow<Checked>>(
    given: &[PathBuf],
    on_error: impl Fn(&anyhow::Error),
    check: impl Fn(&[Root], &IsOutdated) -> Result<Vec<C>>,
) -> Result<Exit> {
    let mut saves = Saves::new()?;
    for path in given {
        if roots::is_pattern(path, &Files::disk()) {
            roots::find(std::slice::from_ref(path), &Files::disk(), |_| {})?;
            saves.watch_given(&identity(pattern_base(path)))?;
            continue;
        }
        if !path.exists() {
            bail!("can't watch {}: there is no such file", path.slashed());
        }
        saves.watch_given(&identity(path))?;
    }
    while !is_interrupted() {
        if std::io::stdout().is_terminal() {
            output::print_verbatim(CLEAR_SCREEN)?;
        }
        let checked = roots::find(given, &Files::disk(), super::check::note).and_then(|stories| {
            // Before the check, so that a save during it isn't missed.
            saves.watch_files(stories.iter().flat_map(|root| root.files(&Files::disk())))?;
            check(&stories, &|| saves.has_one())
        });
        for checked in checked
            .inspect_err(&on_error)
            .inspect_err(|error| _ = Exit::after(error))
            .unwrap_or_default()
        {
            let files = checked.borrow().story.sources.paths();
            saves.watch_files(files.map(|file| identity(&file)))?;
        }
        if !saves.has_one() {
            output::remark("watching for changes; Ctrl-C stops");
        }
        saves.wait()?;
    }
    Ok(Exit::Interrupted)
}

struct Saves {
    watcher: RecommendedWatcher,
    events: Mutex<Receiver<notify::Result<Event>>>,
    /// A save came while the check was running.
    is_pending: AtomicBool,
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// Folders where a new story may turn up, at any depth.
    trees: Vec<PathBuf>,
}

impl Saves {
    fn new() -> Result<Self> {
        let (sender, events) = channel();
        Ok(Self {
            watcher: notify::recommended_watcher(sender).context("can't watch for changes")?,
            events: Mutex::new(events),
            is_pending: AtomicBool::new(false),
            files: BTreeSet::new(),
            folders: BTreeSet::new(),
            trees: Vec::new(),
        })
    }

    fn watch_given(&mut self, path: &Path) -> Result<()> {
        let is_project = has_extension(path, "yarnproject");
        let tree = if is_project {
            path.parent()
        } else {
            Some(path)
        };
        if let Some(tree) = tree.filter(|tree| tree.is_dir()) {
            self.watch(tree, RecursiveMode::Recursive)?;
            self.trees.push(tree.to_owned());
        }
        let configs = path.ancestors().map(|folder| folder.join("inkcheck.toml"));
        self.watch_files(configs.filter(|config| config.is_file()))
    }

    /// Many editors save by replacing a file, so it is the folder that has to be watched.
    fn watch_files(&mut self, files: impl Iterator<Item = PathBuf>) -> Result<()> {
        for file in files.filter(|file| !file.is_dir()) {
            let folder = file.ancestors().find(|folder| folder.is_dir());
            if let Some(folder) = folder.filter(|folder| !self.is_in_tree(folder))
                && self.folders.insert(folder.to_owned())
            {
                self.watch(folder, RecursiveMode::NonRecursive)?;
            }
            self.files.insert(file);
        }
        Ok(())
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        (self.watcher.watch(folder, mode))
            .with_context(|| format!("can't watch {}", folder.slashed()))
    }

    fn is_in_tree(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
    }

    /// Polled by every thread of a search, so it never waits.
    fn has_one(&self) -> bool {
        if let Ok(events) = self.events.try_lock()
            && events
                .try_iter()
                .any(|event| self.matters(event.as_ref().ok()))
        {
            self.is_pending.store(true, Ordering::Relaxed);
        }
        self.is_pending.load(Ordering::Relaxed)
    }

    fn wait(&mut self) -> Result<()> {
        let mut saved_at = std::mem::take(self.is_pending.get_mut()).then(Instant::now);
        while !is_interrupted() && saved_at.is_none_or(|at| at.elapsed() < SETTLING_TIME) {
            let events = self
                .events
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner);
            match events.recv_timeout(SETTLING_TIME) {
                Ok(event) if self.matters(event.as_ref().ok()) => saved_at = Some(Instant::now()),
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    bail!("the system stopped reporting changes")
                }
            }
        }
        // A folder that was replaced, as by `git checkout`, needs a new watch.
        self.folders.clear();
        Ok(())
    }

    fn matters(&self, event: Option<&Event>) -> bool {
        let concerns_story = |path: &PathBuf| {
            self.files.contains(path)
                || path.ends_with("inkcheck.toml")
                || is_story_source(path) && self.is_in_tree(path)
        };
        let makes_folder_of_story =
            |path: &PathBuf| self.files.iter().any(|file| file.starts_with(path));
        event.is_some_and(|event| {
            event.need_rescan()
                || !event.kind.is_access() && event.paths.iter().any(concerns_story)
                || event.kind.is_create() && event.paths.iter().any(makes_folder_of_story)
        })
    }
}
