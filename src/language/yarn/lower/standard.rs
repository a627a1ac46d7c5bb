//! The standard functions, in the machine's own operators wherever it has them, since proofs know
//! what those do to ranges.

use super::expression::{Left, Run};
use super::natives::Native;
use super::{Lowering, NodeId, Part};
use crate::language::yarn::library::Standard;
use crate::language::yarn::program::{self as yarn, NodeKind, Type};
use crate::machine::{Binary, Construct, FrameKind, Op, SlotKind, Unary, Value};

const TO_INT: Op = Op::Unary(Unary::ToInt);
const FLOOR: Op = Op::Unary(Unary::Floor);
const CEILING: Op = Op::Unary(Unary::Ceiling);
const ADD: Op = Op::Binary(Binary::Add);
const SUBTRACT: Op = Op::Binary(Binary::Subtract);
const ONE: Op = Op::Push(Value::Int(1));

impl Lowering<'_> {
    pub(super) fn call_standard(&mut self, function: Standard, run: &Run, index: usize) -> Left {
        let constants = run.constants(index).unwrap_or_default();
        let operand = run.first_operand(index).and_then(|op| self.type_of(op));
        let ops: &[Op] = match (function, operand) {
            (Standard::VisitedCount, _) => {
                self.visits_of(&constants);
                return Left::Int;
            }
            (Standard::Visited, _) => {
                self.visits_of(&constants);
                &[Op::Push(Value::Int(0)), Op::Binary(Binary::Greater)]
            }
            (Standard::HasAnyContent, _) => {
                self.has_content(&constants);
                &[]
            }
            (Standard::Dice, _) => return self.dice(&constants),
            (Standard::RandomRange | Standard::RandomRangeFloat, _) => {
                return self.random_range(&constants);
            }
            (Standard::Random, _) => &[Op::DrawFraction],
            (Standard::Min, _) => &[Op::Binary(Binary::Min)],
            (Standard::Max, _) => &[Op::Binary(Binary::Max)],
            (Standard::Round, _) => &[Op::Unary(Unary::Round), TO_INT],
            (Standard::Floor, _) => &[FLOOR, TO_INT],
            (Standard::Ceil, _) => &[CEILING, TO_INT],
            (Standard::Inc, _) => &[FLOOR, ONE, ADD, TO_INT],
            (Standard::Dec, _) => &[CEILING, ONE, SUBTRACT, TO_INT],
            (Standard::Int, _) => &[TO_INT],
            (Standard::Decimal, _) => &[Op::Duplicate, TO_INT, SUBTRACT],
            (Standard::String, Some(Type::String))
            | (Standard::Number, Some(Type::Number))
            | (Standard::Bool, Some(Type::Bool)) => &[],
            (Standard::Number, Some(Type::Bool)) => &[Op::Unary(Unary::ToFloat)],
            (Standard::Bool, Some(Type::Number)) => &[Op::Unary(Unary::Truth)],
            (Standard::String | Standard::FormatInvariant, _) => &[Native::String.op()],
            (Standard::Number, _) => &[Native::Number.op()],
            (Standard::Bool, _) => &[Native::Bool.op()],
            (Standard::RoundPlaces, _) => &[Native::RoundPlaces.op()],
            (Standard::Format, _) => &[Native::Format.op()],
        };
        self.out.emit_all(ops.iter().copied());
        match ops.last() {
            Some(&TO_INT) => Left::Int,
            _ => Left::Other,
        }
    }

    /// The type of the value that an instruction pushes, where it is plain to see.
    fn type_of(&self, op: &yarn::Op) -> Option<Type> {
        use crate::language::yarn::library::Family;
        match op {
            yarn::Op::Push(value) => Some(value.plain_type()),
            yarn::Op::Load(name) => Some(self.variables[&**name].1),
            yarn::Op::Apply(_, operator) if !operator.is_arithmetic() => Some(Type::Bool),
            yarn::Op::Apply(Family::String, _) => Some(Type::String),
            yarn::Op::Apply(..) => Some(Type::Number),
            yarn::Op::CallStandard(function) => Some(function.returns()),
            yarn::Op::CallGame { name, .. } => self.result_of(name),
            _ => None,
        }
    }

    fn visits_of(&mut self, name: &[&yarn::Value]) {
        // The story doesn't see the counters that only assertions asked for.
        let is_counted = |this: &Self, node: NodeId| {
            this.visits[node].is_some()
                && (this.in_assertion || this.nodes[node].visit_counter.is_some())
        };
        self.ask_about_node(name, Value::Int(0), is_counted, |this, node| {
            this.out.emit_all(this.visits[node].map(Op::Load));
        });
    }

    fn has_content(&mut self, name: &[&yarn::Value]) {
        let answer = |this: &mut Self, node: NodeId| {
            let op = match this.nodes[node].kind {
                NodeKind::Group => {
                    Op::Call(FrameKind::Function, this.label_of(Part::HasContent(node)))
                }
                _ => Op::Push(Value::Bool(true)),
            };
            this.out.emit(op);
        };
        self.ask_about_node(name, Value::Bool(false), |_, _| true, answer);
    }

    /// Pushes what `answer` does for a node that `applies`, or else `otherwise`. A name that isn't
    /// a constant is on the stack.
    fn ask_about_node(
        &mut self,
        name: &[&yarn::Value],
        otherwise: Value,
        applies: impl Fn(&Self, NodeId) -> bool,
        answer: impl Fn(&mut Self, NodeId),
    ) {
        if let [yarn::Value::String(name)] = name {
            return match self.ids.get(&**name) {
                Some(&node) if applies(self, node) => answer(self, node),
                _ => self.out.emit(Op::Push(otherwise)),
            };
        }
        let nodes = (0..self.nodes.len()).filter(|&node| applies(self, node));
        let cases = self.named(nodes.collect::<Vec<_>>());
        let answered = self.out.label();
        self.switch(Construct::Case, cases, |this, node| {
            answer(this, node);
            this.out.emit(Op::Jump(answered));
        });
        self.out.emit_all([Op::Pop, Op::Push(otherwise)]);
        self.out.bind(answered);
    }

    fn dice(&mut self, constants: &[&yarn::Value]) -> Left {
        if let Some([sides @ 1..=i32::MAX]) = small_ints(constants) {
            self.out
                .emit_all([ONE, Op::Push(Value::Int(sides)), Op::Random]);
            return Left::Int;
        }
        let [sides] = self.keep_operands(constants);
        self.draw(&[ONE], &[sides, Op::Unary(Unary::ToNearestInt)]);
        Left::Int
    }

    fn random_range(&mut self, constants: &[&yarn::Value]) -> Left {
        if let Some(bounds) = small_ints::<2>(constants).filter(|[low, high]| low <= high) {
            self.out
                .emit_all(bounds.map(|bound| Op::Push(Value::Int(bound))));
            self.out.emit(Op::Random);
            return Left::Int;
        }
        let [low, high] = self.keep_operands(constants);
        // The lower bound's fraction is added to the draw.
        self.out.emit_all([low, low, TO_INT, SUBTRACT]);
        self.draw(&[low, TO_INT], &[high, TO_INT]);
        self.out.emit(ADD);
        Left::Other
    }

    /// Takes the operands off the stack, and gives an instruction for each that pushes it again.
    fn keep_operands<const N: usize>(&mut self, constants: &[&yarn::Value]) -> [Op; N] {
        if constants.len() == N {
            return std::array::from_fn(|index| Op::Push(self.value(constants[index])));
        }
        let add_slot = |_| {
            self.out
                .add_slot("the bound of a draw", SlotKind::Hidden, Value::float(0.0))
        };
        let slots: [_; N] = std::array::from_fn(add_slot);
        self.out.emit_all(slots.into_iter().rev().map(Op::Store));
        slots.map(Op::Load)
    }

    /// Draws between two `Int`s. As in .NET, a range that is only just empty gives its low end.
    fn draw(&mut self, low: &[Op], high: &[Op]) {
        let ready = self.out.label();
        let is_not_just_empty = [
            ONE,
            SUBTRACT,
            Op::Binary(Binary::NotEqual),
            Op::JumpIf(ready),
        ];
        let ops = [
            low,
            high,
            &[Op::Duplicate],
            low,
            &is_not_just_empty,
            &[Op::Pop],
            low,
        ];
        self.out.emit_all(ops.concat());
        self.out.bind(ready);
        self.out.emit(Op::Random);
    }
}

/// The constants, if there are so many and all are whole and far from overflowing.
fn small_ints<const N: usize>(constants: &[&yarn::Value]) -> Option<[i32; N]> {
    let small = |value: &&yarn::Value| match **value {
        yarn::Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e7 => {
            Some(number as i32)
        }
        _ => None,
    };
    let numbers: Vec<i32> = constants.iter().map(small).collect::<Option<_>>()?;
    numbers.try_into().ok()
}
