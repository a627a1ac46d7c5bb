//! Reading and writing variables on abstract values.

use super::AbstractInterpreter;
use crate::machine::{Event, Op, Pc, Slot, SlotKind, TempId, Value, Variable};
use crate::verify::analysis::{AbstractValue, Term};

impl AbstractInterpreter<'_> {
    pub(super) fn read(&mut self, pc: Pc, variable: Variable) -> bool {
        if let Variable::Slot(slot) = variable {
            self.note_reader(slot);
        }
        let held = self.machine.read(variable).unwrap_or(Value::Unset);
        // A summary stands for temps that are out of sight, and so for several variables at once.
        let is_summary = self.is_summary(variable);
        let instead = (!is_summary).then_some(Value::Int(0));
        let (value, may_be_unset) =
            self.abstracts
                .without_unset(held, instead, &mut self.machine.heap);
        if may_be_unset && !is_summary {
            self.note(Event::Unset(pc));
        }
        let Some(value) = value else { return false };
        self.record_read(pc, variable, value);
        let is_loose = may_be_unset || is_summary;
        let term = if is_loose {
            Term::Known(value)
        } else {
            Term::Read(variable)
        };
        self.finish_as(
            pc,
            usize::from(matches!(self.program.op(pc), Op::VisitsOf | Op::AgeOf)),
            value,
            term,
            1,
        );
        if !is_loose {
            self.transcribe_read(variable);
        }
        true
    }

    fn is_summary(&self, variable: Variable) -> bool {
        matches!(variable, Variable::Slot(slot) if self.program.slots[slot as usize].kind == SlotKind::Summary)
    }

    /// Whether a temp that something refers to is about to become a reference itself.
    pub(super) fn chains_references(&self, temp: TempId) -> bool {
        let control = &self.machine.control;
        let refers = |value: &Value| matches!(*value, Value::Local(shared, depth) if depth == control.calls.depth() && self.program.shared_temps[shared as usize].0 == temp);
        let temps = control.calls.temps.iter().map(|temp| &temp.1);
        self.top().is_reference() && temps.chain(&control.stack).any(refers)
    }

    pub(super) fn read_temp(&mut self, pc: Pc, temp: TempId) -> bool {
        let own = Variable::Temp(temp, self.machine.control.calls.depth());
        self.read(pc, self.machine.resolve(temp).unwrap_or(own))
    }

    pub(super) fn read_target(&mut self, pc: Pc, op: Op) -> bool {
        let Value::Target(id) = self.top() else {
            return self.fail(pc);
        };
        let target = &self.program.targets[id as usize];
        match if op == Op::VisitsOf {
            target.visits
        } else {
            target.age
        } {
            Some(slot) => self.read(pc, Variable::Slot(slot)),
            None => self.fail(pc),
        }
    }

    /// Lets only the paths go on where the temp has been declared.
    pub(super) fn require_declared(&mut self, pc: Pc, temp: TempId) -> bool {
        let own = Variable::Temp(temp, self.machine.control.calls.depth());
        let held = self.machine.read(own).unwrap_or(Value::Unset);
        let (declared, may_be_unset) =
            self.abstracts
                .without_unset(held, None, &mut self.machine.heap);
        self.may_fail(pc, may_be_unset);
        declared
            .map(|value| self.machine.write(own, value))
            .is_some()
    }

    pub(super) fn write_temp(&mut self, pc: Pc, temp: TempId) -> bool {
        match self
            .require_declared(pc, temp)
            .then(|| self.machine.resolve(temp))
            .flatten()
        {
            Some(variable) => self.write(pc, variable),
            None => false,
        }
    }

    pub(super) fn write(&mut self, pc: Pc, variable: Variable) -> bool {
        self.release(|other| other == variable);
        if !self.is_summary(variable) {
            self.note_remainder(variable);
        }
        let old = self.machine.read(variable).unwrap_or(Value::Void);
        let mut value = self
            .abstracts
            .assigned(old, self.top(), &mut self.machine.heap);
        // A set can come out the same although its members have changed places.
        if value != self.top() || value.is_abstract() {
            self.share_origins(pc, variable, old);
        }
        value = self.identified(value, variable);
        if self.is_summary(variable) {
            value = self.abstracts.join(old, value, &mut self.machine.heap);
        }
        self.record_write(pc, variable, value);
        self.transcribe_write(pc, variable);
        self.machine.control.stack[self.path.shadows.len() - 1] = value;
        let goes_on = self.step_machine(pc, self.program.op(pc));
        self.machine.control.settled.clear();
        goes_on
    }

    pub(super) fn count(&mut self, pc: Pc, slots: &[Slot], from: i32) -> bool {
        self.release(|variable| matches!(variable, Variable::Slot(slot) if slots.contains(&slot)));
        let mut sums = Vec::new();
        for &slot in slots {
            self.note_reader(slot);
            let old = self.machine.slots.get(slot);
            let count = self.abstracts.counted(old, from, &mut self.machine.heap);
            sums.extend(self.transcribe_count(pc, slot, [old, count], from));
            self.machine.slots.set(slot, count);
            self.record_write(pc, Variable::Slot(slot), count);
        }
        self.transcribe(|recorder| recorder.assign(sums));
        self.skip()
    }

    pub(super) fn let_game_set_variables(&mut self) {
        self.transcribe_game_setting();
        for (&slot, domain) in &self.program.game.variables {
            self.release(|variable| variable == Variable::Slot(slot));
            let (heap, old) = (&mut self.machine.heap, self.machine.slots.get(slot));
            let values =
                AbstractValue::from_game(domain, self.program.fixed_type(slot), self.program);
            let supplied = self.abstracts.intern(values, heap).unwrap_or(old);
            let supplied = self.abstracts.assigned(old, supplied, heap);
            let supplied = self.identified(supplied, Variable::Slot(slot));
            let value = self.abstracts.join(old, supplied, &mut self.machine.heap);
            self.machine.slots.set(slot, value);
            self.record_value(slot, value);
        }
    }
}
