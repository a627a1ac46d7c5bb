//! Text, with the glue, tags, braces and diverts that may stand in it.

use super::ast::{Part, PartKind};
use super::parser::Parser;
use crate::source::Role;

impl Parser<'_> {
    /// Reads up to the line end, without it.
    pub fn text_line(&mut self) -> Option<Vec<Part>> {
        let began = self.at.line;
        let mut parts = self.content()?;
        if matches!(&parts[0].kind, PartKind::Text(text) if text.starts_with("return")) {
            self.warning(
                "This line starts with `return`, but is shown as text. To return from a \
                 function write `~ return`; if it is text, put `<>` before it or reword it.",
            );
        }
        trim_end(&mut parts);
        self.end_tag(&mut parts);
        // A line of tags belongs to the next line of text.
        if !matches!(
            parts.first().map(|part| &part.kind),
            Some(PartKind::BeginTag)
        ) {
            parts.push(self.part(PartKind::LineEnd { began }));
        }
        Some(parts)
    }

    /// Gives at least one part, or leaves the cursor where it was.
    pub fn content(&mut self) -> Option<Vec<Part>> {
        self.attempt(|parser| {
            parser.stray_tilde();
            let mut parts = Vec::new();
            while parser.piece_of_content(&mut parts) {}
            if !parser.at.in_choice {
                parser.closing_diverts(&mut parts);
            }
            (!parts.is_empty()).then_some(parts)
        })
    }

    fn stray_tilde(&mut self) {
        let tilde = self.attempt(|parser| {
            parser.spaces();
            parser.take("~")
        });
        if tilde.is_some() {
            self.error(
                "Logic that starts with `~` needs a line of its own. Move it to the next line, \
                 or write `\\~` to show the character.",
            );
        }
    }

    fn piece_of_content(&mut self, parts: &mut Vec<Part>) -> bool {
        parts.extend(self.text());
        if self.sees("{") {
            return self.braces().map(|inside| parts.extend(inside)).is_some();
        }
        if self.eat_mark("<>") {
            parts.push(self.part(PartKind::Glue));
        } else if self.eat_mark("#") {
            self.begin_tag(parts);
        } else {
            return false;
        }
        true
    }

    fn text(&mut self) -> Option<Part> {
        let start = self.at;
        let mut text = self.unescaped_text().to_owned();
        while self.eat("\\") {
            // A backslash that ends the file escapes a NUL, which is dropped later.
            text.push(self.any_character().unwrap_or('\0'));
            text.push_str(self.unescaped_text());
        }
        let role =
            (self.at.in_tag.then_some(Role::Tag)).or(self.at.in_string.then_some(Role::String));
        self.note_since(start.offset, role);
        let (kind, place) = (PartKind::Text(text), self.place_since(start));
        (self.at.offset > start.offset).then_some(Part { kind, place })
    }

    fn unescaped_text(&mut self) -> &str {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let ends_text = |&at: &usize| match bytes[at] {
            b'{' | b'}' | b'|' | b'#' | b'\\' | b'\n' | b'\r' => true,
            b'"' => self.at.in_string,
            b'[' | b']' => self.at.in_choice && !self.at.in_string,
            b'-' => bytes.get(at + 1) == Some(&b'>'),
            b'<' => matches!(bytes.get(at + 1), Some(b'>' | b'-')),
            _ => false,
        };
        let length = (0..bytes.len()).find(ends_text).unwrap_or(bytes.len());
        self.at.offset += length;
        &rest[..length]
    }

    fn closing_diverts(&mut self, parts: &mut Vec<Part>) {
        let Some(diverts) = self.attempt(Self::diverts) else {
            return;
        };
        self.end_tag(parts);
        // The text runs on into whatever the divert leads to, with one space between.
        if let Some(text) = last_text(parts) {
            text.truncate(text.trim_end_matches([' ', '\t']).len());
            text.push(' ');
        }
        parts.extend(diverts);
    }

    fn begin_tag(&mut self, parts: &mut Vec<Part>) {
        if self.at.in_string {
            self.error("A `#` starts a tag, which a string can't hold. Write `\\#` to show it.");
        }
        self.end_tag(parts);
        parts.push(self.part(PartKind::BeginTag));
        self.at.in_tag = true;
        self.spaces();
    }

    /// Ends the open tag, if there is one.
    pub fn end_tag(&mut self, parts: &mut Vec<Part>) {
        if self.at.in_tag {
            parts.push(self.part(PartKind::EndTag));
            self.at.in_tag = false;
        }
    }
}

fn trim_end(parts: &mut Vec<Part>) {
    while let Some(text) = last_text(parts) {
        text.truncate(text.trim_end_matches([' ', '\t']).len());
        if !text.is_empty() {
            return;
        }
        parts.pop();
    }
}

fn last_text(parts: &mut [Part]) -> Option<&mut String> {
    match &mut parts.last_mut()?.kind {
        PartKind::Text(text) => Some(text),
        _ => None,
    }
}
