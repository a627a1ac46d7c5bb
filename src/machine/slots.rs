//! The story's variables and counters: a flat array to play on, and snapshots that share whatever
//! they have in common, so that saving and restoring cost what changed and not what exists.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Value;
use super::ids::Slot;

const WIDTH: usize = 16;

#[derive(Clone, Debug)]
pub struct Snapshot(Rc<Node>);

#[derive(Clone, Debug)]
enum Node {
    /// The values, and a bit for each that differs from its initial value.
    Leaf([Value; WIDTH], u16),
    Inner(SmallVec<[Snapshot; WIDTH]>),
}

/// The last merge at each place in the tree, for one way of merging values. Where many snapshots
/// have a common ancestor, most of their merges are the same.
#[derive(Default)]
pub struct Merges(FxHashMap<(usize, usize), ([Snapshot; 3], bool)>);

pub struct Slots {
    flat: Flat,
    initial: Vec<Value>,
    /// What `flat` holds, apart from the dirty leaves.
    base: Snapshot,
    /// How many leaves lie under each child of the root.
    stride: usize,
    dirty: Vec<usize>,
    is_dirty: Vec<bool>,
}

struct Flat {
    values: Vec<Value>,
    changed: Vec<u64>,
}

impl Slots {
    pub fn new(initial: impl IntoIterator<Item = Value>) -> Self {
        let mut initial: Vec<Value> = initial.into_iter().collect();
        initial.resize(initial.len().max(1).next_multiple_of(WIDTH), Value::Void);
        let leaves = initial.as_chunks::<WIDTH>().0;
        let leaf = |values: &[Value; WIDTH]| Snapshot(Rc::new(Node::Leaf(*values, 0)));
        let inner = |nodes: &[Snapshot]| Snapshot(Rc::new(Node::Inner(nodes.into())));
        // Most slots are counters that start alike, and every replay makes a machine.
        let alike = leaves.chunk_by(|one, next| one == next);
        let mut level: Vec<Snapshot> = alike
            .flat_map(|run| std::iter::repeat_n(leaf(&run[0]), run.len()))
            .collect();
        let mut stride = 1;
        while level.len() > WIDTH {
            level = level.chunks(WIDTH).map(inner).collect();
            stride *= WIDTH;
        }
        Self {
            flat: Flat {
                values: initial.clone(),
                changed: vec![0; initial.len().div_ceil(64)],
            },
            base: inner(&level),
            stride,
            dirty: Vec::new(),
            is_dirty: vec![false; leaves.len()],
            initial,
        }
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Value {
        self.flat.values[slot as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, value: Value) {
        let index = slot as usize;
        if std::mem::replace(&mut self.flat.values[index], value) == value {
            return;
        }
        let word = &mut self.flat.changed[index / 64];
        *word &= !(1 << (index % 64));
        *word |= u64::from(value != self.initial[index]) << (index % 64);
        self.touch(slot);
    }

    /// Counts a slot as written.
    #[inline]
    pub fn touch(&mut self, slot: Slot) {
        let leaf = slot as usize / WIDTH;
        if !std::mem::replace(&mut self.is_dirty[leaf], true) {
            self.dirty.push(leaf);
        }
    }

    /// A bit for each slot that doesn't hold its initial value.
    pub fn changed(&self) -> &[u64] {
        &self.flat.changed
    }

    /// At least the slots that were written since the last save or restore.
    pub fn written(&self) -> impl Iterator<Item = Slot> + '_ {
        let leaves = self.dirty.iter();
        leaves.flat_map(|leaf| (leaf * WIDTH) as Slot..((leaf + 1) * WIDTH) as Slot)
    }

    pub fn save(&mut self) -> Snapshot {
        for leaf in self.dirty.drain(..) {
            self.is_dirty[leaf] = false;
            let (mut node, mut stride) = (&mut self.base, self.stride);
            while stride > 0 {
                let Node::Inner(children) = Rc::make_mut(&mut node.0) else {
                    unreachable!("leaves are only on the lowest level");
                };
                node = &mut children[leaf / stride % WIDTH];
                stride /= WIDTH;
            }
            *node = Snapshot(Rc::new(self.flat.leaf(leaf)));
        }
        self.base.clone()
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        if !snapshot.is(&self.base) {
            self.flat
                .load_difference(&self.base, snapshot, 0, self.stride);
            self.base = snapshot.clone();
        }
        for leaf in self.dirty.drain(..) {
            self.is_dirty[leaf] = false;
            let (mut node, mut stride) = (snapshot, self.stride);
            while let Node::Inner(children) = &*node.0 {
                node = &children[leaf / stride % WIDTH];
                stride /= WIDTH;
            }
            self.flat.load_leaf(leaf, node);
        }
    }

    /// Merges `new` into `old` slot by slot, where they differ, and says whether `old` changed.
    /// What `new` shares with `earlier`, which has been merged in before, is passed over.
    pub fn merge(
        &self,
        old: &mut Snapshot,
        [new, earlier]: [&Snapshot; 2],
        merges: &mut Merges,
        mut merge: impl FnMut(Slot, Value, Value) -> Value,
    ) -> bool {
        old.merge([new, earlier], (0, self.stride), merges, &mut merge)
    }
}

impl Flat {
    fn leaf(&self, leaf: usize) -> Node {
        let changed = self.changed[leaf / 4] >> (leaf % 4 * WIDTH);
        Node::Leaf(self.values.as_chunks().0[leaf], changed as u16)
    }

    fn load_leaf(&mut self, leaf: usize, node: &Snapshot) {
        if let Node::Leaf(values, changed) = &*node.0 {
            self.values.as_chunks_mut().0[leaf] = *values;
            let (word, shift) = (&mut self.changed[leaf / 4], leaf % 4 * WIDTH);
            *word = *word & !(0xFFFF << shift) | u64::from(*changed) << shift;
        }
    }

    fn load_difference(&mut self, from: &Snapshot, to: &Snapshot, first: usize, stride: usize) {
        let (Node::Inner(old), Node::Inner(new)) = (&*from.0, &*to.0) else {
            return self.load_leaf(first, to);
        };
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            if !old.is(new) {
                self.load_difference(old, new, first + index * stride, stride / WIDTH);
            }
        }
    }
}

impl Snapshot {
    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    fn merge(
        &mut self,
        [new, earlier]: [&Self; 2],
        (first, stride): (usize, usize),
        merges: &mut Merges,
        merge: &mut impl FnMut(Slot, Value, Value) -> Value,
    ) -> bool {
        let mut grew = false;
        let (merged, equals_new) = match (&*self.0, &*new.0, &*earlier.0) {
            (
                Node::Leaf(old, old_changed),
                Node::Leaf(new, new_changed),
                Node::Leaf(earlier, _),
            ) => {
                let mut values = *old;
                for (index, value) in values.iter_mut().enumerate() {
                    if *value != new[index] && earlier[index] != new[index] {
                        *value = merge((first * WIDTH + index) as Slot, *value, new[index]);
                        grew |= *value != old[index];
                    }
                }
                let merged = grew.then(|| Node::Leaf(values, old_changed | new_changed));
                (merged, values == *new)
            }
            (Node::Inner(old), Node::Inner(new), Node::Inner(earlier)) => {
                let mut replaced: Option<SmallVec<[Self; WIDTH]>> = None;
                let mut equals_new = true;
                for index in (0..old.len()).filter(|&index| !old[index].is(&new[index])) {
                    if earlier[index].is(&new[index]) {
                        equals_new = false;
                        continue;
                    }
                    let mut child = old[index].clone();
                    let place = (first + index * stride, stride / WIDTH);
                    grew |= child.merge_remembering(
                        [&new[index], &earlier[index]],
                        place,
                        merges,
                        merge,
                    );
                    equals_new &= child.is(&new[index]);
                    if !child.is(&old[index]) {
                        replaced.get_or_insert_with(|| old.clone())[index] = child;
                    }
                }
                (replaced.map(Node::Inner), equals_new)
            }
            _ => unreachable!("snapshots of one story have one shape"),
        };
        // Sharing equal nodes lets later merges and restores skip them.
        if equals_new {
            *self = new.clone();
        } else if let Some(merged) = merged {
            *self = Self(Rc::new(merged));
        }
        grew
    }

    fn merge_remembering(
        &mut self,
        [new, earlier]: [&Self; 2],
        place: (usize, usize),
        merges: &mut Merges,
        merge: &mut impl FnMut(Slot, Value, Value) -> Value,
    ) -> bool {
        if matches!(*self.0, Node::Leaf(..)) {
            return self.merge([new, earlier], place, merges, merge);
        }
        if let Some(([from, with, result], grew)) = merges.0.get(&place)
            && from.is(self)
            && with.is(new)
        {
            *self = result.clone();
            return *grew;
        }
        let from = self.clone();
        let grew = self.merge([new, earlier], place, merges, merge);
        merges
            .0
            .insert(place, ([from, new.clone(), self.clone()], grew));
        grew
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restoring_any_snapshot_gives_back_what_was_saved() {
        const COUNT: u32 = 5000;
        let mut random = fastrand::Rng::with_seed(1);
        let mut slots = Slots::new(vec![Value::Int(0); COUNT as usize]);
        let contents = |slots: &Slots| {
            let values: Vec<Value> = (0..COUNT).map(|slot| slots.get(slot)).collect();
            (values, slots.changed().to_vec())
        };
        let mut saved = vec![(slots.save(), contents(&slots))];
        for _ in 0..200 {
            slots.set(random.u32(..COUNT), Value::Int(random.i32(0..3)));
            if random.bool() {
                saved.push((slots.save(), contents(&slots)));
            } else {
                let (snapshot, expected) = &saved[random.usize(..saved.len())];
                slots.restore(snapshot);
                assert_eq!(&contents(&slots), expected);
            }
        }
    }
}
