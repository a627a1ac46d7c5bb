//! An empty list that is stored over another takes on its origins in place. The interpreter doesn't know
//! which holders have that very object, so each that may have it gets both outcomes.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::AbstractInterpreter;
use crate::machine::{Cfg, Identity, Op, Pc, Program, Slot, Value, Variable};
use crate::verify::analysis::Term;

/// A variable keeps its list to itself if nothing sets it, and each read goes straight into an operator.
pub fn sharing(program: &Program, flow: &Cfg) -> Vec<Slot> {
    if program.list_holders.is_empty() {
        return Vec::new();
    }
    let mut shared: FxHashSet<Slot> = program.game.variables.keys().copied().collect();
    // The declarations have run before play begins.
    let running = flow.reach(&flow.roots, |_| true);
    for (pc, op) in program.numbered_ops().filter(|it| running[it.0 as usize]) {
        match op {
            Op::Load(_) if matches!(program.op(pc + 1), Op::Unary(_) | Op::Binary(_)) => {}
            Op::Load(slot) | Op::Store(slot) | Op::Push(Value::Global(slot)) => {
                _ = shared.insert(slot)
            }
            _ => {}
        }
    }
    let home = |slot: Slot| {
        Some(
            program
                .heap
                .empty_list(program.slots[slot as usize].initial)?
                .identity?
                .home,
        )
    };
    let homes: FxHashSet<_> = shared.iter().filter_map(|&slot| home(slot)).collect();
    let may_share =
        |&slot: &Slot| shared.contains(&slot) || home(slot).is_some_and(|it| homes.contains(&it));
    program
        .list_holders
        .iter()
        .copied()
        .filter(may_share)
        .collect()
}

impl AbstractInterpreter<'_> {
    /// The interpreter tells objects apart only by their homes.
    pub(super) fn identified(&mut self, value: Value, variable: Variable) -> Value {
        let home = self.program.number_of(variable);
        let identity = Identity {
            home,
            generation: 0,
        };
        (self.abstracts).identified(value, identity, &mut self.machine.heap)
    }

    /// The value on top of the stack is being stored in `variable`, over `old`.
    pub(super) fn share_origins(&mut self, pc: Pc, variable: Variable, old: Value) {
        let stored = self.top();
        let is_fresh = matches!(
            self.path.shadows.last().map(|top| &top.term),
            Some(Term::Unary(..) | Term::Binary(..))
        );
        let Some(given) = self.program.given_origins else {
            return;
        };
        if is_fresh || !(self.abstracts).may_be_same_empty_list(stored, stored, &self.machine.heap)
        {
            return;
        }
        self.record_read(pc, variable, old);
        for &slot in &self.shape.sharing {
            if let Some(value) = self.with_origins(self.machine.slots.get(slot), Some(stored), old)
            {
                self.release(|other| other == Variable::Slot(slot));
                self.machine.slots.set(slot, value);
                self.record_write(pc, Variable::Slot(slot), value);
            }
        }
        self.work += self.shape.sharing.len() as u64;
        self.give_origins_to_temps(pc, Some(stored), old);
        let all = (self.abstracts).join(self.machine.slots.get(given), old, &mut self.machine.heap);
        self.machine.slots.set(given, all);
        self.record_write(pc, Variable::Slot(given), all);
    }

    /// A caller that was put aside at `site` has missed what happened to the lists that it holds.
    pub(super) fn catch_up_on_origins(&mut self, site: Pc) {
        let Some(given) = self.program.given_origins else {
            return;
        };
        let all = self.machine.slots.get(given);
        if all != Value::Unset {
            self.record_read(site, Variable::Slot(given), all);
            self.give_origins_to_temps(site, None, all);
        }
    }

    fn give_origins_to_temps(&mut self, pc: Pc, stored: Option<Value>, old: Value) {
        let mut control = self.machine.control.clone();
        let parked = control.threads.iter_mut().chain(&mut control.offers);
        for calls in parked
            .map(|flow| &mut flow.calls)
            .chain([&mut control.calls])
        {
            for index in 0..calls.temps.len() {
                let (temp, held) = calls.temps[index];
                if let Some(value) = self.with_origins(held, stored, old) {
                    self.release(|other| matches!(other, Variable::Temp(id, _) if id == temp));
                    Rc::make_mut(calls).temps[index].1 = value;
                    self.record_write(pc, Variable::Temp(temp, 0), value);
                }
            }
        }
        let below_top = control.stack.len() - usize::from(stored.is_some());
        for (index, held) in control.stack[..below_top].iter_mut().enumerate() {
            if let Some(value) = self.with_origins(*held, stored, old) {
                (*held, self.path.shadows[index].term) = (value, Term::Known(value));
                self.record_change_on_stack(pc, index);
            }
        }
        self.machine.control = control;
    }

    /// What a holder may have afterwards, if it may hold the list. Without `stored`, it was any empty list.
    fn with_origins(&mut self, held: Value, stored: Option<Value>, old: Value) -> Option<Value> {
        let heap = &mut self.machine.heap;
        let empty = self.abstracts.empty_lists(held, heap)?;
        if stored.is_some_and(|stored| !self.abstracts.may_be_same_empty_list(held, stored, heap)) {
            return None;
        }
        let changed = self.abstracts.assigned(old, empty, heap);
        Some(self.abstracts.join(held, changed, heap))
    }
}
