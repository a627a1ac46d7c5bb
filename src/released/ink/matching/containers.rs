//! Matches knots, stitches, gathers, choices and sequences: the best-fitting pairs first.

use std::collections::BTreeMap;

use super::Matcher;
use crate::language::ink::lower::index::{Id, ROOT};
use crate::released::ink::version::{Kind, Version};

/// The least score of a match within one section, and of one that has moved further.
const NEAR: f32 = 0.4;
const FAR: f32 = 0.8;

/// Below this, two choices have nothing in common but their place.
const UNLIKE: f32 = 0.2;

/// Beyond this many pairs, only those with one path are weighed.
const MAX_PAIRS: usize = 200_000;

impl Matcher<'_> {
    pub(super) fn match_containers(&mut self) {
        let (old, new) = (self.old.version, self.new.version);
        self.found.pair(ROOT, ROOT);
        let sections = |version: &Version| -> Vec<Id> {
            (0..version.kinds.len())
                .filter(|&id| version.kinds[id] == Kind::Section)
                .collect()
        };
        let (olds, news) = (sections(old), sections(new));
        for &id in &olds {
            let same = new
                .code
                .container_at(&old.code.paths[id])
                .filter(|&it| new.kinds[it] == Kind::Section);
            let stitches = |version: &Version, id: Id| {
                version.children[id]
                    .iter()
                    .any(|&it| version.kinds[it] == Kind::Section)
            };
            if let Some(same) = same.filter(|&it| self.old.prints[id] == self.new.prints[it])
                && (!stitches(old, id) || self.old.between(id, &self.new, same) > FAR)
            {
                self.found.pair(id, same);
            }
        }
        let knots: Vec<Id> = olds
            .iter()
            .copied()
            .filter(|&id| old.around(id) == ROOT)
            .collect();
        let new_knots: Vec<Id> = news
            .iter()
            .copied()
            .filter(|&id| new.around(id) == ROOT)
            .collect();
        self.pair_best(&knots, &new_knots, NEAR);
        self.pair_best(&olds, &news, NEAR);
        for &id in &olds {
            if let Some(other) = self.found.newer(id) {
                self.match_inside(id, other);
            }
        }
        let anchors = |version: &Version| -> Vec<Id> {
            (0..version.kinds.len())
                .filter(|&id| is_anchor(version.kinds[id]))
                .collect()
        };
        self.pair_best(&anchors(old), &anchors(new), FAR);
    }

    fn match_inside(&mut self, section: Id, other: Id) {
        let (old, new) = (self.old.version, self.new.version);
        let (mut olds, mut news) = (old.within(section), new.within(other));
        if self.old.prints[section] == self.new.prints[other] && olds.len() == news.len() {
            return olds
                .into_iter()
                .zip(news)
                .for_each(|(a, b)| _ = self.found.pair(a, b));
        }
        olds.retain(|&id| is_anchor(old.kinds[id]));
        news.retain(|&id| is_anchor(new.kinds[id]));
        let mut alike: BTreeMap<u64, [Vec<Id>; 2]> = BTreeMap::new();
        olds.iter()
            .for_each(|&id| alike.entry(self.old.prints[id]).or_default()[0].push(id));
        news.iter()
            .for_each(|&id| alike.entry(self.new.prints[id]).or_default()[1].push(id));
        for [a, b] in alike.values() {
            if let ([a], [b]) = (&a[..], &b[..])
                && old.kinds[*a] == new.kinds[*b]
            {
                self.found.pair(*a, *b);
            }
        }
        // From the outside in, so that each can lean on what is around it.
        let mut levels: BTreeMap<usize, Vec<Id>> = BTreeMap::new();
        for id in olds {
            let depth = old
                .code
                .index
                .lineage(id)
                .filter(|&it| is_anchor(old.kinds[it]))
                .count();
            levels.entry(depth).or_default().push(id);
        }
        for level in levels.values() {
            self.pair_best(level, &news, NEAR);
        }
    }

    fn pair_best(&mut self, olds: &[Id], news: &[Id], least: f32) {
        let (old, new) = (self.old.version, self.new.version);
        let olds: Vec<Id> = olds
            .iter()
            .copied()
            .filter(|&id| self.found.newer(id).is_none())
            .collect();
        let news: Vec<Id> = news
            .iter()
            .copied()
            .filter(|&id| self.found.older(id).is_none())
            .collect();
        let mut pairs = Vec::new();
        for &a in &olds {
            let same_path = Vec::from_iter(new.code.container_at(&old.code.paths[a]));
            let others = if olds.len() * news.len() > MAX_PAIRS {
                &same_path
            } else {
                &news
            };
            let fitting = others.iter().filter(|&&b| old.kinds[a] == new.kinds[b]);
            pairs.extend(fitting.filter_map(|&b| Some((self.score(a, b, least)?, a, b))));
        }
        pairs.sort_by(|x, y| y.0.total_cmp(&x.0).then((x.1, x.2).cmp(&(y.1, y.2))));
        let mut unlike = Vec::new();
        for (_, a, b) in pairs {
            if self.found.pair(a, b)
                && old.kinds[a] == Kind::Choice
                && self.old.between(a, &self.new, b) < UNLIKE
            {
                unlike.push(b);
            }
        }
        let has_rival = |&b: &Id| {
            let is_free = |id| new.kinds[id] == Kind::Choice && self.found.older(id).is_none();
            news.iter()
                .any(|&id| is_free(id) && new.around(id) == new.around(b))
        };
        self.found.guess = self.found.guess.or(unlike.into_iter().find(has_rival));
    }

    /// `None` if the two are too unlike to be one.
    fn score(&self, a: Id, b: Id, least: f32) -> Option<f32> {
        let (old, new) = (self.old.version, self.new.version);
        let likeness = self.old.between(a, &self.new, b);
        let is_at_home = self.found.newer(old.around(a)) == Some(new.around(b));
        let name = old.code.index.container(a).name.as_deref();
        let has_name = name.is_some() && name == new.code.index.container(b).name.as_deref();
        let has_path = old.code.paths[a] == new.code.paths[b];
        let is_typed = has_name && name.is_some_and(|name| !name.contains('-'));
        let has_label = !self.old.label(a).is_empty() && self.old.label(a) == self.new.label(b);
        let bonuses = [
            (is_at_home && old.kinds[a] != Kind::Section, 0.4),
            (is_typed && is_at_home, 0.5),
            (has_path || has_name && is_at_home, 0.1),
            (has_label, 0.2),
            (self.old.prints[a] == self.new.prints[b], 0.3),
        ];
        let bonus: f32 = bonuses.iter().filter(|it| it.0).map(|it| it.1).sum();
        // Whatever has taken an old one's very place is that one, reworded, unless it also does something else.
        let is_in_place = is_at_home && (has_name || has_path) || has_path && least < FAR;
        let is_replaced = old.kinds[a] == Kind::Choice
            && likeness < NEAR
            && self.old.label(a).overlap(self.new.label(b)) < UNLIKE
            && self.old.effects(a) != self.new.effects(b);
        (likeness >= least || is_in_place && !is_replaced).then_some(likeness + bonus)
    }
}

fn is_anchor(kind: Kind) -> bool {
    matches!(kind, Kind::Gather | Kind::Choice | Kind::Sequence)
}
