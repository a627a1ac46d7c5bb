//! Checks the stories of the open files whenever they change, and tells the editor.
//!
//! One thread compiles the newest text. Each group of stories is then searched on another, until an
//! edit makes that search moot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use anyhow::{Context, Result};
use lsp_types::notification::{Notification, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use serde::{Deserialize, Serialize};

use super::client;
use super::diagnostics::Mark;
use super::document::Document;
use super::group::{Group, Job, Searched, Status};
use super::threads::{guarded, locked, spawn};
use super::workspace::Workspace;
use crate::api::{self, Checked, Monitor};
use crate::frontend::view::{self, Shown};
use crate::project::roots::Homes;
use crate::source::Files;

#[derive(Default)]
pub struct Checker {
    state: Mutex<State>,
    has_news: Condvar,
}

/// The paths of a group's roots.
type Key = Vec<PathBuf>;

#[derive(Default)]
struct State {
    workspace: Workspace,
    is_changed: bool,
    groups: BTreeMap<Key, Group>,
    /// By open file.
    keys: BTreeMap<PathBuf, Key>,
    /// What the editor was last told of each file.
    diagnostics: BTreeMap<PathBuf, PublishDiagnosticsParams>,
    statuses: BTreeMap<PathBuf, FileStatus>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct FileStatus {
    uri: Url,
    version: Option<i32>,
    story: Option<Url>,
    #[serde(flatten)]
    status: Status,
}

impl Notification for FileStatus {
    type Params = Self;
    const METHOD: &'static str = "inkcheck/status";
}

impl Checker {
    pub fn start() -> Arc<Self> {
        let checker = Arc::new(Self::default());
        let own = checker.clone();
        spawn(move || {
            loop {
                let workspace = own.next_change();
                if let Err(bug) = guarded(|| own.compile(&workspace)) {
                    client::log(&bug.to_string());
                }
            }
        });
        checker
    }

    pub fn update(&self, workspace: Workspace) {
        let mut state = locked(&self.state);
        for job in state.groups.values().map(|group| &group.job) {
            let is_edited = |it: &Arc<Document>| {
                job.files
                    .get(&it.path)
                    .is_some_and(|old| old.hash != it.hash)
            };
            if workspace.open.values().any(is_edited) {
                job.cancel();
            }
        }
        (state.workspace, state.is_changed) = (workspace, true);
        self.has_news.notify_one();
    }

    /// The search of a file's text as it is now, if that is done.
    pub fn searched(&self, document: &Document) -> Option<Arc<Searched>> {
        let last = locked(&self.state).group(&document.path)?.last.clone();
        last.filter(|it| !it.job.should_stop() && holds(&it.job, document))
    }

    /// The last search for which a file's stories compiled.
    pub fn last_good(&self, document: &Document) -> Option<Arc<Searched>> {
        locked(&self.state).group(&document.path)?.good.clone()
    }

    /// Nothing if they are of an earlier text.
    pub fn marks(&self, document: &Document) -> Vec<Mark> {
        let state = locked(&self.state);
        let is_current = state
            .group(&document.path)
            .is_some_and(|it| holds(&it.job, document));
        if is_current {
            state.marks(&document.path)
        } else {
            Vec::new()
        }
    }

    /// The address of the page of a file's stories, which is served from now on.
    pub fn page(&self, document: &Document) -> Result<String> {
        let mut state = locked(&self.state);
        let key = state.keys.get(&document.path).cloned().unwrap_or_default();
        let group = (state.groups.get_mut(&key)).context("that file isn't being checked yet")?;
        if let Some((_, server)) = &group.page {
            return Ok(format!("http://{}/", server.address));
        }
        let shown = Arc::new(Shown::new(group.job.workspace.flags()));
        let server = view::serve(shown.clone(), 0)?;
        let address = format!("http://{}/", server.address);
        group.page = Some((shown.clone(), server));
        let (turn, known) = (group.turn.clone(), [group.good.clone(), group.last.clone()]);
        let is_current = known[1].as_ref().is_some_and(|it| !it.job.should_stop());
        drop(state);
        shown.begin_check();
        // A search that is running publishes when it is done, and must be the last to.
        if let Some(_turn) = turn
            .try_lock()
            .ok()
            .or_else(|| is_current.then(|| locked(&turn)))
        {
            let broken = known[1].iter().filter(|it| !it.compiles());
            known[0]
                .iter()
                .chain(broken)
                .for_each(|it| show(&shown, it));
        }
        Ok(address)
    }

    fn next_change(&self) -> Workspace {
        let waited = self
            .has_news
            .wait_while(locked(&self.state), |it| !it.is_changed);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_changed = false;
        state.workspace.clone()
    }

    fn compile(self: &Arc<Self>, workspace: &Workspace) {
        let (mut jobs, mut keys) = (BTreeMap::new(), BTreeMap::new());
        for (path, document) in &workspace.open {
            let homes = workspace.homes(path);
            let key: Key = homes.of_file(path).map(|it| it.root.path.clone()).collect();
            if key.iter().all(|root| Homes::excludes(root, &Files::disk())) {
                continue;
            }
            keys.insert(path.clone(), key.clone());
            jobs.entry(key)
                .or_insert_with(|| Arc::new(Job::new(document, &homes, workspace)));
        }
        let mut state = locked(&self.state);
        state.groups.retain(|key, group| {
            if !jobs.get(key).is_some_and(|job| job.is_same(&group.job)) {
                group.job.cancel();
            }
            jobs.contains_key(key)
        });
        jobs.retain(|key, _| state.groups.get(key).is_none_or(|it| it.job.should_stop()));
        state.keys = keys;
        state.publish();
        drop(state);
        for (key, job) in jobs {
            self.begin(key, job);
        }
    }

    fn begin(self: &Arc<Self>, key: Key, job: Arc<Job>) {
        let compiled = guarded(|| {
            let stories =
                api::compile_all(&job.roots, &job.workspace.flags(), &job.workspace.games);
            (job.marks(&stories), stories)
        });
        let mut state = locked(&self.state);
        let group = (state.groups.entry(key.clone())).or_insert_with(|| Group::new(job.clone()));
        group.job = job.clone();
        group.carry_marks();
        group.page.iter().for_each(|page| page.0.begin_check());
        match compiled {
            Ok((marks, stories)) => {
                if stories.iter().any(|it| it.story.program.is_none()) {
                    group.late.clear();
                }
                (group.early, group.status) = (marks, Status::of(&stories, false));
                let (checker, turn) = (self.clone(), group.turn.clone());
                spawn(move || {
                    let _turn = locked(&turn);
                    checker.search(&key, job, stories);
                });
            }
            Err(bug) => (group.early, group.status) = job.failure(&bug),
        }
        state.publish();
    }

    fn search(&self, key: &Key, job: Arc<Job>, compiled: Vec<Checked>) {
        if job.should_stop() {
            return;
        }
        let (flags, games) = (job.workspace.flags(), &job.workspace.games);
        let done = guarded(|| {
            let stories = api::search_all(&job.roots, compiled, &flags, games, &*job);
            (
                job.marks(&stories),
                Arc::new(Searched::new(job.clone(), stories)),
            )
        });
        let mut state = locked(&self.state);
        let Some(group) = state.groups.get_mut(key).filter(|_| !job.should_stop()) else {
            return;
        };
        let page = group.page.as_ref().map(|page| page.0.clone());
        match &done {
            Ok((marks, searched)) => {
                group.take_searched(marks.clone());
                group.status = Status::of(&searched.stories, true);
                group.last = Some(searched.clone());
                if searched.compiles() {
                    group.good = Some(searched.clone());
                }
            }
            Err(bug) => (group.late, group.status) = job.failure(bug),
        }
        state.publish();
        drop(state);
        match (page, done) {
            (Some(shown), Ok((_, searched))) => show(&shown, &searched),
            (Some(shown), Err(bug)) => shown.fail(&bug),
            (None, _) => {}
        }
    }
}

fn holds(job: &Job, document: &Document) -> bool {
    job.files
        .get(&document.path)
        .is_some_and(|it| it.hash == document.hash)
}

fn show(shown: &Shown, searched: &Searched) {
    if let Err(error) = guarded(|| shown.publish(&searched.job.roots, &searched.stories)).flatten()
    {
        shown.fail(&error);
    }
}

impl State {
    fn group(&self, open: &Path) -> Option<&Group> {
        self.groups.get(self.keys.get(open)?)
    }

    /// An open file's own group has every story that includes it.
    fn marks(&self, path: &Path) -> Vec<Mark> {
        if let Some(group) = self.group(path) {
            return group.marks(path).cloned().collect();
        }
        let mut marks: Vec<Mark> = Vec::new();
        for group in self.groups.values() {
            let news = group
                .marks(path)
                .filter(|new| !marks.iter().any(|it| it.is_same(new)));
            marks.extend(news.cloned().collect::<Vec<_>>());
        }
        marks
    }

    fn publish(&mut self) {
        let marked = self
            .groups
            .values()
            .flat_map(|it| it.early.iter().chain(&it.late));
        let mut files: BTreeMap<&PathBuf, &Url> =
            marked.map(|(path, it)| (path, &it.0.uri)).collect();
        files.extend(self.diagnostics.iter().map(|(path, it)| (path, &it.uri)));
        files.extend(self.workspace.open.iter().map(|(path, it)| (path, &it.uri)));
        let mut behind = BTreeSet::new();
        let mut news = Vec::new();
        for (path, uri) in files {
            let open = self.workspace.open.get(path);
            let is_behind = |it: &Arc<Document>| match self.keys.get(path) {
                Some(key) => !self
                    .groups
                    .get(key)
                    .is_some_and(|group| holds(&group.job, it)),
                None => false,
            };
            if open.is_some_and(is_behind) {
                behind.insert(path.clone());
                continue;
            }
            let diagnostics: Vec<Diagnostic> = self
                .marks(path)
                .into_iter()
                .map(|it| it.diagnostic)
                .collect();
            let version = open.and_then(|it| it.version);
            news.push((
                path.clone(),
                PublishDiagnosticsParams::new(uri.clone(), diagnostics, version),
            ));
        }
        for (path, params) in news {
            if self.diagnostics.get(&path) != Some(&params) {
                client::notify::<PublishDiagnostics>(params.clone());
            }
            match params.diagnostics.is_empty() && params.version.is_none() {
                true => self.diagnostics.remove(&path),
                false => self.diagnostics.insert(path, params),
            };
        }
        self.publish_statuses(&behind);
    }

    fn publish_statuses(&mut self, behind: &BTreeSet<PathBuf>) {
        self.statuses
            .retain(|path, _| self.workspace.open.contains_key(path));
        for (path, document) in self
            .workspace
            .open
            .iter()
            .filter(|it| !behind.contains(it.0))
        {
            let Some(group) = self.group(path).filter(|it| !it.job.should_stop()) else {
                continue;
            };
            let status = FileStatus {
                uri: document.uri.clone(),
                version: document.version,
                story: (group.job.roots.first()).and_then(|it| Url::from_file_path(&it.path).ok()),
                status: group.status.clone(),
            };
            if self.statuses.insert(path.clone(), status.clone()).as_ref() != Some(&status) {
                client::notify::<FileStatus>(status);
            }
        }
    }
}
