//! `x - x mod c` is a multiple of `c`, which ranges alone don't show.
//!
//! Stories spell out numbers that way, mostly with the remainder in a temp. See Miné, "Symbolic
//! methods to enhance the precision of numerical abstract domains" (2006).

use super::AbstractInterpreter;
use crate::machine::{Binary, Value, Variable};
use crate::verify::analysis::{AbstractValue, Term};

/// A variable that holds `of mod divisor`, while neither has changed.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub held_in: Variable,
    pub of: Variable,
    divisor: i32,
}

fn as_remainder(term: &Term) -> Option<(Variable, i32)> {
    match term {
        Term::Binary(Binary::Remainder, operands) => match **operands {
            (Term::Read(of), Term::Known(Value::Int(divisor @ 1..))) => Some((of, divisor)),
            _ => None,
        },
        _ => None,
    }
}

impl AbstractInterpreter<'_> {
    /// The value on top of the stack is being stored in a variable, which has been released.
    pub(super) fn note_remainder(&mut self, held_in: Variable) {
        if let Some((of, divisor)) = self
            .path
            .shadows
            .last()
            .and_then(|top| as_remainder(&top.term))
        {
            self.path.remainder = Some(Remainder {
                held_in,
                of,
                divisor,
            });
        }
    }

    /// The values of a term, if it rounds whole numbers so. `numbers` are those of its first operand.
    pub(super) fn rounded(&mut self, term: &Term, numbers: Value) -> Option<Value> {
        let Term::Binary(Binary::Subtract, operands) = term else {
            return None;
        };
        let held = self
            .path
            .remainder
            .filter(|it| operands.1 == Term::Read(it.held_in));
        let (of, divisor) = held
            .map(|it| (it.of, it.divisor))
            .or(as_remainder(&operands.1))?;
        let set = self.abstracts.get(numbers);
        (set.only_ints() && operands.0 == Term::Read(of)).then_some(())?;
        let round = |number: i32| number - number % divisor;
        let bound = |end| {
            if [i32::MIN, i32::MAX].contains(&end) {
                end
            } else {
                round(end)
            }
        };
        let rounded = match set.ints {
            Some((low, high)) => AbstractValue::ints(bound(low), bound(high)),
            None => AbstractValue::of(
                set.exact
                    .iter()
                    .filter_map(|it| Some(Value::Int(round(it.number()? as i32)))),
            ),
        };
        self.abstracts.intern(rounded, &mut self.machine.heap)
    }
}
