//! How far a state is from making a condition come out as wanted.

use crate::machine::{Binary, Machine, Unary, Value, Variable, truth};
use crate::verify::analysis::Term;

/// One unmet comparison weighs this much however near it is, so that meeting it always pays.
const UNMET: f64 = 1.0;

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
        _ => match evaluate(term, machine).and_then(|value| truth(value, &machine.heap).ok()) {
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
        let value = evaluate(term, machine)?;
        return size(value, machine).map(f64::abs);
    };
    let (left, right) = (
        evaluate(&operands.0, machine)?,
        evaluate(&operands.1, machine)?,
    );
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

fn evaluate(term: &Term, machine: &mut Machine) -> Option<Value> {
    machine.heap.work += 3;
    match term {
        Term::Known(value) => Some(*value).filter(|value| !value.is_abstract()),
        Term::Read(Variable::Slot(slot)) => Some(machine.slots.get(*slot)),
        Term::Read(Variable::Temp(..)) | Term::Copy(_) => None,
        Term::Unary(op, operand) => op
            .apply(evaluate(operand, machine)?, &mut machine.heap)
            .ok(),
        Term::Binary(op, operands) => {
            let (left, right) = (
                evaluate(&operands.0, machine)?,
                evaluate(&operands.1, machine)?,
            );
            op.apply(left, right, &mut machine.heap).ok()
        }
    }
}
