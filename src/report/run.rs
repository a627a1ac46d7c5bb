//! All the stories of one run, as the formats read them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Finding, Level, LineStatus, Location, Report};
use crate::machine::MarkId;
use crate::project::settings::Settings;
use crate::project::story::Story;
use crate::rules;
use crate::source::{FileId, Slashed, identity, repository_of};
use crate::verify::{Outcome, Status};

/// A story, and all that is known about it.
pub struct Checked {
    pub story: Story,
    /// Absent if it doesn't compile, or was only compiled.
    pub outcome: Option<Outcome>,
    /// The marks whose status comes from another story of the run.
    pub elsewhere: Vec<(MarkId, Status)>,
    /// One for each of the report's, in the same order.
    pub findings: Vec<rules::Finding>,
    pub report: Report,
    pub settings: Settings,
}

impl Checked {
    /// Whether a finding makes the check fail.
    pub fn fails_on(&self, finding: &Finding) -> bool {
        let is_serious = match finding.severity {
            Level::Error => true,
            Level::Warning => self.settings.strict,
            Level::Note => false,
        };
        is_serious && finding.counts()
    }

    pub fn lacks_proof(&self) -> bool {
        let verdict = self.report.explore.as_ref().map(|explore| explore.verdict);
        self.settings.require_proof
            && (verdict == Some(super::Verdict::Partial) || self.report.doubts_saves())
    }

    pub fn fails(&self) -> bool {
        !self.report.compile.success
            || self.lacks_proof()
            || (self.report.findings.iter()).any(|finding| self.fails_on(finding))
    }
}

pub struct Run<'a> {
    pub stories: &'a [Checked],
    /// No list or path is cut.
    pub shows_all: bool,
    /// Present if the run was interrupted: how many stories it never came to.
    pub unchecked: Option<usize>,
    /// What paths are relative to.
    repository: PathBuf,
}

/// A file's lines, as the first story that includes it has them.
pub struct CoveredFile<'a> {
    pub checked: &'a Checked,
    pub id: FileId,
    pub lines: BTreeMap<u32, LineStatus>,
}

impl<'a> Run<'a> {
    pub fn new(stories: &'a [Checked], shows_all: bool, working_folder: &Path) -> Self {
        let here = identity(working_folder);
        // A CI job may check the repository out below its working folder.
        let checkout = || {
            let mut tops = (stories.iter())
                .map(|checked| repository_of(&identity(Path::new(&checked.report.story))));
            let first = tops.next()??;
            let is_shared = tops.all(|top| top.as_ref() == Some(&first));
            (is_shared && first.starts_with(&here)).then_some(first)
        };
        let repository = repository_of(&here).or_else(checkout);
        Self {
            stories,
            shows_all,
            unchecked: None,
            repository: repository.unwrap_or(here),
        }
    }

    /// One of a story's files, or else the story itself, from the top of the repository.
    pub fn path(&self, checked: &Checked, file: Option<&str>) -> String {
        let path = identity(&match file {
            Some(name) => checked.story.sources.folder.join(name),
            None => PathBuf::from(&checked.report.story),
        });
        let relative = path.strip_prefix(&self.repository).unwrap_or(&path);
        match relative.slashed() {
            text if text.is_empty() => ".".into(),
            text => text,
        }
    }

    /// `stories/main.ink:12`, or as much of it as is known.
    pub fn describe(&self, checked: &Checked, at: &Location) -> String {
        let path = self.path(checked, at.file.as_deref());
        at.line
            .map_or(path.clone(), |line| format!("{path}:{line}"))
    }

    /// By path, each file that has lines to count, once.
    pub fn covered_files(&self) -> BTreeMap<String, CoveredFile<'a>> {
        let mut files = BTreeMap::new();
        for checked in self.stories {
            let explore = checked.report.explore.iter();
            for (name, lines) in explore.flat_map(|explore| &explore.lines) {
                let Some(id) = checked.story.sources.find(name) else {
                    continue;
                };
                let path = self.path(checked, Some(name));
                files.entry(path).or_insert_with(|| CoveredFile {
                    checked,
                    id,
                    lines: lines.statuses().collect(),
                });
            }
        }
        files
    }
}

impl Finding {
    /// Against a baseline, only new findings do.
    pub(crate) fn counts(&self) -> bool {
        self.is_new != Some(false)
    }

    /// The path that shows it, on one line.
    pub(crate) fn repro(&self, shows_all: bool) -> Option<String> {
        let (path, inputs) = (self.path.as_ref()?, self.inputs.as_ref()?);
        Some(match &self.broken {
            Some(broken) => broken.repro(path, inputs, shows_all),
            None => super::human::path(path, inputs, shows_all),
        })
    }
}

impl Report {
    pub(crate) fn doubts_saves(&self) -> bool {
        self.saves
            .iter()
            .any(|it| it.verdict == super::saves::SavesVerdict::Undecided)
    }

    pub(crate) fn counted_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.counts())
    }
}

impl super::Lines {
    pub(crate) fn statuses(&self) -> impl Iterator<Item = (u32, LineStatus)> {
        let lists = [
            (&self.reached, LineStatus::Reached),
            (&self.dead, LineStatus::Dead),
            (&self.undecided, LineStatus::Undecided),
        ];
        (lists.into_iter())
            .flat_map(|(lines, status)| lines.iter().map(move |&line| (line, status)))
    }
}

impl super::Explore {
    /// The others come as findings.
    pub fn proven_assertions(&self) -> Vec<&str> {
        let proven = self
            .assertions
            .iter()
            .filter(|judged| judged.status == rules::Standing::Proven.name());
        proven.map(|judged| &*judged.assertion).collect()
    }

    /// "search complete — 12 line(s) reached, 1 dead, 0 undecided"
    pub fn summary(&self) -> String {
        let counts = self.line_counts();
        let [reached, dead, undecided] = counts.map(|n| super::human::thousands(n as u64));
        let verdict = match self.verdict {
            super::Verdict::Proven => "search complete",
            super::Verdict::Partial => "search partial",
        };
        match self.lines.is_empty() {
            true => format!("{verdict} — no lines of text to count"),
            false => {
                format!("{verdict} — {reached} line(s) reached, {dead} dead, {undecided} undecided")
            }
        }
    }
}
