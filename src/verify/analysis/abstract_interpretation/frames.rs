//! Drops the frames that play never returns to, and the temps that it never reads again.
//!
//! A choice in a tunnel often goes on without `->->`. Keeping its frames would copy the rest of the
//! story for each way of leaving them behind.

use std::rc::Rc;

use super::AbstractInterpreter;
use crate::machine::{CallStack, Event, FrameKind, Op, Pc, TempId, Value, Variable};

impl AbstractInterpreter<'_> {
    pub(super) fn drop_unusable(&mut self) {
        let pc = self.machine.control.pc;
        if pc < self.program.driver {
            self.drop_dead_temps(pc);
            self.drop_lost_frames(pc);
        }
    }

    fn drop_dead_temps(&mut self, pc: Pc) {
        let (calls, liveness) = (&self.machine.control.calls, &self.shape.liveness);
        let (depth, shows_origins) = (calls.depth(), self.machine.heap.catalog.shows_origins);
        let is_dead = |&&(temp, value): &&(TempId, Value)| {
            // A reference to it may be read, and declaring it anew takes over a list's origins.
            let is_used = liveness.is_shared(temp) && !value.is_reference()
                || shows_origins && self.abstracts.get(value).may_be_list();
            !is_used && !liveness.is_live(pc, temp)
        };
        let own = calls.temps[calls.temps_of(depth)].iter();
        let dead: Vec<TempId> = own.filter(is_dead).map(|temp| temp.0).collect();
        if dead.is_empty() {
            return;
        }
        self.release(
            |it| matches!(it, Variable::Temp(temp, at) if at == depth && dead.contains(&temp)),
        );
        let calls = self.machine.control.calls_mut();
        let mut own = calls.temps.drain(calls.temps_of(depth)).collect::<Vec<_>>();
        own.retain(|temp| !dead.contains(&temp.0));
        calls.temps.extend(own);
    }

    fn drop_lost_frames(&mut self, pc: Pc) {
        let control = &self.machine.control;
        let (calls, depth) = (&control.calls, control.calls.depth());
        let own = &calls.temps[calls.temps_of(depth)];
        if depth == 0
            || self.shape.liveness.may_leave(pc)
            || !control.stack.is_empty()
            || calls.frames[1..]
                .iter()
                .any(|frame| frame.kind != FrameKind::Tunnel)
            || own.iter().any(|temp| matches!(temp.1, Value::Local(..)))
        {
            return;
        }
        let alone = CallStack {
            temps: own.into(),
            ..CallStack::default()
        };
        self.transcribe_move(depth);
        self.machine.control.calls = Rc::new(alone);
    }

    /// The machine has just made the call at `site`. If the caller only hands on the result, the callee
    /// takes its frame. That makes a recursion a loop, through which proofs can follow the result.
    pub(super) fn takes_callers_frame(&mut self, site: Pc) -> bool {
        let control = &self.machine.control;
        let [.., caller, callee] = control.calls.frames[..] else {
            return false;
        };
        let is_callers = |value: &Value| matches!(*value, Value::Local(_, at) if at + 1 == control.calls.depth());
        if self.program.op(site + 1) != Op::Return
            || [caller.kind, callee.kind] != [FrameKind::Function; 2]
            || self.program.owner(site) != self.program.owner(control.pc)
            || control.stack.iter().any(is_callers)
        {
            return false;
        }
        let depth = control.calls.depth() - 1;
        self.release(|it| matches!(it, Variable::Temp(_, at) if at == depth));
        let calls = self.machine.control.calls_mut();
        calls.frames.pop();
        calls.temps.truncate(caller.first_temp as usize);
        // Real play does come back here.
        self.note(Event::Landed(site + 1));
        self.record_run(site + 1, Op::Return);
        true
    }
}
