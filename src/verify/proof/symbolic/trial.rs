//! Tries a path of the abstraction on exact values, to learn why it can't be played, or how.

use std::collections::BTreeSet;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::kind::code;
use super::layout::Layout;
use super::usage::Usage;
use crate::machine::{Heap, List, Op, Value, truth};
use crate::verify::Step;
use crate::verify::analysis::automaton::*;

#[derive(Default)]
pub struct Verdict {
    pub steps: Vec<Step>,
    /// For each assumption that failed, the locations behind it that aren't followed.
    pub culprits: Vec<BTreeSet<LocationId>>,
}

/// A value, if it can be told, and the locations that it came from which aren't followed.
#[derive(Clone, Default)]
struct Traced {
    value: Option<Value>,
    origins: Rc<BTreeSet<LocationId>>,
}

struct Trial<'a> {
    usage: &'a Usage<'a>,
    layout: &'a Layout,
    heap: &'a mut Heap,
    held: FxHashMap<LocationId, Traced>,
}

pub fn try_path(
    usage: &Usage,
    layout: &Layout,
    heap: &mut Heap,
    path: &[(ActionId, Option<FixedBitSet>)],
) -> Verdict {
    let (automaton, mut verdict) = (usage.automaton, Verdict::default());
    let mut trial = Trial {
        usage,
        layout,
        heap,
        held: FxHashMap::default(),
    };
    for (action, state) in path {
        match *automaton.action(*action) {
            Action::Assume(condition, holds) => {
                let traced = trial.evaluate(condition);
                let outcome = traced.value.and_then(|value| truth(value, trial.heap).ok());
                if outcome != Some(holds) && !traced.origins.is_empty() {
                    verdict.culprits.push(BTreeSet::clone(&traced.origins));
                }
            }
            Action::Assign(ref pairs) => {
                let values: Vec<_> = pairs
                    .iter()
                    .map(|&(to, from)| (to, trial.evaluate(from)))
                    .collect();
                trial.held.extend(values);
            }
            Action::Draw(at, result, draw) => {
                let (traced, answer) = trial.draw(result, draw, state.as_ref());
                trial.held.insert(automaton.drawn_into(result), traced);
                let is_asked = !matches!(usage.program.op(at), Op::HasControl(_));
                verdict.steps.extend(
                    answer
                        .filter(|_| is_asked)
                        .map(|answer| Step { at, answer }),
                );
            }
            Action::Answer(at, answer) | Action::Turn(Some((at, answer))) => {
                verdict.steps.push(Step { at, answer });
            }
            _ => {}
        }
    }
    verdict
}

impl Trial<'_> {
    fn evaluate(&mut self, id: ExprId) -> Traced {
        let expr = self.usage.automaton.expr(id);
        match expr.form {
            Form::Known => Traced {
                value: Some(expr.value).filter(|value| !value.is_abstract()),
                ..Traced::default()
            },
            Form::Read(location) => self.read(location),
            Form::Apply(operation, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                let operands = left.value.zip(right.value);
                Traced {
                    value: operands.and_then(|(a, b)| operation.exactly(a, b, self.heap).ok()),
                    origins: match right.origins.is_empty() {
                        true => left.origins,
                        false => Rc::new(&*left.origins | &*right.origins),
                    },
                }
            }
        }
    }

    fn read(&self, id: LocationId) -> Traced {
        let location = self.usage.automaton.locations[id as usize];
        let mut traced = self.held.get(&id).cloned().unwrap_or(Traced {
            value: match location {
                Location::Slot(slot) => Some(self.usage.program.slots[slot as usize].initial),
                Location::Offered => Some(Value::Int(0)),
                _ => None,
            },
            ..Traced::default()
        });
        if !self.layout.fields.contains_key(&id) {
            // A temp is of no use without what it was copied from, but a variable may be.
            if matches!(location, Location::Slot(_)) {
                traced.origins = Rc::default();
            }
            Rc::make_mut(&mut traced.origins).insert(id);
        }
        traced
    }

    /// What the abstraction drew if it follows the draw, and otherwise the first that can come up.
    fn draw(
        &mut self,
        result: ExprId,
        draw: Draw,
        state: Option<&FixedBitSet>,
    ) -> (Traced, Option<Value>) {
        let automaton = self.usage.automaton;
        let chosen = self
            .layout
            .fields
            .get(&automaton.drawn_into(result))
            .zip(state);
        let number = chosen.map(|(field, state)| field.number_in(state));
        match draw {
            Draw::Between(low, high) => {
                let (low, high) = (self.evaluate(low), self.evaluate(high));
                let bounds = low.value.and_then(code).zip(high.value.and_then(code));
                let number = match bounds {
                    Some((low, high)) => Some(number.unwrap_or(low).min(high).max(low)),
                    None => number,
                };
                let value = number.map(|number| Value::Int(number as i32));
                let origins = Rc::new(&*low.origins | &*high.origins);
                (Traced { value, origins }, value)
            }
            Draw::Item(list) => {
                let list = self.evaluate(list);
                let Some(Value::List(id)) = list.value else {
                    return (
                        Traced {
                            value: None,
                            ..list
                        },
                        None,
                    );
                };
                let items = &self.heap.list(id).items;
                let is_chosen = |item: &&u32| {
                    chosen.is_some_and(|(field, state)| {
                        field.items.get(item).is_some_and(|&bit| state[bit])
                    })
                };
                let item = items.iter().find(is_chosen).or(items.first()).copied();
                let value = Some(self.heap.add_list(List::of(item)));
                (
                    Traced { value, ..list },
                    item.map(|item| Value::Int(item as i32)),
                )
            }
            Draw::Shuffle(..) | Draw::Any => {
                let set = self.usage.facts.abstracts.get(automaton.expr(result).value);
                let listed = set
                    .exact
                    .iter()
                    .find(|&&one| number.is_none() || code(one) == number);
                let number = number.or(set.ints.map(|(low, high)| 0.clamp(low, high).into()));
                let number =
                    number.map(|number| self.usage.program.adopt(Value::Int(number as i32)));
                let value = listed.copied().or(number);
                (
                    Traced {
                        value,
                        ..Traced::default()
                    },
                    value,
                )
            }
        }
    }
}
