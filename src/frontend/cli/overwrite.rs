//! Keeps what a command writes from replacing what a writer made.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::RegexSet;

use crate::language::ink::json::is_web_export;
use crate::project::roots::{Includes, Root};
use crate::project::settings::{FILE_NAME, StringTable, configured_files};
use crate::report::Baseline;
use crate::source::{Files, Slashed, has_extension, has_extensions, identity, is_story_source};

const CSV_REPORT_START: &str = "file,line,knot,status,";

/// Lines that give away a story in a file of any name. Reports indent what they quote.
static STORY_LINES: LazyLock<RegexSet> = LazyLock::new(|| {
    let ink = r"(?mR)^(?:-> ?(?:END|DONE) *$|={2,3} ?\w+ ?=* *$|INCLUDE \S+\.ink *$|VAR \w+ ?=)";
    let yarn = r"(?msR)^title: ?\w.*^--- *$.*^=== *$";
    RegexSet::new([ink, yarn]).expect("the patterns are fixed")
});

/// Each may replace an earlier one of its own kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Report,
    CompiledStory,
    Save,
}

/// The files that a command reads.
pub struct Inputs(Vec<(PathBuf, &'static str)>);

impl Inputs {
    pub fn of(stories: &[Root], baseline: Option<&Path>) -> Self {
        let mut files = Vec::from_iter(baseline.map(|file| (identity(file), "the baseline")));
        for story in stories {
            files.extend(
                (story.files(&Files::disk()).into_iter()).map(|file| (file, "part of the story")),
            );
            files.extend(settings_of(&story.path));
        }
        Self(files)
    }

    /// Fails if `path` is an input, or looks like one of another run.
    pub fn spare(&self, path: &Path, product: Product) -> Result<()> {
        let target = identity(path);
        // A link has two names.
        let what = (role_among(&self.0, &target))
            .or_else(|| role_by_name(path))
            .or_else(|| role_by_name(&target))
            .or_else(|| role_by_contents(&target, product));
        match what {
            Some(what) => bail!(
                "won't overwrite {}, which is {what}. Give the output another name",
                path.slashed()
            ),
            None => Ok(()),
        }
    }
}

/// Letter case tells no two files apart on Windows and macOS, where the project may be checked out.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let lowercase = |path: &Path| path.to_string_lossy().to_lowercase();
    // Opening a pipe would block.
    let are_files = || one.is_file() && other.is_file();
    lowercase(one) == lowercase(other)
        || are_files() && same_file::is_same_file(one, other).unwrap_or(false)
}

fn settings_of(path: &Path) -> Vec<(PathBuf, &'static str)> {
    let files = configured_files(path, &Files::disk()).into_iter();
    let roles = std::iter::once("the config").chain(std::iter::repeat("a string table"));
    files.map(|file| identity(&file)).zip(roles).collect()
}

fn role_among(files: &[(PathBuf, &'static str)], target: &Path) -> Option<&'static str> {
    let (_, role) = files.iter().find(|(file, _)| is_same_file(file, target))?;
    Some(role)
}

/// These hold for a new file too, since the next run would read it.
fn role_by_name(path: &Path) -> Option<&'static str> {
    if is_story_source(path) || has_extension(path, "yarnc") {
        Some("named like a story")
    } else if has_extensions(path, "ysls", "json") {
        Some("named like a Yarn project's definitions")
    } else {
        (path.file_name()?.eq_ignore_ascii_case(FILE_NAME)).then_some("named like the config")
    }
}

fn role_by_contents(file: &Path, product: Product) -> Option<&'static str> {
    let text = Files::disk().read_text(file).ok()?.text;
    let is_compiled = || crate::language::ink::json::is_compiled(&text);
    let is_table = || {
        (has_extension(file, "csv") || has_extension(file, "tsv"))
            && !text.starts_with(CSV_REPORT_START)
            && StringTable::is_in(&text)
    };
    if let Some(role) = role_among(&settings_of(file), file) {
        Some(role)
    } else if is_web_export(file, &Files::disk())
        || product != Product::CompiledStory && is_compiled()
    {
        Some("a compiled story")
    } else if product != Product::Report && Baseline::read(file).is_ok() {
        Some("a report that may be a baseline")
    } else if product != Product::Save && crate::language::ink::save::is_save(&text) {
        Some("a save")
    } else if is_table() {
        Some("a string table")
    } else if STORY_LINES.is_match(&text) {
        Some("a story, by the look of it")
    } else {
        (Includes::default().includer_of(file)).map(|_| "included by a story")
    }
}
