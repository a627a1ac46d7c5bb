//! What checking learns about a story.

use crate::language::yarn::program::{Enum, External, Op, Type, Variable};
use crate::language::yarn::syntax::tree::ExpressionId;

/// Complete only if nothing was reported as an error.
pub struct Checked<'a> {
    /// The instructions of each expression, with smart variables not yet written out.
    pub code: Vec<Vec<Op>>,
    pub variables: Vec<Variable>,
    /// Each after those that it uses.
    pub smart_variables: Vec<Declared<'a>>,
    pub enums: Vec<Enum>,
    pub externals: Vec<External>,
}

#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub name: &'a str,
    pub expression: ExpressionId,
    pub holds: Option<Type>,
}
