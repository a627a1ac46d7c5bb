//! Applies an operator to sets of values.
//!
//! Which types an operator takes and gives is learnt from the exact operator, on samples. The
//! rules for ranges and lists only make that answer tighter.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::numbers::{self, Range};
use super::{AbstractValue, Lists, Part, either};
use crate::machine::{Binary, Demand, FaultKind, Heap, ItemId, List, Type, Unary, Value};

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
    pub(super) fn apply(
        self,
        a: &AbstractValue,
        b: &AbstractValue,
        heap: &mut Heap,
    ) -> (AbstractValue, bool) {
        let (mut results, mut may_fail) = (AbstractValue::default(), false);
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
        results: &mut AbstractValue,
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
        let may_fail = self.fails_on_some(a, b, heap);
        if matches!(a, Part::Anything) || matches!(b, Part::Anything) {
            let Some(possible) = self.on_anything(a, b, heap) else {
                return true;
            };
            results.add_all(&possible);
            return may_fail;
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
        may_fail
    }

    /// Whether it can fail for some values of types that it takes.
    fn fails_on_some(self, a: Part, b: Part, heap: &Heap) -> bool {
        let whole = |part| match part {
            Part::Anything => Range::of(Part::Ints(i32::MIN, i32::MAX)),
            _ => Range::of(part).filter(|range| !range.is_float),
        };
        match self {
            Self::Binary(Binary::Divide | Binary::Remainder) => whole(a)
                .zip(whole(b))
                .is_some_and(|(a, b)| b.may_be(0.0) || b.may_be(-1.0) && a.may_be(i32::MIN.into())),
            Self::Binary(Binary::Add | Binary::Subtract) if whole(b).is_some() => as_lists(a, heap)
                .is_some_and(|lists| {
                    lists.most > 1
                        && heap
                            .catalog
                            .collide(lists.may.ones().map(|item| item as ItemId), None)
                }),
            Self::Unary(Unary::ToNearestInt) => {
                Range::of(a).is_some_and(|range| range.is_float && range.may_overflow())
            }
            _ => false,
        }
    }

    fn tightly(self, a: Part, b: Part, heap: &mut Heap) -> Option<AbstractValue> {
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
                    .apply(&part.into(), &AbstractValue::of([Value::Void]), heap)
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

    /// The game is taken to supply a type that fits. `None` if no type does.
    fn on_anything(self, a: Part, b: Part, heap: &mut Heap) -> Option<AbstractValue> {
        let mut samples = |part: Part| match part {
            Part::Anything => vec![
                Value::Int(1),
                Value::float(1.0),
                heap.add_text("1"),
                heap.add_list(List::default()),
                Value::Target(0),
            ],
            _ => vec![sample(part, heap)],
        };
        let (lefts, rights) = (samples(a), samples(b));
        let pairs = lefts
            .iter()
            .flat_map(|&a| rights.iter().map(move |&b| (a, b)));
        let results = pairs.filter_map(|(a, b)| self.exactly(a, b, heap).ok());
        let kinds: BTreeSet<Type> = results.map(Value::kind).collect();
        Some(match (self, kinds.first()?) {
            // The opposite of a list is a number.
            (Self::Unary(Unary::Not), _) => AbstractValue::of([
                Value::Bool(false),
                Value::Bool(true),
                Value::Int(0),
                Value::Int(1),
            ]),
            (_, &kind) if kinds.len() == 1 => any_of(kind, heap),
            _ => Part::Anything.into(),
        })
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
        Part::Exact(Value::List(_)) | Part::Lists(_) => heap.add_list(List::default()),
        Part::Exact(value) => value,
        Part::Floats(..) => Value::float(1.0),
        Part::AnyText => heap.add_text("1"),
    }
}

pub(super) fn any_of(kind: Type, heap: &Heap) -> AbstractValue {
    match kind {
        Type::Bool => either(true, true),
        Type::Int => AbstractValue::ints(i32::MIN, i32::MAX),
        Type::Float => numbers::any_float().into(),
        Type::Text => AbstractValue::any_text(),
        Type::List => Lists::any(&heap.catalog).into(),
        Type::Nothing | Type::Target => Part::Anything.into(),
    }
}
