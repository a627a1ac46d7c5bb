//! A line of dialogue: its text, its condition and its hashtags.

use std::fmt::Write;

use super::Reader;
use super::cursor::{Cursor, Parsed, keyword};
use super::tree::{Guard, Line, LineId, Role, Template};

impl Reader<'_> {
    /// Reads the rest of the line. After a slip, what was read so far stands in for it.
    pub(super) fn line(&mut self, cursor: &mut Cursor, follows_command: bool) -> LineId {
        let mut line = Line {
            template: Template::default(),
            guard: Guard::default(),
            tags: Vec::new(),
            place: self.place,
        };
        let parsed = self.line_parts(cursor, &mut line, follows_command);
        self.recover(cursor, parsed);
        self.script.lines.push(line);
        self.script.lines.len() - 1
    }

    fn line_parts(
        &mut self,
        cursor: &mut Cursor,
        line: &mut Line,
        follows_command: bool,
    ) -> Parsed<()> {
        cursor.skip_spaces();
        let start = cursor.rest;
        self.text(cursor, &mut line.template)?;
        let written = &start[..start.len() - cursor.rest.len()];
        if written.is_empty() {
            return Err(missing_text(start).into());
        }
        self.warn_of_slips(written, follows_command);
        line.template.text = line.template.text.trim().to_owned();
        if cursor.eat_mark("<<") {
            line.guard = self.guard(cursor)?;
        }
        line.tags = hashtags(cursor)?;
        if cursor.is_done() {
            return Ok(());
        }
        Err(trailing_text(cursor, line))
    }

    fn text(&mut self, cursor: &mut Cursor, template: &mut Template) -> Parsed<()> {
        loop {
            template.text += cursor.take_while(|c| !matches!(c, '#' | '{' | '\\' | '<' | '/'));
            if ["#", "<<", "//"]
                .iter()
                .any(|end| cursor.rest.starts_with(end))
            {
                return Ok(());
            }
            match cursor.take_char() {
                None => return Ok(()),
                Some('{') => self.substitution(cursor, template)?,
                Some('\\') => escape(cursor, &mut template.text)?,
                Some(other) => template.text.push(other),
            }
        }
    }

    /// Reads what follows a `{`.
    pub(super) fn substitution(
        &mut self,
        cursor: &mut Cursor,
        template: &mut Template,
    ) -> Parsed<()> {
        let expression = self.expression(cursor, Role::Free)?;
        cursor.expect("}", "to close the `{`")?;
        let _ = write!(template.text, "{{{}}}", template.expressions.len());
        template.expressions.push(expression);
        Ok(())
    }

    fn guard(&mut self, cursor: &mut Cursor) -> Parsed<Guard> {
        let once = match keyword(cursor) {
            Some("if") => false,
            Some("once") => true,
            _ => {
                return Err("Only `<<if …>>` or `<<once>>` can follow text. Put this command on a line of its own.".into());
            }
        };
        let condition = if once {
            self.once(cursor)?
        } else {
            Some(self.condition(cursor)?)
        };
        Ok(Guard { once, condition })
    }
}

fn escape(cursor: &mut Cursor, text: &mut String) -> Parsed<()> {
    match cursor.take_char() {
        Some(plain @ ('\\' | '<' | '>' | '{' | '}' | '#' | '/')) => text.push(plain),
        // These mean something to markup, which is read when the line is shown.
        Some(markup @ ('[' | ']' | ':')) => text.extend(['\\', markup]),
        other => {
            return Err(format!(
                "`\\{}` means nothing in Yarn. To show a backslash, write `\\\\`.",
                String::from_iter(other)
            ));
        }
    }
    Ok(())
}

pub(super) fn hashtags(cursor: &mut Cursor) -> Parsed<Vec<String>> {
    let mut tags = Vec::new();
    while cursor.eat_mark("#") {
        cursor.skip_spaces();
        let tag = cursor.take_while(|c| !matches!(c, ' ' | '\t' | '#' | '$' | '<'));
        if tag.is_empty() {
            return Err(
                "A `#` starts a hashtag, and this one has no name. To show the sign, write `\\#`."
                    .into(),
            );
        }
        cursor.note(tag, crate::source::Role::Tag);
        tags.push(tag.to_owned());
    }
    Ok(tags)
}

fn missing_text(rest: &str) -> &'static str {
    if rest.starts_with('#') {
        "A hashtag needs text before it. To show a `#`, write `\\#`; for a comment, write `//`."
    } else {
        "This arrow needs some text after it."
    }
}

fn trailing_text(cursor: &Cursor, line: &Line) -> String {
    match (cursor.rest.starts_with("<<"), line.tags.is_empty()) {
        (true, true) => "A line can have only one condition. Join them with `and`.".into(),
        (true, false) => "A line's condition must come before its hashtags.".into(),
        (false, true) => cursor.expected("only hashtags after the line's condition"),
        (false, false) => {
            cursor.expected("only more hashtags after a hashtag")
                + " A hashtag can't hold a space or a `$`. To show a `#`, write `\\#`."
        }
    }
}
