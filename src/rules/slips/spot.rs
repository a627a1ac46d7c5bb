//! A piece of a source line, to point at and to edit.

use std::ops::Range;

use crate::source::{Edit, FileId, Place, Sources};

/// How much of a line a message quotes.
const MAX_QUOTED_CHARS: usize = 40;
/// Rules look along the line from each spot, which on a longer one would take time by its square.
const MAX_LINE_BYTES: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Spot<'a> {
    at: Place,
    line: &'a str,
    /// Where the line starts in its file.
    offset: usize,
    start: usize,
    end: usize,
}

impl<'a> Spot<'a> {
    /// The span of a place as far as it lies on its first line, or else the line. Either is trimmed.
    pub fn of(sources: &'a Sources, place: Place) -> Option<Self> {
        if let Some(span) = place.span() {
            return Some(Self::of_bytes(sources, place.file, span)?.trim());
        }
        let file = sources.file(place.file);
        let line = file.line(place.line)?;
        let start = line.as_ptr().addr() - file.text.as_ptr().addr();
        Some(Self::of_bytes(sources, place.file, start..start + line.len())?.trim())
    }

    pub fn of_bytes(sources: &'a Sources, file: FileId, bytes: Range<usize>) -> Option<Self> {
        let source = sources.file(file);
        let (number, offset) = source.line_at(bytes.start)?;
        let line = source
            .line(number)
            .filter(|it| it.len() <= MAX_LINE_BYTES)?;
        let within = |byte: usize| line.floor_char_boundary(byte - offset);
        Some(Self {
            at: Place::new(file, number),
            line,
            offset,
            start: within(bytes.start),
            end: within(bytes.end),
        })
    }

    pub fn place(self) -> Place {
        (self.at).spanning(self.offset + self.start..self.offset + self.end)
    }

    pub fn text(self) -> &'a str {
        &self.line[self.start..self.end]
    }

    pub fn line(self) -> &'a str {
        self.line
    }

    /// The line up to here.
    pub fn before(self) -> &'a str {
        &self.line[..self.start]
    }

    /// The rest of the line.
    pub fn after(self) -> &'a str {
        &self.line[self.end..]
    }

    /// The spot of `piece`, which must be a slice of this line.
    pub fn at(self, piece: &str) -> Self {
        let start = piece.as_ptr().addr() - self.line.as_ptr().addr();
        Self {
            start,
            end: start + piece.len(),
            ..self
        }
    }

    /// Some of its own bytes.
    pub fn part(self, bytes: Range<usize>) -> Self {
        self.at(&self.text()[bytes])
    }

    pub fn trim(self) -> Self {
        self.at(self.text().trim_ascii())
    }

    /// From here to the end of the line, or to its comment.
    pub fn onward(self) -> Self {
        let rest = &self.line[self.start..];
        self.at(rest.split("//").next().unwrap_or(rest).trim_end())
    }

    pub fn find(self, wanted: &str) -> Option<Self> {
        let at = self.text().find(wanted)?;
        Some(self.part(at..at + wanted.len()))
    }

    /// The first place where `word` isn't part of a longer one.
    pub fn find_word(self, word: &str) -> Option<Self> {
        let mut each = (self.text().match_indices(word)).map(|(_, found)| self.at(found));
        each.find(|it| !it.before().ends_with(is_word) && !it.after().starts_with(is_word))
    }

    /// The blanks that its line starts with.
    pub fn margin(self) -> Self {
        let text = self.line.trim_start_matches([' ', '\t']);
        self.at(&self.line[..self.line.len() - text.len()])
    }

    /// How far its line is indented.
    pub fn indentation(self, tab_width: usize) -> usize {
        let margin = self.margin().text();
        margin.len() + margin.matches('\t').count() * (tab_width - 1)
    }

    pub fn replace(self, text: impl Into<String>) -> Edit {
        Edit {
            line: self.at,
            bytes: self.start..self.end,
            text: text.into(),
        }
    }

    pub fn prefix(self, text: impl Into<String>) -> Edit {
        self.part(0..0).replace(text)
    }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The word that a text starts with, which may be empty, and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()))
}

/// The word that a text ends with, which may be empty.
pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

/// The start of a text, for a message.
pub fn head(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// The end of a text, for a message.
pub fn tail(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth_back(MAX_QUOTED_CHARS / 2) {
        Some((start, _)) if start > 0 => format!("…{}", text[start..].trim_start()),
        _ => text.to_owned(),
    }
}
