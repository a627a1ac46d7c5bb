//! Workflow commands, which GitHub Actions shows as annotations.

use std::fmt::Write;

use super::human::plain;
use super::{Checked, Finding, Level, Run};

pub fn render(run: &Run) -> String {
    let mut commands = String::new();
    for checked in run.stories {
        for finding in checked.report.counted_findings() {
            commands += &annotation(run, checked, finding);
        }
        for finding in checked
            .report
            .findings
            .iter()
            .filter(|finding| finding.since_upgrade)
        {
            commands += &annotation(
                run,
                checked,
                &Finding {
                    severity: Level::Note,
                    ..finding.clone()
                },
            );
        }

        let summary = format!("{}: {}", run.path(checked, None), checked.summary());
        _ = match checked.lacks_proof() {
            true => writeln!(
                commands,
                "::error title=--require-proof::{}",
                data(&summary)
            ),
            false => writeln!(commands, "inkcheck: {}", plain(&summary)),
        };
    }
    if let Some(conclusion) = run.conclusion() {
        _ = writeln!(commands, "inkcheck: {}", conclusion.text);
    }
    commands
}

fn annotation(run: &Run, checked: &Checked, finding: &Finding) -> String {
    let command = match finding.severity {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let file = property(&run.path(checked, finding.at.file.as_deref()));
    let line = (finding.at.line).map_or(String::new(), |line| format!(",line={line}"));
    let repro = finding.repro(run.shows_all);
    // The log shows the text alone, so the place is in it too.
    format!(
        "::{command} file={file}{line},title={}::{}: {}{}\n",
        property(&finding.rule),
        data(&run.describe(checked, &finding.at)),
        data(&finding.message),
        repro.map_or(String::new(), |repro| format!("%0Arepro: {}", data(&repro)))
    )
}

fn data(text: &str) -> String {
    plain(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
