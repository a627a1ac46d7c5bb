//! Types that may not be known yet, as a union-find.

use crate::language::yarn::program::Type;

#[derive(Clone, Copy)]
pub struct Slot(usize);

#[derive(Default)]
pub struct Slots {
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
enum Entry {
    Known(Type),
    /// `rank` keeps chains logarithmic.
    Unknown {
        rank: u8,
    },
    SameAs(Slot),
}

impl Slots {
    pub fn add(&mut self, known: impl Into<Option<Type>>) -> Slot {
        self.entries.push(
            known
                .into()
                .map_or(Entry::Unknown { rank: 0 }, Entry::Known),
        );
        Slot(self.entries.len() - 1)
    }

    pub fn get(&self, slot: Slot) -> Option<Type> {
        match self.entries[self.root(slot)] {
            Entry::Known(known) => Some(known),
            _ => None,
        }
    }

    /// Makes the two alike, or returns the types that clash.
    pub fn unify(&mut self, left: Slot, right: Slot) -> Result<(), (Type, Type)> {
        let (left, right) = (self.root(left), self.root(right));
        let (child, parent) = match (self.entries[left], self.entries[right]) {
            _ if left == right => return Ok(()),
            (Entry::Known(a), Entry::Known(b)) => return if a == b { Ok(()) } else { Err((a, b)) },
            (Entry::Unknown { rank: a }, Entry::Unknown { rank: b }) if a >= b => {
                self.entries[left] = Entry::Unknown { rank: a.max(b + 1) };
                (right, left)
            }
            (Entry::Known(_), _) => (right, left),
            _ => (left, right),
        };
        self.entries[child] = Entry::SameAs(Slot(parent));
        Ok(())
    }

    /// Gives the slot that type, or returns the other type that it has.
    pub fn require(&mut self, slot: Slot, wanted: Type) -> Result<(), Type> {
        let wanted = self.add(wanted);
        self.unify(slot, wanted).map_err(|(found, _)| found)
    }

    fn root(&self, Slot(mut index): Slot) -> usize {
        while let Entry::SameAs(Slot(next)) = self.entries[index] {
            index = next;
        }
        index
    }
}
