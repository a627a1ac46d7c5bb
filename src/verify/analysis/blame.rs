//! Which variable keeps a condition from ever coming out one way.

use super::abstract_value::{AbstractValues, Operation};
use super::{AbstractValue, Facts, Term, Valuation, Var};
use crate::machine::{Domain, Heap, ItemId, Pc, Program, Slot, SlotKind, Unary, Value, Variable};

pub struct Blame<'a> {
    program: &'a Program,
    facts: &'a Facts,
    abstracts: AbstractValues,
    heap: Heap,
}

impl<'a> Blame<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts) -> Self {
        Self {
            program,
            facts,
            abstracts: facts.abstracts.fork(),
            heap: facts.heap.clone(),
        }
    }

    /// The variables that a condition reads, in order.
    pub fn variables(&self, pc: Pc) -> Vec<Var> {
        let mut vars = Vec::new();
        for term in self.forms(pc) {
            term.walk(&mut |term| {
                if let Term::Read(variable) = term {
                    vars.extend(
                        Some(self.program.number_of(*variable)).filter(|var| !vars.contains(var)),
                    );
                }
            });
        }
        vars
    }

    /// A global that never, anywhere in the story, has a value that would let it come out so.
    pub fn culprit(&mut self, pc: Pc, holds: bool) -> Option<Slot> {
        if self.can_be(pc, holds, &|_| false) {
            return None;
        }
        let is_global = |var: &Var| {
            self.program
                .slots
                .get(*var as usize)
                .is_some_and(|slot| slot.kind == SlotKind::Variable)
        };
        let globals: Vec<Slot> = self.variables(pc).into_iter().filter(is_global).collect();
        let is = |slot| move |variable| variable == Variable::Slot(slot);
        let is_enough = |slot: &&Slot| self.can_be(pc, holds, &is(**slot));
        if let Some(&slot) = globals.iter().find(is_enough) {
            return Some(slot);
        }
        // Where several stand in the way, the first of them.
        let is_hopeless = self.is_hopeless(pc, holds);
        globals
            .into_iter()
            .find(|&slot| !is_hopeless && !self.can_be(pc, holds, &|variable| !is(slot)(variable)))
    }

    /// Whether no values at all would let it come out so.
    pub fn is_hopeless(&mut self, pc: Pc, holds: bool) -> bool {
        !self.can_be(pc, holds, &|_| true)
    }

    /// Whether a term can come out so, where the variables that aren't `given` are what they ever are.
    pub fn can_be_with(
        &mut self,
        term: &Term,
        holds: bool,
        given: &dyn Fn(Var) -> Option<Value>,
    ) -> bool {
        let program = self.program;
        let known = &mut |leaf: &Term| match *leaf {
            Term::Read(variable) => given(program.number_of(variable)).map(Term::Known),
            _ => None,
        };
        let term = term.replace(known).unwrap_or_else(|| term.clone());
        self.can_come_out(term, holds, &|_| false)
    }

    /// Whether one of these values may be a list with the item.
    pub fn may_hold(&self, values: Value, item: ItemId) -> bool {
        self.abstracts.holds(values, item, &self.heap) != Some(false)
    }

    pub fn forms(&self, pc: Pc) -> &'a [Term] {
        self.facts
            .trace
            .conditions
            .get(&pc)
            .map_or(&[], Vec::as_slice)
    }

    fn can_be(&mut self, pc: Pc, holds: bool, is_free: &dyn Fn(Variable) -> bool) -> bool {
        (self.forms(pc).iter()).any(|term| self.can_come_out(term.clone(), holds, is_free))
    }

    fn can_come_out(
        &mut self,
        term: Term,
        holds: bool,
        is_free: &dyn Fn(Variable) -> bool,
    ) -> bool {
        let truth = Term::Unary(Unary::Truth, term.into()).evaluate(&mut Freed(self, is_free));
        truth.is_some_and(|truth| truth != Value::Bool(!holds))
    }
}

/// Some variables may be anything, and the others what they ever are.
struct Freed<'b, 'a>(&'b mut Blame<'a>, &'b dyn Fn(Variable) -> bool);

impl Valuation for Freed<'_, '_> {
    fn leaf(&mut self, leaf: &Term) -> Option<Value> {
        let Self(blame, is_free) = self;
        match *leaf {
            Term::Known(value) => Some(value),
            Term::Read(variable) if !is_free(variable) => {
                blame.facts.trace.values[blame.program.number_of(variable) as usize]
            }
            _ => blame.abstracts.intern(
                AbstractValue::from_domain(&Domain::Anything),
                &mut blame.heap,
            ),
        }
    }

    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Option<Value> {
        self.0
            .abstracts
            .apply(operation, left, right, &mut self.0.heap)
            .0
    }
}
