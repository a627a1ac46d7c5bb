//! What of a state can still matter, as one number.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use twox_hash::XxHash3_128;

use super::matching::Origin;
use super::reads::{Read, add};
use super::versions::Versions;
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{State, Thread, Value};

pub struct Keys {
    visits: BTreeMap<Id, Read>,
    ages: BTreeMap<Id, Read>,
    turns: Option<Read>,
    /// The globals that are read, each with whether for more than printing.
    globals: Vec<(usize, bool)>,
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        XxHash3_128::oneshot(&self.0) as u64
    }
}

impl Keys {
    pub fn of_new(versions: &Versions) -> Self {
        let reads = &versions.new_reads;
        let globals = (0..reads.steers.len()).filter(|&it| versions.new.is_read[it]);
        Self {
            visits: reads.visits.clone(),
            ages: reads.ages.clone(),
            turns: reads.turns,
            globals: globals.map(|it| (it, reads.steers[it])).collect(),
        }
    }

    /// A save matters for what the released story does next, and for what the new one reads in it.
    pub fn of_old(versions: &Versions) -> Self {
        let (old, new) = (&versions.old_reads, &versions.new_reads);
        let merged = |own: &BTreeMap<Id, Read>, theirs: &BTreeMap<Id, Read>, is_age| {
            let mut merged = own.clone();
            for (&id, &read) in theirs {
                let sources = [
                    versions.matching.older(id),
                    versions.loaded_from(id, is_age),
                ];
                sources
                    .into_iter()
                    .flatten()
                    .for_each(|id| add(&mut merged, id, read));
            }
            merged
        };
        let own = (0..old.steers.len()).filter(|&it| versions.old.is_read[it]);
        let mut globals: BTreeMap<_, _> = own.map(|it| (it, old.steers[it])).collect();
        for (global, origin) in versions.matching.names.globals.iter().enumerate() {
            if let &Some(Origin::Global(was)) = origin
                && versions.new.is_read[global]
            {
                *globals.entry(was).or_default() |= new.steers[global];
            }
        }
        Self {
            visits: merged(&old.visits, &new.visits, false),
            ages: merged(&old.ages, &new.ages, true),
            turns: old.turns.into_iter().chain(new.turns).reduce(Read::and),
            globals: Vec::from_iter(globals),
        }
    }

    pub fn work(&self) -> u64 {
        20 + (self.visits.len() + self.ages.len() + self.globals.len()) as u64 / 6
    }

    /// Without `for_text`, numbers that are only printed are left out.
    pub fn key(&self, state: &State, for_text: bool) -> u128 {
        let bytes = &mut Bytes::default();
        let capped =
            |read: &Read, number| if for_text { read.cap } else { read.logic_cap }.apply(number);
        (self.visits.iter())
            .for_each(|(&id, read)| capped(read, state.count(id).visits).hash(bytes));
        (self.ages.iter()).for_each(|(&id, read)| capped(read, state.turns_since(id)).hash(bytes));
        self.turns
            .map(|read| capped(&read, state.turn + 1))
            .hash(bytes);
        for &(global, steers) in &self.globals {
            match &state.globals[global] {
                Value::Int(_) if !steers && !for_text => bytes.write_u8(u8::MAX),
                value => hash_value(value, bytes),
            }
        }
        (&state.stack, &state.dealt, state.flow.thread.previous).hash(bytes);
        state
            .literals
            .iter()
            .filter(|it| !it.1.remembered.is_empty())
            .for_each(|it| it.hash(bytes));
        for choice in &state.flow.choices {
            (&choice.target, choice.is_fallback).hash(bytes);
            hash_thread(&choice.thread, bytes);
        }
        XxHash3_128::oneshot(&bytes.0)
    }
}

/// The order of a list's items shows only among those with one number.
fn hash_value(value: &Value, bytes: &mut Bytes) {
    match value {
        Value::List(list)
            if list.entries.len() > 1
                && list
                    .entries
                    .iter()
                    .all(|it| it.origin == list.entries[0].origin) =>
        {
            let mut entries: Vec<_> = list.entries.iter().collect();
            entries.sort_by_key(|it| it.number);
            entries.hash(bytes);
        }
        _ => value.hash(bytes),
    }
}

fn hash_thread(thread: &Thread, bytes: &mut Bytes) {
    (thread.previous, thread.callers.len()).hash(bytes);
    for frame in thread.frames() {
        let mut temps: Vec<_> = frame
            .temps
            .iter()
            .filter(|it| !it.0.starts_with('$'))
            .collect();
        temps.sort_by_key(|it| &it.0);
        (frame.pointer, temps.len()).hash(bytes);
        for (name, value) in temps {
            name.hash(bytes);
            hash_value(value, bytes);
        }
    }
}
