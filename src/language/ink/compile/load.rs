//! Reading a root file and its includes into one script.

use std::mem;
use std::path::{Path, PathBuf};

use super::includes::Includes;
use super::locate::Locator;
use crate::language::ink::syntax::ast::{Flow, Part, PartKind, Script};
use crate::language::ink::syntax::lookalike;
use crate::language::ink::syntax::walk::each_part;
use crate::source::{
    Decoded, Diagnostic, DiagnosticKind, FileId, Files, MAX_SUGGESTIONS, Place, ReadError,
    Severity, Sources, identity,
};

/// How long a chain of files that each include the next may be.
const MAX_INCLUDE_DEPTH: usize = 64;

/// A file is read each time that it is included, so a few files can make any number of includes.
const MAX_INCLUDES: usize = 4_096;
const MAX_INCLUDED_BYTES: usize = 64 << 20;

/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4_096;

pub struct Loaded {
    pub sources: Sources,
    pub script: Script,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn load(folder: &Path, name: &str, root: Decoded, store: &Files, parsed: &Includes) -> Loaded {
    let mut loader = Loader {
        parsed: parsed.clone(),
        sources: Sources::new(folder, store),
        locator: Locator::new(folder, store),
        diagnostics: Vec::new(),
        open: Vec::new(),
        includes: 0,
        included_bytes: 0,
        gave_up: false,
    };
    let script = loader.file(name, root);
    Loaded {
        sources: loader.sources,
        script,
        diagnostics: loader.diagnostics,
    }
}

struct Loader {
    parsed: Includes,
    sources: Sources,
    locator: Locator,
    diagnostics: Vec<Diagnostic>,
    /// The files being read, from the root down.
    open: Vec<PathBuf>,
    includes: usize,
    included_bytes: usize,
    gave_up: bool,
}

impl Loader {
    fn file(&mut self, name: &str, decoded: Decoded) -> Script {
        let file = self.add_source(name, decoded);
        let (mut script, diagnostics) = self.parsed.parse(&self.sources.file(file).text, file);
        self.diagnostics.extend(diagnostics);
        self.open.push(self.identity(name));
        let misplaced = misplaced_includes(&script);
        self.splice_includes(&mut script);
        for (target, place) in misplaced {
            if self.include(&target, place).is_some() {
                let message = format!(
                    "ink ignores an INCLUDE below a heading or between braces, so nothing in \
                     `{target}` is part of the story. Move this line to the top of the file."
                );
                self.warn(DiagnosticKind::Lookalike, place, message);
            }
        }
        self.open.pop();
        script
    }

    fn add_source(&mut self, name: &str, decoded: Decoded) -> FileId {
        let (text, first_mended_line) = mend_line_ends(decoded.text);
        let accented = (1..).zip(text.lines()).find(|(_, line)| !line.is_ascii());
        let garbled = accented.map(|(line, _)| line).zip(decoded.legacy_encoding);
        let file = self.sources.add(name, text);
        if let Some((line, encoding)) = garbled {
            let message = format!(
                "This file isn't UTF-8, so inkcheck read it as {}. The official compiler garbles \
                 its accents and curly quotes: save it as UTF-8.",
                encoding.replace("windows", "Windows")
            );
            self.warn(DiagnosticKind::Portability, Place::new(file, line), message);
        }
        if let Some(line) = first_mended_line {
            let message = "This line ends with a lone carriage return, as on old Macs, which the \
                           official compiler can't read. Save the file with LF or CRLF line ends.";
            self.warn(DiagnosticKind::Portability, Place::new(file, line), message);
        }
        file
    }

    /// The top of an included file takes the place of its line, and its knots go last.
    fn splice_includes(&mut self, script: &mut Script) {
        for part in mem::take(&mut script.content) {
            let PartKind::Include(target) = &part.kind else {
                script.content.push(part);
                continue;
            };
            let place = part.place;
            let included = self.include(target, place).unwrap_or_default();
            if included.content.is_empty() && included.flows.is_empty() {
                continue;
            }
            if !included.content.is_empty() {
                let kind = PartKind::Included(included.content);
                script.content.push(Part { kind, place });
            }
            let kind = PartKind::LineEnd { began: place.line };
            script.content.push(Part { kind, place });
            script.flows.extend(included.flows);
        }
    }

    fn include(&mut self, written: &str, place: Place) -> Option<Script> {
        self.stay_within_limits(written, place)?;
        let located = self.locator.locate(written);
        let name = located.name;
        if self.open.contains(&self.identity(&name)) {
            let message = format!(
                "`{name}` is already being read, so the includes go round in a circle. \
                 Include each file once, from the main file."
            );
            return self.fail(place, message);
        }
        let decoded = match self
            .sources
            .store
            .read_text(&self.sources.folder.join(&name))
        {
            Ok(decoded) => decoded,
            Err(error) => return self.unreadable(&name, place, &error),
        };
        if located.case_differs || written.contains('\\') {
            let message = format!(
                "The official compiler won't find `{written}` on Linux, where letter case counts \
                 and `\\` doesn't separate folders. Write `INCLUDE {name}`."
            );
            self.warn(DiagnosticKind::Portability, place, message);
        }
        self.included_bytes += decoded.text.len();
        Some(self.file(&name, decoded))
    }

    fn stay_within_limits(&mut self, written: &str, place: Place) -> Option<()> {
        self.includes += 1;
        let problem = if self.gave_up {
            return None;
        } else if written.len() > MAX_PATH_BYTES {
            return self.fail(
                place,
                "This is too long to be the name of a file.".to_owned(),
            );
        } else if self.open.len() > MAX_INCLUDE_DEPTH {
            format!("Includes are nested more than {MAX_INCLUDE_DEPTH} deep here")
        } else if self.includes > MAX_INCLUDES {
            format!("The story has more than {MAX_INCLUDES} includes")
        } else if self.included_bytes > MAX_INCLUDED_BYTES {
            format!(
                "The story includes more than {} MB",
                MAX_INCLUDED_BYTES >> 20
            )
        } else {
            return Some(());
        };
        self.gave_up = true;
        self.fail(
            place,
            format!("{problem}. Include each file once, from the main file."),
        )
    }

    fn unreadable<T>(&mut self, name: &str, place: Place, error: &ReadError) -> Option<T> {
        let mut message = format!("ink can't include `{name}`: {error}.");
        if matches!(error, ReadError::Missing) {
            message.push_str(" Paths start from the main file's folder.");
            if let Some(advice) = self.suggestion(name, place) {
                message.extend([" ", &advice]);
            }
        }
        self.fail(place, message)
    }

    fn suggestion(&mut self, missing: &str, place: Place) -> Option<String> {
        if self.diagnostics.len() >= MAX_SUGGESTIONS {
            return None;
        }
        let includer = &self.sources.file(place.file).name;
        let meant = self.locator.file_meant(missing, includer);
        (meant.map(|name| format!("Did you mean `{name}`?")))
            .or_else(|| lookalike::name_hint(missing))
    }

    fn identity(&self, name: &str) -> PathBuf {
        identity(&self.sources.folder.join(name))
    }

    fn fail<T>(&mut self, place: Place, message: String) -> Option<T> {
        let error = Diagnostic::compile(Severity::Error, Some(place), message);
        self.diagnostics.push(error);
        None
    }

    fn warn(&mut self, kind: DiagnosticKind, place: Place, message: impl Into<String>) {
        let warning = Diagnostic::warning(kind, Some(place), message);
        self.diagnostics.push(warning);
    }
}

/// Includes that inklecate reads for errors and then drops.
fn misplaced_includes(script: &Script) -> Vec<(String, Place)> {
    let top = script.content.iter();
    let nesting = top.filter(|part| !matches!(part.kind, PartKind::Include(_)));
    let in_flows = (script.flows.iter().flat_map(Flow::with_stitches)).flat_map(|f| &f.content);
    let mut found = Vec::new();
    for part in nesting.chain(in_flows) {
        each_part(std::slice::from_ref(part), |part| {
            if let PartKind::Include(target) = &part.kind {
                found.push((target.clone(), part.place));
            }
        });
    }
    found
}

/// Turns lone carriage returns into line feeds, and gives the first line that had one.
fn mend_line_ends(text: String) -> (String, Option<u32>) {
    // inklecate reads CR CR LF, which a second conversion to CRLF leaves, as one line end.
    let is_lone = |at: usize| !text[at..].starts_with("\r\n") && !text[at..].starts_with("\r\r\n");
    let Some((first, _)) = text.match_indices('\r').find(|&(at, _)| is_lone(at)) else {
        return (text, None);
    };
    let mend = |(at, character)| match character {
        '\r' if is_lone(at) => '\n',
        _ => character,
    };
    let line = text[..first].matches('\n').count() as u32 + 1;
    (text.char_indices().map(mend).collect(), Some(line))
}
