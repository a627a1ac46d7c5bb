//! Nests a node's tokens into statements.

use std::iter::Peekable;

use super::body::{Arrow, Token};
use super::tree::{Branch, Clause, Enum, ExpressionId, LineId, Script, Statement, StatementKind};
use crate::language::yarn::report::Report;
use crate::source::Place;

/// How deep options, `if` and `once` may nest.
const MAX_DEPTH: usize = 200;

pub fn nest(
    tokens: Vec<(Token, Place)>,
    script: &mut Script,
    report: &mut Report,
) -> Vec<Statement> {
    let mut nester = Nester {
        tokens: tokens.into_iter().peekable(),
        script,
        report,
        open: Vec::new(),
        cut_short: 0,
        is_too_deep: false,
    };
    nester.statements()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    If,
    Once,
    Branch(Arrow),
}

impl Block {
    fn is_ended_by(self, token: &Token) -> bool {
        match self {
            Self::If => matches!(token, Token::ElseIf(_) | Token::Else | Token::EndIf),
            Self::Once => matches!(token, Token::Else | Token::EndOnce),
            Self::Branch(_) => matches!(token, Token::Dedent { .. }),
        }
    }
}

struct Nester<'a> {
    tokens: Peekable<std::vec::IntoIter<(Token, Place)>>,
    script: &'a mut Script,
    report: &'a mut Report,
    open: Vec<Block>,
    /// Blocks reported as unclosed, whose closing commands may still come.
    cut_short: usize,
    is_too_deep: bool,
}

impl Nester<'_> {
    fn statements(&mut self) -> Vec<Statement> {
        let mut statements: Vec<Statement> = Vec::new();
        while let Some((token, place)) = self
            .tokens
            .next_if(|(token, _)| !ends_a_block(&self.open, token))
        {
            let Some(kind) = self.statement(token, place) else {
                continue;
            };
            statements.push(Statement { kind, place });
        }
        statements
    }

    fn statement(&mut self, token: Token, place: Place) -> Option<StatementKind> {
        match token {
            Token::Statement(kind) => return Some(kind),
            Token::Arrow(arrow, line) => return Some(self.branches(arrow, line)),
            Token::If(condition) => return Some(self.if_statement(condition, place)),
            Token::Once(condition) => return Some(self.once_statement(condition, place)),
            Token::Enum(name) => return Some(self.enum_statement(name, place)),
            Token::Gap => self.report.error(
                place,
                "This line under an arrow is indented but blank. Delete its spaces, or the whole line.",
            ),
            Token::Indent | Token::Dedent { .. } => {}
            Token::ElseIf(_) => self.stray("elseif", "if", &token, place),
            Token::Else => self.stray("else", "if", &token, place),
            Token::EndIf => self.stray("endif", "if", &token, place),
            Token::EndOnce => self.stray("endonce", "once", &token, place),
            Token::Case(_) => self.stray("case", "enum", &token, place),
            Token::EndEnum => self.stray("endenum", "enum", &token, place),
        }
        None
    }

    fn block(&mut self, block: Block, place: Place) -> Vec<Statement> {
        if self.open.len() == MAX_DEPTH {
            let message = format!(
                "This is nested more than {MAX_DEPTH} deep. Move some of it to another node."
            );
            self.report.error(place, message);
            self.is_too_deep = true;
            self.tokens.by_ref().for_each(drop);
            return Vec::new();
        }
        self.open.push(block);
        let statements = self.statements();
        self.open.pop();
        statements
    }

    fn branches(&mut self, arrow: Arrow, first: LineId) -> StatementKind {
        let mut branches = vec![self.branch(arrow, first)];
        while let Some((Token::Arrow(_, line), _)) =
            self.take(|token| matches!(token, Token::Arrow(next, _) if *next == arrow))
        {
            branches.push(self.branch(arrow, line));
        }
        self.take(|token| matches!(token, Token::Gap));
        match arrow {
            Arrow::Option => StatementKind::Options(branches),
            Arrow::LineGroup => StatementKind::LineGroup(branches),
        }
    }

    fn branch(&mut self, arrow: Arrow, line: LineId) -> Branch {
        let mut body = Vec::new();
        if let Some((_, place)) = self.take(|token| matches!(token, Token::Indent)) {
            body = self.block(Block::Branch(arrow), place);
            self.take(|token| matches!(token, Token::Dedent { .. }));
        }
        Branch { line, body }
    }

    fn if_statement(&mut self, condition: ExpressionId, place: Place) -> StatementKind {
        let mut clauses = vec![self.clause(Some(condition), place)];
        while let Some((token, place)) =
            self.take(|token| matches!(token, Token::ElseIf(_) | Token::Else))
        {
            if clauses.last().is_some_and(|last| last.condition.is_none()) {
                self.report.error(
                    place,
                    "This comes after the `<<else>>`, which must be the last part of its `<<if>>`.",
                );
            }
            let condition = match token {
                Token::ElseIf(condition) => Some(condition),
                _ => None,
            };
            clauses.push(self.clause(condition, place));
        }
        if self.take(|token| matches!(token, Token::EndIf)).is_none() {
            self.unclosed("if", place);
        }
        StatementKind::If(clauses)
    }

    fn clause(&mut self, condition: Option<ExpressionId>, place: Place) -> Clause {
        let body = self.block(Block::If, place);
        Clause {
            condition,
            body,
            place,
        }
    }

    fn once_statement(&mut self, condition: Option<ExpressionId>, place: Place) -> StatementKind {
        let body = self.block(Block::Once, place);
        let mut otherwise = None;
        while let Some((_, place)) = self.take(|token| matches!(token, Token::Else)) {
            if otherwise.replace(self.block(Block::Once, place)).is_some() {
                self.report
                    .error(place, "A `<<once>>` can have only one `<<else>>`.");
            }
        }
        if self.take(|token| matches!(token, Token::EndOnce)).is_none() {
            self.unclosed("once", place);
        }
        StatementKind::Once {
            condition,
            body,
            otherwise,
        }
    }

    fn enum_statement(&mut self, name: String, place: Place) -> StatementKind {
        let mut cases = Vec::new();
        while let Some((Token::Case(case), _)) = self.take(|token| matches!(token, Token::Case(_)))
        {
            cases.push(case);
        }
        if self.take(|token| matches!(token, Token::EndEnum)).is_none() {
            self.cut_short += 1;
            self.report.error(
                place,
                "This `<<enum>>` needs an `<<endenum>>` straight after its cases.",
            );
        } else if cases.is_empty() {
            self.report
                .error(place, "An enum needs at least one `<<case>>`.");
        }
        let cases: Vec<_> = cases.into_iter().flatten().collect();
        if !cases.is_empty() {
            self.script.enums.push(Enum { name, cases, place });
        }
        StatementKind::Declaration
    }

    fn take(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<(Token, Place)> {
        self.tokens.next_if(|(token, _)| wanted(token))
    }

    fn unclosed(&mut self, word: &str, place: Place) {
        if self.is_too_deep {
            return;
        }
        self.cut_short += 1;
        let cause = match self.tokens.peek() {
            Some((
                Token::Dedent {
                    by_empty_line: true,
                },
                end,
            )) => format!(
                " before the blank line {} ends the option that it is in. Indent that line, or delete it",
                end.line
            ),
            Some((Token::Dedent { .. }, end)) => {
                format!(
                    " before line {}, which is indented less and so ends the option that it is in",
                    end.line
                )
            }
            _ => String::new(),
        };
        self.report.error(
            place,
            format!("This `<<{word}>>` has no `<<end{word}>>`{cause}."),
        );
    }

    fn stray(&mut self, word: &str, opener: &str, token: &Token, place: Place) {
        if self.cut_short > 0 {
            self.cut_short -= usize::from(word.starts_with("end"));
            return;
        }
        let message = if self.open.iter().any(|block| block.is_ended_by(token)) {
            format!(
                "This `<<{word}>>` is indented under an option, but its `<<{opener}>>` is outside. Line the two up."
            )
        } else {
            format!(
                "This `<<{word}>>` has no `<<{opener}>>` before it. Check its spelling, and the space after it."
            )
        };
        self.report.error(place, message);
    }
}

/// A command can't close a block from inside an option, but less indentation closes everything in one.
fn ends_a_block(open: &[Block], token: &Token) -> bool {
    for block in open.iter().rev() {
        if block.is_ended_by(token) {
            return true;
        }
        if matches!(block, Block::Branch(_)) {
            return false;
        }
    }
    false
}
