//! Joins a path into its point, and widens what a loop keeps changing.

use std::rc::Rc;

use smallvec::SmallVec;

use super::path::Fork;
use super::points::{Point, PointId, Priority};
use super::{AbstractInterpreter, Precision, Shape};
use crate::machine::{CallStack, Heap, Pc, Program, Value};
use crate::verify::analysis::abstract_value::AbstractValues;
use crate::verify::analysis::{Facts, Term, Var};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    /// Ends the path at the point where it stands.
    pub(super) fn arrive(&mut self) {
        if !self.skip_useless() {
            return;
        }
        self.drop_unusable();
        self.for_each_cell(&mut |interpreter, cells| {
            let (id, is_new, grew) = interpreter.merge_into_point(cells, None);
            if is_new {
                interpreter.register_exit(id);
            }
            if grew {
                interpreter.points.schedule(id);
            }
            if interpreter.path.same_turn {
                interpreter.points.links.insert((interpreter.origin, id));
            }
        });
    }

    /// Gives the point, whether it is new, and whether it has grown.
    pub(super) fn merge_into_point(
        &mut self,
        cells: &[u64],
        caller_of: Option<Pc>,
    ) -> (PointId, bool, bool) {
        // A string that paths meet in is taken to be any text.
        self.machine.control.building.clear();
        self.machine.control.in_label = false;
        self.path.remainder = None;
        let mut key = std::mem::take(&mut self.points.key);
        key.clear();
        key.push(caller_of.map_or(0, u64::from));
        self.describe_control(&mut key);
        key.extend(cells);
        self.work += 30 + 2 * key.len() as u64;
        let fork = self.save();
        if self.trace.is_none() {
            self.merge_into_store(&fork.state.slots);
        }
        let outcome = match self.points.by_key.get(&*key) {
            // The last pass only reads the result off.
            Some(&id) if self.trace.is_some() => (id, false, false),
            Some(&id) => (id, false, self.merge(id, &fork)),
            None => {
                let id = self.points.all.len() as PointId;
                self.points.by_key.insert(key.as_slice().into(), id);
                self.work += POINT_COST;
                let priority = self.priority();
                self.points.all.push(Point {
                    last_merged: fork.state.slots.clone(),
                    fork,
                    is_caller: caller_of.is_some(),
                    priority,
                    is_waiting: false,
                    plays: 0,
                });
                (id, true, true)
            }
        };
        self.points.key = key;
        self.record_arrival(outcome.0);
        outcome
    }

    pub(super) fn load_point(&mut self, id: PointId) {
        let fork = &mut self.points.all[id as usize].fork;
        if let Some(store) = &mut self.store {
            fork.state.slots = store.load();
        }
        self.work += 60;
        self.machine.restore(&fork.state);
        self.path.clone_from(&fork.path);
        self.path.same_turn = true;
        self.transcribe(|recorder| recorder.leave(id));
        self.record_departure(id);
    }

    /// All that must be equal for two paths to merge. A function that gives nothing fails where that
    /// is used, so such a path stays apart, and a proof need only rule out the branch that it came by.
    /// So does one that gives a number in place of a list.
    fn describe_control(&self, key: &mut Vec<u64>) {
        let (control, path) = (&self.machine.control, &self.path);
        let flags = [
            path.passed,
            path.hides_values,
            control.progress.is_excused(),
        ]
        .map(u64::from);
        key.push(u64::from(control.pc) << 32 | flags[0] | flags[1] << 1 | flags[2] << 2);
        key.push(path.onward.map_or(u64::MAX, u64::from));
        key.push(
            control.stack.len() as u64
                | (control.threads.len() as u64) << 16
                | (control.offers.len() as u64) << 32,
        );
        key.extend(control.stack.iter().map(|value| {
            if value.is_reference() || *value == Value::Void || self.tells_target(*value) {
                value.bits()
            } else {
                u64::MAX - u64::from(self.is_list(*value))
            }
        }));
        self.describe_calls(&control.calls, control.pc, key);
        for parked in control.threads.iter().chain(&control.offers) {
            key.push(parked.pc.into());
            self.describe_calls(&parked.calls, parked.pc, key);
        }
    }

    /// A target that is handed to a knot is where that goes back to, so it keeps callers apart as a call does.
    pub(super) fn tells_target(&self, value: Value) -> bool {
        matches!(value, Value::Target(_)) && self.shape.precision < Precision::Least
    }

    fn is_list(&self, value: Value) -> bool {
        match value {
            Value::Abstract(_) => self.abstracts.get(value).may_be_list(),
            _ => matches!(value, Value::List(_)),
        }
    }

    fn describe_calls(&self, calls: &CallStack, pc: Pc, key: &mut Vec<u64>) {
        for (depth, frame) in (0..).zip(&calls.frames) {
            key.push(u64::from(frame.return_to) << 32 | frame.kind as u64 | 1 << 31);
            let at = calls
                .frames
                .get(depth as usize + 1)
                .map_or(pc, |above| above.return_to);
            let told = calls.temps[calls.temps_of(depth)]
                .iter()
                .filter(|&&(temp, value)| {
                    value.is_reference()
                        || value == Value::Void
                        || self.tells_target(value) && self.shape.reads_temp(self.program, at, temp)
                });
            key.extend(told.flat_map(|&(temp, value)| [temp.into(), value.bits()]));
            let lists = calls.temps[calls.temps_of(depth)].iter();
            let lists =
                lists.filter(|it| self.is_list(it.1) && self.shape.liveness.is_read(at, it.0));
            key.extend(lists.flat_map(|&(temp, _)| [temp.into(), u64::MAX - 1]));
        }
        key.push(u64::MAX);
    }

    fn priority(&self) -> Priority {
        let control = &self.machine.control;
        let returns = control.calls.frames[1..]
            .iter()
            .map(|frame| frame.return_to);
        let outer = returns.chain(control.threads.iter().map(|thread| thread.pc));
        let rank = |pc: Pc| {
            2 * self.shape.rank(
                self.contexts
                    .site(pc, self.shape)
                    .map_or(pc, |site| site + 1),
            )
        };
        outer.map(rank).chain([rank(control.pc) + 1]).collect()
    }

    fn merge(&mut self, id: PointId, new: &Fork) -> bool {
        let point = &mut self.points.all[id as usize];
        let control = &point.fork.state.control;
        let is_head = self
            .shape
            .begins_loop(control.pc, control.calls.top().return_to);
        let mut merger = Merger {
            program: self.program,
            shape: self.shape,
            abstracts: &mut self.abstracts,
            heap: &mut self.machine.heap,
            widens: point.plays
                > if is_head && !point.is_caller {
                    0
                } else {
                    MAX_PLAYS_UNWIDENED
                },
            grew: false,
        };
        let Fork { state, path, .. } = &mut point.fork;
        let merges = &mut self.points.merges[usize::from(merger.widens)];
        let slots = |slot, old, new| merger.values(old, new, Some(slot));
        let newer = [&new.state.slots, &point.last_merged];
        let grew = self.store.is_none()
            && (self.machine.slots).merge(&mut state.slots, newer, merges, slots);
        merger.grew |= grew;
        point.last_merged = new.state.slots.clone();
        let (control, other) = (&mut state.control, &new.state.control);
        merger.calls(&mut control.calls, &other.calls);
        let parked = control.threads.iter_mut().zip(&other.threads);
        for (old, new) in parked.chain(control.offers.iter_mut().zip(&other.offers)) {
            merger.calls(&mut old.calls, &new.calls);
        }
        path.offered = merger.values(path.offered, new.path.offered, None);
        for (index, shadow) in path.shadows.iter_mut().enumerate() {
            let value = merger.values(control.stack[index], other.stack[index], None);
            control.stack[index] = value;
            let unified = shadow
                .term
                .unify(&new.path.shadows[index].term, &mut |a, b| {
                    merger.values(a, b, None)
                });
            let term = unified.unwrap_or(Term::Known(value));
            merger.grew |= term != shadow.term;
            shadow.term = term;
        }
        point.plays += u32::from(point.is_caller && merger.grew);
        merger.grew
    }
}

pub struct Merger<'a> {
    pub(super) program: &'a Program,
    pub(super) shape: &'a Shape,
    pub(super) abstracts: &'a mut AbstractValues,
    pub(super) heap: &'a mut Heap,
    pub(super) widens: bool,
    pub(super) grew: bool,
}

impl Merger<'_> {
    #[inline]
    fn values(&mut self, old: Value, new: Value, var: Option<Var>) -> Value {
        let joined = self.abstracts.join(old, new, self.heap);
        if joined == old {
            return old;
        }
        self.grew = true;
        match self.widens {
            true => self
                .abstracts
                .widen(old, joined, self.shape.stops(var), self.heap),
            false => joined,
        }
    }

    /// The frames are the same. A temp that only one side has may be unset.
    fn calls(&mut self, old: &mut Rc<CallStack>, new: &Rc<CallStack>) {
        if Rc::ptr_eq(old, new) || old == new {
            return;
        }
        let mut merged = CallStack {
            frames: SmallVec::new(),
            ..CallStack::default()
        };
        for (depth, frame) in (0..).zip(&old.frames) {
            merged.push(frame.kind, frame.return_to);
            let (ours, theirs) = (
                &old.temps[old.temps_of(depth)],
                &new.temps[new.temps_of(depth)],
            );
            let (mut ours, mut theirs) = (ours.iter().peekable(), theirs.iter().peekable());
            while let Some(temp) = ours
                .peek()
                .into_iter()
                .chain(theirs.peek())
                .map(|entry| entry.0)
                .min()
            {
                let [a, b] = [&mut ours, &mut theirs].map(|side| {
                    side.next_if(|entry| entry.0 == temp)
                        .map_or(Value::Unset, |entry| entry.1)
                });
                merged.temps.push((
                    temp,
                    self.values(a, b, Some(Facts::temp_var(self.program, temp))),
                ));
            }
        }
        self.heap.work += 20 + 4 * merged.temps.len() as u64;
        *old = Rc::new(merged);
    }
}
