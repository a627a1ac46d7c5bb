//! Reading one ink file into a syntax tree. Knows nothing of other files, or of what names mean.
//!
//! ink has no tokens: the same characters are prose or logic depending on what follows them. So
//! the parser works on characters and backtracks. It accepts exactly what inklecate accepts, odd
//! corners included, because a story that passes here has to compile in the game too.

pub mod ast;
mod braces;
mod choices;
mod comments;
mod conditionals;
mod content;
mod declarations;
mod diverts;
mod expressions;
mod flows;
pub mod lookalike;
pub mod names;
mod parser;
mod repairs;
mod sequences;
mod statements;
pub mod walk;

pub use comments::{line_comments, unclosed_comment};

use crate::source::{Diagnostic, FileId, Lexeme, Lexemes, Role, Severity, name_causes};

/// Always gives a tree. After an error, it holds what could be made out.
pub fn parse(text: &str, file: FileId) -> (ast::Script, Vec<Diagnostic>) {
    let (script, mut diagnostics) = parse_plainly(text, file);
    if (diagnostics.iter()).any(|said| said.severity == Severity::Error) {
        let again = |text: &str| parse_plainly(text, file).1;
        name_causes(text, &mut diagnostics, &repairs::REPAIRS, again);
    }
    (script, diagnostics)
}

/// Its errors say where the parser got stuck, and not what the writer may have meant.
fn parse_plainly(text: &str, file: FileId) -> (ast::Script, Vec<Diagnostic>) {
    let text = comments::strip(text);
    let mut parser = parser::Parser::new(&text, file);
    let script = parser.script();
    (script, parser.into_diagnostics())
}

/// In the order of the text, whatever its errors.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let stripped = comments::strip(text);
    let mut parser = parser::Parser::new(&stripped, FileId(0));
    parser.lexemes = Some(Lexemes::of(&stripped.text));
    parser.script();
    let mut found = parser.lexemes.map(Lexemes::finish).unwrap_or_default();
    for lexeme in &mut found {
        lexeme.bytes = stripped.original(lexeme.bytes.clone());
    }
    let role = Role::Comment;
    found.extend(
        stripped
            .comments
            .into_iter()
            .map(|bytes| Lexeme { bytes, role }),
    );
    found.sort_by_key(|lexeme| lexeme.bytes.start);
    found
}

/// Reads an expression that stands on its own. The error is for a writer.
pub fn parse_expression(text: &str) -> Result<ast::Expr, String> {
    let text = text.replace(['\n', '\r'], " ").into();
    let mut parser = parser::Parser::new(&text, FileId(0));
    let expression = parser.attempt(parser::Parser::expression);
    let rest = parser.rest().trim();
    let mut said = parser.into_diagnostics().into_iter();
    match (
        said.find(|said| said.severity == Severity::Error),
        expression,
    ) {
        (Some(error), _) => Err(error
            .message
            .split(" If this is text")
            .next()
            .unwrap_or_default()
            .to_owned()),
        (None, Some(expression)) if rest.is_empty() => Ok(expression),
        _ => Err(format!(
            "ink can't read `{rest}`{}",
            match rest.as_bytes() {
                [b'=', b'>', ..] => "; did you mean `>=`?",
                [b'=', b'<', ..] => "; did you mean `<=`?",
                [b'=', ..] => "; did you mean `==`?",
                [b'{', ..] => "; leave out the braces",
                [b'$', ..] => "; leave out the `$`",
                _ => "; write a condition such as `gold >= 0`, or `at KNOT: gold >= 0`",
            }
        )),
    }
}

/// The files that a text includes, with `/` between folders.
pub fn includes_of(text: &str) -> Vec<String> {
    comments::strip(text)
        .text
        .split(['\n', '\r'])
        .filter_map(|line| line.trim_start_matches([' ', '\t']).strip_prefix("INCLUDE"))
        .map(|target| target.trim_matches([' ', '\t']).replace('\\', "/"))
        .filter(|target| !target.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_are_listed_unless_commented_out() {
        let text =
            "INCLUDE a.ink // first\r\n// INCLUDE b.ink\n/*\nINCLUDE c.ink\n*/\n\tINCLUDE d\\e";
        assert_eq!(includes_of(text), ["a.ink", "d/e"]);
    }
}
