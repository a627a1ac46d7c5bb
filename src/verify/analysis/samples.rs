//! The values worth trying where there are too many to try them all: those around the constants
//! that a value goes on to meet.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DependenceGraph, Var};
use crate::machine::{Binary, Op, Pc, Slot, Type, Value};
use crate::verify::tuning::*;

#[derive(Default)]
pub struct Samples {
    /// For draws and calls to the game.
    by_instruction: FxHashMap<Pc, Vec<Value>>,
    by_variable: FxHashMap<Slot, Vec<Value>>,
}

impl Samples {
    pub fn new(graph: &DependenceGraph) -> Self {
        let (program, trace) = (graph.program, &graph.facts.trace);
        let mut links = Links::default();
        graph
            .all_reads()
            .iter()
            .for_each(|&(pc, var)| links.readers.entry(var).or_default().push(pc));
        trace
            .writes
            .iter()
            .for_each(|&(pc, var)| links.written.entry(pc).or_default().push(var));
        links
            .written
            .values_mut()
            .for_each(|vars| vars.sort_unstable());
        let asks = program
            .numbered_ops()
            .filter(|(_, op)| matches!(op, Op::Random | Op::DrawFraction | Op::External(_)));
        let readers = |slot| links.readers.get(&slot).cloned().unwrap_or_default();
        Self {
            by_instruction: asks
                .map(|(pc, _)| (pc, links.met(graph, vec![pc])))
                .collect(),
            by_variable: program
                .game
                .variables
                .keys()
                .map(|&slot| (slot, links.met(graph, readers(slot))))
                .collect(),
        }
    }

    pub fn at(&self, pc: Pc) -> &[Value] {
        self.by_instruction.get(&pc).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, slot: Slot) -> &[Value] {
        self.by_variable.get(&slot).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
struct Links {
    readers: FxHashMap<Var, Vec<Pc>>,
    written: FxHashMap<Pc, Vec<Var>>,
}

impl Links {
    fn met(&self, graph: &DependenceGraph, mut waiting: Vec<Pc>) -> Vec<Value> {
        let (mut compared, mut applied) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(source) = waiting.pop().filter(|_| seen.len() < MAX_STEPS_FOLLOWED) {
            for (user, operand) in graph
                .users(source)
                .into_iter()
                .filter(|&user| seen.insert(user))
            {
                let operands = graph.facts.trace.operands.get(&user);
                let others = operands
                    .map(|both| graph.facts.set(both[usize::from(1 - operand)]).exact)
                    .unwrap_or_default();
                match graph.program.op(user) {
                    Op::Binary(op)
                        if op.is_comparison() || matches!(op, Binary::Has | Binary::Hasnt) =>
                    {
                        compared.extend(others);
                        // Two of the game's variables are equal if one is given the value that the other starts with.
                        if graph.facts.takes_anything(user) {
                            let read = graph
                                .needs(user)
                                .flat_map(|source| graph.reads(source..source + 1));
                            let games = read
                                .filter(|read| graph.program.game.variables.contains_key(&read.1));
                            compared.extend(
                                games.map(|read| graph.program.slots[read.1 as usize].initial),
                            );
                        }
                    }
                    Op::Binary(Binary::And | Binary::Or) => {}
                    // A bound or a number that picks from a list isn't like the list that comes of it.
                    Op::Binary(Binary::ListFrom | Binary::ListUpTo | Binary::ListItem)
                        if operand == 1 => {}
                    Op::Binary(op) => {
                        applied.extend(
                            others
                                .first()
                                .and_then(|other| other.number())
                                .map(|number| (op, number)),
                        );
                        waiting.push(user);
                    }
                    Op::Unary(_) | Op::Random => waiting.push(user),
                    _ => {
                        let vars = self.written.get(&user).into_iter().flatten();
                        waiting.extend(vars.filter_map(|var| self.readers.get(var)).flatten());
                    }
                }
            }
        }
        // A fraction that it is offset by is likely to be one that it is expected to have.
        compared.extend(
            applied
                .iter()
                .filter(|applied| applied.1.fract() != 0.0)
                .map(|applied| Value::float(applied.1 as f32)),
        );
        compared.retain(|value| value.kind() != Type::Nothing);
        compared.sort_unstable();
        compared.dedup();
        compared.truncate(MAX_CONSTANTS);
        let mut distinct = FxHashSet::default();
        applied.retain(|&(op, by)| op != Binary::Remainder && distinct.insert((op, by.to_bits())));
        around(&compared, &applied)
    }
}

/// Each constant, its neighbours, and what would give it after one step of arithmetic.
fn around(constants: &[Value], applied: &[(Binary, f64)]) -> Vec<Value> {
    let mut values = constants.to_vec();
    for &constant in constants {
        let (Value::Int(_) | Value::Float(_), Some(number)) = (constant, constant.number()) else {
            continue;
        };
        let undone = applied
            .iter()
            .take(MAX_OPERATIONS_UNDONE)
            .filter_map(|&(op, by)| match op {
                Binary::Add => Some(number - by),
                Binary::Subtract => Some(number + by),
                Binary::Multiply => Some(number / by),
                Binary::Divide => Some(number * by),
                _ => None,
            });
        let near = [number]
            .into_iter()
            .chain(undone)
            .flat_map(|number| [number - 1.0, number, number + 1.0]);
        values.extend(
            near.filter(|number| number.is_finite())
                .map(|number| match constant {
                    Value::Int(_) => Value::Int(number as i32),
                    _ => Value::float(number as f32),
                }),
        );
    }
    values.sort_unstable();
    values.dedup();
    values
}
