//! Works out which line of an earlier report each line is now.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::{LineStatus, Location, Report};

/// A file's name and a line in it.
pub type Spot<'a> = (&'a str, u32);

pub fn spot(at: &Location) -> Option<Spot<'_>> {
    Some((at.file.as_deref()?, at.line?))
}

pub fn statuses(report: &Report) -> BTreeMap<Spot<'_>, LineStatus> {
    let files = report.explore.iter().flat_map(|explore| &explore.lines);
    let lines = files.flat_map(|(file, lines)| {
        (lines.statuses()).map(move |(line, status)| ((&**file, line), status))
    });
    lines.collect()
}

pub struct Moves<'a> {
    old: &'a Report,
    origins: FxHashMap<Spot<'a>, Spot<'a>>,
}

impl<'a> Moves<'a> {
    pub fn between(old: &'a Report, new: &'a Report) -> Self {
        let (before, after) = (lines(old), lines(new));
        let mut pairing = Pairing {
            before: &before,
            after: &after,
            origins: vec![None; after.len()],
            taken: FxHashSet::default(),
        };
        let (all_before, all_after): (Vec<_>, Vec<_>) =
            ((0..before.len()).collect(), (0..after.len()).collect());
        pairing.pair_alike(&all_before, &all_after, true, |line| {
            (line.spot.0, line.key)
        });
        // A knot may have moved to another file, or its file may have a new name.
        pairing.pair_alike(&all_before, &all_after, true, |line| line.key);
        pairing.pair_gaps();
        let pairs = after.iter().zip(pairing.origins);
        let origins = pairs.filter_map(|(line, origin)| Some((line.spot, before[origin?].spot)));
        Self {
            old,
            origins: origins.collect(),
        }
    }

    /// Where a line was, unless it is new. Without keys, lines are taken to have stayed.
    pub fn origin(&self, spot: Spot<'a>) -> Option<Spot<'a>> {
        match self.old.line_keys.is_empty() {
            true => Some(spot),
            false => self.origins.get(&spot).copied(),
        }
    }
}

struct Line<'a> {
    spot: Spot<'a>,
    key: &'a str,
    has_text: bool,
}

fn lines(report: &Report) -> Vec<Line<'_>> {
    let counted = statuses(report);
    let keys = (report.line_keys.iter())
        .flat_map(|(file, keys)| (1..).map(|line| (&**file, line)).zip(keys.split(' ')));
    let lines = keys.filter(|(_, key)| !key.is_empty());
    let lines = lines.map(|(spot, key)| Line {
        spot,
        key,
        has_text: counted.contains_key(&spot),
    });
    lines.collect()
}

struct Pairing<'a> {
    before: &'a [Line<'a>],
    after: &'a [Line<'a>],
    origins: Vec<Option<usize>>,
    taken: FxHashSet<usize>,
}

impl<'a> Pairing<'a> {
    /// Pairs the free lines of each kind in order. With `needs_balance`, only where there are as
    /// many now as there were.
    fn pair_alike<K: Ord>(
        &mut self,
        before: &[usize],
        after: &[usize],
        needs_balance: bool,
        kind: impl Fn(&Line<'a>) -> K,
    ) {
        let mut kinds: BTreeMap<K, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for &index in before.iter().filter(|index| !self.taken.contains(index)) {
            kinds
                .entry(kind(&self.before[index]))
                .or_default()
                .0
                .push(index);
        }
        for &index in after.iter().filter(|&&index| self.origins[index].is_none()) {
            kinds
                .entry(kind(&self.after[index]))
                .or_default()
                .1
                .push(index);
        }
        let kinds = kinds.into_values();
        for (old, new) in kinds.filter(|(old, new)| !needs_balance || old.len() == new.len()) {
            for (old, new) in old.into_iter().zip(new) {
                self.origins[new] = Some(old);
                self.taken.insert(old);
            }
        }
    }

    /// Between lines that are paired, what is left was repeated, reworded or in a renamed knot.
    fn pair_gaps(&mut self) {
        let mut start = 0;
        while start < self.after.len() {
            let is_free = |index: &usize| self.origins[*index].is_none();
            let after: Vec<usize> = (start..self.after.len()).take_while(is_free).collect();
            let previous = start.checked_sub(1).and_then(|index| self.origins[index]);
            start += after.len() + 1;
            if after.is_empty() {
                continue;
            }
            let before = previous.map_or(0, |index| index + 1)..self.before.len();
            let before: Vec<usize> = before
                .take_while(|index| !self.taken.contains(index))
                .collect();
            self.pair_alike(&before, &after, false, |line| line.key);
            self.pair_alike(&before, &after, true, |line| line.has_text);
        }
    }
}
