//! The syntax tree.
//!
//! Content is flat: a choice or gather is followed by its lines, and doesn't own them. Only braces
//! nest. Expressions carry no places, since the part that holds one has its line and span.

use crate::language::ink::json::tree::Native;
use crate::source::Place;

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// What comes before the first heading.
    pub content: Vec<Part>,
    pub flows: Vec<Flow>,
}

/// A knot, a stitch or a function.
#[derive(Clone, Debug)]
pub struct Flow {
    pub heading: Heading,
    pub content: Vec<Part>,
    pub stitches: Vec<Flow>,
    /// Where `content` ends.
    pub last_line: u32,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub name: String,
    pub is_knot: bool,
    pub is_function: bool,
    pub parameters: Vec<Parameter>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub is_ref: bool,
    pub is_divert: bool,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: PartKind,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    Text(String),
    /// A line with a block in it ends further down than it `began`.
    LineEnd {
        began: u32,
    },
    Glue,
    BeginTag,
    EndTag,
    Print(Expr),
    Conditional(Box<Conditional>),
    Sequence(Sequence),
    Divert(DivertStyle, Call),
    /// `->->`, and where to go in place of back.
    TunnelReturn(Option<Call>),
    Choice(Box<Choice>),
    Gather {
        depth: usize,
        label: Option<String>,
    },
    Logic(Box<Logic>),
    Variable {
        name: String,
        value: Box<Expr>,
    },
    Constant {
        name: String,
        value: Box<Expr>,
    },
    List(List),
    External {
        name: String,
        parameters: usize,
    },
    Todo(String),
    /// Where a comment stands that is watched. The parser makes none.
    Spot,
    Include(String),
    /// The top of an included file, put in place of its `Include` once it is loaded.
    Included(Vec<Part>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivertStyle {
    Plain,
    Tunnel,
    Thread,
}

/// A target and the arguments passed to it, by a divert or a function call.
#[derive(Clone, Debug)]
pub struct Call {
    /// Names joined by dots.
    pub path: String,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub depth: usize,
    pub is_sticky: bool,
    pub label: Option<String>,
    pub conditions: Vec<(Expr, Place)>,
    /// Shown in the choice and again after it is taken.
    pub start: Vec<Part>,
    /// Shown in the choice alone.
    pub bracketed: Vec<Part>,
    /// Run after it is taken, up to and including the end of its line.
    pub rest: Vec<Part>,
    pub is_fallback: bool,
}

#[derive(Clone, Debug)]
pub struct Conditional {
    /// What stands before the first colon.
    pub subject: Option<Expr>,
    pub branches: Vec<Branch>,
    pub is_inline: bool,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub test: Test,
    pub content: Vec<Part>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// The subject is true.
    Subject,
    /// The subject has this value.
    Equals(Expr),
    /// There is no subject, and this is true.
    Holds(Expr),
    /// The subject had none of the values before this branch.
    NoneEqual,
    Else,
}

#[derive(Clone, Debug)]
pub struct Sequence {
    pub is_shuffled: bool,
    pub ending: Ending,
    pub elements: Vec<(Vec<Part>, Place)>,
}

/// What a sequence does when it has shown every element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    RepeatLast,
    StartOver,
    ShowNothing,
}

/// What follows a `~`.
#[derive(Clone, Debug)]
pub enum Logic {
    Return(Option<Expr>),
    Temporary { name: String, value: Expr },
    Assign { name: String, value: Expr },
    Step(Step),
    Call(Call),
}

/// `x++`, `x--`, `x += amount` or `x -= amount`.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub operator: Native,
    pub amount: Expr,
}

#[derive(Clone, Debug)]
pub struct List {
    pub name: String,
    pub items: Vec<ListItem>,
}

#[derive(Clone, Debug)]
pub struct ListItem {
    pub name: String,
    pub value: i32,
    pub starts_in_list: bool,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Int(i32),
    Float(f32),
    Bool(bool),
    String(Vec<Part>),
    /// Item names, each with or without its list's name.
    List(Vec<String>),
    /// A variable, constant, list item or read count, with any dots.
    Name(String),
    DivertTarget(Call),
    Call(Call),
    Step(Box<Step>),
    Unary(Native, Box<Expr>),
    /// Operators applied from left to right. Being flat, a long sum makes no deep tree.
    Chain(Box<Expr>, Vec<(Native, Expr)>),
}

impl Part {
    /// The number of bullets or dashes, if this is a choice or a gather.
    pub fn weave_depth(&self) -> Option<usize> {
        match &self.kind {
            PartKind::Choice(choice) => Some(choice.depth),
            PartKind::Gather { depth, .. } => Some(*depth),
            _ => None,
        }
    }

    pub fn label(&self) -> Option<&str> {
        match &self.kind {
            PartKind::Choice(choice) => choice.label.as_deref(),
            PartKind::Gather { label, .. } => label.as_deref(),
            _ => None,
        }
    }
}

impl Expr {
    /// The text of a string that has no logic in it.
    pub fn plain_text(&self) -> Option<&str> {
        let Self::String(parts) = self else {
            return None;
        };
        match (parts.len(), &parts.first()?.kind) {
            (1, PartKind::Text(text)) => Some(text),
            _ => None,
        }
    }
}

impl Flow {
    /// This flow, then each of its stitches.
    pub fn with_stitches(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.stitches)
    }
}

impl Heading {
    /// What a message calls it.
    pub fn noun(&self) -> &'static str {
        match (self.is_function, self.is_knot) {
            (true, _) => "function",
            (false, true) => "knot",
            (false, false) => "stitch",
        }
    }
}
