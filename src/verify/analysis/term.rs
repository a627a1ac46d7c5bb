//! How a value on the stack came about, so that a branch on it can say something about variables.

use std::sync::Arc;

use super::abstract_value::Operation;
use crate::machine::{Binary, Unary, Value, Variable};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// Nothing is known but the values themselves.
    Known(Value),
    /// A variable that hasn't been written since.
    Read(Variable),
    /// The same as the value at this index of the stack.
    Copy(usize),
    Unary(Unary, Arc<Term>),
    Binary(Binary, Arc<(Term, Term)>),
}

/// What the leaves and the operators of a term mean, on exact or on abstract values.
pub trait Valuation {
    fn leaf(&mut self, leaf: &Term) -> Option<Value>;
    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Option<Value>;
    /// Counts the work for one term.
    fn charge(&mut self) {}
}

impl Term {
    /// `None` if a leaf is unknown or an operator fails.
    pub fn evaluate(&self, on: &mut impl Valuation) -> Option<Value> {
        on.charge();
        let (operation, left, right) = match self {
            Self::Unary(op, operand) => (Operation::Unary(*op), operand.evaluate(on)?, Value::Void),
            Self::Binary(op, both) => (
                Operation::Binary(*op),
                both.0.evaluate(on)?,
                both.1.evaluate(on)?,
            ),
            Self::Known(_) | Self::Read(_) | Self::Copy(_) => return on.leaf(self),
        };
        on.apply(operation, left, right)
    }

    pub fn binary(op: Binary, left: Self, right: Self) -> Self {
        Self::Binary(op, Arc::new((left, right)))
    }

    /// Calls `visit` on this term and every term inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Unary(_, operand) => operand.walk(visit),
            Self::Binary(_, operands) => {
                operands.0.walk(visit);
                operands.1.walk(visit);
            }
            _ => {}
        }
    }

    /// The term with some leaves replaced, or `None` if none was.
    pub fn replace(&self, leaf: &mut impl FnMut(&Self) -> Option<Self>) -> Option<Self> {
        match self {
            Self::Unary(op, operand) => Some(Self::Unary(*op, Arc::new(operand.replace(leaf)?))),
            Self::Binary(op, operands) => {
                match (operands.0.replace(leaf), operands.1.replace(leaf)) {
                    (None, None) => None,
                    (left, right) => Some(Self::binary(
                        *op,
                        left.unwrap_or_else(|| operands.0.clone()),
                        right.unwrap_or_else(|| operands.1.clone()),
                    )),
                }
            }
            _ => leaf(self),
        }
    }

    /// One term for both, if they differ only in known values.
    pub fn unify(
        &self,
        other: &Self,
        join: &mut impl FnMut(Value, Value) -> Value,
    ) -> Option<Self> {
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Self::Known(a), Self::Known(b)) => Self::Known(join(*a, *b)),
            (Self::Unary(op, a), Self::Unary(other_op, b)) if op == other_op => {
                Self::Unary(*op, Arc::new(a.unify(b, join)?))
            }
            (Self::Binary(op, a), Self::Binary(other_op, b)) if op == other_op => {
                Self::binary(*op, a.0.unify(&b.0, join)?, a.1.unify(&b.1, join)?)
            }
            _ => return None,
        })
    }
}
