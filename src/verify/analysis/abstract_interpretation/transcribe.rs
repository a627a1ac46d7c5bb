//! Tells the automaton's recorder what a path does. Without a recorder, each of these does nothing.

use super::AbstractInterpreter;
use super::points::PointId;
use crate::machine::{Binary, Construct, Event, FrameKind, Op, Pc, Slot, Value, Variable};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::{
    Action, Callee, Draw, ExprId, Form, Holder, Location, LocationId, Recorder,
};

fn location(variable: Variable) -> Location {
    match variable {
        Variable::Slot(slot) => Location::Slot(slot),
        Variable::Temp(temp, depth) => Location::Temp(temp, depth, Holder::Running),
    }
}

impl AbstractInterpreter<'_> {
    #[inline]
    pub(super) fn transcribe<T: Default>(&mut self, write: impl FnOnce(&mut Recorder) -> T) -> T {
        self.log
            .recorder
            .as_deref_mut()
            .map(write)
            .unwrap_or_default()
    }

    fn is_transcribing(&self) -> bool {
        self.log.recorder.is_some()
    }

    pub(super) fn known(&mut self, value: Value) -> ExprId {
        self.transcribe(|recorder| recorder.expr(Form::Known, value))
    }

    pub(super) fn expr_below_top(&self, below: usize) -> ExprId {
        self.path.shadows[self.path.shadows.len() - 1 - below].expr
    }

    /// Says how the value on top of the stack came about.
    pub(super) fn explain_top(&mut self, form: impl FnOnce(&mut Recorder) -> Form) {
        let value = self.top();
        if let (Some(recorder), Some(top)) = (&mut self.log.recorder, self.path.shadows.last_mut())
        {
            let form = form(recorder);
            top.expr = recorder.expr(form, value);
        }
    }

    pub(super) fn transcribe_read(&mut self, variable: Variable) {
        self.explain_top(|recorder| Form::Read(recorder.location(location(variable))));
    }

    /// The value on top of the stack is being stored.
    pub(super) fn transcribe_write(&mut self, pc: Pc, variable: Variable) {
        // An exact temp isn't read from its location, until the path joins others. An empty list
        // doesn't stay exact, since it may take on origins.
        let is_put_off = self.path.enumeration.is_some_and(|it| it.owns(variable))
            && !self.top().is_abstract()
            && self.machine.heap.empty_list(self.top()).is_none();
        if self.is_transcribing() && !self.top().is_reference() && !is_put_off {
            let (to, from) = (location(variable), self.expr_below_top(0));
            self.spill(pc, 1, |read| read == to);
            self.transcribe(|recorder| {
                let to = recorder.location(to);
                recorder.assign(vec![(to, from)]);
            });
        }
    }

    /// A counter goes from `old` to `new`, unless it is below `from`. Gives what is to be assigned.
    pub(super) fn transcribe_count(
        &mut self,
        pc: Pc,
        slot: Slot,
        [old, new]: [Value; 2],
        from: i32,
    ) -> Option<(LocationId, ExprId)> {
        if !self.is_transcribing() || old == new && !new.is_abstract() {
            return None;
        }
        let counter = Location::Slot(slot);
        self.spill(pc, 0, |read| read == counter);
        let count = self.transcribe(|recorder| recorder.read(counter, old));
        let step = match from {
            i32::MIN => self.known(Value::Int(1)),
            _ => self.compare(Binary::GreaterOrEqual, (count, old), Value::Int(from)),
        };
        Some(self.sum(counter, count, step, new))
    }

    /// The choices on offer go from `old` to as many as the path now has, by the condition on top of the stack.
    pub(super) fn transcribe_offer_count(&mut self, old: Value, is_certain: bool) {
        if self.is_transcribing() {
            let step = match is_certain {
                true => self.known(Value::Int(1)),
                false => {
                    let truth = Operation::Unary(crate::machine::Unary::Truth);
                    let void = (self.known(Value::Void), Value::Void);
                    self.operation(truth, (self.expr_below_top(0), self.top()), void)
                }
            };
            self.spill(self.machine.control.pc, 1, |read| read == Location::Offered);
            let count = self.transcribe(|recorder| recorder.read(Location::Offered, old));
            let sum = self.sum(Location::Offered, count, step, self.path.offered);
            self.transcribe(|recorder| recorder.assign(vec![sum]));
        }
    }

    pub(super) fn clear_offer_count(&mut self) {
        self.path.offered = Value::Int(0);
        if self.shape.counts_offers && self.is_transcribing() {
            self.spill(self.machine.control.pc, 0, |read| read == Location::Offered);
            self.transcribe(|recorder| {
                let none = recorder.expr(Form::Known, Value::Int(0));
                let count = recorder.location(Location::Offered);
                recorder.assign(vec![(count, none)]);
            });
        }
    }

    fn sum(
        &mut self,
        counter: Location,
        count: ExprId,
        step: ExprId,
        new: Value,
    ) -> (LocationId, ExprId) {
        self.transcribe(|recorder| {
            let sum = recorder.expr(
                Form::Apply(Operation::Binary(Binary::Add), count, step),
                new,
            );
            (recorder.location(counter), sum)
        })
    }

    fn operation(
        &mut self,
        operation: Operation,
        a: (ExprId, Value),
        b: (ExprId, Value),
    ) -> ExprId {
        let heap = &mut self.machine.heap;
        let value = self.abstracts.apply(operation, a.1, b.1, heap).0;
        let form = Form::Apply(operation, a.0, b.0);
        self.transcribe(|recorder| recorder.expr(form, value.unwrap_or(Value::Void)))
    }

    fn compare(&mut self, op: Binary, left: (ExprId, Value), right: Value) -> ExprId {
        let right = (self.known(right), right);
        self.operation(Operation::Binary(op), left, right)
    }

    /// The value on top of the stack, which was one of `values`, is taken to be this target.
    pub(super) fn transcribe_target(&mut self, values: Value, target: Value) {
        if self.is_transcribing() && matches!(target, Value::Target(_)) {
            let is_it = self.compare(Binary::Equal, (self.expr_below_top(0), values), target);
            // Comparing a target with anything else fails, and then nothing is known.
            let set = self.abstracts.get(values);
            if set.is_listed() && set.exact.iter().all(|one| matches!(one, Value::Target(_))) {
                self.transcribe(|recorder| recorder.assume(is_it, true));
            }
        }
    }

    /// The value at this index of the stack is about to be taken as `one`.
    pub(super) fn transcribe_case(&mut self, index: usize, one: Value) {
        if !self.is_transcribing() {
            return;
        }
        let (values, equal) = (
            self.machine.control.stack[index],
            Operation::Binary(Binary::Equal),
        );
        let heap = &mut self.machine.heap;
        // Some types can't be compared, and NaN isn't equal to itself.
        if equal.exactly(one, one, heap) == Ok(Value::Bool(true))
            && !self.abstracts.apply(equal, values, one, heap).1
        {
            let is_it = self.compare(Binary::Equal, (self.path.shadows[index].expr, values), one);
            self.transcribe(|recorder| recorder.assume(is_it, true));
        }
        self.path.shadows[index].expr = self.known(one);
    }

    /// Notes that the instruction fails, but only if the two values on top of the stack compare so.
    /// With `right`, it is the top that is compared with that.
    pub(super) fn fail_if(&mut self, pc: Pc, op: Binary, right: Option<Value>) {
        let tip = self.transcribe(Recorder::branch_off);
        if self.is_transcribing() {
            let stack = &self.machine.control.stack;
            let [top, below] =
                [0, 1].map(|at| (self.expr_below_top(at), stack[stack.len() - 1 - at]));
            let condition = match right {
                Some(right) => self.compare(op, top, right),
                None => self.operation(Operation::Binary(op), below, top),
            };
            self.transcribe(|recorder| recorder.assume(condition, true));
        }
        self.note(Event::Failed(pc));
        self.transcribe(|recorder| recorder.tip = tip);
    }

    /// The value on top of the stack has just been drawn, or given by the game.
    pub(super) fn transcribe_draw(&mut self, pc: Pc, draw: Draw) {
        let value = self.top();
        if self.is_transcribing() && value.is_abstract() {
            self.explain_top(|recorder| Form::Read(recorder.location(Location::Drawn(pc))));
            let result = self.expr_below_top(0);
            self.transcribe(|recorder| recorder.act(Action::Draw(pc, result, draw)));
        } else if matches!(self.program.op(pc), Op::External(_)) {
            self.transcribe(|recorder| recorder.act(Action::Answer(pc, value)));
        }
    }

    /// Whether two items of one of these lists may have the same value.
    pub(super) fn may_tie(&self, lists: Value) -> bool {
        self.is_transcribing() && self.abstracts.get(lists).may_tie(&self.machine.heap)
    }

    pub(super) fn transcribe_game_setting(&mut self) {
        let variables = &self.program.game.variables;
        if self.is_transcribing() && !variables.is_empty() {
            let is_set =
                |read| matches!(read, Location::Slot(slot) if variables.contains_key(&slot));
            self.spill(self.machine.control.pc, 0, is_set);
            self.transcribe(|recorder| recorder.act(Action::GameSets));
        }
    }

    /// Copies the temps that the running flow now has, from one holder to another.
    pub(super) fn transcribe_temps(&mut self, pc: Pc, from: Holder, to: Holder) {
        if !self.is_transcribing() || self.machine.control.calls.temps.is_empty() {
            return;
        }
        self.spill(
            pc,
            0,
            |read| matches!(read, Location::Temp(_, _, holder) if holder == to),
        );
        let (calls, mut pairs) = (self.machine.control.calls.clone(), Vec::new());
        for depth in 0..=calls.depth() {
            let temps = calls.temps[calls.temps_of(depth)].iter();
            for &(temp, value) in temps.filter(|temp| !temp.1.is_reference()) {
                let [from, to] = [from, to].map(|holder| Location::Temp(temp, depth, holder));
                pairs.push(self.copy(value, from, to));
            }
        }
        self.transcribe(|recorder| recorder.assign(pairs));
    }

    /// The running frame, at this depth, becomes the only one. The stack is empty.
    pub(super) fn transcribe_move(&mut self, depth: u32) {
        if self.is_transcribing() {
            let calls = self.machine.control.calls.clone();
            let own = calls.temps[calls.temps_of(depth)].iter();
            let pairs = own
                .filter(|temp| !temp.1.is_reference())
                .map(|&(temp, value)| {
                    let [from, to] =
                        [depth, 0].map(|depth| Location::Temp(temp, depth, Holder::Running));
                    self.copy(value, from, to)
                });
            let pairs = pairs.collect();
            self.transcribe(|recorder| recorder.assign(pairs));
        }
    }

    /// Makes up for the writes that an enumeration has put off, in the frames from this depth on.
    pub(super) fn transcribe_exact_temps(&mut self, from: u32) {
        let (calls, pc) = (self.machine.control.calls.clone(), self.machine.control.pc);
        for depth in from..=calls.depth() {
            for &(temp, value) in &calls.temps[calls.temps_of(depth)] {
                if self.is_transcribing() && !value.is_abstract() && !value.is_reference() {
                    let to = Location::Temp(temp, depth, Holder::Running);
                    self.spill(pc, 0, |read| read == to);
                    self.transcribe(|recorder| {
                        let pair = (recorder.location(to), recorder.expr(Form::Known, value));
                        recorder.assign(vec![pair]);
                    });
                }
            }
        }
    }

    fn copy(&mut self, value: Value, from: Location, to: Location) -> (LocationId, ExprId) {
        // An undeclared temp's location holds what an earlier one left there, which needn't fit.
        let is_stale = self.abstracts.get(value).exact.contains(&Value::Unset);
        self.transcribe(|recorder| {
            let held = match is_stale {
                true => recorder.expr(Form::Known, value),
                false => recorder.read(from, value),
            };
            (recorder.location(to), held)
        })
    }

    /// Sets aside the values on the stack that read what is about to change, but for the top few.
    fn spill(&mut self, pc: Pc, top: usize, changes: impl Fn(Location) -> bool) {
        let Some(recorder) = &mut self.log.recorder else {
            return;
        };
        let kept = self.path.shadows.len() - top;
        let held = self.path.shadows[..kept].iter_mut();
        let mut pairs = Vec::new();
        for ((index, shadow), &value) in (0..).zip(held).zip(&self.machine.control.stack) {
            if recorder.reads(shadow.expr, &changes) {
                let aside = Location::Spill(pc, index);
                pairs.push((recorder.location(aside), shadow.expr));
                shadow.expr = recorder.read(aside, value);
            }
        }
        recorder.assign(pairs);
    }

    /// The stack holds what the point does, at its first indices.
    pub(super) fn transcribe_departure(&mut self, point: PointId) {
        if let Some(recorder) = &mut self.log.recorder {
            let control = &self.points.get(point).fork.state.control;
            for ((index, shadow), &value) in (0..).zip(&mut self.path.shadows).zip(&control.stack) {
                shadow.expr = recorder.read(Location::Stack(control.pc, index), value);
            }
        }
    }

    pub(super) fn transcribe_arrival(&mut self, point: PointId) {
        let Some(recorder) = &mut self.log.recorder else {
            return;
        };
        // The last pass fails if it comes to a new point.
        if !recorder.has_point(point) || recorder.is_too_large() {
            self.log.recorder = None;
            return;
        }
        let held = &self.points.get(point).fork.state.control.stack;
        let brought = (0..).zip(&self.path.shadows).zip(held);
        let varying = brought.filter(|(_, held)| held.is_abstract());
        recorder.arrive(
            point,
            varying.map(|((at, shadow), _)| (at, shadow.expr)).collect(),
        );
    }

    /// What the instruction at `site` has put its caller aside for.
    pub(super) fn callee(&self, site: Pc) -> Callee {
        match self.program.op(site) {
            Op::Thread(_) => Callee::Other,
            _ if self.path.onward.is_some() => Callee::Other,
            Op::Call(FrameKind::Function, _)
            | Op::CallValue(FrameKind::Function)
            | Op::External(_)
                if self.program.construct(site) != Construct::Game =>
            {
                Callee::Function
            }
            _ => Callee::Tunnel,
        }
    }

    pub(super) fn transcribe_return(&mut self, site: Pc, caller: PointId) {
        let callee = self.callee(site);
        if let Some(recorder) = &mut self.log.recorder {
            recorder.return_to(caller, callee);
            for (shadow, &value) in self
                .path
                .shadows
                .iter_mut()
                .zip(&self.machine.control.stack)
            {
                shadow.expr = recorder.expr(Form::Known, value);
            }
        }
    }
}
