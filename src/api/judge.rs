//! Turns the searches of one run into findings and reports.

use std::collections::BTreeSet;

use super::allow::{self, Allow};
use super::loaded::Searched;
use super::shared::{Elsewhere, FileNumbers, Reported};
use crate::project::settings::{Level, Rule};
use crate::report::{self, Checked, Explore, StopReason};
use crate::rules::{self, Causes, Finding, Verdict, View};
use crate::verify::Status;

const SHARED_DOUBT: &str = "another story that includes the same files is broken or undecided, \
                            so it may show lines there that this one never does";

struct Judged {
    findings: Vec<Finding>,
    allows: Vec<Allow>,
    explore: Option<Explore>,
}

impl Searched {
    /// As the only story of its run.
    pub fn judge(self) -> Checked {
        judge(vec![self]).remove(0)
    }
}

/// Checks a story that is given as ink source.
#[cfg(test)]
pub fn check_text(text: &str, settings: &crate::project::settings::Settings) -> Checked {
    let story = crate::project::story::Story::from_ink(text);
    let loaded = super::Loaded::new("story.ink".as_ref(), story, settings.clone());
    loaded.search(&()).unwrap().judge()
}

pub fn judge(stories: Vec<Searched>) -> Vec<Checked> {
    let files = FileNumbers::of(stories.iter().map(|searched| &searched.loaded.story));
    let elsewhere = Elsewhere::of(&stories, &files);
    let mut judged: Vec<Judged> = (stories.iter().zip(&elsewhere))
        .map(|(searched, elsewhere)| judge_one(searched, elsewhere))
        .collect();
    excuse_endless_by_design(&stories, &mut judged);
    let mut needed = BTreeSet::new();
    for (index, judged) in judged.iter().enumerate() {
        // Without a search, nobody can tell that a comment isn't needed.
        let allows = judged.allows.iter();
        let used = allows.filter(|allow| allow.is_used || judged.explore.is_none());
        needed.extend(used.map(|allow| (files.spot(index, allow.place), allow.name.clone())));
    }
    let mut reported = Reported::default();
    let checked = stories.into_iter().zip(judged).enumerate();
    let checked = checked.map(|(index, (searched, judged))| {
        let (story, mut findings) = (searched.loaded.story, judged.findings);
        let unused = judged.allows.iter().filter(|allow| {
            !needed.contains(&(files.spot(index, allow.place), allow.name.clone()))
        });
        let unused = unused.map(Allow::unused).collect();
        findings.extend(rules::settle(unused, &story, &searched.loaded.settings));
        findings.sort_by_key(|finding| (finding.level, finding.rule, finding.place));
        let count = findings.len();
        findings.retain(|finding| reported.is_first(finding, index, &files));
        let mut report = report::build(&searched.loaded.path, &story, judged.explore, &findings);
        report.reported_elsewhere = count - findings.len();
        report.error = searched.error;
        let saves = searched.search.iter().flat_map(|search| &search.saves);
        report.saves = saves
            .map(|it| report::saves::Saves::new(&story, &it.0, &it.1))
            .collect();
        Checked {
            story,
            elsewhere: elsewhere[index].marks.clone(),
            outcome: searched.search.map(|search| search.outcome),
            findings,
            report,
            settings: searched.loaded.settings,
        }
    });
    checked.collect()
}

/// Where most of a game's many stories can go on for ever, the game has its own way to leave them.
fn excuse_endless_by_design(stories: &[Searched], judged: &mut [Judged]) {
    const LEAST_STORIES: usize = 5;
    let is_trap = |finding: &Finding| finding.rule == Rule::Softlock;
    let in_game = stories.iter().zip(judged).filter(|(searched, _)| {
        searched.loaded.story.game.is_known
            && !searched
                .loaded
                .settings
                .levels
                .contains_key(&Rule::Softlock)
    });
    let in_game: Vec<&mut Judged> = in_game.map(|(_, judged)| judged).collect();
    let endless = in_game
        .iter()
        .filter(|judged| judged.findings.iter().any(is_trap))
        .count();
    if endless >= LEAST_STORIES && 2 * endless > in_game.len() {
        for finding in in_game
            .into_iter()
            .flat_map(|judged| &mut judged.findings)
            .filter(|it| is_trap(it) && it.level == Level::Warning)
        {
            finding.level = Level::Note;
            finding.message += ". Most of this game's stories are like that, so the game is taken to leave them by itself";
        }
    }
}

fn judge_one(searched: &Searched, elsewhere: &Elsewhere) -> Judged {
    let (story, settings) = (&searched.loaded.story, &searched.loaded.settings);
    let (Some(program), Some(search)) = (&story.program, &searched.search) else {
        let mut findings = rules::findings(story, None, Vec::new(), settings);
        return Judged {
            allows: allow::apply(story, &mut findings),
            findings,
            explore: None,
        };
    };
    let (outcome, others) = (&search.outcome, elsewhere.marks.iter().copied());
    let own = View::new(story, program, outcome);
    let whole = View::with_statuses(story, program, outcome, others.clone());
    // What another story reports, this one passes over as it does what is reached.
    let unreported = View::with_statuses(
        story,
        program,
        outcome,
        others.clone().map(|(mark, _)| (mark, Status::Reached)),
    );
    let verdict = Verdict::of(&whole);
    let causes = Causes::new(&unreported);
    let mut about_reach = rules::about_reach(&unreported, &causes);
    about_reach.extend(rules::dead_branches(&own, &elsewhere.files));
    about_reach.extend(rules::broken_save::findings(story, &search.saves));
    let mut findings = rules::findings(story, Some((&own, &verdict)), about_reach, settings);
    let allows = allow::apply(story, &mut findings);
    let has_doubts = others
        .clone()
        .any(|(mark, status)| status == Status::Undecided && own.line_status(mark) == Status::Dead);
    let stopped_by = match search.stopped_by {
        Some(StopReason::MaxDepth) if verdict.is_proven => None,
        None if verdict.is_proven || has_doubts && outcome.is_complete => None,
        reason => reason.or(Some(StopReason::MaxStates)),
    };
    let mut explore = report::explored(
        &whole,
        &causes,
        verdict,
        &findings,
        &search.request,
        stopped_by,
    );
    let own_knots: BTreeSet<&String> = (unreported.knots())
        .filter(|&(id, _)| unreported.section_status(id) != Status::Reached)
        .map(|(_, knot)| &knot.name)
        .collect();
    (explore.unvisited_knots).retain(|knot| own_knots.contains(&knot.name));
    if story.starts_at_save() {
        let reasons = explore
            .unvisited_knots
            .iter_mut()
            .flat_map(|it| &mut it.reason);
        reasons.for_each(|reason| *reason = super::saves::BEHIND_SAVE.into());
    }
    explore
        .assumptions
        .extend(has_doubts.then(|| SHARED_DOUBT.into()));
    Judged {
        findings,
        allows,
        explore: Some(explore),
    }
}
