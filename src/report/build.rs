//! Fills the wire types for a story and its findings.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::game::Game;
use super::inputs::{write_inputs, write_literal};
use super::wire::*;
use crate::machine::play::Literal;
use crate::project::settings::Rule;
use crate::project::story::Story;
use crate::rules::{self};
use crate::source::{DiagnosticKind, Place, Severity, Slashed};

pub fn build(
    path: &Path,
    story: &Story,
    explore: Option<Explore>,
    findings: &[rules::Finding],
) -> Report {
    let counts = story.counts;
    let stats = Stats {
        words: counts.words,
        knots: counts.knots,
        stitches: counts.stitches,
        functions: counts.functions,
        choices: counts.choices,
        gathers: counts.gathers,
        diverts: counts.diverts,
    };
    Report {
        compile: compile(story),
        stats: story.program.is_some().then_some(stats),
        explore,
        findings: findings.iter().map(|found| finding(story, found)).collect(),
        story: path.slashed(),
        schema_version: SCHEMA_VERSION,
        error: None,
        reported_elsewhere: 0,
        baseline: None,
        saves: Vec::new(),
        line_keys: super::baseline::line_keys(story),
        game: Game::of(&story.game),
        rule_set: Rule::ALL.iter().map(|rule| rule.set()).max().unwrap_or(1),
    }
}

pub fn location(story: &Story, place: Option<Place>) -> Location {
    Location {
        file: place.map(|place| story.sources.file(place.file).name.clone()),
        line: place.map(|place| place.line),
    }
}

pub(super) fn by_file(
    story: &Story,
    places: impl IntoIterator<Item = Place>,
) -> BTreeMap<String, Vec<u32>> {
    let mut files: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for place in places {
        files
            .entry(&story.sources.file(place.file).name)
            .or_default()
            .push(place.line);
    }
    files.values_mut().for_each(|lines| lines.sort_unstable());
    files
        .into_iter()
        .map(|(name, lines)| (name.to_owned(), lines))
        .collect()
}

fn compile(story: &Story) -> Compile {
    let official = story.diagnostics.iter().filter(|said| {
        matches!(
            said.kind,
            DiagnosticKind::Compile | DiagnosticKind::FalseAlarm
        )
    });
    let issues = official.map(|said| {
        let (severity, label) = match said.severity {
            Severity::Error => (IssueSeverity::Error, "ERROR"),
            Severity::Warning => (IssueSeverity::Warning, "WARNING"),
            Severity::Todo => (IssueSeverity::Todo, "TODO"),
        };
        let place = said.place.map(|place| {
            format!(
                "'{}' line {}: ",
                story.sources.file(place.file).name,
                place.line
            )
        });
        let raw = format!("{label}: {}{}", place.unwrap_or_default(), said.message);
        Issue {
            severity,
            at: location(story, said.place),
            message: said.message.clone(),
            raw,
        }
    });
    let issues: Vec<Issue> = issues.collect();
    let count = |severity| {
        issues
            .iter()
            .filter(|issue| issue.severity == severity)
            .count()
    };
    Compile {
        success: story.program.is_some(),
        compiler: story.compiler.into(),
        errors: count(IssueSeverity::Error),
        warnings: count(IssueSeverity::Warning),
        todos: count(IssueSeverity::Todo),
        issues,
    }
}

fn finding(story: &Story, found: &rules::Finding) -> Finding {
    let columns = found.place.and_then(|place| story.sources.columns(place));
    Finding {
        column: columns.as_ref().map(|columns| columns.start),
        end_line: columns.as_ref().and(found.place).map(|place| place.line),
        end_column: columns.map(|columns| columns.end),
        rule: found.rule.name().into(),
        severity: found.level,
        message: found.message.clone(),
        at: location(story, found.place),
        id: found.id.clone(),
        path: found.repro.as_ref().map(|repro| repro.path.clone()),
        inputs: found
            .repro
            .as_ref()
            .map(|repro| write_inputs(&repro.inputs)),
        lines: by_file(story, found.lines.iter().copied()),
        is_new: None,
        since_upgrade: false,
        broken: (found.broken.as_ref()).map(|it| super::saves::BrokenSave::new(&it.0, &it.1)),
    }
}

pub(super) fn variables<S: Into<String>>(
    values: impl IntoIterator<Item = (S, Literal)>,
) -> Map<String, Value> {
    values
        .into_iter()
        .map(|(name, value)| (name.into(), write_literal(&value)))
        .collect()
}

pub(super) fn with_place(story: &Story, message: &str, place: Option<Place>) -> String {
    place.map_or(message.into(), |place| {
        format!("{message} ({})", story.sources.describe(place))
    })
}
