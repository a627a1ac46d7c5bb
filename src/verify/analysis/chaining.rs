//! A flag says nothing of how near it is to changing, but the conditions under which it is set do.
//! See Ferguson and Korel, "The chaining approach for software test data generation" (1996).

use super::features::guards;
use super::{DependenceGraph, Guard, Term};
use crate::machine::{Binary, Event, Op, Pc, Slot, Unary, Value, Variable};
use crate::verify::tuning::*;

/// How some conditions have to come out for the flags that a guard reads to be as it needs them.
pub fn guards_of_flags(graph: &DependenceGraph, guard: Guard) -> Vec<Guard> {
    let mut flags = Vec::new();
    let forms = graph.facts.trace.conditions.get(&guard.pc);
    (forms.into_iter().flatten()).for_each(|term| add_flags(term, guard.holds, &mut flags));
    flags.sort_unstable();
    flags.dedup();
    let mut found = Vec::new();
    for (slot, wanted) in flags {
        let Value::Bool(initial) = graph.program.slots[slot as usize].initial else {
            continue;
        };
        let [change] = changes(graph, slot, !initial)[..] else {
            continue;
        };
        let mut nearest = guards(graph, Event::Landed(change)).into_iter();
        match wanted == initial {
            true => found.extend(nearest.next().map(|it| Guard {
                holds: !it.holds,
                ..it
            })),
            false => found.extend(nearest.take(GUARDS_OF_A_FLAG)),
        }
    }
    found
}

fn add_flags(term: &Term, holds: bool, flags: &mut Vec<(Slot, bool)>) {
    match term {
        Term::Read(Variable::Slot(slot)) => flags.push((*slot, holds)),
        Term::Unary(Unary::Truth, operand) => add_flags(operand, holds, flags),
        Term::Unary(Unary::Not, operand) => add_flags(operand, !holds, flags),
        Term::Binary(Binary::And | Binary::Or, operands) => {
            add_flags(&operands.0, holds, flags);
            add_flags(&operands.1, holds, flags);
        }
        Term::Binary(op @ (Binary::Equal | Binary::NotEqual), operands) => {
            if let Term::Known(Value::Bool(other)) = operands.1 {
                add_flags(
                    &operands.0,
                    (holds == other) == (*op == Binary::Equal),
                    flags,
                );
            }
        }
        _ => {}
    }
}

/// The instructions that set a flag to this.
fn changes(graph: &DependenceGraph, slot: Slot, to: bool) -> Vec<Pc> {
    let program = graph.program;
    let sets = |&pc: &Pc| pc > 0 && program.op(pc - 1) == Op::Push(Value::Bool(to));
    let writes = graph.facts.trace.writes.iter().filter(|it| it.1 == slot);
    writes.map(|it| it.0).filter(sets).collect()
}
