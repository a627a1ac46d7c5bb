//! Yarn source to a [`Script`](tree::Script).
//!
//! Nothing in Yarn runs over a line's end, so each line is read by itself into tokens, and a slip
//! spoils only its own line. `block` then nests a node's tokens into statements.

mod block;
mod body;
mod command;
mod cursor;
mod expression;
mod line;
mod node;
mod repairs;
mod slips;
pub mod tree;

use cursor::{Cursor, Parsed};
pub use cursor::{KEYWORDS, is_name};
pub use expression::whole_expression;
use tree::{Expression, ExpressionId, Role, Script, Term};

use super::project::Dialect;
use super::report::Report;
use crate::source::{Diagnostic, FileId, Lexeme, Lexemes, Place, Severity, name_causes};

/// Adds a file's nodes to the script.
pub(super) fn parse(
    file: FileId,
    text: &str,
    dialect: Dialect,
    script: &mut Script,
    report: &mut Report,
) {
    let mut diagnostics = parse_plainly(file, text, dialect, script, None);
    if (diagnostics.iter()).any(|said| said.severity == Severity::Error) {
        let again = |text: &str| parse_plainly(file, text, dialect, &mut Script::default(), None);
        name_causes(text, &mut diagnostics, &repairs::REPAIRS, again);
    }
    report.extend(diagnostics);
}

/// In the order of the text, whatever its errors.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let (lexemes, mut script) = (Lexemes::of(text), Script::default());
    parse_plainly(FileId(0), text, Dialect::Yarn3, &mut script, Some(&lexemes));
    lexemes.finish()
}

/// Its errors say where the parser got stuck, and not what the writer may have meant.
fn parse_plainly(
    file: FileId,
    text: &str,
    dialect: Dialect,
    script: &mut Script,
    lexemes: Option<&Lexemes>,
) -> Vec<Diagnostic> {
    let mut report = Report::default();
    let mut reader = Reader {
        script,
        report: &mut report,
        dialect,
        place: Place::new(file, 1),
    };
    reader.file(text, lexemes);
    report.finish()
}

struct Reader<'a> {
    script: &'a mut Script,
    report: &'a mut Report,
    dialect: Dialect,
    /// The line being read.
    place: Place,
}

impl Reader<'_> {
    fn expression(&mut self, cursor: &mut Cursor, role: Role) -> Parsed<ExpressionId> {
        let terms = expression::expression(cursor)?;
        Ok(self.add_expression(terms, role))
    }

    fn add_expression(&mut self, terms: Vec<Term>, role: Role) -> ExpressionId {
        let place = self.place;
        self.script
            .expressions
            .push(Expression { terms, role, place });
        self.script.expressions.len() - 1
    }

    /// Reports an error and gives up on the rest of the line.
    fn recover<T>(&mut self, cursor: &mut Cursor, parsed: Parsed<T>) -> Option<T> {
        parsed
            .map_err(|message| {
                self.report.error(self.place, message);
                cursor.rest = "";
            })
            .ok()
    }

    fn note_newer_syntax(&mut self, name: &'static str) {
        self.script.newer_syntax.get_or_insert((self.place, name));
    }
}
