//! One store for all points, in place of one for each, which makes the analysis flow-insensitive.
//!
//! A variable that grows then has its readers played again, and not the whole story.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::AbstractInterpreter;
use super::points::PointId;
use crate::machine::{Merges, Slot, Snapshot};
use crate::verify::tuning::*;

pub struct SharedStore {
    slots: Snapshot,
    /// As they were when the paths being played set out.
    loaded: Snapshot,
    merges: Merges,
    /// For each slot, the points from which it has been read, and how often it has grown.
    readers: Vec<IndexSet<PointId, FxBuildHasher>>,
    growths: Vec<u32>,
    has_grown: bool,
}

impl SharedStore {
    pub fn new(initial: &Snapshot, count: usize) -> Self {
        Self {
            slots: initial.clone(),
            loaded: initial.clone(),
            merges: Merges::default(),
            readers: vec![IndexSet::default(); count],
            growths: vec![0; count],
            has_grown: false,
        }
    }

    pub fn load(&mut self) -> Snapshot {
        self.loaded = self.slots.clone();
        self.slots.clone()
    }
}

impl AbstractInterpreter<'_> {
    pub(super) fn note_reader(&mut self, slot: Slot) {
        if let Some(store) = &mut self.store {
            store.readers[slot as usize].insert(self.origin);
        }
    }

    /// Takes in what a path has written.
    pub(super) fn merge_into_store(&mut self, new: &Snapshot) {
        let Some(store) = &mut self.store else { return };
        let (mut grown, heap) = (Vec::new(), &mut self.machine.heap);
        let merge = |slot: Slot, old, new| {
            let joined = self.abstracts.join(old, new, heap);
            if joined == old {
                return old;
            }
            grown.push(slot);
            store.growths[slot as usize] += 1;
            match store.growths[slot as usize] > MAX_GROWTHS_UNWIDENED {
                true => (self.abstracts).widen(old, joined, self.shape.stops(Some(slot)), heap),
                false => joined,
            }
        };
        let newer = [new, &store.loaded];
        store.has_grown |=
            (self.machine.slots).merge(&mut store.slots, newer, &mut store.merges, merge);
        for slot in grown {
            let readers = &store.readers[slot as usize];
            self.work += readers.len() as u64;
            readers.iter().for_each(|&id| self.points.schedule(id));
        }
    }

    /// The readers only speed things up. The result stands once all points have been played and nothing has grown.
    pub(super) fn replays_all(&mut self) -> bool {
        let has_grown = (self.store.as_mut()).is_some_and(|it| std::mem::take(&mut it.has_grown));
        if has_grown {
            for id in 0..self.points.count() as PointId {
                if !self.points.get(id).is_caller {
                    self.points.schedule(id);
                }
            }
        }
        has_grown
    }
}
