//! What to ask of the official compiler, `ysc`, and what to make of its answer.

mod places;
mod run;
#[cfg(all(test, unix))]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use places::with_places;
#[cfg(any(test, feature = "fuzz"))]
pub use run::read_answer;
pub use run::{compile, find};

use super::project::{Project, ProjectFile};
use crate::source::{Diagnostic, FileId, Place, Severity, Sources};

/// Not `Output`: `ysc` takes that for no name, and then names its files after a single input.
const OUTPUT_NAME: &str = "Program";
/// Printed as an error after the real ones.
const CLOSING_LINE: &str = "Not compiling files because errors were encountered.";
/// Printed as an error when the compiler itself throws, with the exception on the next line.
const CRASH_LINE: &str = "Failed to compile because of the following error:";

/// The arguments that compile the project into the folder `output`, from the current directory.
pub fn arguments(project: &Project, output: &Path) -> Vec<OsString> {
    let inputs: Vec<_> = match &project.project_file {
        Some(ProjectFile::Json(name)) => vec![name],
        // `ysc` reads only JSON as a project.
        Some(ProjectFile::Script(_)) | None => project.files.iter().collect(),
    };
    // Starting with `./` keeps a name such as `-o.yarn` from being read as a flag.
    let inputs = inputs
        .into_iter()
        .map(|name| Path::new(".").join(&project.folder).join(name).into());
    let flags = ["-o".into(), output.into(), "-n".into(), OUTPUT_NAME.into()];
    std::iter::once("compile".into())
        .chain(inputs)
        .chain(flags)
        .collect()
}

/// The file that those arguments make `ysc` write, for [`load`](super::load).
pub fn output_file(output: &Path) -> PathBuf {
    output.join(OUTPUT_NAME).with_extension("yarnc")
}

/// The errors and warnings in what `ysc` printed. A file that `sources` lacks is added by name.
pub fn diagnostics(printed: &str, sources: &mut Sources) -> Vec<Diagnostic> {
    printed
        .lines()
        .filter_map(|line| diagnostic(line, sources))
        .filter(|found| ![CLOSING_LINE, CRASH_LINE].contains(&&*found.message))
        .collect()
}

/// Reads `💥 ERROR: FILE: LINE:COLUMN message`, which counts from 0.
fn diagnostic(line: &str, sources: &mut Sources) -> Option<Diagnostic> {
    let (label, rest) = line.split_once(": ")?;
    let severity = match label.rsplit(' ').next()? {
        "ERROR" => Severity::Error,
        "WARNING" => Severity::Warning,
        _ => return None,
    };
    let Some((name, line, message)) = rest
        .match_indices(": ")
        .find_map(|(at, _)| located(rest, at))
    else {
        return Some(Diagnostic::compile(severity, None, rest.trim()));
    };
    let place = u32::try_from(line)
        .ok()
        .map(|line| Place::new(file_named(name, sources), line.saturating_add(1)));
    Some(Diagnostic::compile(severity, place, message.trim()))
}

/// The line is negative where `ysc` knows none.
fn located(text: &str, separator: usize) -> Option<(&str, i64, &str)> {
    let (position, message) = text[separator + 2..].split_once(' ')?;
    let (line, column) = position.split_once(':')?;
    column.parse::<i64>().ok()?;
    Some((&text[..separator], line.parse().ok()?, message))
}

/// `ysc` writes whole paths, so take the known file whose name is the longest end of this one.
fn file_named(path: &str, sources: &mut Sources) -> FileId {
    let path = path.replace('\\', "/");
    let own_name = |name: &str| name.trim_start_matches("../").to_owned();
    let matching = sources
        .iter()
        .filter(|(_, file)| Path::new(&path).ends_with(own_name(&file.name)));
    let longest = matching
        .max_by_key(|(_, file)| own_name(&file.name).len())
        .map(|(id, _)| id);
    longest.unwrap_or_else(|| sources.add(&path, String::new()))
}
