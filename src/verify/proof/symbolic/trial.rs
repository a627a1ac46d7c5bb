//! Tries a path of the abstraction on exact values, to learn why it can't be played, or how.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::kind::code;
use super::layout::Layout;
use super::prices::Price;
use super::sets::Bit;
use super::usage::Usage;
use crate::machine::{Binary, Heap, List, Op, Value, truth};
use crate::verify::Step;
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;
use crate::verify::tuning::*;

type Chain = Rc<[LocationId]>;

#[derive(Default)]
pub struct Verdict {
    pub steps: Vec<Step>,
    /// Wherever the path needs other values than it has, the locations behind those that aren't followed.
    pub culprits: Vec<Vec<LocationId>>,
    /// For a temp among those, the temps and variables that its value had come by.
    pub chains: FxHashMap<LocationId, Chain>,
}

pub struct Trial<'a> {
    pub verdict: Verdict,
    usage: &'a Usage<'a>,
    layout: &'a Layout,
    heap: &'a mut Heap,
    held: FxHashMap<LocationId, Option<Value>>,
    chains: FxHashMap<LocationId, Chain>,
    /// The branches that each shuffle has used in its round.
    rounds: FxHashMap<LocationId, Vec<i64>>,
}

impl<'a> Trial<'a> {
    pub fn new(usage: &'a Usage<'a>, layout: &'a Layout, heap: &'a mut Heap) -> Self {
        Self {
            usage,
            layout,
            heap,
            held: FxHashMap::default(),
            chains: FxHashMap::default(),
            rounds: FxHashMap::default(),
            verdict: Verdict::default(),
        }
    }

    /// Whether it is no assumption, or one that holds.
    pub fn allows(&mut self, action: ActionId) -> bool {
        let Action::Assume(condition, holds) = *self.usage.automaton.action(action) else {
            return true;
        };
        self.holds(condition) == Some(holds)
    }

    fn holds(&mut self, condition: ExprId) -> Option<bool> {
        truth(self.evaluate(condition)?, self.heap).ok()
    }

    /// `state` is that of the abstraction after the action, if it follows that.
    pub fn take(&mut self, action: ActionId, state: Option<&FixedBitSet>) {
        let (usage, automaton) = (self.usage, self.usage.automaton);
        match *automaton.action(action) {
            Action::Assume(condition, _) if !self.allows(action) => self.blame(&[condition]),
            Action::Assign(ref pairs) => {
                let values: Vec<_> = pairs.iter().map(|pair| self.evaluate(pair.1)).collect();
                for (&(to, from), value) in pairs.iter().zip(values) {
                    self.hold(to, value, &[from], state);
                }
            }
            Action::Draw(at, result, draw) => {
                let (value, answer) = self.draw(result, draw, state);
                self.hold(automaton.drawn_into(result), value, &draw.operands(), state);
                let is_asked = !matches!(usage.program.op(at), Op::HasControl(_));
                let step = answer
                    .filter(|_| is_asked)
                    .map(|answer| Step { at, answer });
                self.verdict.steps.extend(step);
            }
            Action::Answer(at, answer) | Action::Turn(Some((at, answer))) => {
                self.verdict.steps.push(Step { at, answer });
            }
            ref action if state.is_some() => {
                for &id in self
                    .layout
                    .fields
                    .keys()
                    .filter(|&&id| usage.forgets(action, id))
                {
                    self.hold(id, self.read(id), &[], state);
                }
            }
            _ => {}
        }
    }

    fn blame(&mut self, exprs: &[ExprId]) {
        let mut culprits = Vec::from_iter(exprs.iter().flat_map(|&expr| self.reasons(expr)));
        // The sets may not have made as much of those.
        if culprits.is_empty() {
            culprits.extend(exprs.iter().flat_map(|&expr| self.unfollowed(expr)));
        }
        let chains = culprits
            .iter()
            .filter_map(|id| Some((*id, self.chains.get(id)?.clone())));
        self.verdict.chains.extend(chains);
        (self.verdict.culprits).extend((!culprits.is_empty()).then_some(culprits));
    }

    fn unfollowed(&self, expr: ExprId) -> Vec<LocationId> {
        let mut reads = Vec::new();
        self.usage.automaton.for_each_read(expr, &mut |id| {
            reads.extend((!self.layout.fields.contains_key(&id)).then_some(id))
        });
        reads
    }

    /// Enough of those to account for the value. Of two operands that each settle it, the cheaper serves.
    fn reasons(&mut self, expr: ExprId) -> Vec<LocationId> {
        let Form::Apply(operation, left, right) = self.usage.automaton.expr(expr).form else {
            return self.unfollowed(expr);
        };
        let settle = [[left, right], [right, left]].map(|pair| self.settles(operation, pair));
        let [left, right] = [left, right].map(|operand| self.reasons(operand));
        let price = |ids: &[LocationId]| {
            let prices = ids.iter().map(|&id| self.usage.prices.own(id));
            (prices.max(), ids.len())
        };
        match settle {
            [true, true] if price(&right) < price(&left) => right,
            [true, _] => left,
            [_, true] => right,
            _ => [left, right].concat(),
        }
    }

    /// Whether the value of one operand gives the result, whatever the other is.
    fn settles(&mut self, operation: Operation, [one, other]: [ExprId; 2]) -> bool {
        match operation {
            Operation::Binary(op @ (Binary::And | Binary::Or)) => {
                self.holds(one) == Some(op == Binary::Or)
            }
            Operation::Binary(Binary::Equal | Binary::NotEqual)
                if self.usage.kind(one).is_mixed() =>
            {
                let others =
                    (self.usage.facts.abstracts).get(self.usage.automaton.expr(other).value);
                let Some(one) = self.evaluate(one).filter(|_| others.is_listed()) else {
                    return false;
                };
                let mut results = others
                    .exact
                    .iter()
                    .map(|&it| operation.exactly(one, it, self.heap).ok());
                results
                    .next()
                    .is_some_and(|first| results.all(|it| it == first))
            }
            _ => false,
        }
    }

    /// The bits of each followed value that an action stores.
    pub fn written(&mut self, action: ActionId) -> Vec<Vec<(Bit, bool)>> {
        let Action::Assign(pairs) = self.usage.automaton.action(action) else {
            return Vec::new();
        };
        let bits = |&(to, from): &(LocationId, ExprId)| {
            let (field, value) = (self.layout.fields.get(&to)?, self.evaluate(from)?);
            Some(field.bits_of(value, &self.usage.needs[to as usize], self.heap))
        };
        pairs.iter().filter_map(bits).collect()
    }

    /// Where the abstraction needs another value than came of `sources`, this goes on with that. So it
    /// also finds what is amiss nearer to the target.
    fn hold(
        &mut self,
        id: LocationId,
        mut value: Option<Value>,
        sources: &[ExprId],
        state: Option<&FixedBitSet>,
    ) {
        if let Some((field, state)) = self.layout.fields.get(&id).zip(state) {
            let bits = value.map(|it| field.bits_of(it, &self.usage.needs[id as usize], self.heap));
            if bits.is_none_or(|bits| bits.iter().any(|&(bit, is_set)| state[bit] != is_set)) {
                self.blame(sources);
                let items = field.items.iter().filter(|it| state[*it.1]).map(|it| *it.0);
                value = match value {
                    Some(Value::List(_)) => Some(self.heap.add_list(List::of(items))),
                    Some(Value::Bool(_)) => Some(Value::Bool(field.number_in(state) != 0)),
                    Some(Value::Int(_)) => Some(Value::Int(field.number_in(state) as i32)),
                    Some(Value::Float(_)) => Some(Value::float(field.number_in(state) as f32)),
                    _ => None,
                };
            }
        }
        self.held.insert(id, value);
        if id as usize >= self.usage.program.slots.len() {
            self.chains.insert(id, self.chain(sources));
        }
    }

    fn chain(&self, sources: &[ExprId]) -> Chain {
        let mut chain = Vec::new();
        for read in sources.iter().flat_map(|&expr| self.unfollowed(expr)) {
            let earlier = self.chains.get(&read).into_iter().flat_map(|it| it.iter());
            for &id in [&read].into_iter().chain(earlier) {
                let is_cheap = self.usage.prices.own(id) == Price::Usual;
                chain.extend(
                    (is_cheap && chain.len() < MAX_CHAIN && !chain.contains(&id)).then_some(id),
                );
            }
        }
        chain.into()
    }

    /// `None` if the value can't be told.
    fn evaluate(&mut self, id: ExprId) -> Option<Value> {
        let expr = self.usage.automaton.expr(id);
        match expr.form {
            Form::Known => Some(expr.value).filter(|value| !value.is_abstract()),
            Form::Read(location) => self.read(location),
            Form::Apply(operation, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                operation.exactly(left, right, self.heap).ok()
            }
        }
    }

    fn read(&self, id: LocationId) -> Option<Value> {
        let initial = || match self.usage.automaton.locations[id as usize] {
            Location::Slot(slot) => Some(self.usage.program.slots[slot as usize].initial),
            Location::Offered => Some(Value::Int(0)),
            _ => None,
        };
        self.held.get(&id).copied().unwrap_or_else(initial)
    }

    /// What the abstraction drew if it follows the draw, and otherwise the first that can come up.
    /// Also gives the answer that stands for it in a path.
    fn draw(
        &mut self,
        result: ExprId,
        draw: Draw,
        state: Option<&FixedBitSet>,
    ) -> (Option<Value>, Option<Value>) {
        let automaton = self.usage.automaton;
        let chosen = self
            .layout
            .fields
            .get(&automaton.drawn_into(result))
            .zip(state);
        let number = chosen.map(|(field, state)| field.number_in(state));
        match draw {
            Draw::Between(low, high) => {
                let [low, high] = [low, high].map(|end| self.evaluate(end).and_then(code));
                let number = match low.zip(high) {
                    Some((low, high)) => Some(number.unwrap_or(low).min(high).max(low)),
                    None => number,
                };
                let value = number.map(|number| Value::Int(number as i32));
                (value, value)
            }
            Draw::Item(list) => {
                let Some(Value::List(id)) = self.evaluate(list) else {
                    return (None, None);
                };
                let items = &self.heap.list(id).items;
                let is_chosen = |item: &&u32| {
                    chosen.is_some_and(|(field, state)| {
                        field.items.get(item).is_some_and(|&bit| state[bit])
                    })
                };
                let item = items.iter().find(is_chosen).or(items.first()).copied();
                (
                    Some(self.heap.add_list(List::of(item))),
                    item.map(|item| Value::Int(item as i32)),
                )
            }
            Draw::End(end, list) => {
                let list = self.evaluate(list);
                (list.and_then(|list| end.apply(list, self.heap).ok()), None)
            }
            Draw::Shuffle(round, branches)
                if !self.usage.needs[round as usize].items.is_empty() =>
            {
                let used = self.rounds.entry(round).or_default();
                if used.len() >= branches as usize {
                    used.clear();
                }
                let unused = (0..branches.into()).find(|it| !used.contains(it));
                let branch = number.or(unused).unwrap_or(0);
                if used.contains(&branch) && !self.layout.fields.contains_key(&round) {
                    self.verdict.culprits.push(vec![round]);
                }
                used.push(branch);
                let value = Some(Value::Int(branch as i32));
                (value, value)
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
                (value, value)
            }
        }
    }
}
