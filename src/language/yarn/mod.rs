//! Yarn Spinner 2 and 3, from files to a compiled [`Program`].

mod compile;
pub mod library;
mod lower;
mod outline;
pub mod program;
pub mod project;
mod report;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod text;
mod types;
mod version_1;
mod yarnc;
pub mod ysc;

use std::path::Path;
use std::sync::Arc;

pub use compile::{Expression, compile_expression};
pub use lower::lower;
pub use program::Program;
use project::{Definition, Dialect, Project};
use report::Report;

use crate::source::{
    Counts, Diagnostic, DiagnosticKind, FileId, Files, Outline, Severity, Sources,
};

#[derive(Clone, Debug)]
pub struct Compiled {
    pub sources: Sources,
    /// In the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error. The counts and the outline are then empty.
    pub program: Option<Program>,
    pub counts: Counts,
    pub outline: Outline,
    /// Its one diagnostic then says so, which no other compiler would.
    pub is_version_1: bool,
    /// `None` for a story that came compiled.
    pub script: Option<Arc<syntax::tree::Script>>,
}

/// Fails only if the files can't be read. Mistakes in them are diagnostics.
pub fn compile_project(project: &Project) -> anyhow::Result<Compiled> {
    let mut report = Report::default();
    let (sources, declarations) = project.read(&mut report)?;
    Ok(compile_sources(
        sources,
        declarations,
        &project.read_definitions()?,
        project.dialect,
        project.project_file.is_some(),
        report,
    ))
}

/// Compiles a story of one file that is already in memory.
#[cfg(test)]
pub fn compile_text(name: &str, text: &str) -> Compiled {
    let mut sources = Sources::default();
    sources.add(
        name,
        crate::source::with_line_feeds(text.trim_start_matches('\u{FEFF}')),
    );
    compile_sources(sources, None, &[], Dialect::Yarn3, false, Report::default())
}

/// Loads `NAME.yarnc`, with `NAME-Lines.csv` and `NAME-Metadata.csv` beside it.
pub fn load(path: &Path, store: &Files) -> anyhow::Result<Compiled> {
    let (sources, program) = yarnc::load(path, store)?;
    Ok(Compiled::new(sources, Vec::new(), Some(program)))
}

/// Of the file `declarations`, the nodes are left out.
fn compile_sources(
    sources: Sources,
    declarations: Option<FileId>,
    definitions: &[Definition],
    dialect: Dialect,
    has_project_file: bool,
    mut report: Report,
) -> Compiled {
    let mut script = syntax::tree::Script::default();
    for (id, file) in sources.iter() {
        let (nodes, lines) = (script.nodes.len(), script.lines.len());
        syntax::parse(id, &file.text, dialect, &mut script, &mut report);
        if Some(id) == declarations {
            script.nodes.truncate(nodes);
            script.lines.truncate(lines);
        }
    }
    match version_1::refusal(&script, &sources) {
        // Yarn Spinner 1 had no project files, so this is only a leftover.
        Some(refusal) if has_project_file => report.extend(vec![Diagnostic {
            severity: Severity::Warning,
            kind: DiagnosticKind::Lookalike,
            ..refusal
        }]),
        Some(refusal) => {
            return Compiled {
                is_version_1: true,
                ..Compiled::new(sources, vec![refusal], None)
            };
        }
        None => {}
    }
    let program = compile::program(&script, &sources, definitions, dialect, &mut report);
    Compiled {
        script: Some(script.into()),
        ..Compiled::new(sources, report.finish(), program)
    }
}

impl Compiled {
    fn new(sources: Sources, diagnostics: Vec<Diagnostic>, program: Option<Program>) -> Self {
        Self {
            sources,
            diagnostics,
            counts: program.as_ref().map(outline::counts).unwrap_or_default(),
            outline: program.as_ref().map(outline::outline).unwrap_or_default(),
            program,
            is_version_1: false,
            script: None,
        }
    }
}
