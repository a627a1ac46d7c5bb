//! JUnit XML: a suite for each story, and a case for each finding. Cases fail as the run does.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::human::plain;
use super::{Checked, Finding, Run};

pub fn render(run: &Run) -> Result<String> {
    let mut report = Report::new("inkcheck");
    for checked in run.stories {
        let name = text(&run.path(checked, None));
        let findings = checked.report.findings.iter();
        let cases = findings.map(|finding| case(run, checked, finding));
        let mut suite = TestSuite::new(&name);
        for mut case in verdict(checked).into_iter().chain(cases) {
            case.set_classname(&name);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    if run.unchecked.is_some() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message("the check was interrupted");
        let mut suite = TestSuite::new("inkcheck");
        suite.add_test_case(TestCase::new("finished", status));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

/// Also gives a story without findings something to pass.
fn verdict(checked: &Checked) -> Option<TestCase> {
    let summary = checked.report.explore.as_ref().map(|_| checked.summary());
    let has_errors = (checked.report.findings.iter()).any(|finding| checked.fails_on(finding));
    if summary.is_none() && has_errors {
        return None;
    }
    let mut status = match checked.lacks_proof() || summary.is_none() {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::success(),
    };
    let summary = summary.unwrap_or("the story doesn't compile".into());
    status.set_message(&summary);
    let mut case = TestCase::new("verdict", status);
    case.set_system_out(summary);
    Some(case)
}

fn case(run: &Run, checked: &Checked, finding: &Finding) -> TestCase {
    let mut status = match (checked.fails_on(finding), &checked.report.error) {
        (true, Some(_)) => TestCaseStatus::non_success(NonSuccessKind::Error),
        (true, None) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (false, _) => TestCaseStatus::skipped(),
    };
    let place = text(&run.describe(checked, &finding.at));
    let message = text(&finding.message);
    let mut description = format!("{}: {message} ({place})", finding.severity.name());
    if let Some(repro) = finding.repro(true) {
        description += &format!("\nrepro: {}", text(&repro));
    }
    status
        .set_type(&finding.rule)
        .set_message(message)
        .set_description(description);
    // A server follows a case by its name, so that has the id and no line number.
    TestCase::new(format!("{} {}", finding.rule, finding.id), status)
}

/// XML has no way to write these two.
fn text(text: &str) -> String {
    plain(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
