//! The lines between `---` and `===`, as tokens.

use super::Reader;
use super::cursor::Cursor;
use super::tree::{Case, ExpressionId, LineId, StatementKind};
use crate::source::Place;

/// How many spaces a tab counts for, wherever it stands in the indentation.
const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrow {
    Option,
    LineGroup,
}

pub enum Token {
    Statement(StatementKind),
    Arrow(Arrow, LineId),
    /// Only the line after an arrow can open a level. Other indentation means nothing.
    Indent,
    Dedent {
        by_empty_line: bool,
    },
    /// A blank line that parts one run of arrows from the next.
    Gap,
    If(ExpressionId),
    ElseIf(ExpressionId),
    Else,
    EndIf,
    Once(Option<ExpressionId>),
    EndOnce,
    Enum(String),
    /// `None` after a slip.
    Case(Option<Case>),
    EndEnum,
}

#[derive(Default)]
pub struct Body {
    pub tokens: Vec<(Token, Place)>,
    /// The indentation of each open arrow's content.
    levels: Vec<usize>,
    /// The indentation of the line being read.
    indentation: usize,
    line_has_arrow: bool,
    /// The last line that held a command for the game.
    command_line: u32,
}

impl Body {
    /// Blank lines and comments count too, so a line with nothing at all on it closes every option.
    pub fn start_line(&mut self, line: &str, place: Place) {
        let text = line.trim_start_matches([' ', '\t']);
        let margin = &line[..line.len() - text.len()];
        let indentation = margin.len() + margin.matches('\t').count() * (TAB_WIDTH - 1);
        let mut may_be_gap = std::mem::take(&mut self.line_has_arrow);
        if may_be_gap && indentation > self.indentation {
            self.levels.push(indentation);
            self.tokens.push((Token::Indent, place));
        }
        while self.levels.pop_if(|level| indentation < *level).is_some() {
            let by_empty_line = text.is_empty();
            self.tokens.push((Token::Dedent { by_empty_line }, place));
            may_be_gap |= self.levels.is_empty();
        }
        if may_be_gap && text.is_empty() {
            self.tokens.push((Token::Gap, place));
        }
        self.indentation = indentation;
    }
}

impl Reader<'_> {
    /// Reads one command, or else the rest of the line.
    pub(super) fn body_piece(&mut self, cursor: &mut Cursor, body: &mut Body) {
        let token = if cursor.eat_mark("<<") {
            self.command(cursor)
        } else if cursor.eat_mark("->") {
            Some(self.arrow(Arrow::Option, cursor, body))
        } else if cursor.eat_mark("=>") {
            self.note_newer_syntax("A line group");
            Some(self.arrow(Arrow::LineGroup, cursor, body))
        } else {
            let follows_command = body.command_line == self.place.line;
            let line = self.line(cursor, follows_command);
            Some(Token::Statement(StatementKind::Line(line)))
        };
        if let Some(Token::Statement(StatementKind::Command(_) | StatementKind::Stop)) = token {
            body.command_line = self.place.line;
        }
        body.tokens.extend(token.map(|token| (token, self.place)));
    }

    fn arrow(&mut self, arrow: Arrow, cursor: &mut Cursor, body: &mut Body) -> Token {
        body.line_has_arrow = true;
        Token::Arrow(arrow, self.line(cursor, false))
    }
}
