//! The stories that an open file is part of, and what is known of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::DiagnosticSeverity;
use serde::{Deserialize, Serialize};

use super::diagnostics::{self, Mark, Marks};
use super::document::Document;
use super::workspace::Workspace;
use crate::api::{Checked, Monitor};
use crate::frontend::view::{Server, Shown};
use crate::project::roots::{Homes, Root};
use crate::project::settings::{Level, Rule};
use crate::report::html::{self, Values};
use crate::report::{Verdict, human};

/// One version of some stories, to be checked together.
pub struct Job {
    pub roots: Vec<Root>,
    pub workspace: Workspace,
    pub files: BTreeMap<PathBuf, Arc<Document>>,
    /// Those of the files that a story outside the group includes too.
    pub shared: BTreeSet<PathBuf>,
    /// The open file that it was begun for.
    opened: Arc<Document>,
    is_outdated: AtomicBool,
}

impl Monitor for Job {
    fn should_stop(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }
}

impl Job {
    pub fn new(opened: &Arc<Document>, homes: &Homes, workspace: &Workspace) -> Self {
        let (own, others): (Vec<_>, Vec<_>) =
            (homes.0.iter()).partition(|it| it.files.contains(&opened.path));
        let files = own.iter().flat_map(|home| workspace.documents(home));
        let files: BTreeMap<_, _> = files.map(|it| (it.path.clone(), it)).collect();
        let shared = files
            .keys()
            .filter(|file| others.iter().any(|it| it.files.contains(*file)));
        Self {
            roots: own.iter().map(|home| home.root.clone()).collect(),
            workspace: workspace.clone(),
            shared: shared.cloned().collect(),
            files,
            opened: opened.clone(),
            is_outdated: AtomicBool::new(false),
        }
    }

    /// Whether it would find the same, in the same places.
    pub fn is_same(&self, other: &Self) -> bool {
        let text = |it: &Arc<Document>| (it.hash, it.position(0));
        (self.workspace.revision, &self.shared) == (other.workspace.revision, &other.shared)
            && self.files.keys().eq(other.files.keys())
            && self
                .files
                .values()
                .map(text)
                .eq(other.files.values().map(text))
    }

    /// Whether it has a file with this very text.
    pub fn holds(&self, document: &Document) -> bool {
        self.files
            .get(&document.path)
            .is_some_and(|it| it.hash == document.hash)
    }

    pub fn cancel(&self) {
        self.is_outdated.store(true, Ordering::Relaxed);
    }

    pub fn marks(&self, stories: &[impl std::borrow::Borrow<Checked>]) -> Marks {
        let mut marks = Marks::new();
        for (root, checked) in self.roots.iter().zip(stories) {
            let top = self.files.get(&root.path).unwrap_or(&self.opened);
            diagnostics::add(&mut marks, checked.borrow(), top, &self.workspace);
        }
        marks
    }

    pub fn failure(&self, error: &anyhow::Error) -> (Marks, Status) {
        let (file, summary) = (&self.opened, error.to_string());
        let mark = Mark::new(
            Rule::Compile,
            DiagnosticSeverity::ERROR,
            file.whole_line(0),
            &summary,
        );
        let status = Status {
            state: State::Failed,
            errors: 1,
            warnings: 0,
            summary,
        };
        (
            [(file.path.clone(), (file.clone(), vec![mark]))].into(),
            status,
        )
    }
}

/// A finished search.
pub struct Searched {
    pub job: Arc<Job>,
    pub stories: Vec<Arc<Checked>>,
    values: OnceLock<Vec<BTreeMap<String, Values>>>,
}

impl Searched {
    pub fn new(job: Arc<Job>, stories: Vec<Checked>) -> Self {
        let stories = stories.into_iter().map(Arc::new).collect();
        Self {
            job,
            stories,
            values: OnceLock::new(),
        }
    }

    /// Of the variables of each story that compiles.
    pub fn values(&self) -> &[BTreeMap<String, Values>] {
        let views = self.stories.iter().filter_map(|it| it.view());
        self.values
            .get_or_init(|| views.map(|it| html::values(&it)).collect())
    }

    pub fn compiles(&self) -> bool {
        self.stories.iter().all(|it| it.outcome.is_some())
    }
}

pub struct Group {
    pub job: Arc<Job>,
    pub status: Status,
    /// What needs no search.
    pub early: Marks,
    /// What the last search added to that.
    pub late: Marks,
    /// The last search, and the last of a story that compiled.
    pub last: Option<Arc<Searched>>,
    pub good: Option<Arc<Searched>>,
    /// Held by the search that runs, so that quick edits don't pile them up.
    pub turn: Arc<Mutex<()>>,
    pub page: Option<(Arc<Shown>, Server)>,
}

impl Group {
    pub fn new(job: Arc<Job>) -> Self {
        Self {
            job,
            status: Status::of(&[] as &[Checked], false),
            early: Marks::new(),
            late: Marks::new(),
            last: None,
            good: None,
            turn: Arc::default(),
            page: None,
        }
    }

    /// The last search's marks stay on the lines that an edit has spared, so that they don't blink.
    pub fn carry_marks(&mut self) {
        for (path, (earlier, marks)) in &mut self.late {
            let Some(now) = self
                .job
                .files
                .get(path)
                .filter(|it| it.hash != earlier.hash)
            else {
                continue;
            };
            let moved = now.lines_since(earlier);
            marks.retain_mut(|mark| {
                let range = &mut mark.diagnostic.range;
                let lines = moved(range.start.line).zip(moved(range.end.line));
                let height = range.end.line - range.start.line;
                let kept = lines.filter(|(start, end)| start + height == *end);
                (range.start.line, range.end.line) = kept.unwrap_or_default();
                kept.is_some()
            });
            *earlier = now.clone();
        }
        for mark in self.late.values_mut().flat_map(|it| &mut it.1) {
            (mark.fix, mark.diagnostic.related_information) = (None, None);
        }
    }

    pub fn take_searched(&mut self, mut marks: Marks) {
        // A rule may say more, or take something back, once it knows the values.
        for (path, (_, early)) in &mut self.early {
            match marks.get_mut(path) {
                Some((_, late)) => {
                    *early = late
                        .extract_if(.., |it| early.iter().any(|known| known.is_same(it)))
                        .collect()
                }
                None => early.clear(),
            }
        }
        self.late = marks;
    }

    pub fn marks(&self, path: &Path) -> impl Iterator<Item = &Mark> {
        let is_shared = self.job.shared.contains(path);
        let files = [self.early.get(path), self.late.get(path)];
        let marks = files.into_iter().flatten().flat_map(|it| &it.1);
        marks.filter(move |it| !(is_shared && it.is_about_reach()))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub state: State,
    errors: usize,
    warnings: usize,
    summary: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Checking,
    Proven,
    Undecided,
    Failed,
}

impl Status {
    pub fn of(stories: &[impl std::borrow::Borrow<Checked>], is_searched: bool) -> Self {
        let stories = || stories.iter().map(|it| it.borrow());
        let count = |level: Level| {
            stories()
                .flat_map(|it| &it.findings)
                .filter(|it| it.level == level)
                .count()
        };
        let state = |it: &Checked| match it.report.explore.as_ref().map(|it| it.verdict) {
            _ if it.findings.iter().any(|it| it.level == Level::Error) => (State::Failed, 2),
            Some(Verdict::Proven) => (State::Proven, 0),
            _ => (State::Undecided, 1),
        };
        let worst = stories().max_by_key(|it| (state(it).1, it.findings.len()));
        let (state, summary) = match worst.filter(|_| is_searched) {
            Some(worst) => (state(worst).0, human::plain(&worst.summary())),
            None => (State::Checking, "playing every branch".into()),
        };
        Self {
            state,
            errors: count(Level::Error),
            warnings: count(Level::Warning),
            summary,
        }
    }
}
