//! What the tools return, before it is cut to a page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::page::Pageable;
use crate::api::Checked;
use crate::project::settings::Rule;
use crate::report::saves::Saves;
use crate::report::{
    self, Compile, Explore, Finding, Game, Issue, IssueSeverity, Location, Played, Report, Stats,
};
use crate::source::SectionKind;

#[derive(Serialize, JsonSchema)]
pub struct Compiled {
    #[serde(flatten)]
    compile: Compile,
    /// What inkcheck sees in the source beyond the compiler's `issues`.
    findings: Vec<Finding>,
}

impl Compiled {
    pub fn new(mut report: Report) -> Self {
        sort_worst_first(&mut report.compile.issues);
        (report.findings).retain(|finding| finding.rule != Rule::Compile.name());
        Self {
            compile: report.compile,
            findings: report.findings,
        }
    }
}

impl Pageable for Compiled {
    const LISTS: &[&str] = &["issues", "findings"];
}

#[derive(Serialize, JsonSchema)]
pub struct Measured {
    #[serde(flatten)]
    stats: Option<Stats>,
    /// In source order.
    knot_list: Vec<Knot>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Knot {
    name: String,
    is_function: bool,
    #[serde(flatten)]
    at: Location,
}

impl Measured {
    pub fn new(Checked { story, report, .. }: &Checked) -> Self {
        let sections = story.outline.sections.iter();
        let knots = sections.filter(|section| !section.name.contains('.'));
        let knots = knots.map(|knot| Knot {
            name: knot.name.clone(),
            is_function: knot.kind == SectionKind::Function,
            at: report::location(story, knot.place),
        });
        Self {
            stats: report.stats,
            knot_list: knots.collect(),
        }
    }
}

impl Pageable for Measured {
    const LISTS: &[&str] = &["knot_list"];
}

impl Pageable for Played {
    const LISTS: &[&str] = &["steps", "runtimeWarnings", "variables", "shown"];
    const ENDS_MATTER_MOST: &[&str] = &["steps"];
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explored {
    /// If false, nothing was searched.
    compiles: bool,
    compiler: String,
    /// How many findings each rule has, whether or not this reply lists them.
    findings_by_rule: BTreeMap<String, usize>,
    /// Worst first.
    findings: Vec<Finding>,
    compile_issues: Vec<Issue>,
    /// What the game does with the story. Each name comes with the first place that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<Game>,
    #[serde(flatten)]
    explore: Option<Explore>,
    // Comes after `explore`, to take the place of its line numbers.
    /// By file, how many lines have each status.
    lines: BTreeMap<String, LineCounts>,
}

#[derive(Serialize, JsonSchema)]
struct LineCounts {
    reached: usize,
    dead: usize,
    undecided: usize,
}

impl Explored {
    pub fn new(mut report: Report, rule: Option<Rule>) -> Self {
        sort_worst_first(&mut report.compile.issues);
        let mut findings_by_rule = BTreeMap::new();
        for finding in &report.findings {
            *findings_by_rule.entry(finding.rule.clone()).or_default() += 1;
        }
        (report.findings).retain(|finding| rule.is_none_or(|rule| rule.name() == finding.rule));
        let files = report.explore.iter().flat_map(|explore| &explore.lines);
        let lines = files.map(|(file, lines)| {
            let counts = LineCounts {
                reached: lines.reached.len(),
                dead: lines.dead.len(),
                undecided: lines.undecided.len(),
            };
            (file.clone(), counts)
        });
        Self {
            compiles: report.compile.success,
            compiler: report.compile.compiler,
            findings_by_rule,
            findings: report.findings,
            compile_issues: report.compile.issues,
            game: report.game.map(Game::abridged),
            lines: lines.collect(),
            explore: report.explore,
        }
    }
}

impl Pageable for Explored {
    const LISTS: &[&str] = &[
        "findings",
        "assumptions",
        "lines",
        "endingsFound",
        "runtimeErrors",
        "undecidedFaults",
        "unvisitedKnots",
        "compileIssues",
        "runtimeWarnings",
        "visitedKnots",
    ];
}

#[derive(Serialize, JsonSchema)]
pub struct Patched {
    saves: Vec<Saves>,
    /// One for each edit that breaks saves, worst first.
    findings: Vec<Finding>,
}

impl Patched {
    pub fn new(mut report: Report) -> Self {
        (report.findings).retain(|finding| finding.rule == Rule::BrokenSave.name());
        Self {
            saves: report.saves,
            findings: report.findings,
        }
    }
}

impl Pageable for Patched {
    const LISTS: &[&str] = &["saves", "findings"];
}

fn sort_worst_first(issues: &mut [Issue]) {
    issues.sort_by_key(|issue| match issue.severity {
        IssueSeverity::Error => 0,
        IssueSeverity::Warning => 1,
        IssueSeverity::Todo => 2,
    });
}
