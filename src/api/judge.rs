//! Turns the searches of one run into findings and reports.

use std::collections::BTreeSet;

use super::allow::{self, Allow};
use super::shared::{Elsewhere, Files, Reported, is_about_reach};
use super::{Checked, Searched};
use crate::report::{self, Explore, StopReason};
use crate::rules::{self, Causes, Finding, View};
use crate::verify::Status;

const SHARED_DOUBT: &str = "another story that includes the same files is broken or undecided, \
                            so it may show lines there that this one never does";

struct Judged {
    findings: Vec<Finding>,
    allows: Vec<Allow>,
    explore: Option<Explore>,
}

pub fn judge(mut stories: Vec<Searched>) -> Vec<Checked> {
    let files = Files::of(stories.iter().map(|searched| &searched.story));
    let elsewhere = Elsewhere::of(&stories, &files);
    let judged: Vec<Judged> = (stories.iter_mut().zip(&elsewhere))
        .map(|(searched, elsewhere)| judge_one(searched, elsewhere))
        .collect();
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
        let (story, mut findings) = (searched.story, judged.findings);
        let unused = judged.allows.iter().filter(|allow| {
            !needed.contains(&(files.spot(index, allow.place), allow.name.clone()))
        });
        let unused = unused.map(Allow::unused).collect();
        findings.extend(rules::settle(unused, &story, &searched.settings));
        findings.sort_by_key(|finding| (finding.level, finding.rule, finding.place));
        let count = findings.len();
        findings.retain(|finding| reported.is_first(finding, index, &files));
        let mut report = report::build(&searched.path, &story, judged.explore, &findings);
        report.reported_elsewhere = count - findings.len();
        report.error = searched.error;
        Checked {
            story,
            outcome: searched.search.map(|search| search.outcome),
            findings,
            report,
            settings: searched.settings,
        }
    });
    checked.collect()
}

fn judge_one(searched: &mut Searched, elsewhere: &Elsewhere) -> Judged {
    let (story, settings) = (&searched.story, &searched.settings);
    let (Some(program), Some(search)) = (&story.program, &mut searched.search) else {
        let mut findings = rules::findings(story, None, settings);
        return Judged {
            allows: allow::apply(story, &mut findings),
            findings,
            explore: None,
        };
    };
    let mut findings = {
        let view = View::new(story, program, &search.outcome);
        rules::findings(story, Some((&view, &Causes::new(&view))), settings)
    };
    let mut others_knots = BTreeSet::new();
    if !elsewhere.is_empty() {
        elsewhere.hide(&mut search.outcome);
        let view = View::new(story, program, &search.outcome);
        findings.retain(|finding| !is_about_reach(finding));
        let own = rules::about_reach(&view, &Causes::new(&view));
        findings.extend(rules::settle(own, story, settings));
        let hidden = (view.knots()).filter(|&(id, _)| view.section_status(id) == Status::Reached);
        others_knots.extend(hidden.map(|(_, knot)| knot.name.clone()));
    }
    let has_doubts = elsewhere.merge(&mut search.outcome);
    let allows = allow::apply(story, &mut findings);
    let view = View::new(story, program, &search.outcome);
    let causes = Causes::new(&view);
    let mut explore = report::explored(
        &view,
        &causes,
        &findings,
        &search.request,
        search.stopped_by,
    );
    (explore.unvisited_knots).retain(|knot| !others_knots.contains(&knot.name));
    if has_doubts {
        explore.assumptions.push(SHARED_DOUBT.into());
        if explore.exhaustive && explore.stopped_by == Some(StopReason::MaxStates) {
            (explore.stopped_by, explore.truncated) = (None, false);
        }
    }
    Judged {
        findings,
        allows,
        explore: Some(explore),
    }
}
