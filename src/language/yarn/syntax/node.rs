//! Files, nodes and headers.

use super::body::Body;
use super::cursor::{Cursor, Parsed, is_name};
use super::tree::{Guard, Header, Node, Role};
use super::{Reader, block};
use crate::language::yarn::project::Dialect;
use crate::language::yarn::report::did_you_mean;
use crate::source::{self, Lexemes, NameKind, Place};

/// A node whose `===` is still to come.
#[derive(Default)]
struct Draft {
    start: Option<Place>,
    title: Option<(String, Place)>,
    headers: Vec<Header>,
    when: Vec<(Guard, Place)>,
    /// Whether a line that is no header has been reported. More of them have the same cause.
    is_derailed: bool,
    body: Option<Body>,
}

impl Reader<'_> {
    pub(super) fn file(&mut self, text: &str, lexemes: Option<&Lexemes>) {
        let mut draft = Draft::default();
        for (number, line) in (1..).zip(text.lines()) {
            self.place.line = number;
            if let Some(body) = &mut draft.body {
                body.start_line(line, self.place);
            }
            let mut cursor = Cursor {
                rest: line,
                lexemes,
            };
            while !cursor.is_done() {
                self.piece(&mut cursor, &mut draft);
            }
        }
        self.end_of_file(draft);
    }

    fn piece(&mut self, cursor: &mut Cursor, draft: &mut Draft) {
        if cursor.eat_mark("===") {
            self.end_node(std::mem::take(draft));
        } else if let Some(body) = &mut draft.body {
            self.body_piece(cursor, body);
        } else if cursor.eat_mark("---") {
            draft.start.get_or_insert(self.place);
            draft.body = Some(Body::default());
        } else if draft.start.is_none() && cursor.eat("#") {
            cursor.rest = "";
        } else {
            draft.start.get_or_insert(self.place);
            let parsed = self.header(cursor, draft);
            self.recover(cursor, parsed);
            cursor.rest = "";
        }
    }

    fn header(&mut self, cursor: &mut Cursor, draft: &mut Draft) -> Parsed<()> {
        let start = *cursor;
        match cursor
            .name_as(source::Role::Keyword)
            .filter(|_| cursor.eat(":"))
        {
            Some("title") => {
                let title = value(cursor).trim();
                cursor.note(title, source::Role::Declares(NameKind::Knot));
                self.title(title, draft)
            }
            Some("when") => {
                self.note_newer_syntax("A `when` header");
                // It stays a group's member even if its condition has a slip.
                let guard = self.when(cursor);
                draft
                    .when
                    .push((guard.clone().unwrap_or_default(), self.place));
                guard.map(drop)
            }
            Some(key) => {
                draft.headers.push(Header {
                    key: key.to_owned(),
                    value: value(cursor).to_owned(),
                    place: self.place,
                });
                Ok(())
            }
            None if std::mem::replace(&mut draft.is_derailed, true) => Ok(()),
            None => Err(start.expected(
                "a header such as `title: Start`, or the `---` that starts a node's text",
            )),
        }
    }

    fn title(&mut self, title: &str, draft: &mut Draft) -> Parsed<()> {
        if let Some((first, _)) = &draft.title {
            return Err(format!("This node already has the title `{first}`."));
        }
        draft.title = Some((title.to_owned(), self.place));
        if title.is_empty() {
            return Err("This title is empty. Give the node a name.".into());
        }
        let suits_yarn_2 = !title.contains(|c: char| c.is_whitespace() || "[]<>{}|:#$".contains(c));
        if is_name(title) || (self.dialect == Dialect::Yarn2 && suits_yarn_2) {
            return Ok(());
        }
        Err(format!(
            "`{title}` can't be a title. Use only letters, digits and `_`, and don't start with a digit."
        ))
    }

    fn when(&mut self, cursor: &mut Cursor) -> Parsed<Guard> {
        if cursor.is_done() {
            return Err("`when:` needs a condition, or `always`, or `once`.".into());
        }
        let mut guard = Guard::default();
        if !cursor.eat_word("always") {
            guard.once = cursor.eat_word("once");
            if !guard.once || cursor.eat_word("if") {
                guard.condition = Some(self.expression(cursor, Role::When)?);
            }
        }
        if !cursor.is_done() {
            return Err(cursor.expected("the end of the `when` header"));
        }
        Ok(guard)
    }

    fn end_node(&mut self, draft: Draft) {
        let body = match draft.body {
            Some(body) => block::nest(body.tokens, self.script, self.report),
            None if draft.is_derailed => Vec::new(),
            None => {
                let message = "This `===` ends a node, but no `---` has started one.";
                self.report.error(self.place, message);
                Vec::new()
            }
        };
        match (draft.title, draft.start) {
            (Some((title, place)), _) => self.script.nodes.push(Node {
                title,
                place,
                headers: draft.headers,
                when: draft.when,
                body,
                end: self.place,
            }),
            (None, Some(start)) if !draft.is_derailed => {
                self.report.error(start, untitled(&draft.headers));
            }
            (None, _) => {}
        }
    }

    fn end_of_file(&mut self, draft: Draft) {
        if draft.body.is_some() {
            let message =
                "The file ends inside a node. End the node with `===` on a line of its own.";
            self.report.error(self.place, message);
            self.end_node(draft);
        } else if draft.start.is_some() && !draft.is_derailed {
            let message =
                "The file ends among a node's headers. Add `---`, the node's text, and `===`.";
            self.report.error(self.place, message);
        }
    }
}

fn value<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    cursor.skip_spaces();
    cursor
        .rest
        .split_once("//")
        .map_or(cursor.rest, |(value, _)| value)
}

fn untitled(headers: &[Header]) -> String {
    let mut hints = headers
        .iter()
        .map(|header| did_you_mean(&header.key, ["title"]));
    let hint = hints.find(|hint| !hint.is_empty()).unwrap_or_default();
    format!("This node has no `title:` header.{hint}")
}
