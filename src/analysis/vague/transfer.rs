//! Applies an operator to sets of values.
//!
//! Which types an operator takes and gives is learnt from the exact operator, on samples. The
//! rules for ranges and lists only make that answer tighter.

use std::borrow::Cow;

use super::numbers::{self, Range};
use super::{Lists, Part, Vague};
use crate::vm::{Binary, Demand, FaultKind, Heap, List, Type, Unary, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Ignores its second operand.
    Unary(Unary),
    Binary(Binary),
}

impl Operation {
    pub fn exactly(self, a: Value, b: Value, heap: &mut Heap) -> Result<Value, FaultKind> {
        match self {
            Self::Unary(op) => op.apply(a, heap),
            Self::Binary(op) => op.apply(a, b, heap),
        }
    }

    /// The results, and whether it can fail.
    pub(super) fn apply(self, a: &Vague, b: &Vague, heap: &mut Heap) -> (Vague, bool) {
        let (mut results, mut may_fail) = (Vague::default(), false);
        for a in a.parts() {
            for b in b.parts() {
                may_fail |= self.apply_to_parts(a, b, &mut results, heap);
            }
        }
        (results, may_fail)
    }

    pub(super) fn apply_to_parts(
        self,
        a: Part,
        b: Part,
        results: &mut Vague,
        heap: &mut Heap,
    ) -> bool {
        heap.work += 4;
        if let (Part::Exact(a), Part::Exact(b)) = (a, b) {
            return self
                .exactly(a, b, heap)
                .map(|value| results.exact.push(value))
                .is_err();
        }
        if let Self::Unary(Unary::Native(id)) | Self::Binary(Binary::Native(id)) = self {
            let native = heap.natives[usize::from(id)];
            results.add_all(&any_of(native.returns, heap));
            let samples = (sample(a, heap), sample(b, heap));
            let is_unsure = |demand: Demand| !matches!([a, b][demand.operand], Part::Exact(_));
            return native.demand.is_some_and(is_unsure)
                || self.exactly(samples.0, samples.1, heap).is_err();
        }
        if self == Self::Binary(Binary::ListItem) && matches!(a, Part::AnyText) {
            // No sample stands for every name.
            results.add_all(&any_of(Type::List, heap));
            return true;
        }
        let divides = matches!(self, Self::Binary(Binary::Divide | Binary::Remainder));
        let divisor = Range::of(b).filter(|range| !range.is_float);
        if matches!(a, Part::Anything) || matches!(b, Part::Anything) {
            results.add_all(&self.on_anything(heap));
            let is_nothing = |part| matches!(part, Part::Exact(Value::Void));
            let zero =
                matches!(b, Part::Anything) || divisor.is_some_and(|range| range.may_be(0.0));
            let takes_two = matches!(self, Self::Binary(_));
            return takes_two && (is_nothing(a) || is_nothing(b)) || divides && zero;
        }
        let samples = (sample(a, heap), sample(b, heap));
        let Ok(typical) = self.exactly(samples.0, samples.1, heap) else {
            return true;
        };
        results.add_all(
            &self
                .tightly(a, b, heap)
                .unwrap_or_else(|| any_of(typical.kind(), heap)),
        );
        let overflows = self == Self::Unary(Unary::ToNearestInt)
            && Range::of(a).is_some_and(|range| range.is_float && range.may_overflow());
        overflows
            || divides
                && typical.kind() == Type::Int
                && divisor.is_some_and(|range| range.may_be(0.0))
    }

    fn tightly(self, a: Part, b: Part, heap: &mut Heap) -> Option<Vague> {
        let op = match (self, a) {
            (Self::Unary(op), Part::Lists(lists)) => return lists.unary(op, &heap.catalog),
            (Self::Unary(op), _) => return numbers::unary(op, Range::of(a)?),
            (Self::Binary(op), _) => op,
        };
        if let (Some(a), Some(b)) = (Range::of(a), Range::of(b)) {
            return numbers::binary(op, a, b);
        }
        if matches!(op, Binary::And | Binary::Or) {
            let mut truth = |part: Part| {
                Self::Unary(Unary::Truth)
                    .apply(&part.into(), &Vague::of([Value::Void]), heap)
                    .0
            };
            let (a, b) = (truth(a), truth(b));
            return Some(self.apply(&a, &b, heap).0);
        }
        let catalog = &heap.catalog;
        if let (Binary::ListItem, Part::Exact(Value::Text(name))) = (op, a) {
            return Some(Lists::item_of(
                catalog.find_origin(heap.text(name))?,
                Range::of(b)?,
                catalog,
            ));
        }
        let list = as_lists(a, heap)?;
        let number =
            Range::of(b).filter(|_| matches!(b, Part::Ints(..) | Part::Exact(Value::Int(_))));
        match (op, number) {
            (_, Some(number)) => list.with_number(op, number, catalog),
            (Binary::ListFrom | Binary::ListUpTo, None) => Some(list.any_part()),
            _ => list.binary(op, &*as_lists(b, heap)?, catalog),
        }
    }

    fn on_anything(self, heap: &Heap) -> Vague {
        use {Binary as B, Unary as U};
        match self {
            Self::Unary(U::Truth) | Self::Binary(B::And | B::Or | B::Has | B::Hasnt) => {
                either(true, true)
            }
            Self::Binary(op) if op.is_comparison() => either(true, true),
            Self::Unary(U::Not) => Vague::of([
                Value::Bool(false),
                Value::Bool(true),
                Value::Int(0),
                Value::Int(1),
            ]),
            Self::Unary(U::ToInt | U::ToNearestInt | U::ListCount | U::ListValue) => {
                any_of(Type::Int, heap)
            }
            _ => Part::Anything.into(),
        }
    }
}

pub(super) fn as_lists<'a>(part: Part<'a>, heap: &Heap) -> Option<Cow<'a, Lists>> {
    match part {
        Part::Lists(lists) => Some(Cow::Borrowed(lists)),
        Part::Exact(Value::List(id)) => {
            Some(Cow::Owned(Lists::exactly(heap.list(id), &heap.catalog)))
        }
        _ => None,
    }
}

/// A value of the part's type that no operator rejects for its size.
fn sample(part: Part, heap: &mut Heap) -> Value {
    match part {
        Part::Exact(Value::Int(_)) | Part::Ints(..) | Part::Anything => Value::Int(1),
        Part::Exact(Value::Bool(_)) => Value::Bool(true),
        Part::Exact(value) => value,
        Part::Floats(..) => Value::float(1.0),
        Part::AnyText => heap.add_text("1"),
        Part::Lists(_) => heap.add_list(List::default()),
    }
}

fn any_of(kind: Type, heap: &Heap) -> Vague {
    match kind {
        Type::Bool => either(true, true),
        Type::Int => Vague::ints(i32::MIN, i32::MAX),
        Type::Float => numbers::any_float().into(),
        Type::Text => Vague::any_text(),
        Type::List => Lists::any(&heap.catalog).into(),
        Type::Nothing | Type::Target => Part::Anything.into(),
    }
}

pub(super) fn either(may_be_true: bool, may_be_false: bool) -> Vague {
    let outcomes = [(false, may_be_false), (true, may_be_true)].into_iter();
    Vague::of(
        outcomes
            .filter(|outcome| outcome.1)
            .map(|outcome| Value::Bool(outcome.0)),
    )
}
