//! Works out an expression for all states at once.
//!
//! Where a result can't be told exactly it is vague, which allows any value. So an operator that
//! isn't handled here only costs precision.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::kind::{EXACT_FLOATS, Kind, code};
use super::layout::{Field, Layout};
use super::sets::{Bit, Set, Sets};
use super::usage::Usage;
use super::words::{Word, width};
use crate::machine::{Heap, ItemId, Unary, Value};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::{ExprId, Form, LocationId};
use crate::verify::tuning::*;

/// Items that are left out are never held.
pub type Items = BTreeMap<ItemId, Set>;

/// An expression's value in each state. Its [`Kind`] says whether `word` or `items` holds it.
#[derive(Clone)]
pub struct Encoded {
    pub word: Word,
    pub items: Items,
    /// The states in which the value is unknown.
    pub vague: Set,
    /// No playthrough comes here in a state outside this.
    pub fits: Set,
    /// Bounds that hold even where it is vague.
    pub at_least: Option<Word>,
    pub at_most: Option<Word>,
}

pub struct Encoder<'a> {
    pub usage: &'a Usage<'a>,
    pub layout: &'a Layout,
    pub sets: &'a Sets,
    pub heap: &'a mut Heap,
    known: FxHashMap<ExprId, Rc<Encoded>>,
}

impl<'a> Encoder<'a> {
    pub fn new(usage: &'a Usage, layout: &'a Layout, sets: &'a Sets, heap: &'a mut Heap) -> Self {
        Self {
            usage,
            layout,
            sets,
            heap,
            known: FxHashMap::default(),
        }
    }

    pub fn exact(&self, word: Word, items: Items) -> Encoded {
        Encoded {
            word,
            items,
            vague: self.sets.constant(false),
            fits: self.sets.constant(true),
            at_least: None,
            at_most: None,
        }
    }

    pub fn number(&self, word: Word) -> Encoded {
        self.exact(word, Items::new())
    }

    pub fn flag(&self, set: Set) -> Encoded {
        self.number(self.sets.flag(set))
    }

    pub fn list(&self, items: Items) -> Encoded {
        self.exact(self.sets.number(0), items)
    }

    pub fn unknown(&self) -> Encoded {
        Encoded {
            vague: self.sets.constant(true),
            ..self.list(Items::new())
        }
    }

    pub fn constant(&self, value: Value) -> Encoded {
        match (value, code(value)) {
            (Value::List(id), _) => {
                let items = self.heap.list(id).items.iter();
                self.list(
                    items
                        .map(|&item| (item, self.sets.constant(true)))
                        .collect(),
                )
            }
            (_, Some(code)) => self.number(self.sets.number(code)),
            _ => self.unknown(),
        }
    }

    pub fn encode(&mut self, id: ExprId) -> Rc<Encoded> {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let expr = self.usage.automaton.expr(id);
        let is_followed = self.layout.followed_exprs[id as usize];
        let encoded = Rc::new(match (expr.form, self.usage.kind(id)) {
            (Form::Read(location), _) if is_followed => self.read(location, id),
            // Such lists differ only in their origins.
            (_, Kind::List { must, may, .. }) if must == may && expr.value.is_abstract() => self
                .list(
                    must.iter()
                        .map(|&item| (item, self.sets.constant(true)))
                        .collect(),
                ),
            (Form::Apply(operation, left, right), _) if is_followed => {
                self.apply(operation, [left, right], id)
            }
            _ => self.constant(expr.value),
        });
        self.known.insert(id, encoded.clone());
        encoded
    }

    /// Whether an expression counts as true, as a flag.
    pub fn truth(&mut self, id: ExprId) -> Encoded {
        let value = self.encode(id);
        let holds = match self.usage.kind(id) {
            Kind::Number { .. } => Some(self.flag(self.sets.is_nonzero(&value.word))),
            Kind::List { .. } => Some(self.flag(self.sets.any(value.items.values().cloned()))),
            _ => self.tabulate(Operation::Unary(Unary::Truth), id, None),
        };
        self.inherit(holds.unwrap_or(self.unknown()), &[&value])
    }

    /// A result is vague where an operand is.
    pub fn inherit(&self, mut result: Encoded, operands: &[&Encoded]) -> Encoded {
        for operand in operands {
            result.vague = self.sets.or(&result.vague, &operand.vague);
            result.fits = self.sets.and(&result.fits, &operand.fits);
        }
        result
    }

    /// `bit` gives a bit before an edge, or after it.
    pub fn number_of(&self, field: &Field, bit: fn(&Sets, Bit) -> Set) -> Word {
        let mut digits = Vec::new();
        for (&place, &it) in &field.number {
            digits.resize(place, self.sets.constant(false));
            digits.push(bit(self.sets, it));
        }
        digits.extend((!field.is_signed).then(|| self.sets.constant(false)));
        Word(digits)
    }

    fn read(&self, location: LocationId, id: ExprId) -> Encoded {
        let (field, sets, kind) = (
            &self.layout.fields[&location],
            self.sets,
            self.usage.kind(id),
        );
        match (kind, kind.range()) {
            (Kind::List { must, may, is_item }, _) => {
                let is_in = |items: &[ItemId], item| items.binary_search(item).is_ok();
                let held = |item| match is_in(must, item) {
                    true => sets.constant(true),
                    false => sets.bit(field.items[item]),
                };
                let list = self.list(may.iter().map(|item| (*item, held(item))).collect());
                // The first analysis has shown which items it must and can't hold here.
                let known = field
                    .items
                    .iter()
                    .filter(|it| is_in(must, it.0) || !is_in(may, it.0));
                let known: Vec<_> = known.map(|(item, &bit)| (bit, is_in(must, item))).collect();
                let one = is_item.then(|| sets.exactly_one(list.items.values().rev()));
                Encoded {
                    fits: sets.all(one.into_iter().chain([sets.cube(&known)])),
                    ..list
                }
            }
            (Kind::Rank, _) => {
                let digits = field.rank.iter().map(|&bit| sets.bit(bit));
                self.number(Word(digits.chain([sets.constant(false)]).collect()))
            }
            (_, Some((low, high))) => {
                let needs = &self.usage.needs[location as usize];
                let ceiling = needs.ceiling.unwrap_or(high);
                let low = low.min(needs.ordered_from.unwrap_or(low));
                let mut value = self.number(self.number_of(field, Sets::bit));
                if let Some(bit) = field.is_vague.filter(|_| kind.is_partial()) {
                    value.vague = sets.bit(bit);
                }
                match (needs.period, needs.window) {
                    (Some(period), _) => self.confine(value, (0, period - 1)),
                    (_, Some((least, most))) => {
                        self.confine(value, (low.clamp(least, most), high.clamp(least, most)))
                    }
                    _ => self.confine(value, (low.min(ceiling), high.min(ceiling))),
                }
            }
            _ => self.unknown(),
        }
    }

    /// The first analysis has shown that a number lies in this range.
    fn confine(&self, mut value: Encoded, range: (i64, i64)) -> Encoded {
        let is_in = self
            .sets
            .or(&value.vague, &self.sets.within(&value.word, range));
        value.fits = self.sets.and(&value.fits, &is_in);
        value.word = value.word.cut(width(range.0, range.1));
        if let Some(sign) = value.word.0.last_mut().filter(|_| range.0 >= 0) {
            *sign = self.sets.constant(false);
        }
        value
    }

    fn apply(&mut self, operation: Operation, operands: [ExprId; 2], id: ExprId) -> Encoded {
        let is_unary = matches!(operation, Operation::Unary(_));
        let values = operands.map(|operand| self.encode(operand));
        let sets = self.sets;
        let result = sets.if_small(|| {
            let mut result = self.logic(operation, operands).or_else(|| {
                let right = Some(operands[1]).filter(|_| !is_unary);
                let direct = self.operate(operation, operands, [&values[0], &values[1]], id);
                let is_mixed = |&id: &ExprId| self.usage.kind(id).is_mixed();
                if direct.is_none() && !is_unary && operands.iter().any(is_mixed) {
                    // A placeholder such as "none" differs from each number, so the other side needn't be followed.
                    let cases = [self.all_cases(operands[0])?, self.all_cases(operands[1])?];
                    let fits = sets.and(&values[0].fits, &values[1].fits);
                    return Some(Encoded {
                        fits,
                        ..self.table(operation, &cases[0], &cases[1])?
                    });
                }
                let result = direct.or_else(|| self.tabulate(operation, operands[0], right))?;
                Some(self.inherit(
                    result,
                    &[&*values[0], &*values[1]][..2 - usize::from(is_unary)],
                ))
            })?;
            match (self.usage.kind(id), self.usage.kind(id).range()) {
                _ if self.usage.is_periodic(id) => Some(result),
                (kind, Some(range)) => {
                    if kind.is_partial() {
                        result.vague = sets.or(
                            &result.vague,
                            &sets.not(&sets.within(&result.word, EXACT_FLOATS)),
                        );
                    }
                    Some(self.confine(result, range))
                }
                (Kind::List { .. }, _) => Some(result),
                _ => None,
            }
        });
        result.unwrap_or(self.unknown())
    }

    /// Applies the exact operator to each pair of values, if there are few.
    fn tabulate(
        &mut self,
        operation: Operation,
        left: ExprId,
        right: Option<ExprId>,
    ) -> Option<Encoded> {
        let sets = self.sets;
        let lefts = self.cases(left)?;
        let rights = right.map_or(Some(vec![(Value::Void, sets.constant(true))]), |it| {
            self.cases(it)
        })?;
        self.table(operation, &lefts, &rights)
    }

    fn table(
        &mut self,
        operation: Operation,
        lefts: &[(Value, Set)],
        rights: &[(Value, Set)],
    ) -> Option<Encoded> {
        let sets = self.sets;
        (lefts.len() * rights.len() <= MAX_TABLE).then_some(())?;
        // By what the results are in bits.
        let mut outcomes: BTreeMap<(Option<i64>, Option<Vec<ItemId>>), Set> = BTreeMap::new();
        for (a, is_a) in lefts {
            for (b, is_b) in rights {
                let result = operation.exactly(*a, *b, self.heap).unwrap_or(Value::Void);
                let items = match result {
                    Value::List(id) => Some(self.heap.list(id).items.to_vec()),
                    _ => None,
                };
                let states = outcomes
                    .entry((code(result), items))
                    .or_insert(sets.constant(false));
                *states = sets.or(states, &sets.and(is_a, is_b));
            }
        }
        let (mut table, mut covered) = (self.list(Items::new()), sets.constant(false));
        for ((code, items), states) in outcomes {
            // Values that differ only in what the bits leave out can give different results.
            let is_known = code.is_some() || items.is_some();
            let unsure = if is_known {
                sets.and(&covered, &states)
            } else {
                states.clone()
            };
            table.vague = sets.or(&table.vague, &unsure);
            covered = sets.or(&covered, &states);
            table.word = sets.choose_word(&states, &sets.number(code.unwrap_or(0)), &table.word);
            for item in items.into_iter().flatten() {
                let held = table.items.entry(item).or_insert(sets.constant(false));
                *held = sets.or(held, &states);
            }
        }
        table.vague = sets.or(&table.vague, &sets.not(&covered));
        Some(table)
    }

    /// The same as [`cases`](Self::cases), but each value is also had wherever the expression is vague.
    fn all_cases(&mut self, id: ExprId) -> Option<Vec<(Value, Set)>> {
        let (expr, vague) = (self.usage.automaton.expr(id), self.encode(id).vague.clone());
        let set = self.usage.facts.abstracts.get(expr.value);
        set.is_listed().then_some(())?;
        let mut cases = if vague.is_all() {
            Vec::new()
        } else {
            self.cases(id)?
        };
        if !vague.is_empty() {
            cases.extend(set.exact.iter().map(|&value| (value, vague.clone())));
        }
        Some(cases)
    }

    /// Each value of an expression, with the states in which it has that value.
    fn cases(&mut self, id: ExprId) -> Option<Vec<(Value, Set)>> {
        let expr = self.usage.automaton.expr(id);
        if !expr.value.is_abstract() {
            return Some(vec![(expr.value, self.sets.constant(true))]);
        }
        let (set, value) = (self.usage.facts.abstracts.get(expr.value), self.encode(id));
        // Past its ceiling, a counter's bits aren't its value.
        let is_capped =
            matches!(expr.form, Form::Read(it) if self.usage.needs[it as usize].is_capped());
        (set.is_listed() && !value.vague.is_all() && !is_capped && !self.usage.is_periodic(id))
            .then_some(())?;
        let case = |&one: &Value| {
            let constant = self.constant(one);
            let states = match one {
                Value::List(_) => self.same_items(&value.items, &constant.items),
                _ => self.sets.equal(&value.word, &constant.word),
            };
            constant.vague.is_empty().then_some((one, states))
        };
        Some(set.exact.iter().filter_map(case).collect())
    }
}
