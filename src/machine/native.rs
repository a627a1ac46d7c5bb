//! Functions that a language brings along, and that the machine applies like operators.

use super::{FaultKind, Heap, Type, Value};

/// An index into [`Heap::natives`].
pub type NativeId = u8;

#[derive(Clone, Copy, Debug)]
pub struct Native {
    /// `None` is a fault. A function of one operand gets `Void` as its second.
    pub apply: fn([Value; 2], &mut Heap) -> Option<Value>,
    pub returns: Type,
    pub demand: Option<Demand>,
}

/// What a function asks of one operand. Of the other, only the type may make it fail.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub operand: usize,
    /// Reads on with ", not" and the value.
    pub text: &'static str,
}

impl Native {
    pub(super) fn call(
        id: NativeId,
        operands: [Value; 2],
        heap: &mut Heap,
    ) -> Result<Value, FaultKind> {
        let native = heap.natives[usize::from(id)];
        let blamed = operands[native.demand.map_or(0, |demand| demand.operand)];
        (native.apply)(operands, heap).ok_or(FaultKind::Refused(id, blamed))
    }
}
