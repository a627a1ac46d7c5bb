//! Findings as the editor marks them.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    Range, TextEdit, Url,
};

use super::document::Document;
use super::workspace::Workspace;
use crate::api::Checked;
use crate::project::settings::{Level, Rule};
use crate::report::human::plain;
use crate::rules::Finding;
use crate::source::{Fix, Place};

/// Of a longer path, the last choices are listed.
const MAX_STEPS: usize = 100;

#[derive(Clone)]
pub struct Mark {
    pub diagnostic: Diagnostic,
    pub rule: Rule,
    /// The edits, and whether they can't be wrong.
    pub fix: Option<(HashMap<Url, Vec<TextEdit>>, bool)>,
    pub can_be_allowed: bool,
}

/// By path, each file as it was checked, and its marks.
pub type Marks = BTreeMap<PathBuf, (Arc<Document>, Vec<Mark>)>;

impl Mark {
    pub fn is_same(&self, other: &Self) -> bool {
        let (one, other) = (&self.diagnostic, &other.diagnostic);
        (one.range, &one.message) == (other.range, &other.message)
    }

    /// Whether another story that includes its file could prove it wrong.
    pub fn is_about_reach(&self) -> bool {
        matches!(
            self.rule,
            Rule::DeadContent | Rule::DeadBranch | Rule::NotReached | Rule::UnusedAllow
        )
    }

    pub fn new(rule: Rule, severity: DiagnosticSeverity, range: Range, message: &str) -> Self {
        let is_dead = matches!(rule, Rule::DeadContent | Rule::DeadBranch);
        let diagnostic = Diagnostic {
            range,
            severity: Some(severity),
            code: Some(NumberOrString::String(rule.name().into())),
            source: Some("inkcheck".into()),
            message: plain(message),
            tags: is_dead.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Diagnostic::default()
        };
        Self {
            diagnostic,
            rule,
            fix: None,
            can_be_allowed: false,
        }
    }
}

/// What has no place stands at the top of `fallback`.
pub fn add(marks: &mut Marks, checked: &Checked, fallback: &Arc<Document>, workspace: &Workspace) {
    let files = checked.story.sources.identities();
    let placer = Placer {
        checked,
        files: files.map(|path| workspace.document(&path)).collect(),
    };
    let mut add = |document: &Arc<Document>, mark| {
        let file = marks.entry(document.path.clone());
        file.or_insert_with(|| (document.clone(), Vec::new()))
            .1
            .push(mark);
    };
    for (finding, reported) in checked.findings.iter().zip(&checked.report.findings) {
        let place = finding.place.and_then(|place| placer.range(place));
        let (document, range) = place.unwrap_or((fallback, fallback.whole_line(0)));
        let severity = match (finding.level, finding.rule) {
            (Level::Error, _) => DiagnosticSeverity::ERROR,
            (Level::Warning, _) => DiagnosticSeverity::WARNING,
            (Level::Note, Rule::DeadBranch) => DiagnosticSeverity::HINT,
            (Level::Note, _) => DiagnosticSeverity::INFORMATION,
        };
        let mut mark = Mark::new(finding.rule, severity, range, &finding.message);
        if let Some(path) = reported.repro(false) {
            mark.diagnostic.message += &format!("\nPath: {}", plain(&path));
        }
        mark.diagnostic.related_information = placer.steps(finding);
        mark.fix = finding.fix.as_ref().and_then(|fix| placer.edits(fix));
        let is_fatal = checked.story.program.is_none() && finding.level == Level::Error;
        mark.can_be_allowed = place.is_some() && !is_fatal && finding.rule != Rule::UnusedAllow;
        add(document, mark);
        for (document, range) in placer.faded(finding) {
            let message = "No player can see this.";
            add(
                document,
                Mark::new(finding.rule, DiagnosticSeverity::HINT, range, message),
            );
        }
    }
}

struct Placer<'a> {
    checked: &'a Checked,
    /// By the story's own numbers.
    files: Vec<Option<Arc<Document>>>,
}

impl Placer<'_> {
    fn line(&self, place: Place) -> Option<(&Arc<Document>, u32)> {
        let document = self.files.get(place.file.0 as usize)?.as_ref()?;
        Some((
            document,
            place.line.saturating_sub(1).min(document.line_count() - 1),
        ))
    }

    fn range(&self, place: Place) -> Option<(&Arc<Document>, Range)> {
        let (document, line) = self.line(place)?;
        let text = document.line(line);
        let byte = |column: u32| {
            text.char_indices()
                .nth(column as usize - 1)
                .map_or(text.len(), |it| it.0)
        };
        let columns = self.checked.story.sources.columns(place).unwrap_or(1..1);
        Some((
            document,
            document.range_on(line, byte(columns.start)..byte(columns.end)),
        ))
    }

    /// The other lines of dead content, joined where only blank lines part them.
    fn faded(&self, finding: &Finding) -> Vec<(&Arc<Document>, Range)> {
        let is_faded =
            |it: &&Place| finding.rule == Rule::DeadContent && Some(**it) != finding.place;
        let mut lines: Vec<_> = finding.lines.iter().filter(is_faded).collect();
        lines.sort_unstable();
        let mut runs: Vec<(&Arc<Document>, Range)> = Vec::new();
        for (document, line) in lines.into_iter().filter_map(|&it| self.line(it)) {
            let is_blank = |line| document.line(line).trim().is_empty();
            match runs.last_mut() {
                Some((last, run))
                    if last.path == document.path && (run.end.line + 1..line).all(is_blank) =>
                {
                    run.end = document.whole_line(line).end;
                }
                _ => runs.push((document, document.whole_line(line))),
            }
        }
        runs
    }

    fn steps(&self, finding: &Finding) -> Option<Vec<DiagnosticRelatedInformation>> {
        // The path to a broken save is one through the released story.
        let repro = finding
            .repro
            .as_ref()
            .filter(|_| finding.broken.is_none())?;
        let steps = (1..).zip(repro.path.iter().zip(&repro.places));
        let steps = steps.skip(repro.path.len().saturating_sub(MAX_STEPS));
        let steps = steps.filter_map(|(number, (text, place))| {
            let (document, line) = self.line((*place)?)?;
            Some(DiagnosticRelatedInformation {
                location: document.location(document.whole_line(line)),
                message: format!("{number}. {}", plain(text)),
            })
        });
        Some(steps.collect())
    }

    fn edits(&self, fix: &Fix) -> Option<(HashMap<Url, Vec<TextEdit>>, bool)> {
        let mut edits: HashMap<Url, Vec<TextEdit>> = HashMap::new();
        for edit in &fix.edits {
            let (document, line) = self.line(edit.line)?;
            let edit = document.edit(document.range_on(line, edit.bytes.clone()), &edit.text);
            edits.entry(document.uri.clone()).or_default().push(edit);
        }
        Some((edits, fix.is_safe))
    }
}
