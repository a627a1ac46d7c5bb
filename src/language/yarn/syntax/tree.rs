//! What the parser makes of a project's files.

use crate::language::yarn::library::Operator;
use crate::language::yarn::program::Value;
use crate::source::Place;

/// Lines, expressions and enums sit in flat lists in source order, so that only the code generator
/// has to walk the statements.
#[derive(Debug, Default)]
pub struct Script {
    pub nodes: Vec<Node>,
    pub lines: Vec<Line>,
    pub expressions: Vec<Expression>,
    pub enums: Vec<Enum>,
    /// Each node that a jump or a detour names.
    pub destinations: Vec<(String, Place)>,
    /// The first syntax that Yarn 2 lacks, and what it is called.
    pub newer_syntax: Option<(Place, &'static str)>,
}

/// An index into [`Script::expressions`].
pub type ExpressionId = usize;

/// An index into [`Script::lines`].
pub type LineId = usize;

#[derive(Debug)]
pub struct Node {
    pub title: String,
    /// The `title` header.
    pub place: Place,
    pub headers: Vec<Header>,
    pub when: Vec<(Guard, Place)>,
    pub body: Vec<Statement>,
    /// The `===`.
    pub end: Place,
}

impl Node {
    pub fn subtitle(&self) -> Option<(&str, Place)> {
        let mut headers = self.headers.iter();
        let header = headers.find(|header| header.key.eq_ignore_ascii_case("subtitle"))?;
        Some((header.value.trim(), header.place)).filter(|(text, _)| !text.is_empty())
    }

    pub fn tracking(&self) -> Option<&str> {
        let header = self
            .headers
            .iter()
            .rfind(|header| header.key == "tracking")?;
        Some(&header.value)
    }
}

#[derive(Debug)]
pub struct Header {
    pub key: String,
    pub value: String,
    pub place: Place,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub place: Place,
}

#[derive(Debug)]
pub enum StatementKind {
    Line(LineId),
    Options(Vec<Branch>),
    LineGroup(Vec<Branch>),
    If(Vec<Clause>),
    Once {
        condition: Option<ExpressionId>,
        body: Vec<Statement>,
        otherwise: Option<Vec<Statement>>,
    },
    Set(String, ExpressionId),
    Call(ExpressionId),
    Command(Template),
    Jump(Destination),
    Detour(Destination),
    Return,
    Stop,
    /// A `declare` or an `enum`. It runs nothing, but its node isn't empty.
    Declaration,
}

/// An option, or a member of a line group.
#[derive(Debug)]
pub struct Branch {
    pub line: LineId,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Clause {
    /// `None` for `else`.
    pub condition: Option<ExpressionId>,
    pub body: Vec<Statement>,
    pub place: Place,
}

#[derive(Debug)]
pub enum Destination {
    Named(String),
    Computed(ExpressionId),
}

#[derive(Debug)]
pub struct Line {
    pub template: Template,
    pub guard: Guard,
    pub tags: Vec<String>,
    pub place: Place,
}

/// Text with `{0}`, `{1}` and so on where its expressions stood.
#[derive(Debug, Default)]
pub struct Template {
    pub text: String,
    pub expressions: Vec<ExpressionId>,
}

/// `if X`, `once`, `once if X`, or nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    pub once: bool,
    pub condition: Option<ExpressionId>,
}

impl Guard {
    pub fn is_present(self) -> bool {
        self != Self::default()
    }
}

#[derive(Debug)]
pub struct Expression {
    /// In postfix order, so that no pass recurses. Empty after a syntax error.
    pub terms: Vec<Term>,
    pub role: Role,
    pub place: Place,
}

impl Expression {
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match term {
            Term::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Role {
    Condition,
    When,
    Destination,
    /// Shown or thrown away, so of any type.
    Free,
    Assignment(String),
    Declaration {
        variable: String,
        type_name: Option<String>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Term {
    Value(Value),
    Variable(String),
    /// `Enum.Case` or `.Case`.
    Case {
        of: Option<String>,
        name: String,
    },
    Call {
        name: String,
        arguments: usize,
    },
    Operator(Operator),
    /// Does nothing, but `<<declare $x = (1)>>` is a smart variable.
    Parentheses,
}

#[derive(Debug)]
pub struct Enum {
    pub name: String,
    pub cases: Vec<Case>,
    pub place: Place,
}

#[derive(Debug)]
pub struct Case {
    pub name: String,
    pub value: Option<Value>,
    pub place: Place,
}
