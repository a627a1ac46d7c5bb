//! The built-in ink compiler. It writes the same story as `inklecate -c`, with a source map.
//!
//! The passes, in order: `load` parses the root file and its includes into one script, `symbols`
//! lists what it declares, `clashes` and `functions` check the declarations, and `generate` makes
//! the story and checks each use of a name. `summary` gives the counts and the outline.

pub mod builtins;
mod clashes;
mod functions;
mod generate;
mod includes;
mod layout;
mod load;
mod locate;
mod loose_ends;
mod report;
mod spots;
mod summary;
mod symbols;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use generate::Outside;
use load::Loaded;
use report::Report;
pub use spots::{choice_labels, reload, with_spots};
use symbols::Symbols;

pub use self::includes::Includes;
pub use self::locate::Locator;
use super::json::tree::Story;
use super::syntax::ast::Script;
use super::syntax::lookalike;
#[cfg(test)]
use crate::source::Decoded;
use crate::source::{Counts, Diagnostic, Files, Outline, ReadError, Sources};

#[derive(Debug)]
pub struct Compiled {
    pub sources: Sources,
    /// By file, then by line.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after any error.
    pub story: Option<Story>,
    pub counts: Counts,
    pub outline: Outline,
    /// `None` for a story that came compiled.
    pub script: Option<Script>,
}

/// Compiles a root file and all that it includes. Fails only if the root file can't be read.
pub fn compile(root: &Path, store: &Files, includes: &Includes) -> Result<Compiled, ReadError> {
    let decoded = store.read_text(root)?;
    let folder = root.parent().unwrap_or(Path::new(""));
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    Ok(compile_loaded(load::load(
        folder, &name, decoded, store, includes,
    )))
}

/// Compiles a text as if it were the file `name` in the working folder.
#[cfg(test)]
pub fn compile_text(name: &str, text: &str) -> Compiled {
    let decoded = Decoded {
        text: text.to_owned(),
        legacy_encoding: None,
    };
    compile_loaded(load::load(
        Path::new(""),
        name,
        decoded,
        &Files::disk(),
        &Includes::default(),
    ))
}

fn compile_loaded(loaded: Loaded) -> Compiled {
    let Loaded {
        sources,
        script,
        diagnostics,
    } = loaded;
    let mut report = Report::new(&sources, diagnostics);
    let story = check_and_generate(&script, &mut report);
    let knots = summary::target_names(&script);
    for (id, file) in sources.iter() {
        report.extend(lookalike::warnings(&file.text, id, |name| {
            knots.contains(name)
        }));
    }
    Compiled {
        diagnostics: report.finish(),
        story,
        counts: summary::counts(&script),
        outline: summary::outline(&script),
        sources,
        script: Some(script),
    }
}

fn check_and_generate(script: &Script, report: &mut Report) -> Option<Story> {
    // A syntax error leaves holes in the script, which would show up as unknown names.
    if report.has_errors() {
        return None;
    }
    let symbols = Symbols::collect(script, report);
    clashes::check(&symbols, report);
    functions::check(&symbols, report);
    generate::generate(&symbols, report)
}
