//! Turns the outcome of a search, and the source, into findings. Knows nothing of formats.

mod assertion;
mod assumptions;
pub mod broken_save;
mod cause;
mod compile;
mod dead_branch;
mod dead_content;
mod endings;
mod faults;
mod finding;
mod game_mismatch;
mod no_start;
mod not_reached;
mod softlock;
mod tags;
mod unbound_external;
mod verdict;
mod view;
mod words;

pub use self::assertion::{Judged, Standing, vet_assertions};
pub use self::assumptions::assumptions;
pub use self::cause::Causes;
pub use self::dead_branch::findings as dead_branches;
pub use self::endings::endings;
pub use self::finding::{Finding, Repro};
pub use self::tags::{Survey, looks_like_ids};
pub use self::verdict::Verdict;
pub use self::view::View;
use crate::project::settings::Settings;
use crate::project::story::Story;

/// Every finding, worst first. `searched` is absent when the story doesn't compile.
pub fn findings(
    story: &Story,
    searched: Option<(&View, &Verdict)>,
    about_reach: Vec<Finding>,
    settings: &Settings,
) -> Vec<Finding> {
    let mut findings = compile::findings(story);
    if let Some((view, verdict)) = searched {
        findings.extend(faults::findings(view));
        findings.extend(assertion::findings(&verdict.assertions));
        findings.extend(softlock::findings(view));
        findings.extend(unbound_external::findings(view, settings));
        findings.extend(no_start::findings(view));
        findings.extend(game_mismatch::findings(story));
        findings.extend(tags::findings(view, settings));
    }
    findings.extend(about_reach);
    settle(findings, story, settings)
}

/// The dead and the undecided lines, not yet [settled](settle).
pub fn about_reach(view: &View, causes: &Causes) -> Vec<Finding> {
    let mut findings = dead_content::findings(view, causes);
    findings.extend(not_reached::findings(view));
    findings
}

/// Gives findings their configured levels, their order and their ids.
pub fn settle(mut findings: Vec<Finding>, story: &Story, settings: &Settings) -> Vec<Finding> {
    findings.retain_mut(|finding| {
        let level = (settings.levels.get(&finding.rule))
            .or_else(|| settings.levels.get(&finding.alias?))
            .copied()
            .unwrap_or(Some(finding.level));
        level.map(|level| finding.level = level).is_some()
    });
    findings.sort_by_key(|finding| (finding.level, finding.rule, finding.place));
    finding::assign_ids(&mut findings, story);
    findings
}
