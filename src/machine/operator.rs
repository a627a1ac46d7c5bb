//! The operators.

use super::NativeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Whether the value counts as true in a condition.
    Truth,
    Not,
    Negate,
    Floor,
    Ceiling,
    /// To the nearest whole number, with ties to even.
    Round,
    ToInt,
    /// The rounded number as an `Int`. A fault if it doesn't fit.
    ToNearestInt,
    ToFloat,
    ListMin,
    ListMax,
    ListAll,
    ListCount,
    ListValue,
    ListInvert,
    /// The value itself, which must be an `Int`.
    Seed,
    Native(NativeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Min,
    Max,
    Pow,
    Has,
    Hasnt,
    Intersect,
    /// The item of the list named on the left that has the value on the right.
    ListItem,
    /// The items that are worth at least the bound, or the least item of a list.
    ListFrom,
    /// The items that are worth at most the bound, or the greatest item of a list.
    ListUpTo,
    Native(NativeId),
}
