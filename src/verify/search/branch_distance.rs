//! Branch distance: how far a state is from making a condition come out as wanted.
//!
//! It only orders a search, so no result rests on it. See McMinn, "Search-based software test data
//! generation: a survey" (2004).

use crate::machine::{Binary, Machine, Unary, Value, Variable, truth};
use crate::verify::analysis::{Operation, Term, Valuation};
use crate::verify::tuning::*;

/// 0 if it comes out so, or if that depends on something that the state doesn't hold.
pub fn branch_distance(term: &Term, holds: bool, machine: &mut Machine) -> f64 {
    match term {
        Term::Unary(Unary::Truth, operand) => branch_distance(operand, holds, machine),
        Term::Unary(Unary::Not, operand) => branch_distance(operand, !holds, machine),
        Term::Binary(op @ (Binary::And | Binary::Or), operands) => {
            let (left, right) = (
                branch_distance(&operands.0, holds, machine),
                branch_distance(&operands.1, holds, machine),
            );
            if (*op == Binary::And) == holds {
                left + right
            } else {
                left.min(right)
            }
        }
        _ => match term
            .evaluate(machine)
            .and_then(|value| truth(value, &machine.heap).ok())
        {
            Some(outcome) if outcome != holds => {
                UNMET + nearness(distance(term, holds, machine).unwrap_or(1.0))
            }
            _ => 0.0,
        },
    }
}

/// Keeps one large distance from drowning out the others.
fn nearness(distance: f64) -> f64 {
    if distance.is_finite() {
        (1.0 + distance).ln() / 4.0
    } else {
        UNMET
    }
}

fn distance(term: &Term, holds: bool, machine: &mut Machine) -> Option<f64> {
    let Term::Binary(op, operands) = term else {
        let value = term.evaluate(machine)?;
        return match value {
            Value::List(id) => Some(machine.heap.list(id).items.len() as f64),
            _ => value.number().map(f64::abs),
        };
    };
    let (left, right) = (operands.0.evaluate(machine)?, operands.1.evaluate(machine)?);
    if let (Value::List(a), Value::List(b)) = (left, right) {
        let (a, b) = (machine.heap.list(a), machine.heap.list(b));
        let missing = b.items.iter().filter(|&&item| !a.has(item)).count();
        let extra = a.items.iter().filter(|&&item| !b.has(item)).count();
        match (op, holds) {
            (Binary::Has, true) | (Binary::Hasnt, false) => return Some(missing as f64),
            (Binary::Equal, true) | (Binary::NotEqual, false) => {
                return Some((missing + extra) as f64);
            }
            _ => {}
        }
    }
    op.is_comparison()
        .then(|| Some((size(left, machine)? - size(right, machine)?).abs()))?
}

fn size(value: Value, machine: &Machine) -> Option<f64> {
    match value {
        Value::List(id) => Some(
            machine
                .heap
                .catalog
                .span(machine.heap.list(id))
                .map_or(0, |span| span.1)
                .into(),
        ),
        _ => value.number(),
    }
}

impl Valuation for Machine<'_> {
    fn leaf(&mut self, leaf: &Term) -> Option<Value> {
        match *leaf {
            Term::Known(value) if !value.is_abstract() => Some(value),
            Term::Read(Variable::Slot(slot)) => Some(self.slots.get(slot)),
            _ => None,
        }
    }

    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Option<Value> {
        match operation {
            Operation::Unary(op) => op.apply(left, &mut self.heap).ok(),
            Operation::Binary(op) => op.apply(left, right, &mut self.heap).ok(),
        }
    }

    fn charge(&mut self) {
        self.heap.work += 3;
    }
}
