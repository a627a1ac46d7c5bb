//! Two versions of an ink story, side by side.

use super::matching::Matching;
use super::reads::Reads;
use super::version::Version;
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::Pointer;

pub struct Versions<'a> {
    pub old: &'a Version<'a>,
    pub new: &'a Version<'a>,
    pub matching: Matching,
    pub old_reads: Reads,
    pub new_reads: Reads,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Version<'a>, new: &'a Version<'a>, matching: Matching) -> Self {
        Self {
            old,
            new,
            matching,
            old_reads: Reads::of(old),
            new_reads: Reads::of(new),
        }
    }

    /// Whether a saved path to this old container still means it.
    pub fn keeps_path(&self, id: Id) -> bool {
        (self.matching.newer(id))
            .is_some_and(|it| self.new.code.paths[it] == self.old.code.paths[id])
    }

    /// The old container whose count loading gives to this new one.
    pub fn loaded_from(&self, id: Id, is_age: bool) -> Option<Id> {
        let found = self.old.code.container_at(&self.new.code.paths[id])?;
        let container = self.old.code.index.container(found);
        (if is_age {
            container.counts_turns
        } else {
            container.counts_visits
        })
        .then_some(found)
    }

    /// What loading makes of a frame that stands at this old item.
    pub fn loaded_frame(&self, call: Pointer) -> Option<Pointer> {
        let container = self
            .new
            .code
            .find(&self.old.code.paths[call.container])
            .container?;
        Some(Pointer { container, ..call })
    }

    /// Where a frame should stand that waits at this old call. If the call is gone, anywhere
    /// between its neighbours will do.
    pub fn right_frame(&self, call: Pointer) -> Option<Pointer> {
        if let Some(same) = self.matching.newer_item(call) {
            return Some(same);
        }
        let container = self.matching.newer(call.container)?;
        let kept = |at| {
            let same = self.matching.newer_item(Pointer { at, ..call })?;
            (same.container == container).then_some(same.at)
        };
        let before = (0..call.at).rev().find_map(kept).unwrap_or(-1);
        let after =
            (call.at + 1..self.old.code.content(call.container).len() as i32).find_map(kept);
        let last = after.unwrap_or(self.new.code.content(container).len() as i32) - 1;
        let loaded = self.loaded_frame(call);
        let is_between =
            |it: &Pointer| it.container == container && (before..=last).contains(&it.at);
        loaded.filter(is_between).or(Some(Pointer {
            container,
            at: last,
        }))
    }

    /// The counts, of those that the new story reads, that a choice raises when its thread comes from `left`.
    pub fn counted_on_choosing(&self, left: Option<Id>, body: Id) -> Vec<Id> {
        let (code, reads) = (&self.new.code, &self.new_reads);
        let entered = code.entered(left, Pointer::new(body, 0));
        let counted = entered
            .filter(|&(id, at_start)| at_start || !code.index.container(id).counts_start_only);
        let ids = counted.map(|it| it.0);
        ids.filter(|id| reads.visits.contains_key(id) || reads.ages.contains_key(id))
            .collect()
    }
}
