//! What abstract interpretation of the whole story saw: a superset of all that any playthrough can do.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::abstract_value::AbstractValues;
use super::automaton::Automaton;
use super::{AbstractValue, Term};
use crate::machine::{Events, Heap, Pc, Program, TempId, Value};

/// A slot, or a temp numbered after the slots.
pub type Var = u32;

/// What pushed a value: an instruction, or a meeting of paths numbered after the instructions.
pub type Source = u32;

pub struct Facts {
    pub possible: Events,
    pub trace: Trace,
    /// Absent when it would be too large.
    pub automaton: Option<Automaton>,
    /// Holds the text and lists of the values here.
    pub heap: Heap,
    pub abstracts: AbstractValues,
    /// What the first analysis took.
    pub work: u64,
}

#[derive(Default)]
pub struct Trace {
    pub ran: FixedBitSet,
    /// The `RunOut`s that end more than a function.
    pub ends_flow: FxHashSet<Pc>,
    /// Where computed diverts and calls went.
    pub computed: FxHashSet<(Pc, Pc)>,
    /// Who used a value, as which operand, and where it came from.
    pub uses: FxHashSet<(Source, u8, Source)>,
    pub source_count: u32,
    pub reads: FxHashSet<(Pc, Var)>,
    pub writes: FxHashSet<(Pc, Var)>,
    /// The values that each operator was given.
    pub operands: FxHashMap<Pc, [Value; 2]>,
    /// A few of the forms that each condition took.
    pub conditions: FxHashMap<Pc, Vec<Term>>,
    /// Every value that each variable ever holds.
    pub values: Vec<Option<Value>>,
    /// The values that the reads of each instruction gave.
    pub read_values: FxHashMap<Pc, Value>,
}

impl Facts {
    pub fn var_count(program: &Program) -> usize {
        program.slots.len() + program.temp_names.len()
    }

    pub fn temp_var(program: &Program, temp: TempId) -> Var {
        program.slots.len() as Var + temp
    }

    pub fn set(&self, value: Value) -> AbstractValue {
        self.abstracts.get(value).into_owned()
    }

    /// Whether an operator may be given a value of the game's, whose type nobody knows.
    pub fn takes_anything(&self, pc: Pc) -> bool {
        let mut operands = self.trace.operands.get(&pc).into_iter().flatten();
        operands.any(|&operand| self.abstracts.get(operand).anything)
    }

    /// Whether a variable can hold more than one value.
    pub fn varies(&self, var: Var) -> bool {
        self.trace.values[var as usize].is_some_and(Value::is_abstract)
    }
}
