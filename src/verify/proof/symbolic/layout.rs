//! Gives bits to the locations that a proof follows.
//!
//! Numbers and lists that meet in an operator have their bits interleaved, which keeps a sum or a
//! comparison small. Such groups stand one after another, the large ones first.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::kind::{EXACT_FLOATS, code};
use super::sets::Bit;
use super::usage::{Needs, Usage};
use super::words::width;
use crate::machine::{Binary, Heap, ItemId, Unary, Value};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;
use crate::verify::tuning::*;

/// More numbers than the game can give in a playthrough.
const RANK_BITS: usize = 24;

pub struct Layout {
    pub bit_count: usize,
    pub fields: BTreeMap<LocationId, Field>,
    /// The expressions that read a location which is followed.
    pub followed_exprs: FixedBitSet,
    /// The actions that depend on one or change one.
    pub followed_actions: FixedBitSet,
}

/// A location has bits for each kind of value that is read from it.
#[derive(Default)]
pub struct Field {
    /// By their places. The others are 0.
    pub number: BTreeMap<usize, Bit>,
    pub is_signed: bool,
    /// Holds where `number` isn't the value.
    pub is_vague: Option<Bit>,
    pub rank: Vec<Bit>,
    pub items: BTreeMap<ItemId, Bit>,
}

impl Field {
    pub fn bits(&self) -> impl Iterator<Item = Bit> + '_ {
        let words = self.number.values().chain(&self.is_vague).chain(&self.rank);
        words.chain(self.items.values()).copied()
    }

    /// The bits that a value fixes.
    pub fn bits_of(&self, value: Value, needs: &Needs, heap: &Heap) -> Vec<(Bit, bool)> {
        let number = code(value).map(|it| it.min(needs.ceiling.unwrap_or(it)));
        let number = number.map(|it| needs.period.map_or(it, |period| it % period));
        let number = number.map(|it| needs.window.map_or(it, |(low, high)| it.clamp(low, high)));
        let is_vague = number.is_none_or(|number| number.abs() > EXACT_FLOATS.1);
        let mut bits = Vec::from_iter(self.is_vague.map(|bit| (bit, is_vague)));
        for (&at, &bit) in &self.number {
            bits.extend(number.map(|number| (bit, number >> at & 1 == 1)));
        }
        if let Value::List(list) = value {
            let list = heap.list(list);
            bits.extend(self.items.iter().map(|(&item, &bit)| (bit, list.has(item))));
        }
        bits
    }

    pub fn number_in(&self, state: &FixedBitSet) -> i64 {
        let sign = self.number.keys().last().filter(|_| self.is_signed);
        let ones = self.number.iter().filter(|it| state[*it.1]);
        ones.map(|(at, _)| if Some(at) == sign { -1 << at } else { 1 << at })
            .sum()
    }
}

/// Orders the bits of a group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Vague,
    Number(std::cmp::Reverse<usize>),
    Rank(std::cmp::Reverse<usize>),
    Item(ItemId),
}

impl Layout {
    pub fn new(usage: &Usage, followed: &BTreeSet<LocationId>) -> Self {
        let mut layout = Self {
            bit_count: 0,
            fields: followed.iter().map(|&id| (id, Field::default())).collect(),
            followed_exprs: FixedBitSet::with_capacity(usage.automaton.exprs.len()),
            followed_actions: FixedBitSet::with_capacity(usage.automaton.actions.len()),
        };
        let groups = layout.find_groups(usage);
        let mut firsts = FxHashMap::default();
        let mut bits = Vec::new();
        for (&id, field) in &mut layout.fields {
            let needs = &usage.needs[id as usize];
            let first = *firsts.entry(groups.find(id)).or_insert(id);
            let digits = needs.range.map_or(0, |(low, high)| {
                let high = needs.ceiling.unwrap_or(high);
                field.is_signed = low < 0;
                width(low.min(high), high) - usize::from(!field.is_signed)
            });
            let places = (0..digits).filter(|at| needs.digits().is_none_or(|it| it >> at & 1 == 1));
            let ranks = if needs.has_rank { RANK_BITS } else { 0 };
            let levels = (needs.is_partial.then_some(Level::Vague).into_iter())
                .chain(places.map(std::cmp::Reverse).map(Level::Number))
                .chain((0..ranks).map(std::cmp::Reverse).map(Level::Rank))
                .chain(needs.items.iter().copied().map(Level::Item));
            bits.extend(levels.map(|level| (first, level, id)));
        }
        bits.sort_unstable();
        let mut sizes = FxHashMap::<LocationId, usize>::default();
        for (group, ..) in &bits {
            *sizes.entry(*group).or_default() += 1;
        }
        bits.sort_by_key(|(group, ..)| std::cmp::Reverse(sizes[group].max(SMALL_GROUP)));
        layout.bit_count = bits.len();
        for (bit, (_, level, id)) in bits.into_iter().enumerate().rev() {
            let field = layout.fields.entry(id).or_default();
            match level {
                Level::Vague => field.is_vague = Some(bit),
                Level::Number(at) => _ = field.number.insert(at.0, bit),
                Level::Rank(_) => field.rank.push(bit),
                Level::Item(item) => _ = field.items.insert(item, bit),
            }
        }
        layout
    }

    /// Also finds what is followed.
    fn find_groups(&mut self, usage: &Usage) -> UnionFind<LocationId> {
        let automaton = usage.automaton;
        let mut groups = UnionFind::new(automaton.locations.len());
        let mut follows = FixedBitSet::with_capacity(automaton.locations.len());
        follows.extend(self.fields.keys().map(|&id| id as usize));
        let mut join = |a: Option<LocationId>, b: Option<LocationId>| {
            a.zip(b).map(|(a, b)| groups.union(a, b));
            a.or(b)
        };
        // For each expression, a location whose bits line up with its own.
        let mut anchors: Vec<Option<LocationId>> = Vec::with_capacity(automaton.exprs.len());
        for (id, expr) in automaton.exprs.iter().enumerate() {
            let (anchor, is_followed) = match expr.form {
                Form::Read(location) if follows[location as usize] => (Some(location), true),
                Form::Known | Form::Read(_) => (None, false),
                Form::Apply(operation, left, right) => {
                    let (left, right) = (left as usize, right as usize);
                    let anchor = match operation {
                        Operation::Unary(Unary::Truth | Unary::Not)
                        | Operation::Binary(Binary::And | Binary::Or) => None,
                        Operation::Binary(op)
                            if op.is_comparison() || matches!(op, Binary::Has | Binary::Hasnt) =>
                        {
                            join(anchors[left], anchors[right]).and(None)
                        }
                        _ => join(anchors[left], anchors[right]),
                    };
                    (
                        anchor,
                        self.followed_exprs[left] || self.followed_exprs[right],
                    )
                }
            };
            anchors.push(anchor);
            self.followed_exprs.set(id, is_followed);
        }
        for (id, action) in automaton.actions.iter().enumerate() {
            let mut writes = |to: LocationId, from: &[ExprId]| {
                let to = follows[to as usize].then_some(to);
                to.iter().for_each(|_| {
                    from.iter()
                        .for_each(|&it| _ = join(to, anchors[it as usize]))
                });
                to.is_some()
            };
            let is_followed = match *action {
                Action::Assume(condition, _) => self.followed_exprs[condition as usize],
                Action::Assign(ref pairs) => {
                    pairs
                        .iter()
                        .filter(|&&(to, from)| writes(to, &[from]))
                        .count()
                        > 0
                }
                Action::Draw(_, result, draw) => {
                    let to = automaton.drawn_into(result);
                    writes(to, &draw.operands())
                        || matches!(draw, Draw::Shuffle(round, _) if follows[round as usize])
                }
                Action::GameSets | Action::Return(_) | Action::Summary(_) => {
                    (self.fields.keys()).any(|&location| usage.forgets(action, location))
                }
                Action::Nothing | Action::Answer(..) | Action::Turn(_) => false,
                Action::Regain | Action::Call => false,
            };
            self.followed_actions.set(id, is_followed);
        }
        groups
    }
}
