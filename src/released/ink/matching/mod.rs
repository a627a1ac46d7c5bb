//! What the writer would call the same place, variable or list item in two versions.
//!
//! A save goes by paths. This goes by content, so that the two can be held against each other.

mod containers;
mod items;
mod likeness;
mod names;

use rustc_hash::FxHashMap;

pub use self::items::is_tunnel;
use self::likeness::Likeness;
pub use self::names::{Names, Origin, declaration_of_constant};
use super::version::{Kind, Version};
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::Pointer;

pub struct Matching {
    forward: Vec<Option<Id>>,
    backward: Vec<Option<Id>>,
    items: FxHashMap<Pointer, Pointer>,
    items_back: FxHashMap<Pointer, Pointer>,
    pub names: Names,
    /// A new choice that may be an old one reworded, where another may be just as well.
    pub guess: Option<Id>,
}

struct Matcher<'a> {
    old: Likeness<'a>,
    new: Likeness<'a>,
    found: Matching,
}

impl Matching {
    pub fn of<'a>(old: &'a Version<'a>, new: &'a Version<'a>) -> Self {
        let mut matcher = Matcher {
            old: Likeness::new(old),
            new: Likeness::new(new),
            found: Self {
                forward: vec![None; old.kinds.len()],
                backward: vec![None; new.kinds.len()],
                items: FxHashMap::default(),
                items_back: FxHashMap::default(),
                names: Names::default(),
                guess: None,
            },
        };
        matcher.match_containers();
        matcher.match_items();
        let mut matching = matcher.found;
        // What was rewritten as well as renamed is known by who refers to it.
        for (from, to) in matching.item_pairs() {
            if let (Some(a), Some(b)) = (old.target(from), new.target(to))
                && matches!(old.kinds[a], Kind::Section | Kind::Gather)
                && old.kinds[a] == new.kinds[b]
            {
                matching.pair(a, b);
            }
        }
        matching.names = Names::of(old, new, &matching.item_pairs());
        matching
    }

    /// Says whether both were free.
    fn pair(&mut self, old: Id, new: Id) -> bool {
        let are_free = self.forward[old].is_none() && self.backward[new].is_none();
        if are_free {
            (self.forward[old], self.backward[new]) = (Some(new), Some(old));
        }
        are_free
    }

    fn pair_items(&mut self, old: Pointer, new: Pointer) {
        self.items.insert(old, new);
        self.items_back.insert(new, old);
    }

    pub fn item_pairs(&self) -> Vec<(Pointer, Pointer)> {
        let mut pairs: Vec<_> = self.items.iter().map(|(&old, &new)| (old, new)).collect();
        pairs.sort_unstable();
        pairs
    }

    pub fn newer(&self, old: Id) -> Option<Id> {
        self.forward[old]
    }

    pub fn older(&self, new: Id) -> Option<Id> {
        self.backward[new]
    }

    pub fn newer_item(&self, old: Pointer) -> Option<Pointer> {
        self.items.get(&old).copied()
    }

    pub fn older_item(&self, new: Pointer) -> Option<Pointer> {
        self.items_back.get(&new).copied()
    }
}
