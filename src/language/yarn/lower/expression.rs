//! Values, variables and operators.

use anyhow::Result;

use super::Lowering;
use crate::language::yarn::library::{Operator, Standard};
use crate::language::yarn::program::{self as yarn, Instruction};
use crate::machine::{Binary, Op, Unary, Value};

/// How the instruction that pops a value wants it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A number must be a float.
    Plain,
    /// A whole number may stay an `Int`. A search can cap a counter that is compared as it is.
    Compared,
    /// The nearest `Int`.
    Whole,
    /// A constant that is worked into the code instead of being pushed.
    Folded,
}

/// Instructions, and which of them use each other's values.
pub struct Run<'a> {
    code: &'a [Instruction],
    /// For each operator and call, the instructions that pushed its operands.
    operands: Vec<Vec<usize>>,
    forms: Vec<Form>,
}

impl<'a> Run<'a> {
    pub fn new(code: &'a [Instruction]) -> Self {
        let mut run = Self {
            code,
            operands: Vec::new(),
            forms: vec![Form::Plain; code.len()],
        };
        // What a statement pops stays at the bottom of this, where no operator reaches.
        let mut stack = Vec::new();
        for (index, instruction) in code.iter().enumerate() {
            let pops = match &instruction.op {
                yarn::Op::Apply(_, operator) => operator.operands(),
                yarn::Op::CallStandard(function) => function.parameters().len(),
                yarn::Op::CallGame { arguments, .. } => *arguments,
                _ => 0,
            };
            run.operands
                .push(stack.split_off(stack.len().saturating_sub(pops)));
            stack.push(index);
            let form = run.form_wanted_by(index);
            for &operand in &run.operands[index] {
                run.forms[operand] = form;
            }
        }
        run
    }

    fn form_wanted_by(&self, index: usize) -> Form {
        use Standard::*;
        match self.code[index].op {
            yarn::Op::Apply(_, Operator::Modulo) => Form::Whole,
            yarn::Op::Apply(_, operator) if !operator.is_arithmetic() => Form::Compared,
            yarn::Op::CallStandard(
                Visited | VisitedCount | HasAnyContent | Dice | RandomRange | RandomRangeFloat,
            ) if self.constants(index).is_some() => Form::Folded,
            _ => Form::Plain,
        }
    }

    /// The operands of an instruction, if all are constants of the types that it takes.
    pub fn constants(&self, index: usize) -> Option<Vec<&'a yarn::Value>> {
        let yarn::Op::CallStandard(function) = self.code[index].op else {
            return None;
        };
        let operands = self.operands[index].iter().zip(function.parameters());
        let constant = |(&operand, &wanted): (&usize, _)| match &self.code[operand].op {
            yarn::Op::Push(value) if wanted == Some(value.plain_type()) => Some(value),
            _ => None,
        };
        operands.map(constant).collect()
    }

    /// The instruction that pushed the first operand.
    pub fn first_operand(&self, index: usize) -> Option<&'a yarn::Op> {
        Some(&self.code[*self.operands[index].first()?].op)
    }
}

/// What an instruction has left on the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Left {
    Int,
    Other,
}

impl Lowering<'_> {
    pub(super) fn expression(&mut self, code: &[Instruction]) -> Result<()> {
        let run = Run::new(code);
        for (index, instruction) in code.iter().enumerate() {
            self.check_size()?;
            self.out.place = instruction.place;
            self.compute(&run, index);
        }
        Ok(())
    }

    /// Lowers an instruction that neither shows anything nor moves the flow.
    pub(super) fn compute(&mut self, run: &Run, index: usize) {
        let form = run.forms[index];
        let op = match &run.code[index].op {
            yarn::Op::Push(_) if form == Form::Folded => return,
            &yarn::Op::Push(yarn::Value::Number(number))
                if form == Form::Whole && number == f32::from(number as i16) =>
            {
                return self.out.emit(Op::Push(Value::Int(number as i32)));
            }
            yarn::Op::Push(value) => Op::Push(self.value(value)),
            yarn::Op::Load(name) => Op::Load(self.variables[&**name].0),
            yarn::Op::Store(name) => Op::Store(self.variables[&**name].0),
            yarn::Op::Discard => Op::Pop,
            yarn::Op::Apply(_, operator) => operation(*operator),
            yarn::Op::CallGame { name, arguments } => Op::External(self.external(name, *arguments)),
            yarn::Op::CallStandard(function) => {
                let left = self.call_standard(*function, run, index);
                return self.convert(left, form);
            }
            other => unreachable!("{other:?} is no part of an expression"),
        };
        self.out.emit(op);
        match op {
            Op::Binary(Binary::Remainder) => self.convert(Left::Int, form),
            _ => self.convert(Left::Other, form),
        }
    }

    fn convert(&mut self, left: Left, form: Form) {
        match (left, form) {
            (Left::Int, Form::Plain) => self.out.emit(Op::Unary(Unary::ToFloat)),
            (Left::Other, Form::Whole) => self.out.emit(Op::Unary(Unary::ToNearestInt)),
            _ => {}
        }
    }
}

fn operation(operator: Operator) -> Op {
    Op::Binary(match operator {
        Operator::UnaryMinus => return Op::Unary(Unary::Negate),
        Operator::Not => return Op::Unary(Unary::Not),
        Operator::EqualTo => Binary::Equal,
        Operator::NotEqualTo | Operator::Xor => Binary::NotEqual,
        Operator::LessThan => Binary::Less,
        Operator::LessThanOrEqualTo => Binary::LessOrEqual,
        Operator::GreaterThan => Binary::Greater,
        Operator::GreaterThanOrEqualTo => Binary::GreaterOrEqual,
        Operator::Add => Binary::Add,
        Operator::Minus => Binary::Subtract,
        Operator::Multiply => Binary::Multiply,
        Operator::Divide => Binary::Divide,
        Operator::Modulo => Binary::Remainder,
        Operator::And => Binary::And,
        Operator::Or => Binary::Or,
    })
}
