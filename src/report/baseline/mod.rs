//! Holds a run against an earlier `--json` report, so that only what is new counts.

mod changes;
mod keys;
mod known;
mod moves;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::changes::Changes;
pub use self::keys::line_keys;
use self::known::{Novelty, novelties};
use self::moves::Moves;
use super::{Finding, Level, Location, Report, SCHEMA_VERSION};
use crate::project::settings::Rule;
use crate::source::{Files, Slashed, identity, slashed_from_windows};

pub struct Baseline {
    reports: Vec<Report>,
}

impl Baseline {
    pub fn of(report: Report) -> Self {
        let reports = vec![report];
        Self { reports }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let text = Files::disk().read_text(path)?.text;
            let mut reports: Vec<Report> = serde_json::Deserializer::from_str(&text)
                .into_iter()
                .collect::<Result<_, _>>()
                .context("it isn't a report from `inkcheck STORY --json`")?;
            ensure!(
                !reports.is_empty(),
                "it is empty; write one with `inkcheck STORY --json`"
            );
            ensure!(
                reports
                    .iter()
                    .all(|report| report.schema_version <= SCHEMA_VERSION),
                "it comes from a newer inkcheck"
            );
            for report in &mut reports {
                report.story = slashed_from_windows(&report.story);
            }
            Ok(Self { reports })
        };
        read().with_context(|| format!("can't use {} as a baseline", path.slashed()))
    }

    /// Marks each finding as new or not, and says what else has changed. `run` has the path of
    /// every story in the run.
    ///
    /// `alone` is the story's report without its game, for a baseline that [predates](Self::predates_games) games.
    pub fn compare(&self, report: &mut Report, run: &[PathBuf], alone: Option<&Report>) {
        let mut changes = Changes::default();
        let mut found = vec![Novelty::New; report.findings.len()];
        if let Some(old) = self.counterpart(&report.story, run) {
            let moves = Moves::between(old, report);
            changes = Changes::between(old, report, &moves);
            found = novelties(old, old.findings.iter().collect(), report, &moves);
        }
        self.excuse_shared(report, &mut found);
        for (finding, novelty) in report.findings.iter_mut().zip(found) {
            let is_fatal = !report.compile.success && finding.severity == Level::Error;
            let is_new = !matches!(novelty, Novelty::Known);
            let is_news_alone = alone.is_none_or(|alone| {
                alone
                    .counted_findings()
                    .any(|other| is_alike(finding, other))
            });
            finding.since_upgrade =
                is_new && !is_fatal && !(self.knows(&finding.rule) && is_news_alone);
            finding.is_new = Some(is_fatal || is_new && !finding.since_upgrade);
            if let Novelty::Grown { count, file, line } = novelty {
                finding.message += &format!(" ({count} of these lines are new since the baseline)");
                finding.at = Location {
                    file: Some(file),
                    line: Some(line),
                };
            }
        }
        changes.new_findings = report.counted_findings().count();
        let upgraded = report
            .findings
            .iter()
            .filter(|finding| finding.since_upgrade)
            .count();
        changes.known_findings = report.findings.len() - changes.new_findings - upgraded;
        report.baseline = Some(changes);
    }

    /// Whether the inkcheck that wrote it checked every story alone.
    pub fn predates_games(&self) -> bool {
        !self.knows(Rule::GameMismatch.name())
    }

    fn knows(&self, rule: &str) -> bool {
        let set = Rule::from_name(rule).map(Rule::set);
        self.reports
            .iter()
            .any(|report| Some(report.rule_set) >= set)
    }

    /// A baseline may come from another checkout, so the paths need only end alike.
    fn counterpart(&self, story: &str, run: &[PathBuf]) -> Option<&Report> {
        if let ([only], [_]) = (&self.reports[..], run) {
            return Some(only);
        }
        let likeness = |old: &Report, story: &Path| {
            let (old, new) = (Path::new(&old.story), story);
            let ends = old.iter().rev().zip(new.iter().rev());
            (old == new, ends.take_while(|(old, new)| old == new).count())
        };
        let story = Path::new(story);
        let best = self.reports.iter().max_by_key(|old| likeness(old, story))?;
        let fit = likeness(best, story);
        (fit.1 > 0 && run.iter().all(|other| likeness(best, other) <= fit)).then_some(best)
    }

    /// A finding in a shared include is listed under one story, which may now be another.
    fn excuse_shared(&self, report: &Report, found: &mut [Novelty]) {
        let files: Vec<_> = report
            .findings
            .iter()
            .map(|new| file_of(report, new))
            .collect();
        for old in self.reports.iter().filter(|old| old.story != report.story) {
            let open: Vec<&PathBuf> = (files.iter().zip(&*found))
                .filter(|(_, novelty)| !matches!(novelty, Novelty::Known))
                .filter_map(|(file, _)| file.as_ref())
                .collect();
            if open.is_empty() {
                return;
            }
            let shared: Vec<&Finding> = (old.findings.iter())
                .filter(|finding| file_of(old, finding).is_some_and(|file| open.contains(&&file)))
                .collect();
            if shared.is_empty() {
                continue;
            }
            let shared_files: Vec<_> = shared.iter().map(|finding| file_of(old, finding)).collect();
            let again = novelties(old, shared, report, &Moves::between(old, report));
            for ((novelty, again), file) in found.iter_mut().zip(again).zip(&files) {
                if matches!(again, Novelty::Known) && shared_files.contains(file) {
                    *novelty = again;
                }
            }
        }
    }
}

/// Whether two findings are about the same place. A fault's rule depends on what is known of the game.
fn is_alike(one: &Finding, other: &Finding) -> bool {
    let shares_lines = |(file, lines): (&String, &Vec<u32>)| {
        other
            .lines
            .get(file)
            .is_some_and(|others| lines.iter().any(|line| others.contains(line)))
    };
    one.at == other.at && one.severity >= other.severity || one.lines.iter().any(shares_lines)
}

fn file_of(report: &Report, finding: &Finding) -> Option<PathBuf> {
    let folder = Path::new(&report.story).parent()?;
    Some(identity(&folder.join(finding.at.file.as_ref()?)))
}
