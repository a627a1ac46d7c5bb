//! What an edge does to the bits of a state, and which states it leads into a set from.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::encode::{Encoded, Encoder};
use super::kind::{EXACT_FLOATS, Kind};
use super::layout::Field;
use super::sets::{Bit, Set, Sets};
use super::tables::Operation;
use super::words::Word;
use crate::machine::{ItemId, SlotKind, Unary, Value};
use crate::verify::analysis::automaton::*;

pub struct Transition {
    pub guard: Set,
    /// The bits that it sets alike in every state.
    fixed: Vec<(Bit, bool)>,
    parts: Vec<Part>,
    /// The states in which each outcome that it allows can really come about.
    pub is_fair: Set,
}

/// Some bits that change, and how their new values relate to the old state.
struct Part {
    bits: Vec<Bit>,
    relation: Set,
}

pub struct Transitions<'a> {
    pub encoder: Encoder<'a>,
    known: FxHashMap<ActionId, Rc<Transition>>,
}

impl Transition {
    fn before(&self, sets: &Sets, set: &Set) -> Set {
        if set.is_empty() || self.parts.is_empty() && self.fixed.is_empty() {
            return sets.and(set, &self.guard);
        }
        // A part always allows some value, so one that the set doesn't ask about can be left out.
        let support = sets.support(set);
        let matters = |part: &&Part| part.bits.iter().any(|&bit| support.contains(bit));
        let parts: Vec<&Part> = self.parts.iter().filter(matters).collect();
        let mut before = match self.fixed.iter().any(|it| support.contains(it.0)) {
            true => sets.given(set, &self.fixed),
            false => set.clone(),
        };
        if !parts.is_empty() {
            before = sets.advanced(&before, &written(parts.iter().copied()));
        }
        for part in parts {
            before = sets.for_some_next(&sets.and(&before, &part.relation), &part.bits);
        }
        sets.and(&before, &self.guard)
    }

    /// A state in `set` that it may lead to from `state`, with each `preferred` value that fits.
    pub fn step(
        &self,
        sets: &Sets,
        state: &FixedBitSet,
        set: &Set,
        preferred: &[Vec<(Bit, bool)>],
    ) -> Option<FixedBitSet> {
        let mut next = state.clone();
        self.fixed
            .iter()
            .for_each(|&(bit, value)| next.set(bit, value));
        if !self.parts.is_empty() {
            let changed = written(self.parts.iter());
            let relations = self.parts.iter().map(|part| part.relation.clone());
            let all = relations.chain([sets.advanced(&sets.given(set, &self.fixed), &changed)]);
            let mut all = sets.all(all.map(|it| sets.in_state(&it, state)));
            for bits in preferred {
                let with = sets.and(&all, &sets.advanced(&sets.cube(bits), &changed));
                all = if with.is_empty() { all } else { with };
            }
            let [_, new] = sets.pick(&all)?;
            changed.ones().for_each(|bit| next.set(bit, new[bit]));
        }
        Some(next)
    }
}

fn written<'a>(parts: impl Iterator<Item = &'a Part>) -> FixedBitSet {
    parts.flat_map(|part| part.bits.iter().copied()).collect()
}

impl<'a> Transitions<'a> {
    pub fn new(encoder: Encoder<'a>) -> Self {
        Self {
            encoder,
            known: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, id: ActionId) -> Rc<Transition> {
        let encoder = &mut self.encoder;
        let make = || Rc::new(encoder.transition(id));
        self.known.entry(id).or_insert_with(make).clone()
    }

    /// The states from which an action may lead into a set.
    pub fn before(&mut self, id: ActionId, set: &Set) -> Set {
        let sets = self.encoder.sets;
        if id == NOTHING {
            return set.clone();
        }
        sets.recall_or(set, Operation::Before(id), || self.of(id).before(sets, set))
    }
}

impl Encoder<'_> {
    /// The states in which the story can begin.
    pub fn initial(&self) -> Set {
        let (sets, usage) = (self.sets, self.usage);
        let mut values = Vec::new();
        for (&id, field) in &self.layout.fields {
            let value = match usage.automaton.locations[id as usize] {
                Location::Slot(slot) => usage.program.slots[slot as usize].initial,
                Location::Offered => Value::Int(0),
                _ => continue,
            };
            // A shuffle that has used no branch yet.
            let is_shuffle = (usage.program.slots.get(id as usize))
                .is_some_and(|it| it.kind == SlotKind::Shuffle);
            if is_shuffle && value == Value::Int(0) {
                values.extend(field.items.values().map(|&bit| (bit, false)));
            }
            values.extend(field.bits_of(value, &usage.needs[id as usize], self.heap));
        }
        sets.cube(&values)
    }

    fn transition(&mut self, id: ActionId) -> Transition {
        let (sets, automaton) = (self.sets, self.usage.automaton);
        let mut transition = Transition {
            guard: sets.constant(true),
            fixed: Vec::new(),
            parts: Vec::new(),
            is_fair: sets.constant(false),
        };
        let layout = self.layout;
        match *automaton.action(id) {
            _ if !layout.followed_actions[id as usize] => {}
            Action::Assume(condition, holds) => {
                let truth = self.truth(condition);
                let is_so = sets.same(truth.word.bit(0), &sets.constant(holds));
                transition.guard = sets.and(&truth.fits, &sets.or(&truth.vague, &is_so));
            }
            Action::Assign(ref pairs) => {
                for &(to, from) in pairs
                    .iter()
                    .filter(|pair| layout.fields.contains_key(&pair.0))
                {
                    self.assign(to, from, &mut transition);
                }
            }
            Action::Draw(_, result, draw) => self.draw(result, draw, &mut transition),
            ref action => {
                let forgotten = layout
                    .fields
                    .iter()
                    .filter(|(id, _)| self.usage.forgets(action, **id));
                let bits: Vec<Bit> = forgotten.flat_map(|(_, field)| field.bits()).collect();
                transition.parts.extend(self.anything(bits));
            }
        }
        transition.parts.retain(|part| {
            let values = sets.as_next_values(&part.relation, &part.bits);
            transition.fixed.extend(values.iter().flatten());
            values.is_none()
        });
        transition
    }

    fn anything(&self, bits: Vec<Bit>) -> Option<Part> {
        let relation = self.sets.constant(true);
        (!bits.is_empty()).then_some(Part { bits, relation })
    }

    /// What is stored in a counter with a ceiling, and a range that holds it.
    fn capped(&mut self, to: LocationId, from: ExprId) -> (Rc<Encoded>, Option<(i64, i64)>) {
        let (sets, range) = (self.sets, self.usage.kind(from).range());
        if let Some(window) = self.usage.needs[to as usize].window {
            return (
                self.windowed(to, from, window).into(),
                range.map(|_| window),
            );
        }
        if let Some(period) = self.usage.needs[to as usize].period {
            let value = self.encode(from);
            let (_, rest) = sets.divide(&value.word, &sets.number(period));
            let rest = self.inherit(self.number(rest), &[&value]);
            return (rest.into(), range.map(|_| (0, period - 1)));
        }
        let Some(ceiling) = self.usage.needs[to as usize].ceiling else {
            return (self.encode(from), range);
        };
        let floor = self.usage.needs[to as usize].ordered_from;
        let mut value = match self.usage.as_count(from).filter(|count| count.0 == to) {
            Some((_, count, step)) => {
                let (count, step) = (self.encode(count), self.encode(step));
                let mut sum = sets.add(&count.word, &step.word);
                if let Some(floor) = floor {
                    sum = sets.choose_word(
                        &self.has_gap_below(&count.word, floor),
                        &count.word,
                        &sum,
                    );
                }
                self.inherit(self.number(sum), &[&count, &step])
            }
            None => Encoded::clone(&self.encode(from)),
        };
        value.word = sets.least(&value.word, &sets.number(ceiling));
        (value.at_least, value.at_most) = (None, None);
        (
            value.into(),
            range.map(|(low, high)| (low.min(floor.unwrap_or(ceiling)), high.min(ceiling))),
        )
    }

    fn assign(&mut self, to: LocationId, from: ExprId, transition: &mut Transition) {
        let (value, range) = self.capped(to, from);
        let (sets, field, kind) = (self.sets, &self.layout.fields[&to], self.usage.kind(from));
        transition.guard = sets.and(&transition.guard, &value.fits);
        let equal = |(at, &bit): (usize, &Bit)| sets.same(&sets.next(bit), value.word.bit(at));
        let or_vague = |exact: &Set| sets.or(&value.vague, exact);

        let number = range.and_then(|range| {
            sets.if_small(|| {
                let is_large = sets.not(&sets.within(&value.word, EXACT_FLOATS));
                let flag = field
                    .is_vague
                    .map(|bit| sets.same(&sets.next(bit), &is_large));
                let digits = sets.all(field.number.iter().map(|(&at, bit)| equal((at, bit))));
                let exact = sets.all(flag.into_iter().chain([digits]));
                Some(sets.choose(&value.vague, &self.bounded(to, from, range, &value), &exact))
            })
        });
        let rank = (*kind == Kind::Rank)
            .then(|| or_vague(&sets.all(field.rank.iter().enumerate().map(equal))));
        let words = [
            (
                field
                    .number
                    .values()
                    .copied()
                    .chain(field.is_vague)
                    .collect(),
                number,
            ),
            (field.rank.clone(), rank),
        ];
        for (bits, relation) in words {
            let part = self.anything(bits);
            transition.parts.extend(part.map(|part| Part {
                relation: relation.unwrap_or(part.relation),
                bits: part.bits,
            }));
        }

        if !matches!(kind, Kind::List { .. }) || value.vague.is_all() {
            let bits = field.items.values().copied().collect();
            return transition.parts.extend(self.anything(bits));
        }
        let mut parts: Vec<Part> = Vec::new();
        for (item, &bit) in field.items.iter().rev() {
            let held = value
                .items
                .get(item)
                .cloned()
                .unwrap_or(sets.constant(false));
            if value.vague.is_empty() && held == sets.bit(bit) {
                continue;
            }
            let relation = or_vague(&sets.same(&sets.next(bit), &held));
            // One step for many items is far quicker than one for each.
            let joined = parts
                .last()
                .and_then(|last| sets.if_small(|| Some(sets.and(&last.relation, &relation))));
            match parts.last_mut().zip(joined) {
                Some((last, joined)) => {
                    last.bits.push(bit);
                    last.relation = joined;
                }
                None => parts.push(Part {
                    bits: vec![bit],
                    relation,
                }),
            }
        }
        transition.parts.extend(parts);
    }

    /// What is known of a vague number once it is stored.
    fn bounded(&self, to: LocationId, from: ExprId, range: (i64, i64), value: &Encoded) -> Set {
        let (sets, field) = (self.sets, &self.layout.fields[&to]);
        let is_held = |(low, high): (i64, i64)| low <= range.0 && range.1 <= high;
        let needs = &self.usage.needs[to as usize];
        // A number that no read expects may not fit the bits.
        if value.vague.is_empty()
            || self.usage.kind(from).is_partial()
            || !needs.range.is_some_and(is_held)
            || (needs.digits()).is_some_and(|digits| self.usage.ones(from) & !digits != 0)
        {
            return sets.constant(true);
        }
        let new = self.number_of(field, Sets::next);
        let above = value.at_most.as_ref().map(|most| sets.less(most, &new));
        let below = value.at_least.as_ref().map(|least| sets.less(&new, least));
        sets.without(
            &sets.within(&new, range),
            &sets.any(above.into_iter().chain(below)),
        )
    }

    /// For each branch of a shuffle, the bit that says whether it is used, if those are followed.
    fn round(&self, draw: Draw) -> Vec<Bit> {
        let field = match draw {
            Draw::Shuffle(round, _) => self.layout.fields.get(&round),
            _ => None,
        };
        field.map_or(Vec::new(), |field| field.items.values().copied().collect())
    }

    fn draw(&mut self, result: ExprId, draw: Draw, transition: &mut Transition) {
        let (sets, usage) = (self.sets, self.usage);
        let Some(field) = self.layout.fields.get(&usage.automaton.drawn_into(result)) else {
            // Only the round of a shuffle is followed, and not what comes up.
            return transition.parts.extend(self.anything(self.round(draw)));
        };
        let round = self.round(draw);
        let is_whole = |id| usage.kind(id).is_whole();
        let (operands, allowed) = match draw {
            Draw::Between(low, high) if is_whole(low) && is_whole(high) => {
                let (low, high) = (self.encode(low), self.encode(high));
                let new: Word = self.number_of(field, Sets::next);
                // An empty range fails, and then it doesn't matter what is drawn.
                let is_empty = sets.less(&high.word, &low.word);
                let allowed = sets.or(&is_empty, &sets.between(&new, &low.word, &high.word));
                (self.inherit(self.flag(is_empty), &[&low, &high]), allowed)
            }
            Draw::Item(list) | Draw::End(_, list)
                if matches!(usage.kind(list), Kind::List { .. }) =>
            {
                return self.draw_item(field, list, draw, transition);
            }
            Draw::Shuffle(..) if !round.is_empty() => {
                let new = self.number_of(field, Sets::next);
                let is_over = sets.all(round.iter().rev().map(|&bit| sets.bit(bit)));
                let (mut is_unused, mut marked) = (sets.constant(false), sets.constant(true));
                for (branch, &bit) in (0..).zip(&round) {
                    let comes_up = sets.equal(&new, &sets.number(branch));
                    let is_used = sets.without(&sets.bit(bit), &is_over);
                    is_unused = sets.or(&is_unused, &sets.without(&comes_up, &is_used));
                    marked = sets.and(
                        &marked,
                        &sets.same(&sets.next(bit), &sets.or(&is_used, &comes_up)),
                    );
                }
                (self.flag(is_over), sets.and(&is_unused, &marked))
            }
            _ => (self.unknown(), sets.constant(true)),
        };
        transition.guard = operands.fits;
        transition.is_fair = sets.not(&operands.vague);
        transition.parts.push(Part {
            bits: field.bits().chain(round).collect(),
            relation: sets.or(&operands.vague, &allowed),
        });
    }

    fn draw_item(&mut self, field: &Field, list: ExprId, draw: Draw, transition: &mut Transition) {
        let (sets, list) = (self.sets, self.encode(list));
        let catalog = &self.heap.catalog;
        let is_beaten = |item: ItemId| {
            let beats = |other: &ItemId| match draw {
                Draw::End(Unary::ListMin, _) => catalog.value(*other) < catalog.value(item),
                Draw::End(..) => catalog.value(*other) > catalog.value(item),
                _ => false,
            };
            let rivals = list.items.iter().rev().filter(|it| beats(it.0));
            sets.any(rivals.map(|it| it.1.clone()))
        };
        let (mut none, mut one) = (sets.constant(true), sets.constant(false));
        for (&item, &bit) in field.items.iter().rev() {
            let held = list
                .items
                .get(&item)
                .cloned()
                .unwrap_or(sets.constant(false));
            let can_come = sets.or(&list.vague, &sets.without(&held, &is_beaten(item)));
            one = sets.choose(&sets.next(bit), &sets.and(&none, &can_come), &one);
            none = sets.without(&none, &sets.next(bit));
        }
        let has_items = sets.without(&sets.any(list.items.values().rev().cloned()), &list.vague);
        transition.guard = list.fits.clone();
        if matches!(draw, Draw::Item(_)) {
            transition.is_fair = sets.not(&list.vague);
        }
        transition.parts.push(Part {
            bits: field.bits().collect(),
            relation: sets.or(&one, &sets.without(&none, &has_items)),
        });
    }
}
