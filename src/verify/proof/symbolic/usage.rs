//! What the reads of each location need to know of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::counts::counts;
use super::graph::Graph;
use super::kind::{Kind, code, hull};
use super::prices::Prices;
use super::words::width;
use crate::machine::{Binary, ItemId, Program, Unary, Value};
use crate::verify::analysis::automaton::*;
use crate::verify::analysis::{Facts, Operation};
use crate::verify::tuning::*;

pub struct Usage<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub automaton: &'a Automaton,
    /// One for each expression.
    kinds: Vec<Arc<Kind>>,
    /// One for each location.
    pub needs: Vec<Needs>,
    /// The expressions that are taken not to overflow.
    pub counts: FixedBitSet,
    /// How dear each location is likely to be to follow.
    pub prices: Prices,
}

#[derive(Clone, Default)]
pub struct Needs {
    pub range: Option<(i64, i64)>,
    /// For a shuffle, the branches that its round may have used.
    pub items: BTreeSet<ItemId>,
    pub is_partial: bool,
    /// The digits that are set in some number that is read, and whether one of those stands for a text or a target.
    ones: i64,
    has_codes: bool,
    /// It holds a text or a target at times, and something else at others.
    pub is_mixed: bool,
    pub has_rank: bool,
    /// It only counts up, and nothing tells the numbers from this one on apart.
    pub ceiling: Option<i64>,
    /// Only its remainder by this is kept.
    pub period: Option<i64>,
    /// Each of these stands for all numbers beyond it.
    pub window: Option<(i64, i64)>,
    /// From this number on, a turn count only keeps its order among the others.
    pub ordered_from: Option<i64>,
    /// A function whose caller is put aside may write it.
    pub is_written_in_calls: bool,
}

impl Needs {
    pub fn is_flag(&self) -> bool {
        self.ceiling == Some(1) || self.range == Some((0, 1))
    }

    pub fn is_capped(&self) -> bool {
        self.ceiling.is_some() || self.window.is_some()
    }

    /// The numbers of texts and targets are large and few, so most digits are 0 in all of them.
    pub fn digits(&self) -> Option<i64> {
        (self.has_codes && self.ones >= 0).then_some(self.ones)
    }
}

impl<'a> Usage<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, automaton: &'a Automaton) -> Self {
        let mut known: FxHashMap<Value, Arc<Kind>> = FxHashMap::default();
        let kinds = automaton.exprs.iter().map(|expr| {
            let kind = || Kind::of(&facts.abstracts.get(expr.value), &facts.heap).into();
            known.entry(expr.value).or_insert_with(kind).clone()
        });
        let counter = Needs {
            ceiling: Some(1),
            ..Needs::default()
        };
        let mut usage = Self {
            program,
            facts,
            automaton,
            kinds: kinds.collect(),
            needs: vec![counter; automaton.locations.len()],
            counts: FixedBitSet::new(),
            prices: Prices::default(),
        };
        usage.counts = counts(&usage);
        usage.add_reads();
        usage.find_ceilings();
        usage.find_periods();
        usage.find_windows();
        usage.find_writes_in_calls();
        usage.prices = Prices::new(&usage);
        usage
    }

    pub fn kind(&self, expr: ExprId) -> &Kind {
        &self.kinds[expr as usize]
    }

    /// The digits that are set in some number that stands for a value of the expression.
    pub fn ones(&self, expr: ExprId) -> i64 {
        match *self.kind(expr) {
            Kind::Code { .. } => {
                let set = self.facts.abstracts.get(self.automaton.expr(expr).value);
                let codes = set.exact.iter().filter_map(|&value| code(value));
                codes.fold(-i64::from(!set.is_listed()), |all, code| all | code)
            }
            Kind::Number {
                range: (0.., high), ..
            } => (1 << (width(0, high) - 1)) - 1,
            Kind::Number { .. } => -1,
            _ => 0,
        }
    }

    fn add_reads(&mut self) {
        // A new seed starts a round in ways that its branches alone do not show.
        for action in self
            .automaton
            .actions
            .iter()
            .filter(|_| !self.program.is_seeded)
        {
            if let Action::Draw(_, _, Draw::Shuffle(round, branches @ ..=MAX_FAIR_SHUFFLE)) =
                *action
            {
                self.needs[round as usize].items.extend(0..branches);
            }
        }
        for (id, expr) in (0..).zip(&self.automaton.exprs) {
            let Form::Read(location) = expr.form else {
                continue;
            };
            let (kind, ones) = (&self.kinds[id as usize], self.ones(id));
            let needs = &mut self.needs[location as usize];
            needs.range = needs.range.into_iter().chain(kind.range()).reduce(hull);
            needs.has_codes |= matches!(**kind, Kind::Code { .. });
            needs.ones |= ones;
            needs.is_mixed |= kind.is_mixed();
            needs.is_partial |= kind.is_partial();
            needs.has_rank |= **kind == Kind::Rank;
            if let Kind::List { may, .. } = &**kind {
                needs.items.extend(may);
            }
            if !matches!(**kind, Kind::Number { .. }) || kind.has_floats() {
                needs.ceiling = None;
            }
        }
    }

    /// The counter and the step, if the expression adds a number that isn't negative to a location.
    pub fn as_count(&self, expr: ExprId) -> Option<(LocationId, ExprId, ExprId)> {
        let Form::Apply(Operation::Binary(Binary::Add), count, step) =
            self.automaton.expr(expr).form
        else {
            return None;
        };
        let Form::Read(location) = self.automaton.expr(count).form else {
            return None;
        };
        let rises = |expr| matches!(*self.kind(expr), Kind::Number { range, has_floats: false, .. } if range.0 >= -1);
        // A sum that can wrap has a range that goes far below zero.
        let is_step = self.kind(step).range().is_some_and(|range| range.0 >= 0);
        (is_step && rises(step) && rises(expr)).then_some((location, count, step))
    }

    fn find_ceilings(&mut self) {
        let automaton = self.automaton;
        // Each use of an expression, with the greatest number that it tells from the next.
        let mut uses: Vec<(ExprId, Option<i64>)> = Vec::new();
        for (id, expr) in (0..).zip(&automaton.exprs) {
            let Form::Apply(operation, left, right) = expr.form else {
                continue;
            };
            let bound = |other: ExprId| match (operation, self.kind(other)) {
                _ if self.compared_ages(expr.form).is_some() => Some(0),
                (Operation::Unary(Unary::Truth | Unary::Not), _) => Some(0),
                (Operation::Binary(Binary::And | Binary::Or), _) => Some(0),
                (Operation::Binary(op), kind @ Kind::Number { range, .. })
                    if !kind.is_partial() =>
                {
                    (op.is_comparison() || op == Binary::Min).then_some(range.1)
                }
                _ => None,
            };
            uses.extend(self.as_count(id).is_none().then(|| (left, bound(right))));
            uses.push((right, bound(left)));
        }
        for action in &automaton.actions {
            match *action {
                Action::Assign(ref pairs) => {
                    let is_own = |to, from| self.as_count(from).is_some_and(|count| count.0 == to);
                    let others = pairs.iter().filter(|&&(to, from)| !is_own(to, from));
                    uses.extend(others.map(|&(_, from)| (from, None)));
                }
                Action::Assume(condition, _) => uses.push((condition, Some(0))),
                Action::Draw(_, result, draw) => {
                    uses.push((result, None));
                    if let Draw::Between(low, high) = draw {
                        uses.extend([(low, None), (high, None)]);
                    }
                }
                _ => {}
            }
        }
        for (expr, bound) in uses {
            let (location, bound) = match (automaton.expr(expr).form, self.as_count(expr)) {
                (Form::Read(location), _) => (location, bound),
                (_, Some((location, ..))) => (location, None),
                _ => continue,
            };
            let ceiling = &mut self.needs[location as usize].ceiling;
            *ceiling = ceiling.zip(bound).map(|(old, bound)| old.max(bound + 1));
        }
        self.order_ages();
        for needs in self.needs.iter_mut().filter(|it| it.ordered_from.is_none()) {
            let is_of_use = |&ceiling: &i64| needs.range.is_some_and(|range| ceiling < range.1);
            needs.ceiling = needs.ceiling.filter(is_of_use);
        }
    }

    fn find_writes_in_calls(&mut self) {
        let automaton = self.automaton;
        let is_call = |edge: &&Edge| *automaton.action(edge.action) == Action::Call;
        let callees: Vec<Node> = automaton
            .edges
            .iter()
            .filter(is_call)
            .map(|it| it.to)
            .collect();
        if callees.is_empty() {
            return;
        }
        let is_inside =
            |edge: &Edge| *automaton.action(edge.action) != Action::Return(Callee::Function);
        let inside = Graph::after(automaton, is_inside, &callees);
        for link in &inside.links {
            match *automaton.action(link.action) {
                Action::Assign(ref pairs) => (pairs.iter())
                    .for_each(|pair| self.needs[pair.0 as usize].is_written_in_calls = true),
                Action::Draw(_, _, Draw::Shuffle(round, _)) => {
                    self.needs[round as usize].is_written_in_calls = true
                }
                _ => {}
            }
        }
    }

    /// Whether an action leaves a location with any value.
    pub fn forgets(&self, action: &Action, id: LocationId) -> bool {
        let location = self.automaton.locations[id as usize];
        let variables = &self.program.game.variables;
        let is_games = matches!(location, Location::Slot(slot) if variables.contains_key(&slot));
        match (action, location) {
            (Action::GameSets, _) => is_games,
            (Action::Return(_), Location::Temp(_, _, Holder::Offer)) => false,
            (Action::Return(_), _) => !matches!(location, Location::Slot(_) | Location::Offered),
            (Action::Summary(callee), Location::Slot(_)) => {
                is_games
                    || *callee != Callee::Function
                    || self.needs[id as usize].is_written_in_calls
            }
            (Action::Summary(_), Location::Temp(temp, _, Holder::Running)) => {
                (self.program.shared_temps.iter()).any(|shared| shared.0 == temp)
            }
            (Action::Summary(_), Location::Stack(..)) => false,
            (Action::Summary(_), _) => true,
            _ => false,
        }
    }
}
