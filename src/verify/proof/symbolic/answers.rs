//! Lets the game answer so that a loop is left.
//!
//! A function of the game may give any of its results at each call, as a draw may. Sets of states can't
//! pick among values of any type, so this tries two fixed ways of answering, by constant propagation.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Link};
use crate::machine::{Domain, Heap, Op, Pc, Program, Type, Unary, Value, components};
use crate::verify::analysis::automaton::*;
use crate::verify::analysis::{AbstractValues, Facts, Operation};

/// The locations that are sure to hold what came of the answers.
type Constants = BTreeMap<LocationId, Value>;

struct Answering<'a> {
    program: &'a Program,
    automaton: &'a Automaton,
    abstracts: AbstractValues,
    heap: Heap,
    /// The game gives its greatest result, or 1. Otherwise its least, or 0.
    is_high: bool,
}

/// The links that are left from the heads on, if the game answers in the better of the two ways.
pub fn with_helpful_game(
    program: &Program,
    facts: &Facts,
    automaton: &Automaton,
    graph: Graph,
    heads: &[Node],
) -> Graph {
    let asks_game = |link: &Link| matches!(*automaton.action(link.action), Action::Draw(pc, ..) if matches!(program.op(pc), Op::External(_)));
    if !graph.links.iter().any(asks_game) {
        return graph;
    }
    let mut answering = Answering {
        program,
        automaton,
        abstracts: facts.abstracts.fork(),
        heap: facts.heap.clone(),
        is_high: false,
    };
    let tries = [false, true].map(|is_high| {
        answering.is_high = is_high;
        answering.links(&graph, heads)
    });
    let in_cycles = |links: &Vec<Link>| {
        let component = components(graph.node_count(), links.iter().map(|it| (it.from, it.to)));
        links
            .iter()
            .filter(|it| component[it.from as usize] == component[it.to as usize])
            .count()
    };
    let best = tries.into_iter().min_by_key(in_cycles);
    Graph::new(graph.node_count(), &best.unwrap_or_default())
}

impl Answering<'_> {
    fn links(&mut self, graph: &Graph, heads: &[Node]) -> Vec<Link> {
        let mut known: FxHashMap<Node, Constants> =
            heads.iter().map(|&head| (head, Constants::new())).collect();
        let (mut waiting, mut links) = (heads.to_vec(), Vec::new());
        while let Some(node) = waiting.pop() {
            for &link in graph.out(node) {
                let Some(after) = self.after(link.action, known[&node].clone()) else {
                    continue;
                };
                links.push(link);
                let before = known.get(&link.to).map(Constants::len);
                let there = known.entry(link.to).or_insert_with(|| after.clone());
                there.retain(|id, value| after.get(id) == Some(value));
                waiting.extend((before != Some(there.len())).then_some(link.to));
            }
        }
        links.sort_unstable();
        links.dedup();
        links
    }

    /// `None` if the action can't be taken.
    fn after(&mut self, action: ActionId, mut constants: Constants) -> Option<Constants> {
        let written = match *self.automaton.action(action) {
            Action::Assume(condition, holds) => {
                let value = self.evaluate(condition, &constants);
                let outcome = value
                    .and_then(|it| self.apply(Operation::Unary(Unary::Truth), it, Value::Void));
                return (outcome != Some(Value::Bool(!holds))).then_some(constants);
            }
            Action::Assign(ref pairs) => pairs
                .iter()
                .map(|&(to, from)| (to, self.evaluate(from, &constants)))
                .collect(),
            Action::Draw(pc, result, _) => {
                vec![(self.automaton.drawn_into(result), self.answer(pc))]
            }
            Action::GameSets | Action::Return(_) | Action::Summary(_) => {
                return Some(Constants::new());
            }
            Action::Nothing
            | Action::Answer(..)
            | Action::Turn(_)
            | Action::Regain
            | Action::Call => Vec::new(),
        };
        for (id, value) in written {
            // An empty list takes on origins where it is stored.
            match value.filter(|it| !it.is_abstract() && it.kind() != Type::List) {
                Some(value) => constants.insert(id, value),
                None => constants.remove(&id),
            };
        }
        Some(constants)
    }

    /// `None` unless it depends on an answer.
    fn evaluate(&mut self, id: ExprId, constants: &Constants) -> Option<Value> {
        match self.automaton.expr(id).form {
            Form::Known => None,
            Form::Read(location) => constants.get(&location).copied(),
            Form::Apply(operation, left, right) => {
                let (a, b) = (
                    self.evaluate(left, constants),
                    self.evaluate(right, constants),
                );
                a.or(b)?;
                let all = |id| self.automaton.expr(id).value;
                self.apply(operation, a.unwrap_or(all(left)), b.unwrap_or(all(right)))
            }
        }
    }

    /// An answer that makes the story fail is no way out.
    fn apply(&mut self, operation: Operation, a: Value, b: Value) -> Option<Value> {
        let (result, may_fail) = self.abstracts.apply(operation, a, b, &mut self.heap);
        result.filter(|_| !may_fail)
    }

    fn answer(&self, pc: Pc) -> Option<Value> {
        let (program, is_high) = (self.program, self.is_high);
        let Op::External(id) = program.op(pc) else {
            return None;
        };
        let value = match (
            program.game.results.get(&id).unwrap_or(&Domain::Anything),
            program.externals[id as usize].returns,
        ) {
            (Domain::OneOf(values), _) => {
                *if is_high {
                    values.last()
                } else {
                    values.first()
                }?
            }
            (&Domain::Ints(low, high), _) => Value::Int(if is_high { high } else { low }),
            (&Domain::Floats(low, high), _) => Value::float(if is_high { high } else { low }),
            (Domain::Anything, Some(Type::Bool)) => Value::Bool(is_high),
            (Domain::Anything, None | Some(Type::Float)) => Value::Int(is_high.into()),
            (Domain::Anything, Some(_)) => return None,
        };
        Some(program.adopt(value))
    }
}
