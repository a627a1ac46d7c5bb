//! The ways in which a story can fail.

use super::{Binary, FrameKind, NativeId, Pc, Type, Unary, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub pc: Pc,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    OutOfContent(FrameKind),
    DivisionByZero,
    DivisionOverflow,
    BadOperand(Unary, Type),
    BadOperands(Binary, Type, Type),
    /// A native function can't work with this value.
    Refused(NativeId, Value),
    NotAnInt(Value),
    TargetAsCondition,
    NotATarget(Value),
    /// The story doesn't count the visits or turns of this target.
    Uncounted(Value),
    /// A return for another kind of frame than this one.
    WrongReturn(FrameKind),
    BadRandom(Value, Value),
    NotAList(Type),
    BadSeed(Value),
    /// Two items of this list have one value, and are moved onto the same item.
    ItemsCollide(Value),
    UndeclaredTemp,
    /// A `ref` parameter has taken the place of the temp that it refers to.
    CircularReference,
    MissingValue,
    /// The instruction holds the message, which may name this value.
    Stated(Value),
    /// The turn came back to a state that it had been in, and no draw leads out.
    Loop,
    Limit(Limit),
}

/// A limit of ours. What lies beyond one is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Steps,
    CallDepth,
    Offers,
    TextLength,
}

impl FaultKind {
    /// Whether the story goes on without ever coming back to the player.
    pub fn is_runaway(self) -> bool {
        matches!(self, Self::Loop | Self::Limit(_))
    }
}
