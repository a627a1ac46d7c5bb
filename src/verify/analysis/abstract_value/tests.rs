//! A set operator must allow whatever the exact operator gives, and narrowing must keep the operand.

use super::{AbstractValue, AbstractValues, Operation};
use crate::machine::{Binary as B, Catalog, Heap, ItemOrder, List, Type, Unary as U, Value};

const UNARY: [U; 13] = [
    U::Truth,
    U::Not,
    U::Negate,
    U::Floor,
    U::Ceiling,
    U::ToInt,
    U::ToFloat,
    U::ListMin,
    U::ListMax,
    U::ListAll,
    U::ListCount,
    U::ListValue,
    U::ListInvert,
];
const BINARY: [B; 22] = [
    B::Add,
    B::Subtract,
    B::Multiply,
    B::Divide,
    B::Remainder,
    B::Equal,
    B::NotEqual,
    B::Less,
    B::LessOrEqual,
    B::Greater,
    B::GreaterOrEqual,
    B::And,
    B::Or,
    B::Min,
    B::Max,
    B::Pow,
    B::Has,
    B::Hasnt,
    B::Intersect,
    B::ListItem,
    B::ListFrom,
    B::ListUpTo,
];

fn value(kind: Type, random: &mut fastrand::Rng, heap: &mut Heap) -> Value {
    match kind {
        Type::Bool => Value::Bool(random.bool()),
        Type::Int => {
            Value::Int(random.i32(-4..6) * random.choice([1, 1, 1, 50, 300_000_000]).unwrap())
        }
        Type::Float => Value::float(
            random
                .choice([
                    0.0,
                    -0.0,
                    0.5,
                    -1.5,
                    2.0,
                    7.25,
                    1e30,
                    f32::INFINITY,
                    f32::NAN,
                ])
                .unwrap(),
        ),
        Type::Text => heap.add_text(random.choice(["", "1", "left"]).unwrap()),
        _ => {
            let remembered = random.choice([vec![], vec![0], vec![1]]).unwrap().into();
            let share = random.u8(..4);
            heap.add_list(List {
                remembered,
                ..List::of((0..5).filter(|_| random.u8(..4) < share))
            })
        }
    }
}

/// A set that has been summed up, and one of its values.
fn operand(
    random: &mut fastrand::Rng,
    abstracts: &mut AbstractValues,
    heap: &mut Heap,
) -> (Value, Value) {
    let kind = random
        .choice([
            Type::Bool,
            Type::Int,
            Type::Int,
            Type::Float,
            Type::Text,
            Type::List,
            Type::List,
        ])
        .unwrap();
    let values: Vec<Value> = (0..random.usize(1..4))
        .map(|_| value(kind, random, heap))
        .collect();
    let mut set = AbstractValue::of(values.iter().copied());
    if kind != Type::Bool && random.u8(..4) > 0 {
        set.sum_up(kind, heap);
    }
    (abstracts.intern(set, heap).unwrap(), values[0])
}

#[test]
fn set_operators_cover_the_exact_ones() {
    let lists = [
        (
            "left",
            vec![("a".into(), 1), ("b".into(), 2), ("c".into(), 4)],
        ),
        ("right", vec![("d".into(), 1), ("e".into(), 3)]),
    ];
    let mut heap = Heap::new(Catalog::new(
        lists.iter().map(|(name, items)| (*name, items.as_slice())),
        ItemOrder::AmongOrigins,
    ));
    let (mut random, mut abstracts) = (fastrand::Rng::with_seed(7), AbstractValues::default());
    let operations: Vec<_> = UNARY
        .map(Operation::Unary)
        .into_iter()
        .chain(BINARY.map(Operation::Binary))
        .collect();
    for _ in 0..60_000 {
        let operation = *random.choice(&operations).unwrap();
        let (left, a) = operand(&mut random, &mut abstracts, &mut heap);
        let (right, b) = match operation {
            Operation::Unary(_) => (Value::Void, Value::Void),
            Operation::Binary(_) => operand(&mut random, &mut abstracts, &mut heap),
        };
        let (results, may_fail) = abstracts.apply(operation, left, right, &mut heap);
        let case = format!(
            "{operation:?} of {a:?} in {:?} and {b:?} in {:?}",
            abstracts.get(left),
            abstracts.get(right)
        );
        let Ok(result) = operation.exactly(a, b, &mut heap) else {
            assert!(may_fail, "{case} fails");
            continue;
        };
        assert!(
            results.is_some_and(|results| abstracts.overlap(results, result, &heap)),
            "{case} gives {result:?}"
        );
        for (is_left, set, other, exact) in [(true, left, right, a), (false, right, left, b)] {
            let kept = abstracts.narrow((operation, is_left), [set, other, result], &mut heap);
            assert!(
                kept.is_some_and(|kept| abstracts.overlap(kept, exact, &heap)),
                "{case} loses an operand"
            );
        }
    }
}
