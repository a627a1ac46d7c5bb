//! A [`Script`] to a [`Program`].
//!
//! Every check runs even after an error, so that one run reports all it can. Code is generated only
//! for a script without errors.

mod assertion;
mod check;
mod checked;
mod emit;
mod enums;
mod lines;
mod scope;
mod slots;
mod smart;
mod titles;
mod visits;

pub use assertion::{Expression, compile_expression};

use super::program::Program;
use super::project::{Definition, Dialect};
use super::report::Report;
use super::syntax::tree::Script;
use crate::source::{DiagnosticKind, Sources};

pub fn program(
    script: &Script,
    sources: &Sources,
    definitions: &[Definition],
    dialect: Dialect,
    report: &mut Report,
) -> Option<Program> {
    let checked = check::check(script, sources, definitions, report);
    let names = titles::names(script, sources, report);
    let lines = lines::table(script, sources, report);
    if dialect == Dialect::Yarn2 {
        warn_of_newer_syntax(script, &checked, report);
    }
    if script.nodes.is_empty() && !report.has_errors() {
        report.error(
            None,
            "This story has no nodes. A node is a `title:` header, `---`, its text, and `===`.",
        );
    }
    if report.has_errors() {
        return None;
    }
    let program = emit::program(script, &names, lines, checked, report);
    (!report.has_errors()).then_some(program)
}

fn warn_of_newer_syntax(script: &Script, checked: &checked::Checked, report: &mut Report) {
    let smart = checked.smart_variables.first();
    let smart = smart.map(|smart| {
        (
            script.expressions[smart.expression].place,
            "A smart variable",
        )
    });
    if let Some((place, what)) = script.newer_syntax.or(smart) {
        let message = format!(
            "{what} needs Yarn 3, but the project file is for Yarn 2. Set its `projectFileVersion` to 3."
        );
        report.remark(DiagnosticKind::Portability, place, message);
    }
}
