//! How one loaded save differs from what the player should have.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::matching::Origin;
use super::suspects::Cause;
use super::versions::Versions;
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{Choice, Frame, Link, List, Name, Pointer, State, Value};
use crate::released::Harm;

/// A path that no story has, for what is gone.
const NOWHERE: &str = "(gone)";

#[derive(Clone)]
pub struct Flaw {
    pub cause: Cause,
    /// Without a new game to compare with, some values can't be told to be wrong.
    pub is_sure: bool,
    mend: Mend,
}

#[derive(Clone)]
enum Mend {
    Target(Name),
    Previous(Pointer),
    /// By the depth of the frame.
    WayBack(usize, Option<Pointer>),
    Temp(usize, Name, Value),
    Global(usize, Value),
    Visits(Id, i32),
    Turn(Id, Option<i32>),
}

/// One save, three ways.
pub struct Comparison<'a> {
    pub versions: &'a Versions<'a>,
    pub suspects: &'a BTreeSet<Cause>,
    /// In the released story.
    pub had: &'a State,
    pub loaded: &'a State,
    /// A new game after the same choices, if those can be made.
    pub twin: Option<&'a State>,
}

impl Flaw {
    fn sure(cause: Cause, mend: Mend) -> Self {
        let is_sure = true;
        Self {
            cause,
            is_sure,
            mend,
        }
    }

    pub fn harm(&self) -> Harm {
        match (&self.mend, &self.cause) {
            (Mend::Target(_) | Mend::WayBack(..), _) | (_, Cause::Path(_)) => Harm::WrongPlace,
            _ => Harm::WrongState,
        }
    }

    /// Whether it belongs to one saved choice.
    pub fn is_of_choice(&self) -> bool {
        matches!(self.mend, Mend::Target(_) | Mend::Previous(_))
    }

    /// `choice` counts all that the save holds.
    pub fn mend(&self, state: &mut State, choice: Option<usize>) {
        let choice = choice.map(|index| Rc::make_mut(&mut state.flow.choices[index]));
        match (self.mend.clone(), choice) {
            (Mend::Global(global, value), _) => Rc::make_mut(&mut state.globals)[global] = value,
            (Mend::Visits(id, visits), _) => state.count_mut(id).visits = visits,
            (Mend::Turn(id, turn), _) => state.count_mut(id).turn = turn,
            (Mend::Target(path), Some(choice)) => choice.target = path,
            (Mend::Previous(at), Some(choice)) => choice.thread.previous = Some(at),
            (Mend::WayBack(depth, at), Some(choice)) => choice.thread.callers[depth].pointer = at,
            (Mend::Temp(depth, name, value), Some(choice)) => {
                let frames = choice.thread.frames_mut().skip(depth).take(1);
                frames.for_each(|frame| frame.set_temp(&name, value.clone()));
            }
            _ => {}
        }
    }
}

/// Lists must agree in their numbers too.
fn are_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(x), Value::List(y)) => {
            a.is_like(b) && x.entries.iter().all(|it| y.entries.contains(it))
        }
        _ => a.is_like(b),
    }
}

impl Comparison<'_> {
    /// Those of the variables and counts.
    pub fn common_flaws(&self) -> Vec<Flaw> {
        let versions = self.versions;
        let origins = versions.matching.names.globals.iter().enumerate();
        let globals =
            origins
                .filter(|it| versions.new.is_read[it.0])
                .filter_map(|(global, origin)| match origin {
                    &Some(Origin::Global(was)) => self.global_flaw(global, was),
                    _ => None,
                });
        globals
            .chain(
                self.suspects
                    .iter()
                    .filter_map(|cause| self.count_flaw(cause)),
            )
            .collect()
    }

    fn global_flaw(&self, global: usize, was: usize) -> Option<Flaw> {
        let (old, new) = (self.versions.old, self.versions.new);
        let (had, loaded) = (&self.had.globals[was], &self.loaded.globals[global]);
        let (default, twin) = (
            &new.code.defaults[global],
            self.twin.map(|it| &it.globals[global]),
        );
        let was_default = had.is_like(&old.code.defaults[was]);
        let is_retyped = default.kind() != old.code.defaults[was].kind();
        if twin.is_some_and(|twin| are_same(twin, loaded))
            || was_default && (is_retyped || !new.is_written[global])
        {
            return None;
        }
        let has_other_type = match twin {
            Some(twin) => {
                twin.kind() != had.kind() && (is_retyped || !was_default && twin != default)
            }
            None => is_retyped && default.kind() != had.kind(),
        };
        let (cause, right, is_sure) = match has_other_type {
            true => (None, twin.unwrap_or(default).clone(), twin.is_some()),
            false => self.right_value(had, twin, Some(global)),
        };
        (!are_same(&right, loaded)).then(|| Flaw {
            is_sure: is_sure && (twin.is_some() || !was_default),
            cause: cause
                .filter(|_| !was_default || had == loaded)
                .unwrap_or(Cause::Global(global)),
            mend: Mend::Global(global, right),
        })
    }

    /// An old value in the new story's terms, with the edit that changes it and whether that is sure.
    fn right_value(
        &self,
        had: &Value,
        twin: Option<&Value>,
        global: Option<usize>,
    ) -> (Option<Cause>, Value, bool) {
        let (old, new, matching) = (
            &self.versions.old.code,
            &self.versions.new.code,
            &self.versions.matching,
        );
        let names = &matching.names;
        let (cause, right) = match had {
            Value::List(list)
                if let Some(changed) = list
                    .entries
                    .iter()
                    .map(|it| it.full_name())
                    .find(|it| names.entries.contains_key(it)) =>
            {
                let now = list.entries.iter().filter_map(|it| {
                    names
                        .entries
                        .get(&it.full_name())
                        .cloned()
                        .unwrap_or(Some(it.clone()))
                });
                (Cause::Entry(changed), Value::list(List::of(now)))
            }
            Value::Target(path)
                if let Some(id) = old
                    .container_at(path)
                    .filter(|&id| !self.versions.keeps_path(id)) =>
            {
                (Cause::Path(id), Value::Target(self.path_of(id)))
            }
            Value::Reference(name, 0) if !new.globals.contains(name) => {
                let now = old
                    .globals
                    .get_index_of(name)
                    .and_then(|it| names.newer_global(it));
                let now = now.map_or(name, |it| &new.globals[it]);
                (
                    Cause::Reference(name.clone()),
                    Value::Reference(now.clone(), 0),
                )
            }
            Value::Reference(name, depth)
                if let Some((now, _)) = names.temps.iter().find(|it| it.1 == *name) =>
            {
                (
                    Cause::Temp(now.clone()),
                    Value::Reference(now.clone(), *depth),
                )
            }
            _ => {
                let changed = names.constants.iter().position(|it| {
                    it.old == *had
                        && twin.is_none_or(|twin| *twin == it.new)
                        && (it.variable.is_none() || it.variable == global)
                });
                return match changed {
                    Some(index) => (
                        Some(Cause::Constant(index)),
                        names.constants[index].new.clone(),
                        twin.is_some(),
                    ),
                    None => (None, had.clone(), true),
                };
            }
        };
        (Some(cause), right, true)
    }

    fn path_of(&self, old: Id) -> Name {
        let same = self.versions.matching.newer(old);
        same.map_or(NOWHERE.into(), |id| {
            self.versions.new.code.paths[id].clone()
        })
    }

    fn count_flaw(&self, cause: &Cause) -> Option<Flaw> {
        let reads = &self.versions.new_reads;
        let (id, cap, number): (_, _, fn(&State, Id) -> i32) = match *cause {
            Cause::Visits(id) => (id, reads.visits[&id].cap, |state, id| {
                state.count(id).visits
            }),
            Cause::Age(id) => (id, reads.ages[&id].cap, State::turns_since),
            _ => return None,
        };
        let was = self.versions.matching.older(id);
        let had = was.map(|was| self.had.count(was)).unwrap_or_default();
        let (mend, never) = match cause {
            Cause::Visits(_) => (Mend::Visits(id, had.visits), 0),
            _ => (Mend::Turn(id, had.turn), -1),
        };
        let rights = [
            Some(was.map_or(never, |was| number(self.had, was))),
            self.twin.map(|it| number(it, id)),
        ];
        let is_right = rights
            .into_iter()
            .flatten()
            .any(|it| cap.apply(it) == cap.apply(number(self.loaded, id)));
        (!is_right).then(|| Flaw::sure(cause.clone(), mend))
    }

    /// Those of one saved choice and its thread.
    pub fn choice_flaws(&self, index: usize, twin: Option<&Choice>) -> Vec<Flaw> {
        let (versions, old, new) = (self.versions, self.versions.old, self.versions.new);
        let (had, loaded) = (
            &self.had.flow.choices[index],
            &self.loaded.flow.choices[index],
        );
        let mut flaws = Vec::new();
        let Some(body) = old.code.container_at(&had.target) else {
            return flaws;
        };
        if !versions.keeps_path(body) {
            flaws.push(Flaw::sure(
                Cause::Path(body),
                Mend::Target(self.path_of(body)),
            ));
        }
        if let Some(same) = versions.matching.newer(body) {
            let container = new.offers[&same].at.container;
            let counted = |left| versions.counted_on_choosing(left, same);
            if counted(loaded.thread.previous.map(|it| new.code.holder(it)))
                != counted(Some(container))
            {
                let cause = Cause::Position(old.offers[&body].at);
                flaws.push(Flaw::sure(
                    cause,
                    Mend::Previous(Pointer { container, at: -1 }),
                ));
            }
        }
        let twin = twin.filter(|it| it.thread.callers.len() == had.thread.callers.len());
        let mut twins = twin.into_iter().flat_map(|it| it.thread.frames());
        for (depth, (was, is)) in had.thread.frames().zip(loaded.thread.frames()).enumerate() {
            if let Some(call) = was.pointer.filter(|_| depth < had.thread.callers.len())
                && is.pointer != versions.right_frame(call)
            {
                flaws.push(Flaw::sure(
                    Cause::Position(call),
                    Mend::WayBack(depth, versions.right_frame(call)),
                ));
            }
            self.temp_flaws(depth, was, twins.next(), &mut flaws);
        }
        for (global, origin) in versions.matching.names.globals.iter().enumerate() {
            if let Some(Origin::Temp(name)) = origin
                && let Some(value) = had
                    .thread
                    .frames()
                    .filter_map(|frame| frame.temp(name))
                    .last()
                && self.twin.is_none_or(|twin| {
                    !are_same(&twin.globals[global], &self.loaded.globals[global])
                })
                && !matches!(value, Value::Reference(..))
            {
                let right = self.right_value(value, None, Some(global)).1;
                flaws.push(Flaw::sure(
                    Cause::Global(global),
                    Mend::Global(global, right),
                ));
            }
        }
        flaws
    }

    fn temp_flaws(&self, depth: usize, had: &Frame, twin: Option<&Frame>, flaws: &mut Vec<Flaw>) {
        let renamed = &self.versions.matching.names.temps;
        let mut add = |cause, name: &Name, value, is_sure| {
            let mend = Mend::Temp(depth, name.clone(), value);
            flaws.push(Flaw {
                cause,
                is_sure,
                mend,
            });
        };
        for (name, value) in had.temps.iter().filter(|it| !it.0.starts_with('$')) {
            let twins = twin.and_then(|it| it.temp(name));
            match (twins, self.right_value(value, twins, None)) {
                (Some(twins), _) if are_same(twins, value) => {}
                (Some(twins), _) if twins.kind() != value.kind() => {
                    add(Cause::Temp(name.clone()), name, twins.clone(), true)
                }
                (_, (Some(cause), right, is_sure)) => add(cause, name, right, is_sure),
                _ => {}
            }
            for (now, _) in renamed
                .iter()
                .filter(|it| it.1 == *name && had.temp(&it.0).is_none())
            {
                add(
                    Cause::Temp(now.clone()),
                    now,
                    self.right_value(value, None, None).1,
                    true,
                );
            }
        }
        for (name, value) in twin.iter().flat_map(|it| it.temps.iter()) {
            let is_renamed = renamed
                .iter()
                .any(|it| it.0 == *name && had.temp(&it.1).is_some());
            if had.temp(name).is_none() && !name.starts_with('$') && !is_renamed {
                add(Cause::Temp(name.clone()), name, value.clone(), true);
            }
        }
    }
}

/// The name of the temp that an item reads.
pub fn temp_at(link: &Link) -> Option<Cause> {
    match link {
        Link::Temp(name) => Some(Cause::Temp(name.clone())),
        _ => None,
    }
}
