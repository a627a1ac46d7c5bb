//! What each operator gives for exact values, as in the C# runtimes: integers wrap at 32 bits.

use super::limits::MAX_TEXT_BYTES;
use super::operator::{Binary, Unary};
use super::{FaultKind, Heap, Limit, List, ListId, Native, NativeId, Type, Value};

pub type Outcome = Result<Value, FaultKind>;

impl Unary {
    #[inline]
    pub fn apply(self, value: Value, heap: &mut Heap) -> Outcome {
        match (self, value) {
            (Self::Truth, _) => truth(value, heap).map(Value::Bool),
            (Self::Native(id), _) => Native::call(id, [value, Value::Void], heap),
            (Self::Seed, Value::Int(_)) => Ok(value),
            (Self::Seed, _) => Err(FaultKind::BadSeed(value)),
            (_, Value::Int(number)) => self.on_int(number),
            (_, Value::Bool(flag)) => self.on_int(flag.into()),
            (_, Value::Float(bits)) => self.on_float(f32::from_bits(bits)),
            (_, Value::List(id)) => heap
                .recall((Ok(self), id, 0), |heap| self.on_list(id, heap).ok())
                .ok_or(FaultKind::BadOperand(self, Type::List)),
            _ => Err(FaultKind::BadOperand(self, value.kind())),
        }
    }

    #[inline]
    fn on_int(self, number: i32) -> Outcome {
        Ok(match self {
            Self::Not => Value::Bool(number == 0),
            Self::Negate => Value::Int(number.wrapping_neg()),
            Self::Floor | Self::Ceiling | Self::Round | Self::ToInt | Self::ToNearestInt => {
                Value::Int(number)
            }
            Self::ToFloat => Value::float(number as f32),
            _ => return Err(FaultKind::BadOperand(self, Type::Int)),
        })
    }

    fn on_float(self, number: f32) -> Outcome {
        Ok(match self {
            Self::Not => Value::Bool(number == 0.0),
            Self::Negate => Value::float(-number),
            Self::Floor => Value::float(number.floor()),
            Self::Ceiling => Value::float(number.ceil()),
            Self::Round => Value::float(number.round_ties_even()),
            Self::ToInt => Value::Int(number as i32),
            Self::ToNearestInt if (i32::MIN as f32..i32::MAX as f32).contains(&number) => {
                Value::Int(number.round_ties_even() as i32)
            }
            Self::ToNearestInt => return Err(FaultKind::NotAnInt(Value::float(number))),
            Self::ToFloat => Value::float(number),
            _ => return Err(FaultKind::BadOperand(self, Type::Float)),
        })
    }

    fn on_list(self, id: ListId, heap: &mut Heap) -> Outcome {
        let (catalog, list) = (&heap.catalog, heap.list(id));
        let result = match self {
            Self::Not => return Ok(Value::Int(list.items.is_empty().into())),
            Self::ListCount => return Ok(Value::Int(list.items.len() as i32)),
            Self::ListValue => return Ok(Value::Int(catalog.span(list).map_or(0, |span| span.1))),
            Self::ListMin => List::of(catalog.least(list)),
            Self::ListMax => List::of(catalog.greatest(list)),
            Self::ListAll => catalog.all(list),
            Self::ListInvert => List::of(
                catalog
                    .all(list)
                    .items
                    .into_iter()
                    .filter(|&item| !list.has(item)),
            ),
            _ => return Err(FaultKind::BadOperand(self, Type::List)),
        };
        Ok(heap.add_list(result))
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Truth => "a condition",
            Self::Not => "not",
            Self::Negate => "-",
            Self::Floor => "FLOOR",
            Self::Ceiling => "CEILING",
            Self::Round | Self::ToNearestInt => "round",
            Self::ToInt => "INT",
            Self::ToFloat => "FLOAT",
            Self::ListMin => "LIST_MIN",
            Self::ListMax => "LIST_MAX",
            Self::ListAll => "LIST_ALL",
            Self::ListCount => "LIST_COUNT",
            Self::ListValue => "LIST_VALUE",
            Self::ListInvert => "LIST_INVERT",
            Self::Seed => "SEED_RANDOM",
            Self::Native(_) => "a function",
        }
    }
}

#[inline(always)]
pub fn truth(value: Value, heap: &Heap) -> Result<bool, FaultKind> {
    Ok(match value {
        Value::Bool(flag) => flag,
        Value::Int(number) => number != 0,
        Value::Float(bits) => f32::from_bits(bits) != 0.0,
        Value::Text(id) => !heap.text(id).is_empty(),
        Value::List(id) => !heap.list(id).items.is_empty(),
        Value::Target(_) => return Err(FaultKind::TargetAsCondition),
        _ => false,
    })
}

impl Binary {
    /// The usual case of [`apply`](Self::apply), small enough to stay in registers.
    #[inline(always)]
    pub(super) fn on_alike(self, left: Value, right: Value, heap: &mut Heap) -> Option<Value> {
        let (a, b) = match (left, right) {
            (Value::List(id), Value::List(_)) if !matches!(self, Self::Native(_)) => {
                return self.on_list(id, right, heap);
            }
            (Value::Int(a), Value::Int(b)) => (a, b),
            (Value::Bool(a), Value::Bool(b)) => (a.into(), b.into()),
            _ => return None,
        };
        self.on_ints(a, b)?.ok()
    }

    #[inline]
    pub fn apply(self, left: Value, right: Value, heap: &mut Heap) -> Outcome {
        if let Self::Native(id) = self {
            return Native::call(id, [left, right], heap);
        }
        let result = match (left, right) {
            (Value::Int(a), Value::Int(b)) => self.on_ints(a, b),
            (Value::Bool(a), Value::Bool(b)) => self.on_ints(a.into(), b.into()),
            (Value::List(id), Value::Int(by))
                if self.shift(by).is_some_and(|by| {
                    heap.catalog
                        .collide(heap.list(id).items.iter().copied(), Some(by))
                }) =>
            {
                Some(Err(FaultKind::ItemsCollide(left)))
            }
            (Value::List(id), _) => self.on_list(id, right, heap).map(Ok),
            _ => self.on_mixed(left, right, heap),
        };
        result.unwrap_or_else(|| Err(FaultKind::BadOperands(self, left.kind(), right.kind())))
    }

    #[inline(never)]
    fn on_list(self, id: ListId, right: Value, heap: &mut Heap) -> Option<Value> {
        heap.recall((Err(self), id, right.bits()), |heap| {
            self.on_mixed(Value::List(id), right, heap)?.ok()
        })
    }

    /// How far it moves the items of a list, if it does.
    fn shift(self, by: i32) -> Option<i32> {
        match self {
            Self::Add => Some(by),
            Self::Subtract => Some(by.wrapping_neg()),
            _ => None,
        }
    }

    fn on_mixed(self, left: Value, right: Value, heap: &mut Heap) -> Option<Outcome> {
        let kinds = [left.kind(), right.kind()];
        if kinds.contains(&Type::Nothing) {
            return None;
        }
        match (self, left, right) {
            (Self::ListItem, Value::Text(name), Value::Int(value)) => {
                let origin = heap.catalog.find_origin(heap.text(name))?;
                let item = heap.catalog.item_with_value(origin, value);
                Some(Ok(heap.add_list(List::of(item))))
            }
            (Self::ListFrom | Self::ListUpTo, Value::List(id), bound) => {
                Some(Ok(self.clip(id, bound, heap)))
            }
            (_, Value::List(a), Value::List(b)) => self.on_lists(a, b, heap).map(Ok),
            (Self::Add | Self::Subtract, Value::List(id), Value::Int(by)) => {
                let by = self.shift(by)?;
                let items = heap.list(id).items.iter();
                let shifted =
                    List::default().with(items.filter_map(|&i| heap.catalog.shifted(i, by)));
                Some(Ok(heap.add_list(shifted)))
            }
            (Self::And | Self::Or, ..) if kinds.contains(&Type::List) => self.on_ints(
                truth(left, heap).ok()?.into(),
                truth(right, heap).ok()?.into(),
            ),
            (Self::Equal | Self::NotEqual, Value::Target(a), Value::Target(b)) => {
                self.compare(a, b).map(Ok)
            }
            _ if kinds.contains(&Type::List) || kinds.contains(&Type::Target) => None,
            (Self::Equal | Self::NotEqual, Value::Text(a), Value::Text(b)) => {
                self.compare(a, b).map(Ok)
            }
            _ if kinds.contains(&Type::Text) => {
                self.on_texts(heap.print_plain(left), &heap.print_plain(right), heap)
            }
            _ if kinds.contains(&Type::Float) => self
                .on_floats(left.number()? as f32, right.number()? as f32)
                .map(Ok),
            _ => self.on_ints(left.number()? as i32, right.number()? as i32),
        }
    }

    #[inline(always)]
    fn on_ints(self, a: i32, b: i32) -> Option<Outcome> {
        let divided = |result: Option<i32>| match result {
            Some(number) => Ok(Value::Int(number)),
            None if b == 0 => Err(FaultKind::DivisionByZero),
            None => Err(FaultKind::DivisionOverflow),
        };
        Some(Ok(match self {
            Self::Add => Value::Int(a.wrapping_add(b)),
            Self::Subtract => Value::Int(a.wrapping_sub(b)),
            Self::Multiply => Value::Int(a.wrapping_mul(b)),
            Self::Divide => return Some(divided(a.checked_div(b))),
            Self::Remainder => return Some(divided(a.checked_rem(b))),
            Self::And => Value::Bool(a != 0 && b != 0),
            Self::Or => Value::Bool(a != 0 || b != 0),
            Self::Min => Value::Int(a.min(b)),
            Self::Max => Value::Int(a.max(b)),
            Self::Pow => Value::float(f64::from(a).powf(f64::from(b)) as f32),
            _ => self.compare(a, b)?,
        }))
    }

    fn on_floats(self, a: f32, b: f32) -> Option<Value> {
        Some(Value::float(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            Self::And => return Some(Value::Bool(a != 0.0 && b != 0.0)),
            Self::Or => return Some(Value::Bool(a != 0.0 || b != 0.0)),
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f32::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Pow => f64::from(a).powf(f64::from(b)) as f32,
            _ => return self.compare(a, b),
        }))
    }

    fn on_texts(self, a: String, b: &str, heap: &mut Heap) -> Option<Outcome> {
        heap.work += (a.len() + b.len()) as u64;
        Some(Ok(match self {
            Self::Add if a.len() + b.len() > MAX_TEXT_BYTES => {
                return Some(Err(FaultKind::Limit(Limit::TextLength)));
            }
            Self::Add => heap.add_text(&(a + b)),
            Self::Equal | Self::NotEqual => self.compare(a.as_str(), b)?,
            Self::Has => Value::Bool(a.contains(b)),
            Self::Hasnt => Value::Bool(!a.contains(b)),
            _ => return None,
        }))
    }

    fn on_lists(self, a: ListId, b: ListId, heap: &mut Heap) -> Option<Value> {
        let (catalog, a, b) = (&heap.catalog, heap.list(a), heap.list(b));
        let has = || !b.items.is_empty() && a.has_all(b);
        let same = || a.items.len() == b.items.len() && a.has_all(b);
        // An empty list is below every other, and not even equal to itself in `>=`.
        let above =
            |high: &List, low: &List, strictly: bool| match (catalog.span(high), catalog.span(low))
            {
                (None, _) => false,
                (_, None) => true,
                (Some(high), Some(low)) if strictly => high.0 > low.1,
                (Some(high), Some(low)) => high.0 >= low.0 && high.1 >= low.1,
            };
        let result = match self {
            Self::Add => a.with(b.items.iter().copied()),
            Self::Subtract => catalog.filter(a, |item| !b.has(item)),
            Self::Intersect => List::of(a.items.iter().copied().filter(|&item| b.has(item))),
            _ => {
                return Some(Value::Bool(match self {
                    Self::Has => has(),
                    Self::Hasnt => !has(),
                    Self::Equal => same(),
                    Self::NotEqual => !same(),
                    Self::Greater => above(a, b, true),
                    Self::GreaterOrEqual => above(a, b, false),
                    Self::Less => above(b, a, true),
                    Self::LessOrEqual => above(b, a, false),
                    Self::And => !a.items.is_empty() && !b.items.is_empty(),
                    Self::Or => !a.items.is_empty() || !b.items.is_empty(),
                    _ => return None,
                }));
            }
        };
        Some(heap.add_list(result))
    }

    /// One half of `LIST_RANGE`. The lower bound applies first, to the list as it was given.
    fn clip(self, id: ListId, bound: Value, heap: &mut Heap) -> Value {
        let (catalog, list) = (&heap.catalog, heap.list(id));
        if list.items.is_empty() && self == Self::ListFrom {
            return heap.add_list(List::default());
        }
        let (low, high) = match bound {
            Value::Int(number) => Some((number, number)),
            Value::List(bound) => catalog.span(heap.list(bound)),
            _ => None,
        }
        .unwrap_or((0, i32::MAX));
        let clipped = catalog.filter(list, |item| match self {
            Self::ListFrom => catalog.value(item) >= low,
            _ => catalog.value(item) <= high,
        });
        heap.add_list(clipped)
    }

    #[inline(always)]
    fn compare<T: PartialOrd>(self, a: T, b: T) -> Option<Value> {
        Some(Value::Bool(match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessOrEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterOrEqual => a >= b,
            _ => return None,
        }))
    }

    pub fn is_comparison(self) -> bool {
        self.compare(0, 0).is_some()
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::And => "and",
            Self::Or => "or",
            Self::Min => "MIN",
            Self::Max => "MAX",
            Self::Pow => "POW",
            Self::Has => "?",
            Self::Hasnt => "!?",
            Self::Intersect => "^",
            Self::ListItem => "a list's number",
            Self::ListFrom | Self::ListUpTo => "LIST_RANGE",
            Self::Native(_) => "a function",
        }
    }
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
