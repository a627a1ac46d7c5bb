//! Narrows the variables of a path to what a condition says about them.

use super::AbstractInterpreter;
use super::path::Shadow;
use crate::machine::{Unary, Value, Variable};
use crate::verify::analysis::abstract_value::Operation;
use crate::verify::analysis::{Term, Valuation};

impl AbstractInterpreter<'_> {
    /// Takes the value on top of the stack to count as `holds`. False if it can't.
    pub(super) fn assume_top(&mut self, holds: bool) -> bool {
        let top = self.path.shadows.len() - 1;
        let term = Term::Unary(Unary::Truth, Term::Copy(top).into());
        self.assume(&term, Value::Bool(holds)).is_some()
    }

    /// Takes a term to be one of `wanted`. `None` if it can't be.
    pub(super) fn assume(&mut self, term: &Term, wanted: Value) -> Option<()> {
        match term {
            Term::Known(_) => {}
            Term::Read(variable) => self.machine.write(*variable, wanted),
            Term::Copy(index) => {
                self.machine.control.stack[*index] = wanted;
                let term = self.path.shadows[*index].term.clone();
                let is_possible = match term {
                    Term::Read(_) => self.may_be(&term, wanted),
                    _ => true,
                };
                return is_possible.then(|| self.assume(&term, wanted))?;
            }
            Term::Unary(op, operand) => {
                self.assume_operand((Operation::Unary(*op), true), operand, Value::Void, wanted)?;
            }
            Term::Binary(op, operands) => {
                let right = operands.1.evaluate(self)?;
                let left = self.assume_operand(
                    (Operation::Binary(*op), true),
                    &operands.0,
                    right,
                    wanted,
                )?;
                self.assume_operand((Operation::Binary(*op), false), &operands.1, left, wanted)?;
            }
        }
        Some(())
    }

    fn may_be(&mut self, term: &Term, wanted: Value) -> bool {
        term.evaluate(self)
            .is_some_and(|value| self.abstracts.overlap(value, wanted, &self.machine.heap))
    }

    fn assume_operand(
        &mut self,
        role: (Operation, bool),
        operand: &Term,
        other: Value,
        wanted: Value,
    ) -> Option<Value> {
        let value = operand.evaluate(self)?;
        let narrowed =
            self.abstracts
                .narrow(role, [value, other, wanted], &mut self.machine.heap)?;
        if narrowed != value {
            self.assume(operand, narrowed)?;
        }
        Some(narrowed)
    }

    /// Cuts the terms on the stack loose from variables that are about to change or go.
    pub(super) fn release(&mut self, is_going: impl Fn(Variable) -> bool) {
        self.path
            .remainder
            .take_if(|it| is_going(it.held_in) || is_going(it.of));
        let machine = &self.machine;
        for Shadow { term, .. } in &mut self.path.shadows {
            let released = term.replace(&mut |leaf| match leaf {
                Term::Read(variable) if is_going(*variable) => {
                    machine.read(*variable).map(Term::Known)
                }
                _ => None,
            });
            if let Some(released) = released {
                *term = released;
            }
        }
    }
}

impl Valuation for AbstractInterpreter<'_> {
    fn leaf(&mut self, leaf: &Term) -> Option<Value> {
        match *leaf {
            Term::Known(value) => Some(value),
            Term::Read(variable) => self.machine.read(variable),
            Term::Copy(index) => Some(self.machine.control.stack[index]),
            _ => None,
        }
    }

    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Option<Value> {
        self.abstracts
            .apply(operation, left, right, &mut self.machine.heap)
            .0
    }

    fn charge(&mut self) {
        self.work += 2;
    }
}
