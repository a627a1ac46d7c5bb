//! Lines up the items of matched containers, as a diff would.

use std::mem::discriminant;

use super::Matcher;
use super::likeness::Bag;
use crate::language::ink::json::tree::{DivertKind, Item};
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::Pointer;
use crate::released::ink::version::{Kind, Version};

/// A longer stretch of differences than this is left unmatched.
const MAX_CELLS: usize = 1_000_000;

/// What it is worth to line up two items that lead to, or hold, the same place.
const SAME_PLACE: u32 = 40;
const SAME_WORDS: u32 = 10;

impl Matcher<'_> {
    pub(super) fn match_items(&mut self) {
        let (old, new) = (self.old.version, self.new.version);
        // A parent comes first, and matches the containers that the compiler made inside it.
        for id in 0..old.kinds.len() {
            let Some(other) = self.found.newer(id) else {
                continue;
            };
            for (a, b) in self.line_up(id, other) {
                self.found.pair_items(a, b);
                if let (Some(a), Some(b)) = (old.code.entered_at(a), new.code.entered_at(b)) {
                    self.found.pair(a, b);
                }
            }
            for &child in old.code.index.entries[id]
                .named
                .iter()
                .filter(|&&it| old.kinds[it] == Kind::Plain)
            {
                let name = old
                    .code
                    .index
                    .container(child)
                    .name
                    .as_deref()
                    .unwrap_or_default();
                if let Some(same) = new
                    .code
                    .index
                    .child_named(other, name)
                    .filter(|&it| new.kinds[it] == Kind::Plain)
                {
                    self.found.pair(child, same);
                }
            }
        }
        self.match_moved_calls();
    }

    /// The call of a tunnel may have moved into another container of its section.
    fn match_moved_calls(&mut self) {
        let (old, new) = (self.old.version, self.new.version);
        let calls = |version: &Version| -> Vec<Pointer> {
            let all = version.code.pointers();
            all.filter(|it| is_tunnel(it.1)).map(|it| it.0).collect()
        };
        let mut free: Vec<_> = calls(new)
            .into_iter()
            .filter(|&it| self.found.older_item(it).is_none())
            .collect();
        for call in calls(old) {
            let is_it = |&other: &Pointer| {
                self.found.newer(old.section(call.container)) == Some(new.section(other.container))
                    && old.target(call).and_then(|it| self.found.newer(it)) == new.target(other)
            };
            if self.found.newer_item(call).is_none()
                && let Some(at) = free.iter().position(is_it)
            {
                self.found.pair_items(call, free.remove(at));
            }
        }
    }

    fn line_up(&self, id: Id, other: Id) -> Vec<(Pointer, Pointer)> {
        let lengths = [
            self.old.version.code.content(id).len(),
            self.new.version.code.content(other).len(),
        ];
        let pair = |a: usize, b: usize| (Pointer::new(id, a), Pointer::new(other, b));
        let is_same = |&(a, b): &(Pointer, Pointer)| {
            self.old.print(a) == self.new.print(b) && self.weight(a, b) > 0
        };
        let shortest = lengths[0].min(lengths[1]);
        let mut pairs: Vec<_> = (0..shortest)
            .map(|at| pair(at, at))
            .take_while(is_same)
            .collect();
        let start = pairs.len();
        let from_end =
            (1..=shortest - start).map(|back| pair(lengths[0] - back, lengths[1] - back));
        pairs.extend(from_end.take_while(is_same));
        let [rows, columns] = lengths.map(|length| length - pairs.len());
        if rows * columns > MAX_CELLS {
            return pairs;
        }
        // The heaviest common subsequence of what is left, filled in from the end.
        let cell = |row: usize, column: usize| row * (columns + 1) + column;
        let mut best = vec![0; (rows + 1) * (columns + 1)];
        for (row, column) in (0..rows)
            .rev()
            .flat_map(|row| (0..columns).rev().map(move |it| (row, it)))
        {
            let (a, b) = pair(start + row, start + column);
            let taken = self.weight(a, b) + best[cell(row + 1, column + 1)];
            best[cell(row, column)] = taken
                .max(best[cell(row + 1, column)])
                .max(best[cell(row, column + 1)]);
        }
        let (mut row, mut column) = (0, 0);
        while row < rows && column < columns {
            let (a, b) = pair(start + row, start + column);
            let weight = self.weight(a, b);
            if weight > 0 && best[cell(row, column)] == weight + best[cell(row + 1, column + 1)] {
                pairs.push((a, b));
                (row, column) = (row + 1, column + 1);
            } else if best[cell(row, column)] == best[cell(row + 1, column)] {
                row += 1;
            } else {
                column += 1;
            }
        }
        pairs
    }

    /// 0 if the two can't be one.
    fn weight(&self, a: Pointer, b: Pointer) -> u32 {
        let (old, new) = (self.old.version, self.new.version);
        let (Some(x), Some(y)) = (old.code.item(a), new.code.item(b)) else {
            return 0;
        };
        let has_target = || {
            old.target(a)
                .is_some_and(|it| self.found.newer(it) == new.target(b) && new.target(b).is_some())
        };
        let scaled = |likeness: f32| 1 + (likeness * SAME_WORDS as f32) as u32;
        match (x, y) {
            (Item::Container(_), Item::Container(_)) => {
                let (a, b) = (old.code.holder(a), new.code.holder(b));
                match (self.found.newer(a), self.found.older(b)) {
                    (Some(same), _) if same == b => SAME_PLACE,
                    (None, None)
                        if old.kinds[a] == new.kinds[b] && old.kinds[a] != Kind::Gather =>
                    {
                        let kept = |&it: &Id| {
                            self.found
                                .newer(it)
                                .is_some_and(|it| new.code.index.lineage(it).any(|it| it == b))
                        };
                        let offered = old.items(a).filter_map(|(at, item)| {
                            old.target(at)
                                .filter(|_| matches!(item, Item::Choice { .. }))
                        });
                        let is_offered_there = |body| {
                            self.found
                                .newer(body)
                                .and_then(|it| new.offers.get(&it))
                                .is_some_and(|it| it.at.container == b)
                        };
                        let holds_same =
                            old.children[a].iter().any(kept) || { offered }.any(is_offered_there);
                        SAME_PLACE * u32::from(holds_same)
                            + scaled(self.old.between(a, &self.new, b))
                    }
                    _ => 0,
                }
            }
            (Item::Choice { .. }, Item::Choice { .. }) => SAME_PLACE * u32::from(has_target()),
            (Item::Divert { kind, .. }, Item::Divert { kind: other, .. })
                if discriminant(kind) == discriminant(other) =>
            {
                let weight = if is_tunnel(x) { SAME_PLACE } else { SAME_WORDS };
                3 + weight * u32::from(has_target() || x == y)
            }
            (Item::Text(x), Item::Text(y)) if x == "\n" || y == "\n" => u32::from(x == y),
            (Item::Text(x), Item::Text(y)) if x != y => {
                scaled(Bag::of_text(x).overlap(&Bag::of_text(y)))
            }
            (Item::Command(_) | Item::Glue | Item::Void, _) => 2 * u32::from(x == y),
            _ if x == y || has_target() => SAME_WORDS + 2,
            (Item::Divert { .. }, _) => 0,
            _ if discriminant(x) == discriminant(y) => 3,
            _ => 0,
        }
    }
}

pub fn is_tunnel(item: &Item) -> bool {
    matches!(
        item,
        Item::Divert {
            kind: DivertKind::Tunnel,
            ..
        }
    )
}
