//! The one way in which ink's values aren't values: an empty list takes on the origins of the list
//! that it is stored over, in place, so every holder of that object sees the change.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Machine, Variable};
use crate::machine::buried::Buried;
use crate::machine::{CallStack, Heap, Identity, ListId, Value};

impl Machine<'_> {
    /// What a variable comes to hold when `new` is stored in it.
    #[inline(always)]
    pub(super) fn assigned(&mut self, variable: Variable, new: Value) -> Value {
        match self.heap.empty_list(new) {
            Some(_) => self.assigned_empty_list(variable, new),
            None => new,
        }
    }

    #[cold]
    fn assigned_empty_list(&mut self, variable: Variable, new: Value) -> Value {
        let old = self.read(variable).unwrap_or(Value::Void);
        let value = self.heap.assigned(old, new);
        if self.heap.lacks_identity(value) {
            self.write(variable, Value::Void);
            let home = self.program.number_of(variable);
            let generation = self.free_generation(home);
            self.steps += self.program.list_holders.len() as u64 / 4;
            return self.heap.identified(value, Identity { home, generation });
        }
        if let Value::List(id) = new
            && value != new
        {
            self.replace_held(id, value);
        }
        value
    }

    /// One that no list of this home has, among all that are held.
    fn free_generation(&self, home: u32) -> u32 {
        let (control, mut first, mut taken) = (&self.control, 0, SmallVec::<[u32; 8]>::new());
        let mut note = |held| {
            if let Some(identity) = self.heap.identity(held).filter(|it| it.home == home) {
                taken.push(identity.generation);
            }
        };
        (self.program.list_holders.iter()).for_each(|&slot| note(self.slots.get(slot)));
        control.stack.iter().for_each(|&value| note(value));
        let mut note_calls = |calls: &CallStack| {
            calls.temps.iter().for_each(|temp| note(temp.1));
            first = first.max(
                calls
                    .buried
                    .as_ref()
                    .map_or(0, |it| it.next_generation(home)),
            );
        };
        note_calls(&control.calls);
        for flows in [&control.threads, &control.offers] {
            for sharing in flows.chunk_by(|one, next| Rc::ptr_eq(&one.calls, &next.calls)) {
                note_calls(&sharing[0].calls);
            }
        }
        (first..).find(|it| !taken.contains(it)).unwrap_or(first)
    }

    fn replace_held(&mut self, old: ListId, new: Value) {
        for &slot in &self.program.list_holders {
            if self.slots.get(slot) == Value::List(old) {
                self.slots.set(slot, new);
            }
        }
        let control = &mut self.control;
        let parked = control.threads.iter_mut().chain(&mut control.offers);
        for calls in parked
            .map(|flow| &mut flow.calls)
            .chain([&mut control.calls])
        {
            if let Some(replaced) = with_replaced(calls, old, new, &mut self.heap) {
                *calls = replaced.into();
            }
        }
        replace(control.stack.iter_mut(), old, new);
    }
}

/// `None` if no temp holds the list.
fn with_replaced(calls: &CallStack, old: ListId, new: Value, heap: &mut Heap) -> Option<CallStack> {
    let buried = calls.buried.as_ref().zip(heap.list(old).identity);
    let below = buried.filter(|(buried, identity)| buried.may_hold(*identity));
    let below = below.and_then(|(buried, _)| {
        heap.work += buried.calls.temps.len() as u64;
        with_replaced(&buried.calls, old, new, heap)
    });
    if below.is_none() && calls.temps.iter().all(|temp| temp.1 != Value::List(old)) {
        return None;
    }
    let mut calls = calls.clone();
    replace(calls.temps.iter_mut().map(|temp| &mut temp.1), old, new);
    if let Some(below) = below {
        calls.buried = Some(Buried::new(below, heap));
    }
    Some(calls)
}

fn replace<'v>(held: impl Iterator<Item = &'v mut Value>, old: ListId, new: Value) {
    held.filter(|held| **held == Value::List(old))
        .for_each(|held| *held = new);
}
