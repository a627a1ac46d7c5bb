//! Calls, returns and threads on abstract values.

use std::rc::Rc;

use super::contexts::{Context, Contexts};
use super::points::PointId;
use super::unroll::preamble;
use super::{AbstractInterpreter, Precision};
use crate::machine::{CallStack, Construct, FrameKind, Op, Parked, Pc, Program, Value, Variable};
use crate::verify::analysis::automaton::{Action, Callee, Holder};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    /// Runs an instruction that calls, returns, or goes to a computed place.
    pub(super) fn transfer(&mut self, pc: Pc, op: Op) -> bool {
        let (frame, depth) = (
            self.machine.control.calls.top(),
            self.machine.control.calls.depth(),
        );
        if matches!(op, Op::Call(_, to) if Some(to) == self.program.game.harmless_calls) {
            return self.call_aside(pc);
        }
        if self.enumerates(pc) {
            return false;
        }
        if op == Op::Return && frame.return_to == self.program.driver {
            return false;
        }
        if matches!(op, Op::Return | Op::LeaveTunnel | Op::RunOut) {
            self.release(|variable| matches!(variable, Variable::Temp(_, at) if at == depth));
        }
        let is_computed = matches!(op, Op::JumpToValue | Op::CallValue(_) | Op::LeaveTunnel)
            && self.top() != Value::Void;
        if !self.step_machine(pc, op) {
            return false;
        }
        let to = self.machine.control.pc;
        if is_computed {
            self.record_computed(pc, to);
            // Real play only takes those that the first analysis has checked.
            self.is_unforeseen |= self.focus.is_none() && !self.shape.liveness.allows(pc, to);
        }
        if !matches!(op, Op::Call(..) | Op::Thread(_)) && !self.landed(to) {
            return false;
        }
        match op {
            Op::Call(..) | Op::CallValue(_) => self.enter_call(pc),
            Op::Thread(_) => {
                let thread = Holder::Thread(self.machine.control.threads.len() as u32 - 1);
                self.transcribe_temps(pc, Holder::Running, thread);
                self.enter_thread(pc);
            }
            Op::LeaveTunnel if is_computed && frame.return_to > self.program.driver => {
                self.path.onward = Some(to);
                self.machine.control.pc = frame.return_to;
            }
            _ => {}
        }
        true
    }

    /// A call that changes nothing needn't come back, so all its sites can share one copy of the callee.
    fn call_aside(&mut self, site: Pc) -> bool {
        let before = self.save();
        self.hand_to_game();
        let control = &mut self.machine.control;
        control.pc = self.program.game.harmless_calls.unwrap_or(site);
        control
            .calls_mut()
            .push(FrameKind::Function, self.program.driver);
        self.fork();
        self.load(&before);
        self.let_game_set_variables();
        self.skip() && self.landed(site + 1)
    }

    /// The machine has just made the call at `site`.
    pub(super) fn enter_call(&mut self, site: Pc) {
        let (_, older) = self.machine.control.calls.frames.split_last().unzip();
        let is_open = older
            .into_iter()
            .flatten()
            .any(|frame| frame.return_to == site + 1);
        if self.path.enumeration.is_some()
            || !self.shape.shares_call(site, is_open) && !self.spares_copy()
            || self.unrolls(site)
            || self.takes_callers_frame(site)
        {
            return;
        }
        self.forget_terms();
        let control = &mut self.machine.control;
        let kept = control
            .stack
            .len()
            .saturating_sub(parameter_count(self.program, control.pc));
        let (mut arguments, shadows) = (
            control.stack.split_off(kept),
            self.path.shadows.split_off(kept),
        );
        let kind = control.calls.top().kind;
        let return_to = control.calls_mut().pop();
        let outer = control.calls.frames.get(1).map(|frame| frame.return_to);
        let threads = std::mem::take(&mut control.threads);
        arguments
            .iter_mut()
            .for_each(|argument| self.summarise(argument));
        let address = self.put_caller_aside(site, outer, return_to, &arguments);

        if self.callee(site) == Callee::Function {
            self.transcribe(|recorder| recorder.act(Action::Call));
        }
        let mut calls = CallStack::default();
        calls.push(kind, address);
        let control = &mut self.machine.control;
        (control.calls, control.threads, control.stack) = (Rc::new(calls), threads, arguments);
        self.path.shadows = shadows;
        self.path.hides_values |= kept > 0;
        self.forget_terms();
    }

    /// Whether a call from within a call gets a context, although it isn't recursive. Calls that nest
    /// multiply their copies, but so do the choices and threads that a context would mix.
    fn spares_copy(&self) -> bool {
        let control = &self.machine.control;
        self.shape.precision == Precision::Least
            && control.calls.depth() > 1
            && control.offers.is_empty()
            && control.threads.is_empty()
    }

    /// The machine has just started the thread at `site`.
    fn enter_thread(&mut self, site: Pc) {
        let Some((newest, older)) = self.machine.control.threads.split_last() else {
            return;
        };
        let repeats = |thread: &Parked| {
            thread.pc == newest.pc || self.contexts.site(thread.pc, self.shape) == Some(site)
        };
        if older.len() < MAX_OPEN_THREADS && !older.iter().any(repeats) || self.unrolls_thread() {
            return;
        }
        let (resume, outer) = (newest.pc, older.first().map(|thread| thread.pc));
        let control = &mut self.machine.control;
        control.threads.pop();
        let arguments = (
            std::mem::take(&mut control.stack),
            std::mem::take(&mut self.path.shadows),
        );
        // A thread's arguments are yet to be worked out, from the temps that it inherits.
        let temps: Vec<Value> = self
            .machine
            .control
            .calls
            .temps
            .iter()
            .map(|temp| temp.1)
            .collect();
        let address =
            self.put_caller_aside(site, outer, resume, &[&arguments.0[..], &temps].concat());
        (self.machine.control.stack, self.path.shadows) = arguments;
        self.machine.control.threads = vec![Parked {
            pc: address,
            calls: Rc::default(),
        }];
    }

    /// Keeps the calls, threads and stack that the machine holds, and gives the context's address.
    fn put_caller_aside(&mut self, site: Pc, outer: Option<Pc>, resume: Pc, given: &[Value]) -> Pc {
        let is_coarse = self.shape.precision > Precision::Full;
        let outer = outer.filter(|_| !is_coarse);
        let outer_site =
            outer.map(|address| self.contexts.site(address, self.shape).unwrap_or(address));
        let mut cells = self.global_cells();
        cells.extend(
            given
                .iter()
                .filter(|&&value| self.tells_target(value))
                .map(|value| value.bits()),
        );
        // The game can call from anywhere, which is too many places for a context each.
        let key = match self.program.op(site) {
            Op::Call(_, routine) if self.program.construct(site) == Construct::Game => {
                (routine, None, cells)
            }
            // Such a tunnel mostly leads back into the story, which each context would copy.
            Op::Call(FrameKind::Tunnel, _) if is_coarse && self.shape.shares_call(site, false) => {
                (Pc::MAX, None, cells)
            }
            _ => (site, outer_site, cells),
        };
        let Contexts { all, by_sites, .. } = &mut self.contexts;
        let index = *by_sites.entry(key).or_insert_with(|| {
            all.push(Context {
                site,
                callers: Vec::new(),
                exits: Vec::new(),
            });
            all.len() - 1
        });
        let address = self.program.driver + 1 + index as Pc;

        // The variables and the choices go on with the callee, so a caller keeps none of them.
        let callee = self.save();
        self.machine.slots.restore(&self.blank);
        let control = &mut self.machine.control;
        (control.pc, control.progress) = (resume, Default::default());
        control.offers.clear();
        (self.path.passed, self.path.offered) = (false, Value::Int(0));
        let (caller, is_new, grew) = self.merge_into_point(&[], Some(address));
        self.load(&callee);

        let context = &mut self.contexts.all[index];
        context.callers.extend(is_new.then_some(caller));
        context
            .exits
            .iter()
            .filter(|_| grew)
            .for_each(|&exit| self.points.schedule(exit));
        address
    }

    /// A temp that is put aside can still be reached by reference, in a slot that sums it up.
    fn summarise(&mut self, argument: &mut Value) {
        let Value::Local(shared, depth) = *argument else {
            return;
        };
        let (temp, slot) = self.program.shared_temps[shared as usize];
        let value = self
            .machine
            .read(Variable::Temp(temp, depth))
            .unwrap_or(Value::Unset);
        let summary =
            self.abstracts
                .join(self.machine.slots.get(slot), value, &mut self.machine.heap);
        self.machine.slots.set(slot, summary);
        self.record_value(slot, summary);
        *argument = Value::Global(slot);
    }

    pub(super) fn register_exit(&mut self, point: PointId) {
        if let Some(index) = Contexts::index(self.points.pc(point), self.shape) {
            self.contexts.all[index].exits.push(point);
        }
    }

    /// The path stands at a context's address.
    pub(super) fn leave_context(&mut self) {
        let Some(index) = Contexts::index(self.machine.control.pc, self.shape) else {
            return;
        };
        let context = &self.contexts.all[index];
        let is_thread = matches!(self.program.op(context.site), Op::Thread(_));
        let (site, callers) = (context.site, context.callers.clone());
        self.forget_terms();
        self.fork_each(callers, |interpreter, id| {
            interpreter.transcribe_return(site, id);
            let caller = interpreter.points.get(id).fork.clone();
            let control = &mut interpreter.machine.control;
            control.pc = interpreter
                .path
                .onward
                .take()
                .unwrap_or(caller.state.control.pc);
            control.calls = caller.state.control.calls;
            if is_thread {
                control.threads = caller.state.control.threads;
            } else {
                control.stack.splice(0..0, caller.state.control.stack);
                let results = std::mem::replace(&mut interpreter.path.shadows, caller.path.shadows);
                interpreter.record_departure(id);
                interpreter.path.shadows.extend(results);
                interpreter.restore_summarised();
            }
            interpreter.catch_up_on_origins(site);
            interpreter.landed(interpreter.machine.control.pc)
        });
    }

    fn restore_summarised(&mut self) {
        for &(temp, slot) in &self.program.shared_temps {
            let summary = self.machine.slots.get(slot);
            let (Some(summary), _) =
                self.abstracts
                    .without_unset(summary, None, &mut self.machine.heap)
            else {
                continue;
            };
            for variable in
                (0..=self.machine.control.calls.depth()).map(|depth| Variable::Temp(temp, depth))
            {
                if let Some(held) = self
                    .machine
                    .read(variable)
                    .filter(|held| !held.is_reference())
                {
                    let value = self.abstracts.join(held, summary, &mut self.machine.heap);
                    self.machine.write(variable, value);
                }
            }
        }
    }
}

/// How many arguments the code at `pc` takes off the stack.
pub(super) fn parameter_count(program: &Program, pc: Pc) -> usize {
    let (mut height, mut lowest) = (0_isize, 0);
    for pc in preamble(program, pc) {
        match program.op(pc) {
            Op::Push(_) => height += 1,
            Op::Store(_) | Op::DeclareTemp(_) => height -= 1,
            _ => {}
        }
        lowest = lowest.min(height);
    }
    lowest.unsigned_abs()
}
