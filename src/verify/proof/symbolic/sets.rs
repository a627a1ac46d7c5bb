//! Sets of states as binary decision diagrams, with a bound on their size and a count of the work.
//!
//! Each bit of a state has two neighbouring variables, for its value before and after an edge. Once a
//! bound is passed, every result is meaningless, so no conclusion is drawn without asking [`Sets::is_spent`].

use std::cell::{Cell, RefCell};

use biodivine_lib_bdd::{
    Bdd, BddPartialValuation, BddValuation, BddVariable, BddVariableSet, op_function,
};
use fixedbitset::FixedBitSet;

use super::tables::{Diagram, Operation, Tables};
use crate::verify::tuning::*;

pub type Bit = usize;

#[derive(Clone, PartialEq)]
pub struct Set(Diagram);

pub struct Sets {
    variables: BddVariableSet,
    constants: [Set; 2],
    tables: RefCell<Tables>,
    work: Cell<u64>,
    max_work: u64,
    max_nodes: Cell<usize>,
    has_burst: Cell<bool>,
}

fn before(bit: Bit) -> BddVariable {
    BddVariable::from_index(2 * bit)
}

fn after(bit: Bit) -> BddVariable {
    BddVariable::from_index(2 * bit + 1)
}

impl Set {
    pub fn is_empty(&self) -> bool {
        self.0.is_false()
    }

    pub fn is_all(&self) -> bool {
        self.0.is_true()
    }

    pub fn contains(&self, state: &FixedBitSet) -> bool {
        let mut at = self.0.root_pointer();
        while !at.is_terminal() {
            at = match state.contains(self.0.var_of(at).to_index() / 2) {
                true => self.0.high_link_of(at),
                false => self.0.low_link_of(at),
            };
        }
        at.is_one()
    }
}

impl Sets {
    pub fn new(bits: usize, max_work: u64) -> Self {
        let variables = BddVariableSet::new_anonymous(2 * bits as u16);
        let mut tables = Tables::default();
        Self {
            constants: [variables.mk_false(), variables.mk_true()].map(|it| Set(tables.intern(it))),
            tables: tables.into(),
            variables,
            work: Cell::new(200 * bits as u64),
            max_work,
            max_nodes: Cell::new(MAX_SET_NODES),
            has_burst: Cell::new(false),
        }
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn charge(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    /// A set was too large. More work wouldn't help.
    pub fn has_burst(&self) -> bool {
        self.has_burst.get()
    }

    pub fn is_spent(&self) -> bool {
        self.has_burst() || self.work() > self.max_work
    }

    /// Works something out with small sets only, or not at all.
    pub fn if_small<T>(&self, work_out: impl FnOnce() -> Option<T>) -> Option<T> {
        let (outer, had_burst) = (self.max_nodes.replace(MAX_VALUE_NODES), self.has_burst());
        let result = work_out();
        self.max_nodes.set(outer);
        let is_large = self.has_burst.replace(had_burst);
        result.filter(|_| !is_large)
    }

    /// Counts the memory of a set that stays.
    pub fn keep(&self, set: &Set) {
        self.charge(20 + 4 * set.0.size() as u64);
    }

    fn intern(&self, bdd: Bdd) -> Set {
        Set(self.tables.borrow_mut().intern(bdd))
    }

    /// The states in which some bits have these values.
    pub fn cube(&self, values: &[(Bit, bool)]) -> Set {
        self.charge(SET_OPERATION_COST + SET_NODE_COST * values.len() as u64);
        let values: Vec<_> = values
            .iter()
            .map(|&(bit, value)| (before(bit), value))
            .collect();
        let values = BddPartialValuation::from_values(&values);
        self.intern(self.variables.mk_conjunctive_clause(&values))
    }

    pub fn constant(&self, holds: bool) -> Set {
        self.constants[usize::from(holds)].clone()
    }

    pub fn bit(&self, bit: Bit) -> Set {
        self.charge(SET_OPERATION_COST / 4);
        self.intern(self.variables.mk_var(before(bit)))
    }

    /// The bit after an edge.
    pub fn next(&self, bit: Bit) -> Set {
        self.charge(SET_OPERATION_COST / 4);
        self.intern(self.variables.mk_var(after(bit)))
    }

    pub fn not(&self, set: &Set) -> Set {
        self.charge(4 + set.0.size() as u64);
        match set.0.as_bool() {
            Some(holds) => self.constant(!holds),
            None => self.intern(set.0.not()),
        }
    }

    /// The result of an operation, worked out only if the tables don't have it.
    pub fn recall_or(
        &self,
        set: &Set,
        operation: Operation,
        work_out: impl FnOnce() -> Set,
    ) -> Set {
        let question = (set.0.clone(), operation);
        let known = self.tables.borrow().recall(&question);
        if let Some(known) = known.filter(|known| known.size() <= self.max_nodes.get()) {
            self.charge(RECALL_COST);
            return Set(known);
        }
        let result = work_out();
        if !self.is_spent() {
            self.tables
                .borrow_mut()
                .remember(question, result.0.clone());
        }
        result
    }

    /// `make` gets the most nodes that the result may have, and costs as much as reading so many.
    fn made(
        &self,
        (set, operation): (&Set, Operation),
        nodes_read: usize,
        make: impl FnOnce(usize) -> Option<Bdd>,
    ) -> Set {
        if self.is_spent() {
            return self.constant(false);
        }
        self.recall_or(set, operation, || {
            let made = make(self.max_nodes.get());
            let nodes = nodes_read + made.as_ref().map_or(self.max_nodes.get(), Bdd::size);
            let extra = nodes.ilog2().saturating_sub(LOG_OF_CHEAP_NODES);
            self.charge(SET_OPERATION_COST + (SET_NODE_COST + u64::from(extra)) * nodes as u64);
            self.has_burst.set(made.is_none());
            made.map_or(self.constant(false), |made| self.intern(made))
        })
    }

    /// `operator` gives the result if the operands that are known settle it.
    fn apply(
        &self,
        operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
        a: &Set,
        b: &Set,
    ) -> Set {
        self.charge(4);
        // With a constant, the result is a constant, the other operand, or its opposite.
        let (other, outcomes) = match (a.0.as_bool(), b.0.as_bool()) {
            (Some(a), _) => (b, [false, true].map(|b| operator(Some(a), Some(b)))),
            (_, Some(b)) => (a, [false, true].map(|a| operator(Some(a), Some(b)))),
            _ if a == b => (a, [false, true].map(|a| operator(Some(a), Some(a)))),
            _ => {
                let table = [0, 1, 2, 3].map(|row| operator(Some(row > 1), Some(row % 2 == 1)));
                let operation = Operation::Binary(table, b.0.clone());
                return self.made((a, operation), a.0.size() + b.0.size(), |most| {
                    Bdd::binary_op_with_limit(most, &a.0, &b.0, operator)
                });
            }
        };
        match outcomes.map(|outcome| outcome == Some(true)) {
            [false, true] => other.clone(),
            [true, false] => self.not(other),
            [always, _] => self.constant(always),
        }
    }

    pub fn and(&self, a: &Set, b: &Set) -> Set {
        self.apply(op_function::and, a, b)
    }

    pub fn or(&self, a: &Set, b: &Set) -> Set {
        self.apply(op_function::or, a, b)
    }

    pub fn xor(&self, a: &Set, b: &Set) -> Set {
        self.apply(op_function::xor, a, b)
    }

    pub fn same(&self, a: &Set, b: &Set) -> Set {
        self.apply(op_function::iff, a, b)
    }

    pub fn without(&self, a: &Set, b: &Set) -> Set {
        self.apply(op_function::and_not, a, b)
    }

    pub fn choose(&self, condition: &Set, then: &Set, otherwise: &Set) -> Set {
        match then == otherwise {
            true => then.clone(),
            false => self.or(
                &self.and(condition, then),
                &self.without(otherwise, condition),
            ),
        }
    }

    pub fn all(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        (sets.into_iter()).fold(self.constant(true), |all, set| self.and(&all, &set))
    }

    pub fn any(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        (sets.into_iter()).fold(self.constant(false), |any, set| self.or(&any, &set))
    }

    pub fn exactly_one<'s>(&self, sets: impl Iterator<Item = &'s Set>) -> Set {
        let (mut none, mut one) = (self.constant(true), self.constant(false));
        for set in sets {
            one = self.choose(set, &none, &one);
            none = self.without(&none, set);
        }
        one
    }

    /// The bits that a set depends on.
    pub fn support(&self, set: &Set) -> FixedBitSet {
        self.charge(20 + set.0.size() as u64);
        let mut bits = FixedBitSet::with_capacity(usize::from(self.variables.num_vars()) / 2);
        bits.extend((set.0.pointers().skip(2)).map(|node| set.0.var_of(node).to_index() / 2));
        bits
    }

    /// A set of states, with some bits taken as those after an edge.
    pub fn advanced(&self, set: &Set, bits: &FixedBitSet) -> Set {
        self.charge(SET_OPERATION_COST + 3 * set.0.size() as u64);
        let mut nodes = Bdd::clone(&set.0).to_nodes();
        for node in nodes.iter_mut().skip(2) {
            let bit = node.var.to_index() / 2;
            if bits.contains(bit) {
                node.var = after(bit);
            }
        }
        self.intern(Bdd::from_nodes(&nodes).expect("neighbours keep their order"))
    }

    /// What is left when these bits may be anything after the edge.
    pub fn for_some_next(&self, set: &Set, bits: &[Bit]) -> Set {
        if set.0.as_bool().is_some() {
            return set.clone();
        }
        // Doing all at once is far quicker, but can't be held to a size.
        if set.0.size() <= MAX_NODES_QUANTIFIED_AT_ONCE {
            let operation = Operation::Exists(bits.to_vec());
            return self.made((set, operation), 3 * set.0.size(), |_| {
                let variables = Vec::from_iter(bits.iter().map(|&bit| after(bit)));
                Some(set.0.exists(&variables))
            });
        }
        bits.iter().fold(set.clone(), |set, &bit| {
            let operation = Operation::Exists(vec![bit]);
            self.made((&set, operation), 2 * set.0.size(), |most| {
                let (plain, flipped) = ((&*set.0, None), (&*set.0, Some(after(bit))));
                Bdd::fused_binary_flip_op_with_limit(most, plain, flipped, None, op_function::or)
            })
        })
    }

    /// What a relation says of the bits after an edge, from this state.
    pub fn in_state(&self, relation: &Set, state: &FixedBitSet) -> Set {
        let bits = self.support(relation);
        self.given(
            relation,
            &Vec::from_iter(bits.ones().map(|bit| (bit, state.contains(bit)))),
        )
    }

    /// What a set says of its other bits, where some have these values.
    pub fn given(&self, set: &Set, values: &[(Bit, bool)]) -> Set {
        if values.is_empty() {
            return set.clone();
        }
        let operation = Operation::Given(values.to_vec());
        self.made((set, operation), set.0.size() / 2, |_| {
            let values = Vec::from_iter(values.iter().map(|&(bit, value)| (before(bit), value)));
            Some(set.0.restrict(&values))
        })
    }

    /// The values that a relation gives these bits, if it says that and nothing else.
    pub fn as_next_values(&self, relation: &Set, bits: &[Bit]) -> Option<Vec<(Bit, bool)>> {
        (relation.0.size() == bits.len() + 2 && relation.0.is_clause()).then_some(())?;
        let clause = relation.0.first_clause()?;
        (bits
            .iter()
            .map(|&bit| Some((bit, clause.get_value(after(bit))?))))
        .collect()
    }

    /// The least member, by the bits before an edge and by those after.
    pub fn pick(&self, set: &Set) -> Option<[FixedBitSet; 2]> {
        let values: BddValuation = set.0.first_valuation()?;
        let bits = usize::from(values.num_vars()) / 2;
        self.charge(bits as u64);
        Some([before, after].map(|variable| {
            let mut ones = FixedBitSet::with_capacity(bits);
            ones.extend((0..bits).filter(|&bit| values.value(variable(bit))));
            ones
        }))
    }
}
