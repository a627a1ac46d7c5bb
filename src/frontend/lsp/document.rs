//! A file's text, and positions in it as the protocol counts them: in UTF-16 units, from 0.

use std::path::PathBuf;

use lsp_types::{Location, Position, Range, TextEdit, Url};
use twox_hash::XxHash3_64;

use crate::project::names::Text;
use crate::project::story::Language;
use crate::source::is_yarn_script;

pub struct Document {
    pub uri: Url,
    /// Its identity.
    pub path: PathBuf,
    /// Present while it is open in the editor.
    pub version: Option<i32>,
    pub text: Text,
    /// Of the text.
    pub hash: u64,
    /// The editor counts a byte order mark as a character of the first line.
    has_mark: bool,
    line_end: &'static str,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(uri: Url, path: PathBuf, version: Option<i32>, written: &str) -> Self {
        let unmarked = written.strip_prefix('\u{FEFF}');
        let source = (unmarked.unwrap_or(written).replace("\r\n", "\n")).replace('\r', "\n");
        let after_line_ends = source.match_indices('\n').map(|(at, _)| at + 1);
        let language = if is_yarn_script(&path) {
            Language::Yarn
        } else {
            Language::Ink
        };
        Self {
            uri,
            path,
            version,
            hash: XxHash3_64::oneshot(source.as_bytes()),
            has_mark: unmarked.is_some(),
            line_end: if written.contains("\r\n") {
                "\r\n"
            } else {
                "\n"
            },
            line_starts: std::iter::once(0).chain(after_line_ends).collect(),
            text: Text::new(language, source),
        }
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// Counted from 0, and empty past the end.
    pub fn line(&self, line: u32) -> &str {
        let rest = &self.text.source[self.line_start(line)..];
        rest.split('\n').next().unwrap_or_default()
    }

    pub fn line_start(&self, line: u32) -> usize {
        let start = self.line_starts.get(line as usize);
        start.copied().unwrap_or(self.text.source.len())
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line), self.mark_on(position.line));
        let mut characters = line.char_indices().skip_while(|(_, character)| {
            units += character.len_utf16() as u32;
            units <= position.character
        });
        self.line_start(position.line) + characters.next().map_or(line.len(), |it| it.0)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.source.floor_char_boundary(offset);
        let line = self.line_at(offset);
        let units = self.text.source[self.line_start(line)..offset].encode_utf16();
        Position::new(line, self.mark_on(line) + units.count() as u32)
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// Of bytes that are counted from the start of a line.
    pub fn range_on(&self, line: u32, bytes: std::ops::Range<usize>) -> Range {
        let offset = |byte: usize| self.line_start(line) + byte.min(self.line(line).len());
        self.range(offset(bytes.start)..offset(bytes.end))
    }

    /// Without the blanks at either end.
    pub fn whole_line(&self, line: u32) -> Range {
        let text = self.line(line).trim_end();
        self.range_on(line, text.len() - text.trim_start().len()..text.len())
    }

    pub fn range_of(&self, lexeme: usize) -> Range {
        self.range(self.text.lexemes()[lexeme].bytes.clone())
    }

    pub fn location(&self, range: Range) -> Location {
        Location::new(self.uri.clone(), range)
    }

    /// Its line feeds become the file's own line ends.
    pub fn edit(&self, range: Range, text: &str) -> TextEdit {
        TextEdit::new(range, text.replace('\n', self.line_end))
    }

    /// Where each line of an earlier text is now, if the edits between them have spared it.
    pub fn lines_since(&self, earlier: &Self) -> impl Fn(u32) -> Option<u32> + use<> {
        let (now, before) = (self.line_count(), earlier.line_count());
        let is_same = |new, old| self.line(new) == earlier.line(old);
        let above = (0..now.min(before))
            .take_while(|&it| is_same(it, it))
            .count() as u32;
        let below = (1..=now.min(before) - above).take_while(|it| is_same(now - it, before - it));
        let first_below = before - below.count() as u32;
        move |line| match line {
            _ if line < above => Some(line),
            _ => (line >= first_below).then(|| line + now - before),
        }
    }

    fn mark_on(&self, line: u32) -> u32 {
        u32::from(self.has_mark && line == 0)
    }
}
