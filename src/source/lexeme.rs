//! What a parser took each word and sign of a file for. Editors colour and navigate by it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub bytes: Range<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declares(NameKind),
    /// A name that is read or set.
    Value,
    /// A name that is diverted or jumped to.
    Target,
    Call,
    Keyword,
    String,
    Tag,
    Comment,
}

/// A Yarn node is a `Knot`, an enum a `List`, and its cases are `Item`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Knot,
    Stitch,
    Function,
    External,
    Label,
    Variable,
    Constant,
    List,
    Item,
    Parameter,
    Temporary,
}

/// A parser may go back and read a stretch again, so its last word on each counts.
pub struct Lexemes {
    addresses: Range<usize>,
    by_start: RefCell<BTreeMap<usize, Lexeme>>,
}

impl Lexemes {
    pub fn of(text: &str) -> Self {
        let start = text.as_ptr().addr();
        Self {
            addresses: start..start + text.len(),
            by_start: RefCell::default(),
        }
    }

    /// `piece` is a slice of the text. Without a role it is prose.
    pub fn note(&self, piece: &str, role: impl Into<Option<Role>>) {
        let address = piece.as_ptr().addr();
        if piece.is_empty() || !self.addresses.contains(&address) {
            return;
        }
        let start = address - self.addresses.start;
        let (bytes, mut known) = (start..start + piece.len(), self.by_start.borrow_mut());
        while let Some((&at, last)) = known.range(..bytes.end).next_back()
            && last.bytes.end > start
        {
            known.remove(&at);
        }
        known.extend(role.into().map(|role| (start, Lexeme { bytes, role })));
    }

    /// In the order of the text.
    pub fn finish(self) -> Vec<Lexeme> {
        self.by_start.into_inner().into_values().collect()
    }
}
