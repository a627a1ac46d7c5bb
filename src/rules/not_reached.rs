//! `not-reached`: lines that were neither reached nor proven dead.

use super::{Finding, View, words};
use crate::project::settings::{Level, Rule};
use crate::verify::Status;

pub fn findings(view: &View) -> Vec<Finding> {
    let program = view.program;
    let is_open = |knot| view.section_status(knot) == Status::Undecided;
    let lines = view.lines();
    let same_run = |a: &(_, _), b: &(_, _)| {
        let (knot, file) = (
            view.knot_of(a.1),
            |line: &(Option<crate::source::Place>, _)| line.0.map(|place| place.file),
        );
        knot == view.knot_of(b.1)
            && file(a) == file(b)
            && (knot.is_some_and(is_open) || view.line_status(a.1) == view.line_status(b.1))
    };
    let findings = lines.chunk_by(same_run).filter_map(|run| {
        let open: Vec<_> = run
            .iter()
            .filter(|line| view.line_status(line.1) == Status::Undecided)
            .collect();
        let &&(place, first) = open.first()?;
        let count = words::count(open.len(), "line");
        let finding = match view
            .knot_of(first)
            .map(|id| (id, &program.sections[id as usize]))
        {
            Some((id, knot)) if is_open(id) => {
                let message = format!(
                    "`{}` ({count}) was not reached, and not proven dead either",
                    knot.name
                );
                Finding::new(Rule::NotReached, Level::Warning, knot.place, message)
                    .about(&knot.name)
            }
            knot => {
                let within = knot
                    .filter(|_| place.is_none())
                    .map(|(_, knot)| format!(" in `{}`", knot.name))
                    .unwrap_or_default();
                Finding::new(
                    Rule::NotReached,
                    Level::Note,
                    place,
                    format!("{count}{within} not reached, and not proven dead either"),
                )
            }
        };
        Some(Finding {
            lines: open.iter().filter_map(|line| line.0).collect(),
            ..finding
        })
    });
    findings.collect()
}
