//! A set of the events of one program.

use fixedbitset::FixedBitSet;

use crate::machine::{Event, Pc, Program};

const KINDS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Events(FixedBitSet);

impl Events {
    pub fn none(program: &Program) -> Self {
        Self(FixedBitSet::with_capacity(
            KINDS * program.ops.len().max(program.marks.len()),
        ))
    }

    #[inline(always)]
    fn index(event: Event) -> usize {
        let (at, kind) = match event {
            Event::Reached(mark) => (mark, 0),
            Event::Tested(pc, holds) => (pc, 1 + usize::from(holds)),
            Event::Landed(pc) => (pc, 3),
            Event::Unset(pc) => (pc, 4),
            Event::Ended(pc) => (pc, 5),
            Event::Failed(pc) => (pc, 6),
            Event::Looped(pc) => (pc, 7),
        };
        at as usize * KINDS + kind
    }

    #[inline(always)]
    pub fn contains(&self, event: Event) -> bool {
        self.0.contains(Self::index(event))
    }

    /// Says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, event: Event) -> bool {
        !self.0.put(Self::index(event))
    }

    pub fn remove(&mut self, event: Event) {
        self.0.remove(Self::index(event));
    }

    pub fn keep_only(&mut self, other: &Self) {
        self.0.intersect_with(&other.0);
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.union_with(&other.0);
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.0.difference_with(&other.0);
    }

    pub fn iter(&self) -> impl Iterator<Item = Event> + '_ {
        self.0.ones().map(|index| {
            let at = (index / KINDS) as Pc;
            match index % KINDS {
                0 => Event::Reached(at),
                1 => Event::Tested(at, false),
                2 => Event::Tested(at, true),
                3 => Event::Landed(at),
                4 => Event::Unset(at),
                5 => Event::Ended(at),
                6 => Event::Failed(at),
                _ => Event::Looped(at),
            }
        })
    }
}
