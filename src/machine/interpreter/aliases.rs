//! The one way in which ink's values aren't values: an empty list takes on the origins of the list
//! that it is stored over, in place, so every holder of that object sees the change.

use std::rc::Rc;

use super::{Machine, Variable};
use crate::machine::{CallStack, Identity, Value};

impl Machine<'_> {
    /// What a variable that holds `old` comes to hold when `new` is stored in it.
    #[inline(always)]
    pub(super) fn assigned(&mut self, variable: Variable, old: Value, new: Value) -> Value {
        match self.heap.empty_list(new) {
            Some(_) => self.assigned_empty_list(variable, old, new),
            None => new,
        }
    }

    #[cold]
    fn assigned_empty_list(&mut self, variable: Variable, old: Value, new: Value) -> Value {
        let value = self.heap.assigned(old, new);
        if self.heap.lacks_identity(value) {
            self.write(variable, Value::Void);
            let home = self.program.number_of(variable);
            let identity = |held| self.heap.empty_list(held)?.identity;
            let held: Vec<Identity> = self.held_values().filter_map(identity).collect();
            let mut identities = (0..).map(|generation| Identity { home, generation });
            let free = identities.find(|identity| !held.contains(identity));
            self.steps += self.program.list_holders.len() as u64 / 4;
            return free.map_or(value, |free| self.heap.identified(value, free));
        }
        if value != new {
            self.replace_held(|held| if held == new { value } else { held });
        }
        value
    }

    fn call_stacks(&self) -> impl Iterator<Item = &Rc<CallStack>> {
        let parked = self.control.threads.iter().chain(&self.control.offers);
        parked.map(|flow| &flow.calls).chain([&self.control.calls])
    }

    fn held_values(&self) -> impl Iterator<Item = Value> + '_ {
        let slots = self.program.list_holders.iter();
        let temps = self.call_stacks().flat_map(|calls| &calls.temps);
        (slots.map(|&slot| self.slots.get(slot)))
            .chain(temps.map(|temp| temp.1))
            .chain(self.control.stack.iter().copied())
    }

    fn replace_held(&mut self, replace: impl Fn(Value) -> Value) {
        for &slot in &self.program.list_holders {
            self.slots.set(slot, replace(self.slots.get(slot)));
        }
        let control = &mut self.control;
        let parked = control.threads.iter_mut().chain(&mut control.offers);
        for calls in parked
            .map(|flow| &mut flow.calls)
            .chain([&mut control.calls])
        {
            if calls.temps.iter().any(|temp| replace(temp.1) != temp.1) {
                let temps = Rc::make_mut(calls).temps.iter_mut();
                temps.for_each(|temp| temp.1 = replace(temp.1));
            }
        }
        (control.stack.iter_mut()).for_each(|value| *value = replace(*value));
    }

    /// Whether a temp holds what may yet be changed in place.
    pub fn has_empty_list_in_temp(&self) -> bool {
        let mut temps = self.control.calls.temps.iter();
        temps.any(|temp| self.heap.empty_list(temp.1).is_some())
    }
}
