//! The set of states that a search has met.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// The states that were met, numbered in that order.
#[derive(Default)]
pub struct Visited {
    pub(super) keys: Vec<u128>,
    pub(super) table: HashTable<u32>,
}

impl Visited {
    /// Gives the state's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: u128) -> (u32, bool) {
        let keys = &mut self.keys;
        match self.table.entry(
            key as u64,
            |&id| keys[id as usize] == key,
            |&id| keys[id as usize] as u64,
        ) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(free) => {
                free.insert(keys.len() as u32);
                keys.push(key);
                (keys.len() as u32 - 1, true)
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.keys.as_slice()) + self.table.allocation_size()
    }
}
