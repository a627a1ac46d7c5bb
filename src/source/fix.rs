//! Edits that mend a story, and making them in a file as it was saved.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::read::decode;
use super::{Place, with_line_feeds};

/// Replaces a piece of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub line: Place,
    /// Counted from the start of the line.
    pub bytes: Range<usize>,
    /// A line feed in it stands for the file's own line end.
    pub text: String,
}

/// The cure for one finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// The text has no other sensible reading, so `--fix` may make the edits unasked.
    pub is_safe: bool,
}

impl Edit {
    /// The characters of `line` that it replaces, counted from 1.
    pub fn columns(&self, line: &str) -> Range<u32> {
        let column = |byte| line[..line.floor_char_boundary(byte)].chars().count() as u32 + 1;
        column(self.bytes.start)..column(self.bytes.end)
    }

    /// Whether the order in which the two are made would matter.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.line.line == other.line.line
            && self.bytes.start <= other.bytes.end
            && other.bytes.start <= self.bytes.end
    }
}

/// Where each line starts, and its line end. Every kind of line end counts, as in [`with_line_feeds`].
fn line_ends(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next.take()?;
        let Some(length) = text[start..].find(['\r', '\n']) else {
            return Some((start, ""));
        };
        let mut ends = ["\r\r\n", "\r\n", "\r", "\n"].into_iter();
        let end = ends.find(|end| text[start + length..].starts_with(end))?;
        next = Some(start + length + end.len());
        Some((start, end))
    })
}

/// The text after edits that don't collide. Their files aren't looked at.
pub fn edited<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.line.line, edit.bytes.start));
    let mut edits = edits.into_iter().peekable();
    let (mut result, mut copied, mut line_end) = (String::new(), 0, "\n");
    for (number, (start, end)) in (1..).zip(line_ends(text)) {
        if !end.is_empty() {
            line_end = end;
        }
        while let Some(edit) = edits.next_if(|edit| edit.line.line == number) {
            result += &text[copied..start + edit.bytes.start];
            result += &edit.text.replace('\n', line_end);
            copied = start + edit.bytes.end;
        }
        if edits.peek().is_none() {
            break;
        }
    }
    result + &text[copied..]
}

/// The bytes of a file after edits that were worked out on the text `checked`. All that they don't
/// touch stays as it is: the encoding, the byte order mark and each line end.
pub fn edited_file(saved: &[u8], checked: &str, edits: &[Edit]) -> Result<Vec<u8>> {
    let decoded = decode(saved)?;
    ensure!(
        with_line_feeds(&decoded.text) == with_line_feeds(checked),
        "it has changed since it was read"
    );
    let legacy = (decoded.legacy_encoding).and_then(|name| Encoding::for_label(name.as_bytes()));
    let (encoding, mark) = Encoding::for_bom(saved).unwrap_or((legacy.unwrap_or(UTF_8), 0));
    let encode = |text: &str| -> Option<Vec<u8>> {
        let units = text.encode_utf16();
        let body: Vec<u8> = if encoding == UTF_16LE {
            units.flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            units.flat_map(u16::to_be_bytes).collect()
        } else {
            let (bytes, _, is_lossy) = encoding.encode(text);
            (!is_lossy).then_some(bytes)?.into_owned()
        };
        Some([&saved[..mark], &body].concat())
    };
    match (encode(&decoded.text), encode(&edited(&decoded.text, edits))) {
        (Some(before), Some(after)) if before == saved => Ok(after),
        _ => bail!(
            "some of its characters wouldn't survive being saved as {} again. Save it as UTF-8 first",
            encoding.name()
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    fn edit(line: u32, bytes: Range<usize>, text: &str) -> Edit {
        Edit {
            line: Place::new(FileId(0), line),
            bytes,
            text: text.into(),
        }
    }

    #[test]
    fn a_new_line_ends_as_its_neighbour_does() {
        let edits = [edit(4, 1..1, "\n"), edit(2, 0..1, "x\ny")];
        assert_eq!(
            edited("a\nb\r\nc\rdd", &edits),
            "a\nx\r\ny\r\nc\rd\rd".to_owned()
        );
    }

    #[test]
    fn each_encoding_is_kept() {
        for (saved, want) in [
            (&b"\xC3\xA9=\r\n"[..], &b"\xC3\xA9==\r\n"[..]),
            (b"\xEF\xBB\xBF\xC3\xA9=\n", b"\xEF\xBB\xBF\xC3\xA9==\n"),
            (b"\xFF\xFE\xE9\0=\0\n\0", b"\xFF\xFE\xE9\0=\0=\0\n\0"),
            (b"\xFE\xFF\0\xE9\0=\0\n", b"\xFE\xFF\0\xE9\0=\0=\0\n"),
            (b"\xE9=\n", b"\xE9==\n"),
        ] {
            let after = edited_file(saved, "é=\n", &[edit(1, 2..3, "==")]);
            assert_eq!(after.unwrap(), want);
        }
    }

    #[test]
    fn a_file_that_has_changed_or_would_lose_bytes_is_refused() {
        let edits = [edit(1, 0..0, "~")];
        let refusal = |saved, checked| edited_file(saved, checked, &edits).unwrap_err().to_string();
        assert!(refusal(b"new", "old").contains("has changed"));
        assert!(refusal(b"\xEF\xBB\xBFa\xFF", "a\u{FFFD}").contains("wouldn't survive"));
    }
}
