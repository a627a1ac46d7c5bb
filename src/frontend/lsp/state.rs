//! What is known of all open files, and how much of it the editor has been told.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::notification::{Notification, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use serde::{Deserialize, Serialize};

use super::client;
use super::diagnostics::Mark;
use super::document::Document;
use super::group::{Group, Status};
use super::workspace::Workspace;
use crate::api::Monitor;

/// The paths of a group's roots.
pub type Key = Vec<PathBuf>;

#[derive(Default)]
pub struct State {
    pub workspace: Workspace,
    pub is_changed: bool,
    pub is_compiling: bool,
    pub groups: BTreeMap<Key, Group>,
    /// By open file.
    pub keys: BTreeMap<PathBuf, Key>,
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

impl State {
    pub fn group(&self, open: &Path) -> Option<&Group> {
        self.groups.get(self.keys.get(open)?)
    }

    /// An open file's own group has every story that includes it.
    pub fn marks(&self, path: &Path) -> Vec<Mark> {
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

    pub fn publish(&mut self) {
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
                    .is_some_and(|group| group.job.holds(it)),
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
