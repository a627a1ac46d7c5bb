//! Reading one line from left to right.

use crate::source::{Lexemes, Role};

/// What went wrong, as a message for the writer. The caller knows the line.
pub type Parsed<T> = Result<T, String>;

/// How much of the line a message quotes.
const MAX_QUOTED_CHARS: usize = 24;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    /// Kept only for an editor.
    pub lexemes: Option<&'a Lexemes>,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str) -> Self {
        Self {
            rest,
            lexemes: None,
        }
    }

    pub fn note(&self, piece: &str, role: Role) {
        if let Some(lexemes) = self.lexemes {
            lexemes.note(piece, role);
        }
    }

    /// Notes what has been read since `start` was left.
    pub fn note_since(&self, start: &str, role: Role) {
        self.note(start[..start.len() - self.rest.len()].trim(), role);
    }

    pub fn name_as(&mut self, role: Role) -> Option<&'a str> {
        self.name().inspect(|name| self.note(name, role))
    }

    /// [`Self::eat`], for a sign of Yarn's own.
    pub fn eat_mark(&mut self, mark: &str) -> bool {
        let (start, found) = (self.rest, self.eat(mark));
        self.note_since(start, Role::Keyword);
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    pub fn take_char(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    /// Takes `text` if it comes next, with no spaces before it.
    pub fn eat_adjacent(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.eat_adjacent(text)
    }

    pub fn expect(&mut self, text: &str, purpose: &str) -> Parsed<()> {
        if self.eat_mark(text) {
            return Ok(());
        }
        Err(self.expected(&format!("`{text}` {purpose}")))
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.skip_spaces();
        self.rest
            .starts_with(starts_name)
            .then(|| self.take_while(continues_name))
    }

    /// Takes `word` if it is the whole of the next name.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.name() == Some(word);
        if found {
            ahead.note_since(self.rest, Role::Keyword);
            *self = ahead;
        }
        found
    }

    /// Whether only spaces and a comment are left.
    pub fn is_done(&mut self) -> bool {
        self.skip_spaces();
        let is_comment = self.rest.starts_with("//");
        if is_comment {
            self.note(self.rest, Role::Comment);
        }
        is_comment || self.rest.is_empty()
    }

    pub fn expected(&self, what: &str) -> String {
        let mut next = *self;
        next.skip_spaces();
        match next.rest.chars().next() {
            None => format!("Expected {what}, but the line ends."),
            Some(c) if c.is_whitespace() => format!(
                "Expected {what}, but found a special space (U+{:04X}). Type an ordinary one.",
                u32::from(c)
            ),
            Some(_) => format!("Expected {what}, but found `{}`.", excerpt(next.rest)),
        }
    }
}

pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.trim_end().to_owned(),
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

pub fn starts_name(c: char) -> bool {
    let is_combining =
        matches!(u32::from(c), 0x300..=0x36F | 0x1DC0..=0x1DFF | 0x20D0..=0x20FF | 0xFE20..=0xFE2F);
    continues_name(c) && !c.is_ascii_digit() && !is_combining
}

/// Names take letters of any script and emoji, but not the blocks of punctuation and symbols.
fn continues_name(c: char) -> bool {
    match u32::from(c) {
        ..0x80 => c.is_ascii_alphanumeric() || c == '_',
        0xA8 | 0xAD | 0xAF | 0xB4 | 0xB7 | 0xB8 => true,
        0x80..0x100 => c.is_alphanumeric(),
        0x200B..=0x200D | 0x202A..=0x202E | 0x203F | 0x2040 | 0x2054 => true,
        0x2460..0x2500 | 0x2776..=0x2793 | 0x3004..=0x3007 => true,
        0x2000..0x2060 | 0x2190..0x2C00 | 0x2E00..0x2E80 | 0x3000..=0x3020 | 0xE000..0xF900 => {
            false
        }
        0x1680 | 0x180E | 0x3030 | 0xFD3E | 0xFD3F | 0xFE45 | 0xFE46 => false,
        _ => true,
    }
}

pub const KEYWORDS: [&str; 16] = [
    "if", "elseif", "else", "endif", "once", "endonce", "set", "declare", "call", "jump", "detour",
    "return", "enum", "case", "endenum", "local",
];

/// Takes a word of Yarn's own. One that runs into more, as in `<<if(`, starts a command for the game.
pub(super) fn keyword<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *cursor;
    let word = ahead.name().filter(|word| KEYWORDS.contains(word))?;
    if ahead
        .rest
        .starts_with(|c: char| c != '>' && !c.is_whitespace())
    {
        return None;
    }
    cursor.note(word, Role::Keyword);
    *cursor = ahead;
    Some(word)
}
