//! Where something stands in the source.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// A file's index in [`Sources`](super::Sources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A line of a source file, counted from 1, and perhaps a span on it. Places compare by their line
/// alone, since lines are what is reached, dead or allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    span: Span,
}

/// Bytes of the file's text. Empty when only the line is known.
#[derive(Clone, Copy, Debug, Eq)]
struct Span(u32, u32);

impl Place {
    pub fn new(file: FileId, line: u32) -> Self {
        Self {
            file,
            line,
            span: Span(0, 0),
        }
    }

    pub fn spanning(self, bytes: Range<usize>) -> Self {
        Self {
            span: Span(bytes.start as u32, bytes.end as u32),
            ..self
        }
    }

    pub fn whole_line(self) -> Self {
        Self::new(self.file, self.line)
    }

    pub fn span(self) -> Option<Range<usize>> {
        let Span(start, end) = self.span;
        (start < end).then_some(start as usize..end as usize)
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Ord for Span {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Span {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
