//! The last pass of the first analysis, which plays each point once more and writes down what it does.

use super::points::PointId;
use super::{AbstractInterpreter, Failure};
use crate::machine::{Ask, Op, Pc, SlotKind, Value, Variable};
use crate::verify::analysis::automaton::Recorder;
use crate::verify::analysis::facts::{Source, Trace};
use crate::verify::analysis::{Facts, Term, Var};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    pub(super) fn record(&mut self) -> Result<(), Failure> {
        let mut values: Vec<_> = self
            .program
            .slots
            .iter()
            .map(|slot| Some(slot.initial))
            .collect();
        values.resize(Facts::var_count(self.program), None);
        let mut trace = Trace {
            values,
            source_count: self.program.driver,
            ..Trace::default()
        };
        trace.ran.grow(self.program.ops.len());
        self.trace = Some(trace);
        (self.max_work, self.max_points) = (u64::MAX, usize::MAX);
        let points = self.points.count();
        self.machine.slots.restore(&self.blank);
        let pcs = (0..points as PointId)
            .map(|point| self.points.pc(point))
            .collect();
        self.log.recorder = Some(Box::new(Recorder::new(self.program.slots.len(), pcs)));
        self.arrive_at_roots();
        for point in 0..points as PointId {
            if !self.points.get(point).is_caller {
                self.play_from(point)?;
            }
        }
        // Every point was last played as it is now, so playing it again leads nowhere new.
        if self.points.count() == points {
            Ok(())
        } else {
            Err(Failure::Irregular)
        }
    }

    /// The source that stands for whatever any path brings to a point at this index of the stack.
    fn meeting(&mut self, point: PointId, index: usize) -> Option<Source> {
        let trace = self.trace.as_mut()?;
        Some(*self.meetings.entry((point, index)).or_insert_with(|| {
            trace.source_count += 1;
            trace.source_count - 1
        }))
    }

    pub(super) fn record_departure(&mut self, point: PointId) {
        self.transcribe_departure(point);
        for index in 0..self.path.shadows.len() {
            let Some(meeting) = self.meeting(point, index) else {
                return;
            };
            self.path.shadows[index].source = meeting;
        }
    }

    pub(super) fn record_arrival(&mut self, point: PointId) {
        self.transcribe_arrival(point);
        for index in 0..self.path.shadows.len() {
            let (Some(meeting), Some(trace)) = (self.meeting(point, index), &mut self.trace) else {
                return;
            };
            trace
                .uses
                .insert((meeting, 0, self.path.shadows[index].source));
        }
    }

    /// The instruction uses the values from this index of the stack up.
    pub(super) fn record_uses(&mut self, pc: Pc, first: usize) {
        if let Some(trace) = &mut self.trace {
            let operands = self.path.shadows[first..].iter().zip(0_usize..);
            trace.uses.extend(
                operands.map(|(shadow, operand)| (pc, operand.min(255) as u8, shadow.source)),
            );
        }
    }

    /// The instruction may change the value at this index of the stack, in place.
    pub(super) fn record_change_on_stack(&mut self, pc: Pc, index: usize) {
        if let Some(trace) = &mut self.trace {
            trace.uses.insert((self.path.shadows[index].source, 0, pc));
        }
    }

    /// Also notes what an instruction always reads or writes, whatever the values are.
    pub(super) fn record_run(&mut self, pc: Pc, op: Op) {
        let Some(trace) = &mut self.trace else { return };
        if trace.ran.put(pc as usize) {
            return;
        }
        let temp = match op {
            Op::LoadTemp(temp) | Op::StoreTemp(temp) => temp,
            Op::ReferTemp(shared) => self.program.shared_temps[shared as usize].0,
            Op::Shuffle(first, branches) => {
                let slots = Ask::shuffle_slots(first, branches).map(|slot| (pc, slot));
                trace.reads.extend(slots.clone());
                return trace.writes.extend(slots);
            }
            _ => return,
        };
        trace
            .reads
            .insert((pc, Facts::temp_var(self.program, temp)));
    }

    pub(super) fn record_read(&mut self, pc: Pc, variable: Variable, value: Value) {
        let var = self.var_behind(variable);
        let Some(trace) = &mut self.trace else { return };
        trace.reads.insert((pc, var));
        let values = trace.read_values.entry(pc).or_insert(value);
        *values = self.abstracts.join(*values, value, &mut self.machine.heap);
    }

    pub(super) fn record_write(&mut self, pc: Pc, variable: Variable, value: Value) {
        let var = self.var_behind(variable);
        let Some(trace) = &mut self.trace else { return };
        trace.writes.insert((pc, var));
        if !value.is_reference() {
            self.record_value(var, value);
            self.record_value(self.program.number_of(variable), value);
        }
    }

    /// In a real playthrough, a summary is the temp that it sums up.
    fn var_behind(&self, variable: Variable) -> Var {
        let summed = |slot| {
            self.program
                .shared_temps
                .iter()
                .find(|shared| shared.1 == slot)
        };
        match variable {
            Variable::Slot(slot) if self.program.slots[slot as usize].kind == SlotKind::Summary => {
                summed(slot).map_or(slot, |shared| Facts::temp_var(self.program, shared.0))
            }
            _ => self.program.number_of(variable),
        }
    }

    pub(super) fn record_value(&mut self, var: Var, value: Value) {
        if let Some(trace) = &mut self.trace {
            let values = trace.values[var as usize].get_or_insert(value);
            *values = self.abstracts.join(*values, value, &mut self.machine.heap);
        }
    }

    pub(super) fn record_operands(&mut self, pc: Pc, operands: [Value; 2]) {
        if let Some(trace) = &mut self.trace {
            for (known, operand) in trace
                .operands
                .entry(pc)
                .or_insert(operands)
                .iter_mut()
                .zip(operands)
            {
                *known = self.abstracts.join(*known, operand, &mut self.machine.heap);
            }
        }
    }

    pub(super) fn record_condition(&mut self, pc: Pc) {
        let (Some(trace), Some(top)) = (&mut self.trace, self.path.shadows.last()) else {
            return;
        };
        let original = &mut |leaf: &Term| match leaf {
            Term::Copy(index) => Some(self.path.shadows[*index].term.clone()),
            _ => None,
        };
        let term = top
            .term
            .replace(original)
            .unwrap_or_else(|| top.term.clone());
        let forms = trace.conditions.entry(pc).or_default();
        if forms.len() < MAX_FORMS_OF_CONDITION && !forms.contains(&term) {
            forms.push(term);
        }
    }

    pub(super) fn record_computed(&mut self, from: Pc, to: Pc) {
        self.trace
            .iter_mut()
            .for_each(|trace| _ = trace.computed.insert((from, to)));
    }

    pub(super) fn record_flow_end(&mut self, pc: Pc) {
        self.trace
            .iter_mut()
            .for_each(|trace| _ = trace.ends_flow.insert(pc));
    }
}
