//! Values as a save holds them: by name, so that they outlive the story that made them.

use std::rc::Rc;

use super::list::List;
pub use super::list::Name;
use crate::machine::play::Literal;
use crate::machine::{Type, print_float};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Void,
    Bool(bool),
    Int(i32),
    /// The bits of an `f32`.
    Float(u32),
    Text(Name),
    List(Rc<List>),
    /// A path.
    Target(Name),
    /// A `ref` parameter: a name, and the frame that has it, counted from 1. A global's is 0.
    Reference(Name, i32),
    /// A choice's tag, which waits among its labels.
    Tag(Name),
}

impl Value {
    pub fn float(number: f32) -> Self {
        Self::Float(number.to_bits())
    }

    pub fn list(list: List) -> Self {
        Self::List(Rc::new(list))
    }

    pub fn kind(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Text(_) => Type::Text,
            Self::List(_) => Type::List,
            Self::Target(_) => Type::Target,
            Self::Void | Self::Reference(..) | Self::Tag(_) => Type::Nothing,
        }
    }

    /// The test by which a save leaves out a default. Lists are alike if their names are.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) => a.has_same_names(b),
            (Self::Float(a), Self::Float(b)) => f32::from_bits(*a) == f32::from_bits(*b),
            _ => self == other,
        }
    }

    pub fn print(&self) -> Name {
        match self {
            Self::Text(text) | Self::Tag(text) => text.clone(),
            Self::Void => "".into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Int(number) => number.to_string().into(),
            Self::Float(bits) => print_float(f32::from_bits(*bits)).into(),
            Self::List(list) => list.print().into(),
            Self::Target(path) => format!("DivertTargetValue({path})").into(),
            Self::Reference(name, _) => format!("VariablePointerValue({name})").into(),
        }
    }

    pub fn literal(&self) -> Literal {
        match self {
            Self::Bool(flag) => Literal::Bool(*flag),
            Self::Int(number) => Literal::Int(*number),
            Self::Float(bits) => Literal::Float(f32::from_bits(*bits)),
            Self::Text(text) => Literal::Text(text.to_string()),
            Self::List(list) => {
                let mut names: Vec<_> = list.entries.iter().map(|it| it.full_name()).collect();
                names.sort_unstable();
                Literal::List(names)
            }
            Self::Target(path) => Literal::Divert(path.to_string()),
            Self::Void | Self::Reference(..) | Self::Tag(_) => Literal::Nothing,
        }
    }
}
