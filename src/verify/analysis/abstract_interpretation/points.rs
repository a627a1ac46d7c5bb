//! The points where paths meet, and the order in which they are played.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::path::Fork;
use crate::machine::{Merges, Pc, Snapshot};

pub type PointId = u32;

/// Lower comes first: the places that the path will return to, outermost first, then its own.
pub type Priority = SmallVec<[u32; 4]>;

#[derive(Default)]
pub struct Points {
    pub all: Vec<Point>,
    pub by_key: FxHashMap<Box<[u64]>, PointId>,
    /// From one point to the next within a turn.
    pub links: FxHashSet<(PointId, PointId)>,
    this_pass: BinaryHeap<Reverse<(Priority, PointId)>>,
    next_pass: BinaryHeap<Reverse<(Priority, PointId)>>,
    current: Priority,
    pub key: Vec<u64>,
    /// Those that don't widen, and those that do.
    pub merges: [Merges; 2],
}

pub struct Point {
    pub fork: Fork,
    /// It only keeps what a caller needs back, and is never played.
    pub is_caller: bool,
    /// The slots of the last path that came here. The next often differs from it in only a few.
    pub last_merged: Snapshot,
    pub priority: Priority,
    pub is_waiting: bool,
    /// For a caller, how often it has grown.
    pub plays: u32,
}

impl Points {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: PointId) -> &Point {
        &self.all[id as usize]
    }

    pub fn pc(&self, id: PointId) -> Pc {
        self.get(id).fork.state.control.pc
    }

    pub fn schedule(&mut self, id: PointId) {
        let point = &mut self.all[id as usize];
        if !std::mem::replace(&mut point.is_waiting, true) {
            let pass = if point.priority > self.current {
                &mut self.this_pass
            } else {
                &mut self.next_pass
            };
            pass.push(Reverse((point.priority.clone(), id)));
        }
    }

    pub fn next_to_play(&mut self) -> Option<PointId> {
        if self.this_pass.is_empty() {
            std::mem::swap(&mut self.this_pass, &mut self.next_pass);
        }
        let Reverse((priority, id)) = self.this_pass.pop()?;
        self.current = priority;
        let point = &mut self.all[id as usize];
        point.is_waiting = false;
        point.plays += 1;
        Some(id)
    }
}
