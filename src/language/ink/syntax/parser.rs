//! The parser's cursor, backtracking and diagnostics. The grammar is in the files beside this one.
//!
//! A rule that returns `None` may leave the cursor anywhere, unless it says otherwise; a caller
//! that has something else to try wraps it in [`Parser::attempt`]. Backtracking takes back no
//! diagnostic, as in inklecate: `{Well?|Go on}` is an error because `Well?` was tried as logic.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Part, PartKind};
use super::comments::Stripped;
use super::{lookalike, names};
use crate::language::ink::json::with_stack;
use crate::source::{Diagnostic, DiagnosticKind, FileId, Lexemes, Place, Role, Severity};

/// How deep braces, brackets and signs may nest. inklecate crashes long before.
const MAX_NESTING: usize = 100;

/// How much of a line a message quotes.
const MAX_QUOTED_CHARACTERS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cursor {
    pub offset: usize,
    pub line: u32,
    /// A quote ends text.
    pub in_string: bool,
    /// Square brackets end text, and a divert is left for the choice to read.
    pub in_choice: bool,
    pub in_tag: bool,
}

pub struct Parser<'a> {
    source: &'a Stripped,
    text: &'a str,
    file: FileId,
    pub at: Cursor,
    /// What came of braces that may be read again, which would take exponential time.
    pub known_braces: FxHashMap<Cursor, Option<(Vec<Part>, Cursor)>>,
    /// Kept only for an editor.
    pub lexemes: Option<Lexemes>,
    nesting: usize,
    gave_up: bool,
    diagnostics: Vec<Diagnostic>,
    lines_with_errors: FxHashSet<u32>,
    last_warning_offset: Option<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Stripped, file: FileId) -> Self {
        Self {
            source,
            text: &source.text,
            file,
            at: Cursor {
                offset: 0,
                line: 1,
                in_string: false,
                in_choice: false,
                in_tag: false,
            },
            known_braces: FxHashMap::default(),
            lexemes: None,
            nesting: 0,
            gave_up: false,
            diagnostics: Vec::new(),
            lines_with_errors: FxHashSet::default(),
            last_warning_offset: None,
        }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }

    /// Runs a rule, and goes back to where it started if it fails.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = rule(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    /// Runs a rule, and goes back to where it started in any case.
    pub fn peek<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let result = rule(self);
        self.at = start;
        result
    }

    /// Attempts a rule one level of nesting down.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.nesting == MAX_NESTING {
            self.error(format!(
                "Braces, brackets or signs are nested more than {MAX_NESTING} deep here. \
                 Check that each one is closed, or move the inner ones to a function."
            ));
            self.gave_up = true;
        }
        if self.gave_up {
            return None;
        }
        self.nesting += 1;
        let result = with_stack(|| self.attempt(rule));
        self.nesting -= 1;
        result
    }

    /// What is left to read, which is nothing once the parser has given up.
    pub fn rest(&self) -> &'a str {
        if self.gave_up {
            ""
        } else {
            &self.text[self.at.offset..]
        }
    }

    pub fn sees(&self, expected: &str) -> bool {
        self.rest().starts_with(expected)
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.sees(expected);
        if found {
            self.at.offset += expected.len();
        }
        found
    }

    /// [`Self::eat`], for use with `?`.
    pub fn take(&mut self, expected: &str) -> Option<()> {
        self.eat(expected).then_some(())
    }

    /// Reads ASCII characters, or everything but some. The test must refuse a line end.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| wanted(byte)).count();
        self.at.offset += length;
        &rest[..length]
    }

    pub fn any_character(&mut self) -> Option<char> {
        let character = self.rest().chars().next()?;
        self.at.offset += character.len_utf8();
        self.at.line += u32::from(character == '\n');
        Some(character)
    }

    pub fn name(&mut self) -> Option<&'a str> {
        let name = names::leading_name(self.rest())?;
        self.at.offset += name.len();
        Some(name)
    }

    pub fn name_as(&mut self, role: Role) -> Option<&'a str> {
        self.name().inspect(|name| self.note(name, role))
    }

    pub fn note(&self, piece: &str, role: impl Into<Option<Role>>) {
        if let Some(lexemes) = &self.lexemes {
            lexemes.note(piece, role);
        }
    }

    /// Notes what has been read since an offset.
    pub fn note_since(&self, start: usize, role: impl Into<Option<Role>>) {
        self.note(&self.text[start..self.at.offset], role);
    }

    /// [`Self::eat`], for a word or sign of ink's own.
    pub fn eat_mark(&mut self, mark: &str) -> bool {
        let (start, found) = (self.at.offset, self.eat(mark));
        self.note_since(start, Role::Keyword);
        found
    }

    /// Reads this word, unless it is only the start of a longer one.
    pub fn keyword(&mut self, word: &str) -> bool {
        self.sees(word) && names::leading_name(self.rest()) == Some(word) && self.eat_mark(word)
    }

    pub fn spaces(&mut self) -> bool {
        !self
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .is_empty()
    }

    /// Reads a line end and the spaces before it, or nothing.
    pub fn newline(&mut self) -> bool {
        let line_end = |parser: &mut Self| {
            parser.spaces();
            parser.eat("\r");
            parser.take("\n")
        };
        let found = self.attempt(line_end).is_some();
        self.at.line += u32::from(found);
        found
    }

    pub fn blank_lines(&mut self) {
        while self.newline() {}
    }

    pub fn spaces_and_blank_lines(&mut self) {
        self.blank_lines();
        self.spaces();
    }

    pub fn rest_of_line(&mut self) -> &'a str {
        self.take_while(|byte| !matches!(byte, b'\n' | b'\r'))
    }

    pub fn skip_line(&mut self) {
        self.take_while(|byte| byte != b'\n');
        self.newline();
    }

    /// Goes back to the end of the line above, if nothing of this one has been read.
    pub fn unread_line_end(&mut self) {
        let before = self.text[..self.at.offset].trim_end_matches([' ', '\t']);
        if let Some(above) = before.strip_suffix('\n') {
            (self.at.offset, self.at.line) = (above.len(), self.at.line - 1);
        }
    }

    /// The last line that something was read from.
    pub fn last_line_read(&self) -> u32 {
        self.at.line - u32::from(self.text[..self.at.offset].ends_with('\n'))
    }

    pub fn place(&self) -> Place {
        Place::new(self.file, self.at.line)
    }

    /// The place of what has been read since `start`.
    pub fn place_since(&self, start: Cursor) -> Place {
        Place::new(self.file, start.line)
            .spanning(self.source.original(start.offset..self.at.offset))
    }

    pub fn part(&self, kind: PartKind) -> Part {
        let place = self.place();
        Part { kind, place }
    }

    /// Reads `expected`, or reports that it is missing and carries on as if it were there.
    pub fn require(&mut self, expected: &str, purpose: &str) {
        if !self.eat(expected) {
            self.missing(&format!("`{expected}` {purpose}"));
        }
    }

    /// Attempts a rule, and reports `what` as missing if it fails.
    pub fn needed<T>(
        &mut self,
        what: &str,
        rule: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let result = self.attempt(rule);
        if result.is_none() {
            self.missing(what);
        }
        result
    }

    pub fn missing(&mut self, what: &str) {
        self.missing_with_advice(what, "");
    }

    pub fn missing_with_advice(&mut self, what: &str, advice: &str) {
        let found = match self.upcoming() {
            upcoming if upcoming.is_empty() => "the line ends".to_owned(),
            upcoming => format!("finds `{upcoming}`"),
        };
        self.error_with_advice(format!("ink needs {what} here, but {found}."), advice);
    }

    /// Reports an error at the cursor. If a lookalike stands there, that is the better advice.
    pub fn error_with_advice(&mut self, problem: String, advice: &str) {
        let (before, after) = self.text.split_at(self.at.offset);
        let advice = lookalike::hint_between(before, after).unwrap_or_else(|| advice.to_owned());
        let rest = self.source.original(self.at.offset..self.text.len());
        self.error_at(
            self.place().spanning(rest),
            format!("{problem} {advice}").trim_end(),
        );
    }

    /// The start of what is left of the line.
    pub fn upcoming(&self) -> String {
        let rest = self.rest().trim_start_matches([' ', '\t']);
        let mut line = rest.chars().take_while(|&c| !matches!(c, '\n' | '\r'));
        let start: String = line.by_ref().take(MAX_QUOTED_CHARACTERS).collect();
        let more = if start.chars().count() == MAX_QUOTED_CHARACTERS && line.next().is_some() {
            "…"
        } else {
            ""
        };
        format!("{}{more}", start.trim_end())
    }

    pub fn error(&mut self, message: impl Into<String>) {
        self.error_at(self.place(), message);
    }

    /// Only a line's first error is kept, as the others follow from it.
    pub fn error_at(&mut self, place: Place, message: impl Into<String>) {
        if !self.gave_up && self.lines_with_errors.insert(place.line) {
            let error = Diagnostic::compile(Severity::Error, Some(place), message);
            self.diagnostics.push(error);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.lines_with_errors.is_empty()
    }

    pub fn warning(&mut self, message: &str) {
        self.last_warning_offset = Some(self.at.offset);
        self.report(DiagnosticKind::Compile, message.to_owned());
    }

    pub fn just_warned(&self) -> bool {
        self.last_warning_offset == Some(self.at.offset)
    }

    /// Warns of text that inklecate drops without a word.
    pub fn warn_of_lost_text(&mut self, message: String) {
        self.report(DiagnosticKind::Lookalike, message);
    }

    fn report(&mut self, kind: DiagnosticKind, message: String) {
        if !self.gave_up && !self.lines_with_errors.contains(&self.at.line) {
            let warning = Diagnostic::warning(kind, Some(self.place()), message);
            self.diagnostics.push(warning);
        }
    }
}
