//! One path of an abstract interpretation.

use super::super::Term;
use super::super::automaton::{ExprId, Tip};
use super::super::facts::Source;
use super::enumerate::Enumeration;
use super::rounding::Remainder;
use crate::machine::{Pc, Saved, Value};

/// What the interpreter knows of a path, beyond the machine's state.
#[derive(Clone)]
pub struct Path {
    /// One for each value on the stack.
    pub(super) shadows: Vec<Shadow>,
    /// A choice was on offer, and this path is for the player who takes a later one.
    pub(super) passed: bool,
    /// Values lie below the stack that the path doesn't carry.
    pub(super) hides_values: bool,
    /// How many choices are on offer.
    pub(super) offered: Value,
    /// Where flow goes on after a context has been left, if not back to the caller.
    pub(super) onward: Option<Pc>,
    /// No new turn has begun since the last point.
    pub(super) same_turn: bool,
    pub(super) enumeration: Option<Enumeration>,
    pub(super) remainder: Option<Remainder>,
}

impl Default for Path {
    fn default() -> Self {
        Self {
            shadows: Vec::new(),
            passed: false,
            hides_values: false,
            offered: Value::Int(0),
            onward: None,
            same_turn: false,
            enumeration: None,
            remainder: None,
        }
    }
}

#[derive(Clone)]
pub struct Shadow {
    pub(super) expr: ExprId,
    pub(super) term: Term,
    pub(super) source: Source,
    pub(super) size: u32,
}

#[derive(Clone)]
pub struct Fork {
    pub(super) state: Saved,
    pub(super) path: Path,
    pub(super) tip: Tip,
}
