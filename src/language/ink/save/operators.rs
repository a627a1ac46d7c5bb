//! Operators on saved values. Those on numbers and text are the machine's.

use super::list::{Definitions, List};
use super::value::Value;
use crate::language::ink::json::tree::Native;
use crate::language::ink::lower::operator;
use crate::machine::{self, FaultKind, Heap, Op, Type};

pub const MISSING: &str = "a value is missing: the story expects one here that nothing has given";

pub fn truth(value: &Value) -> Result<bool, String> {
    Ok(match value {
        Value::Bool(flag) => *flag,
        Value::Int(number) => *number != 0,
        Value::Float(bits) => f32::from_bits(*bits) != 0.0,
        Value::Text(text) => !text.is_empty(),
        Value::List(list) => !list.entries.is_empty(),
        Value::Target(_) => return Err("a divert target is used as a condition".into()),
        Value::Void | Value::Reference(..) | Value::Tag(_) => false,
    })
}

/// Replaces the operands by the result. The heap is scratch space.
pub fn operate(
    native: Native,
    stack: &mut Vec<Value>,
    lists: &Definitions,
    heap: &mut Heap,
) -> Result<(), String> {
    let right = stack.pop().ok_or(MISSING)?;
    let result = match operator(native) {
        Op::Unary(op) => match &right {
            Value::List(list) => list.unary(native, lists)?,
            _ => lent(&right, heap).and_then(|it| taken(op.apply(it, heap).ok()?, heap)),
        }
        .ok_or_else(|| refusal(op.spelling(), &[right.kind()]))?,
        Op::Binary(op) => {
            let left = stack.pop().ok_or(MISSING)?;
            let kinds = [left.kind(), right.kind()];
            let has_list = kinds.contains(&Type::List) && !kinds.contains(&Type::Nothing);
            match (native, &left, &right) {
                (Native::And, ..) if has_list => Some(Value::Bool(truth(&left)? & truth(&right)?)),
                (Native::Or, ..) if has_list => Some(Value::Bool(truth(&left)? | truth(&right)?)),
                (_, Value::List(a), Value::List(b)) => a.binary(native, b),
                (Native::Add, Value::List(list), Value::Int(by)) => {
                    Some(Value::list(list.shifted(*by, lists)?))
                }
                (Native::Subtract, Value::List(list), Value::Int(by)) => {
                    Some(Value::list(list.shifted(by.wrapping_neg(), lists)?))
                }
                (Native::Equal | Native::NotEqual, Value::Target(a), Value::Target(b)) => {
                    Some(Value::Bool((a == b) == (native == Native::Equal)))
                }
                _ => match lent(&left, heap).zip(lent(&right, heap)) {
                    Some((a, b)) => match op.apply(a, b, heap) {
                        Ok(result) => taken(result, heap),
                        Err(FaultKind::BadOperands(..)) => None,
                        Err(FaultKind::DivisionByZero) => return Err("division by zero".into()),
                        Err(_) => return Err("the result of this is too large".into()),
                    },
                    None => None,
                },
            }
            .ok_or_else(|| refusal(op.spelling(), &kinds))?
        }
        other => unreachable!("{other:?} is no operator"),
    };
    stack.push(result);
    Ok(())
}

fn refusal(operator: &str, kinds: &[Type]) -> String {
    let described: Vec<_> = kinds.iter().map(|kind| kind.describe()).collect();
    match kinds.contains(&Type::Nothing) {
        true => format!("`{operator}` is given no value: a function here ends without a result"),
        false => format!("`{operator}` doesn't work on {}", described.join(" and ")),
    }
}

fn lent(value: &Value, heap: &mut Heap) -> Option<machine::Value> {
    Some(match value {
        Value::Bool(flag) => machine::Value::Bool(*flag),
        Value::Int(number) => machine::Value::Int(*number),
        Value::Float(bits) => machine::Value::Float(*bits),
        Value::Text(text) => heap.add_text(text),
        _ => return None,
    })
}

fn taken(value: machine::Value, heap: &Heap) -> Option<Value> {
    Some(match value {
        machine::Value::Bool(flag) => Value::Bool(flag),
        machine::Value::Int(number) => Value::Int(number),
        machine::Value::Float(bits) => Value::Float(bits),
        machine::Value::Text(id) => Value::Text(heap.text(id).into()),
        _ => return None,
    })
}

impl List {
    pub fn range(&self, low: &Value, high: &Value) -> Self {
        let bounds = |bound: &Value| match bound {
            Value::Int(number) => (*number, *number),
            Value::List(list) => list.span().unwrap_or((0, i32::MAX)),
            _ => (0, i32::MAX),
        };
        match self.entries.is_empty() {
            true => Self::default(),
            false => self.keeping(|it| (bounds(low).0..=bounds(high).1).contains(&it.number)),
        }
    }

    /// `None` if the operator isn't one for lists.
    pub fn unary(&self, op: Native, lists: &Definitions) -> Result<Option<Value>, String> {
        let all = || {
            let mut origins = self.origins();
            origins.dedup();
            let defined: Result<Vec<_>, _> = origins.iter().map(|it| lists.of(it)).collect();
            defined.map(|defined| defined.into_iter().flatten().cloned())
        };
        Ok(Some(match op {
            Native::Not => Value::Int(self.entries.is_empty().into()),
            Native::ListCount => Value::Int(self.entries.len() as i32),
            Native::ListValue => Value::Int(self.greatest().map_or(0, |it| it.number)),
            Native::ListMin => Value::list(Self::of(self.least().cloned())),
            Native::ListMax => Value::list(Self::of(self.greatest().cloned())),
            Native::ListAll => Value::list(Self::of(all()?)),
            Native::ListInvert => Value::list(Self::of(all()?.filter(|it| !self.has(it)))),
            _ => return Ok(None),
        }))
    }

    pub fn binary(&self, op: Native, other: &Self) -> Option<Value> {
        let above = |high: &Self, low: &Self, strictly| match (high.span(), low.span()) {
            (None, _) => false,
            (_, None) => true,
            (Some(high), Some(low)) if strictly => high.0 > low.1,
            (Some(high), Some(low)) => high.0 >= low.0 && high.1 >= low.1,
        };
        let holds = || !other.entries.is_empty() && self.has_all(other);
        let both = self.entries.iter().chain(&other.entries).cloned();
        Some(match op {
            Native::Add if other.entries.is_empty() => Value::list(self.clone()),
            Native::Add => Value::list(Self::of(both)),
            Native::Subtract => Value::list(self.keeping(|it| !other.has(it))),
            Native::Intersect => Value::list(Self::of(self.keeping(|it| other.has(it)).entries)),
            Native::Has => Value::Bool(holds()),
            Native::Hasnt => Value::Bool(!holds()),
            Native::Equal => Value::Bool(self.has_same_names(other)),
            Native::NotEqual => Value::Bool(!self.has_same_names(other)),
            Native::Greater => Value::Bool(above(self, other, true)),
            Native::GreaterOrEqual => Value::Bool(above(self, other, false)),
            Native::Less => Value::Bool(above(other, self, true)),
            Native::LessOrEqual => Value::Bool(above(other, self, false)),
            _ => return None,
        })
    }
}
