//! Checks the stories of the open files whenever they change, and tells the editor.
//!
//! One thread compiles the newest text. Each group of stories is then searched on another, until an
//! edit makes that search moot.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};

use super::client;
use super::diagnostics::Mark;
use super::document::Document;
use super::group::{Group, Job, Searched, Status};
use super::state::{Key, State};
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
    has_results: Condvar,
}

/// How long a request waits for the compiler to catch up with an edit.
const COMPILE_PATIENCE: Duration = Duration::from_secs(20);
/// A hover that comes later than this is no longer wanted.
const SEARCH_PATIENCE: Duration = Duration::from_millis(500);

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
                locked(&own.state).is_compiling = false;
                own.has_results.notify_all();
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
        let current = |state: &State| {
            let last = state.group(&document.path)?.last.clone();
            last.filter(|it| !it.job.should_stop() && it.job.holds(document))
        };
        current(&self.wait(SEARCH_PATIENCE, |it| current(it).is_some()))
    }

    /// The last search for which a file's stories compiled.
    pub fn last_good(&self, document: &Document) -> Option<Arc<Searched>> {
        locked(&self.state).group(&document.path)?.good.clone()
    }

    /// Nothing if they are of an earlier text.
    pub fn marks(&self, document: &Document) -> Vec<Mark> {
        let state = self.compiled(document);
        if state
            .group(&document.path)
            .is_some_and(|it| it.job.holds(document))
        {
            state.marks(&document.path)
        } else {
            Vec::new()
        }
    }

    /// The address of the page of a file's stories, which is served from now on.
    pub fn page(&self, document: &Document) -> Result<String> {
        let mut state = self.compiled(document);
        let key = state.keys.get(&document.path).cloned().unwrap_or_default();
        let group = (state.groups.get_mut(&key))
            .context("that file isn't checked: it isn't open, or the config excludes it")?;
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

    fn compiled(&self, document: &Document) -> MutexGuard<'_, State> {
        self.wait(COMPILE_PATIENCE, |state| {
            let is_idle = !state.is_changed && !state.is_compiling;
            is_idle
                || state
                    .group(&document.path)
                    .is_some_and(|it| it.job.holds(document))
        })
    }

    fn wait(&self, patience: Duration, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = (self.has_results)
            .wait_timeout_while(locked(&self.state), patience, |it| !is_ready(it));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn next_change(&self) -> Workspace {
        let waited = self
            .has_news
            .wait_while(locked(&self.state), |it| !it.is_changed);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        (state.is_changed, state.is_compiling) = (false, true);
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
        self.has_results.notify_all();
        match (page, done) {
            (Some(shown), Ok((_, searched))) => show(&shown, &searched),
            (Some(shown), Err(bug)) => shown.fail(&bug),
            (None, _) => {}
        }
    }
}

fn show(shown: &Shown, searched: &Searched) {
    if let Err(error) = guarded(|| shown.publish(&searched.job.roots, &searched.stories)).flatten()
    {
        shown.fail(&error);
    }
}
