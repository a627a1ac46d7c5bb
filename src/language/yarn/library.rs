//! The operators and functions that every Yarn game has.
//!
//! Numbers are 32-bit floats. *Whole* below means converted to a 32-bit integer by rounding to the
//! nearest, with ties to even; that is a fault for NaN and for a number out of range. *Cut* means
//! rounded toward zero, which never fails.

use super::types::Type;

/// The type of an operator's operands. A `.yarnc` calls an operator by a name such as `Number.Add`:
/// the family, a dot, and the operator, each spelt as its variant here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Number,
    String,
    Bool,
    /// Two whole numbers or two strings.
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Exact, for floats too. Strings are compared character by character.
    EqualTo,
    NotEqualTo,
    LessThan,
    LessThanOrEqualTo,
    GreaterThan,
    GreaterThanOrEqualTo,
    /// Adds numbers or joins strings.
    Add,
    Minus,
    Multiply,
    /// Dividing by zero gives an infinity or NaN, and is no fault.
    Divide,
    /// Makes both sides whole. The result has the sign of the left. A fault if the right is then 0.
    Modulo,
    UnaryMinus,
    And,
    Or,
    Xor,
    Not,
}

impl Operator {
    pub fn operands(self) -> usize {
        match self {
            Self::UnaryMinus | Self::Not => 1,
            _ => 2,
        }
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor | Self::Not)
    }

    /// Whether the result has the type of the operands. Otherwise it is a bool.
    pub fn is_arithmetic(self) -> bool {
        use Operator::*;
        matches!(self, Add | Minus | Multiply | Divide | Modulo | UnaryMinus)
    }

    pub fn works_on(self, family: Family) -> bool {
        match self {
            Self::EqualTo | Self::NotEqualTo => true,
            Self::Add => matches!(family, Family::Number | Family::String),
            _ if self.is_logical() => family == Family::Bool,
            _ => family == Family::Number,
        }
    }

    /// As a writer would type it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::EqualTo => "==",
            Self::NotEqualTo => "!=",
            Self::LessThan => "<",
            Self::LessThanOrEqualTo => "<=",
            Self::GreaterThan => ">",
            Self::GreaterThanOrEqualTo => ">=",
            Self::Add => "+",
            Self::Minus | Self::UnaryMinus => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::Not => "not",
        }
    }

    /// Reads a name such as `Number.Add`.
    pub(super) fn from_function_name(name: &str) -> Option<(Family, Self)> {
        let (family, operator) = name.split_once('.')?;
        let family = match family {
            "Number" => Family::Number,
            "String" => Family::String,
            "Bool" => Family::Bool,
            "Enum" => Family::Enum,
            _ => return None,
        };
        let operator = match operator {
            "EqualTo" => Self::EqualTo,
            "NotEqualTo" => Self::NotEqualTo,
            "LessThan" => Self::LessThan,
            "LessThanOrEqualTo" => Self::LessThanOrEqualTo,
            "GreaterThan" => Self::GreaterThan,
            "GreaterThanOrEqualTo" => Self::GreaterThanOrEqualTo,
            "Add" => Self::Add,
            "Minus" => Self::Minus,
            "Multiply" => Self::Multiply,
            "Divide" => Self::Divide,
            "Modulo" => Self::Modulo,
            "UnaryMinus" => Self::UnaryMinus,
            "And" => Self::And,
            "Or" => Self::Or,
            "Xor" => Self::Xor,
            "Not" => Self::Not,
            _ => return None,
        };
        operator.works_on(family).then_some((family, operator))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// Whether [`Standard::VisitedCount`] is above 0.
    Visited,
    /// The named node's visit counter. 0 if it has none, or if there is no such node.
    VisitedCount,
    /// For a node group, runs every member's conditions and says whether one is eligible, without
    /// picking it. True for any other node, and false if there is no such node.
    HasAnyContent,
    /// A draw from 0 up to 1.
    Random,
    /// `(a, b)`: `a` plus a whole draw from 0 to cut `b` − cut `a`, both included. If that is −1
    /// the result is `a`, and if it is lower, a fault.
    RandomRange,
    /// The same as [`Standard::RandomRange`], in spite of its name.
    RandomRangeFloat,
    /// Makes the sides whole, and draws from 1 to that. 0 sides give 1, and fewer are a fault.
    Dice,
    Min,
    Max,
    /// To the nearest, with ties to even.
    Round,
    /// `(n, places)`, with ties to even. A fault unless `places`, made whole, is from 0 to 15.
    RoundPlaces,
    Floor,
    Ceil,
    /// The next integer above.
    Inc,
    /// The next integer below.
    Dec,
    /// The number less its cut value, so it keeps its sign.
    Decimal,
    /// The number, cut.
    Int,
    /// Any value as [`show`](super::text::show) writes it.
    String,
    /// A bool gives 1 or 0. A string is parsed, ignoring spaces around it and commas between
    /// digits, and is a fault if it isn't a number.
    Number,
    /// A number gives whether it isn't 0. A string must be `true` or `false`, ignoring letter case
    /// and spaces around it, or it is a fault.
    Bool,
    /// A number as [`show`](super::text::show) writes it.
    FormatInvariant,
    /// `(pattern, value)`: .NET's `String.Format`, so `{0}` stands for the value, and `{0:F2}` for
    /// it with two decimals.
    Format,
}

type Signature = (Standard, &'static str, &'static [Option<Type>], Type);

const NUMBER: Option<Type> = Some(Type::Number);
const STRING: Option<Type> = Some(Type::String);
const ANY: Option<Type> = None;

/// In the order of the variants.
#[rustfmt::skip]
const SIGNATURES: [Signature; 22] = [
    (Standard::Visited,          "visited",            &[STRING],         Type::Bool),
    (Standard::VisitedCount,     "visited_count",      &[STRING],         Type::Number),
    (Standard::HasAnyContent,    "has_any_content",    &[STRING],         Type::Bool),
    (Standard::Random,           "random",             &[],               Type::Number),
    (Standard::RandomRange,      "random_range",       &[NUMBER, NUMBER], Type::Number),
    (Standard::RandomRangeFloat, "random_range_float", &[NUMBER, NUMBER], Type::Number),
    (Standard::Dice,             "dice",               &[NUMBER],         Type::Number),
    (Standard::Min,              "min",                &[NUMBER, NUMBER], Type::Number),
    (Standard::Max,              "max",                &[NUMBER, NUMBER], Type::Number),
    (Standard::Round,            "round",              &[NUMBER],         Type::Number),
    (Standard::RoundPlaces,      "round_places",       &[NUMBER, NUMBER], Type::Number),
    (Standard::Floor,            "floor",              &[NUMBER],         Type::Number),
    (Standard::Ceil,             "ceil",               &[NUMBER],         Type::Number),
    (Standard::Inc,              "inc",                &[NUMBER],         Type::Number),
    (Standard::Dec,              "dec",                &[NUMBER],         Type::Number),
    (Standard::Decimal,          "decimal",            &[NUMBER],         Type::Number),
    (Standard::Int,              "int",                &[NUMBER],         Type::Number),
    (Standard::String,           "string",             &[ANY],            Type::String),
    (Standard::Number,           "number",             &[ANY],            Type::Number),
    (Standard::Bool,             "bool",               &[ANY],            Type::Bool),
    (Standard::FormatInvariant,  "format_invariant",   &[NUMBER],         Type::String),
    (Standard::Format,           "format",             &[STRING, ANY],    Type::String),
];

impl Standard {
    pub fn all() -> impl Iterator<Item = Self> {
        SIGNATURES.iter().map(|signature| signature.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|function| function.name() == name)
    }

    pub fn name(self) -> &'static str {
        SIGNATURES[self as usize].1
    }

    /// `None` takes a value of any type.
    pub fn parameters(self) -> &'static [Option<Type>] {
        SIGNATURES[self as usize].2
    }

    pub fn returns(self) -> Type {
        SIGNATURES[self as usize].3
    }

    pub fn reads_visits(self) -> bool {
        matches!(self, Self::Visited | Self::VisitedCount)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_are_in_the_order_of_the_variants() {
        assert!(
            Standard::all()
                .enumerate()
                .all(|(row, function)| function as usize == row)
        );
    }
}
