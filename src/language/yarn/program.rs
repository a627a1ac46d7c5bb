//! A compiled Yarn program, from the built-in compiler or from a `.yarnc`.
//!
//! The instructions mean what those of Yarn Spinner 3 mean, without their stack bookkeeping. The
//! official code pushes an argument count before each call, peeks where it could pop, leaves values
//! behind, and takes an option by jumping to a number on the stack. Here a call carries its count,
//! whatever reads a value pops it, and [`Op::ShowOptions`] and [`Op::SelectCandidate`] jump by
//! themselves. A negative number is one push, and a constant that nothing reads is left out.
//!
//! These hold for every program:
//!
//! - Targets are indices into the same node, in range, and always forward. Only jumps and detours
//!   to nodes can loop.
//! - The stack is empty at each target, and after each instruction that shows something or moves
//!   the flow. Expressions are straight runs: `and` and `or` evaluate both sides.
//! - A node's last instruction leaves the node.
//! - Each variable named is in [`Program::variables`], and each game function in
//!   [`Program::externals`]. A *node* that an instruction names may be missing.
//!
//! Operators and standard functions are defined in [`library`](super::library), and the text of a
//! line in [`text`](super::text).
//!
//! # Running
//!
//! The game starts a node by name, with an empty call stack. Variables keep their values from one
//! start to the next. The dialogue ends at [`Op::Stop`], or at [`Op::Return`] with no detour open.
//!
//! # Visits
//!
//! A visit counts when a node is *left*, not when it is entered: 1 is added to its
//! [`Node::visit_counter`]. So `visited` of the running node is false the first time through.
//!
//! # `once`
//!
//! Each `once` is a generated bool variable that starts false, read and set by ordinary
//! instructions. A line or a block sets it just before it runs, an option when it is taken, and a
//! member of a group when it is picked.

use super::library::{Family, Operator, Standard};
pub use super::types::Type;
use crate::source::Place;

/// How the name of each variable that a compiler generates begins.
pub const GENERATED_PREFIX: &str = "$Yarn.Internal.";

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Names are unique.
    pub nodes: Vec<Node>,
    /// Titles of nodes with nothing in them. They are left out, so going to one is a fault.
    /// A `.yarnc` doesn't record them.
    pub empty_nodes: Vec<String>,
    /// The text of each line and option. Instructions hold indices into it.
    pub lines: Vec<Line>,
    pub variables: Vec<Variable>,
    pub smart_variables: Vec<SmartVariable>,
    /// Instructions hold the values of cases, not their names. A `.yarnc` doesn't record enums.
    pub enums: Vec<Enum>,
    pub externals: Vec<External>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub kind: NodeKind,
    pub instructions: Vec<Instruction>,
    /// The number variable that counts its visits. A node has one if it says `tracking: always`,
    /// or if some node's body calls `visited` or `visited_count` with its name in quotes, unless it
    /// says `tracking: never`. A call in a `when` header, or among the arguments of another
    /// function, doesn't ask for one. Without a counter, a node has 0 visits for ever.
    pub visit_counter: Option<String>,
    /// The `title` header.
    pub place: Option<Place>,
    /// The line of its `===`, or 0 when unknown.
    pub last_line: u32,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Plain,
    /// Generated under the title that a group's members share. It offers each member as a
    /// candidate, detours to the one picked, and returns. With none eligible it only returns.
    Group,
    /// A node with `when` headers, named `Group.subtitle`, or else `Group.` and a generated suffix.
    Member {
        group: String,
        /// One for each header. Each leaves one bool, and holds only pushes, loads, operators and calls.
        conditions: Vec<Vec<Instruction>>,
        /// The sum over its headers of what [`Op::AddLineCandidate`] describes.
        #[cfg_attr(
            not(test),
            expect(dead_code, reason = "only a game's way of picking needs it")
        )]
        complexity: u32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// From a `.yarnc`, only the instructions that name a line have one.
    pub place: Option<Place>,
}

/// Where an instruction pops several values, the first was pushed first.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Push(Value),
    /// Pushes a variable's value. It is never a smart variable, as those are written out in place.
    Load(String),
    /// Pops a value into a variable.
    Store(String),
    /// Pops a value that nothing needs, such as the result of `<<call>>`.
    Discard,
    /// Pops [`Operator::operands`] values of that family and pushes the result.
    Apply(Family, Operator),
    /// Pops one value for each of [`Standard::parameters`] and pushes the result.
    CallStandard(Standard),
    /// Pops the arguments and pushes the game's result. One that returns nothing is only ever
    /// followed by [`Op::Discard`], so push anything.
    CallGame {
        name: String,
        arguments: usize,
    },

    Goto(usize),
    /// Pops a bool, and goes to the target if it is false.
    GotoIfFalse(usize),

    /// Pops the substitutions and shows the line. [`compose`](super::text::compose) gives its text.
    ShowLine {
        line: usize,
        substitutions: usize,
    },
    /// Pops the substitutions and hands the command to the game. They replace `{0}`, `{1}` and so
    /// on; a command has no markup or escapes. `wait` is the game's too.
    RunCommand {
        text: String,
        substitutions: usize,
    },

    /// Pops the substitutions and then, if `conditional`, a bool that says whether the option is
    /// available. Adds it to the pending options either way: the game gets unavailable ones too,
    /// and they count in its numbering, but the player can't take them.
    AddOption {
        line: usize,
        substitutions: usize,
        conditional: bool,
        target: usize,
    },
    /// Offers the pending options, of which there is at least one, forgets them, and goes to the
    /// target of the one taken.
    ///
    /// With none available the player is stuck, unless the game answers that none was taken, which
    /// goes to `otherwise`. A program from Yarn Spinner 3.0 has no such way out.
    ShowOptions {
        otherwise: Option<usize>,
    },

    /// Pops a bool that says whether this member of a line group is eligible, and adds it to the
    /// pending candidates. It shows nothing: the code at `target` does.
    ///
    /// `complexity` is 1 for a `once`, plus 1 for a condition, plus 1 for each `and`, `or` and `xor`.
    AddLineCandidate {
        line: usize,
        complexity: u32,
        target: usize,
    },
    /// Runs all the conditions of that [`NodeKind::Member`] in order, even after a false one, and
    /// adds it to the pending candidates. It is eligible if all are true. A fault if it is missing.
    AddNodeCandidate {
        node: String,
        target: usize,
    },
    /// The game picks an eligible candidate, and the flow goes to its target, or to `otherwise` if
    /// none is eligible. The candidates are forgotten.
    ///
    /// A game may pick by any rule. The default takes those picked least often so far, of those the
    /// ones of highest complexity, and of those one at random.
    SelectCandidate {
        otherwise: usize,
    },

    /// Counts a visit to this node and to each node on the call stack, empties the call stack, and
    /// starts the destination. A fault if no node has that name.
    Jump(Destination),
    /// Puts the next instruction on the call stack and starts the destination. Counts no visit.
    /// A fault if no node has that name.
    Detour(Destination),
    /// Counts a visit to this node, and goes back to the latest detour, or else ends the dialogue.
    Return,
    /// Counts a visit to this node and to each node on the call stack, and ends the dialogue.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Named(String),
    /// The name is popped. It can be that of any node, a group's member too, whose conditions are
    /// then not looked at. Letter case matters.
    Computed,
}

impl Op {
    /// The index in the same node that it can go to.
    pub fn target(&self) -> Option<usize> {
        match *self {
            Self::Goto(target)
            | Self::GotoIfFalse(target)
            | Self::AddOption { target, .. }
            | Self::AddLineCandidate { target, .. }
            | Self::AddNodeCandidate { target, .. }
            | Self::SelectCandidate { otherwise: target } => Some(target),
            Self::ShowOptions { otherwise } => otherwise,
            _ => None,
        }
    }

    /// Turns the push of a number into that of its negative, and says whether it was one.
    pub(super) fn negate(&mut self) -> bool {
        let Self::Push(Value::Number(number)) = self else {
            return false;
        };
        *number = -*number;
        true
    }

    pub(super) fn target_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Goto(target)
            | Self::GotoIfFalse(target)
            | Self::AddOption { target, .. }
            | Self::AddLineCandidate { target, .. }
            | Self::AddNodeCandidate { target, .. }
            | Self::SelectCandidate { otherwise: target } => Some(target),
            Self::ShowOptions { otherwise } => otherwise.as_mut(),
            _ => None,
        }
    }

    /// The index in [`Program::lines`] that it names.
    pub fn line(&self) -> Option<usize> {
        match *self {
            Self::ShowLine { line, .. }
            | Self::AddOption { line, .. }
            | Self::AddLineCandidate { line, .. } => Some(line),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Such as `line:a1b2`. `None` if the writer gave none; a `.yarnc` has one for every line.
    pub id: Option<String>,
    /// Trimmed, with `{0}`, `{1}` and so on for its expressions, and with its markup and the
    /// escapes `\[`, `\]` and `\:` still in it. A shadow line has the text of its source.
    pub text: String,
    /// Without `#`, and without the id. Leaves out `lastline`, which the official compiler adds.
    pub tags: Vec<String>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f32),
    String(String),
    Bool(bool),
}

impl Value {
    /// Never an enum, as a case is only its number or string.
    pub fn plain_type(&self) -> Type {
        match self {
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::Bool(_) => Type::Bool,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// With its `$`.
    pub name: String,
    pub holds: Type,
    /// For one that isn't declared: 0, `""`, false, or its enum's first case.
    pub initial: Value,
    /// Its declaration, or else its first use.
    pub place: Option<Place>,
}

impl Variable {
    /// Whether it is a `once` flag or a visit counter, which a report should leave out.
    pub fn is_generated(&self) -> bool {
        self.name.starts_with(GENERATED_PREFIX)
    }
}

/// A name for an expression, which is worked out afresh at each use and can't be set.
#[derive(Clone, Debug)]
pub struct SmartVariable {
    pub name: String,
    pub holds: Option<Type>,
    /// They leave one value. Each use in the story already has a copy, so only assertions need them.
    pub instructions: Vec<Instruction>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    /// At least one. The values are all whole numbers or all strings, and all differ.
    pub cases: Vec<(String, Value)>,
}

/// A function that the game provides. A type is `None` where the story doesn't show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct External {
    pub name: String,
    pub parameters: Vec<Option<Type>>,
    pub returns: Option<Type>,
    /// Its first call.
    pub place: Option<Place>,
}
