//! Runs of lines, and telling what kind each line is.

use super::ast::{Logic, Part, PartKind};
use super::parser::Parser;
use super::walk::calls_function;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Top,
    Flow,
    /// Between braces, where a dash starts a branch and not a gather.
    Block,
}

impl Parser<'_> {
    /// Reads up to a heading, the end of the branch, or a line that can't be read. Also gives the
    /// last line that held something.
    pub fn statements(&mut self, level: Level) -> (Vec<Part>, Option<u32>) {
        if level == Level::Block && self.attempt(Self::dashes).is_some() {
            self.error(
                "A gather can't stand between `{` and `}`. Start each branch with a single dash.",
            );
        }
        let (mut parts, mut last_line) = (Vec::new(), None);
        loop {
            self.blank_lines();
            let is_over = self.peek(|parser| parser.sees_end_of_statements(level));
            if is_over || self.attempt(|p| p.statement(level, &mut parts)).is_none() {
                return (parts, last_line);
            }
            last_line = Some(self.last_line_read());
        }
    }

    fn sees_end_of_statements(&mut self, level: Level) -> bool {
        self.spaces();
        self.rest().is_empty()
            || (self.sees("=") && self.sees_heading())
            || (level == Level::Block && (self.sees("}") || self.dash()))
    }

    fn statement(&mut self, level: Level, parts: &mut Vec<Part>) -> Option<()> {
        self.spaces();
        let start = self.at;
        let read = if let Some(diverts) = self.attempt(Self::diverts) {
            diverts
        } else if let Some(gather) = self.attempt(Self::gather) {
            parts.push(gather);
            return Some(());
        } else if let Some(part) = self.one_part_statement(level) {
            Vec::from_iter(part.map(|part| match part.place.line == start.line {
                true => Part {
                    place: self.place_since(start),
                    ..part
                },
                false => part,
            }))
        } else {
            parts.extend(self.text_line()?);
            self.end_of_line();
            return Some(());
        };
        if read.is_empty() {
            // A line with an error in it still counts as content.
            parts.push(self.part(PartKind::Text(String::new())));
            self.skip_line();
        } else {
            parts.extend(read);
            self.end_of_line();
        }
        Some(())
    }

    /// The outer `None` means another kind of line, and the inner one a reported error.
    fn one_part_statement(&mut self, level: Level) -> Option<Option<Part>> {
        Some(if self.sees("*") || self.sees("+") {
            Some(self.choice())
        } else if self.eat_mark("~") {
            self.logic_line()
                .inspect(|part| self.check_return(part, level))
        } else if self.keyword("TODO") {
            Some(self.todo())
        } else if self.keyword("VAR") {
            self.variable()
        } else if self.keyword("CONST") {
            self.constant()
        } else if self.keyword("LIST") {
            self.list()
        } else if self.keyword("EXTERNAL") {
            self.external()
        } else if self.eat_mark("INCLUDE") {
            self.include()
        } else {
            return None;
        })
    }

    fn check_return(&mut self, part: &Part, level: Level) {
        // inklecate overlooks a `return` that calls a function.
        if let PartKind::Logic(logic) = &part.kind
            && matches!(**logic, Logic::Return(_))
            && level == Level::Top
            && !calls_function(part)
        {
            // It also reports the line below.
            let below = self.peek(|parser| {
                parser.newline();
                parser.place()
            });
            let message = format!(
                "The `~ return` on line {} is outside any function. To stop the story, use `-> END`.",
                part.place.line
            );
            self.error_at(below, message);
        }
    }

    fn todo(&mut self) -> Part {
        self.spaces();
        self.eat(":");
        let note = self.rest_of_line().trim().to_owned();
        self.part(PartKind::Todo(note))
    }

    fn include(&mut self) -> Option<Part> {
        let target = self.rest_of_line().trim_matches([' ', '\t']);
        if target.is_empty() {
            self.missing("the name of a file to include");
            return None;
        }
        Some(self.part(PartKind::Include(target.to_owned())))
    }

    fn end_of_line(&mut self) {
        let follows_warning = self.just_warned();
        self.spaces();
        if self.newline() || self.rest().is_empty() {
            return;
        }
        let upcoming = self.upcoming();
        if follows_warning {
            // inklecate holds back an error that comes straight after a warning.
            self.warn_of_lost_text(format!("ink leaves `{upcoming}` out of this line."));
        } else {
            let problem = format!("ink can't read `{upcoming}` at this point in the line.");
            self.error_with_advice(problem, advice_on_leftover(&upcoming));
        }
        self.skip_line();
    }
}

fn advice_on_leftover(leftover: &str) -> &'static str {
    match leftover.chars().next() {
        Some('}') => "No `{` is open here; to show a brace, write `\\}`.",
        Some('|') => "A `|` belongs between `{` and `}`; to show one, write `\\|`.",
        Some('[' | ']') => "A choice has one pair of brackets; to show one, put a `\\` before it.",
        Some(')') => "No `(` is open here.",
        Some('#') => "Put the tag before the divert, or on a line of its own.",
        _ => "Remove it, or move it to a line of its own.",
    }
}
