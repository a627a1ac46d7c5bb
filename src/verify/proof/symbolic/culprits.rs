//! Chooses the locations to follow.
//!
//! One of the reasons why a path can't be played is enough, and some are dear to follow only to find that
//! the player can get round them. See Beyer, Löwe and Wendler, "Refinement selection" (2015).

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::layout::Layout;
use super::prices::Price;
use super::question::Question;
use super::usage::Usage;
use crate::verify::analysis::automaton::{Action, LocationId};
use crate::verify::search::knowledge::Abstraction;
use crate::verify::tuning::*;

/// What the last conditions before the targets read. Many an event is ruled out by those alone.
pub fn nearby(usage: &Usage, question: &Question) -> BTreeSet<LocationId> {
    let (automaton, back) = (usage.automaton, &question.reversed);
    let mut waiting = VecDeque::from_iter(question.targets.iter().copied());
    let (mut found, mut met) = (BTreeSet::new(), FxHashSet::default());
    while met.len() < NEARBY_LINKS * question.targets.len()
        && found.len() < NEARBY_LINKS
        && let Some(node) = waiting.pop_front()
    {
        for link in back.out(node).iter().filter(|it| met.insert((node, it.to))) {
            match *automaton.action(link.action) {
                Action::Assume(condition, _) => {
                    automaton.for_each_read(condition, &mut |id| _ = found.insert(id))
                }
                Action::Turn(_) => continue,
                _ => {}
            }
            waiting.push_back(link.to);
        }
    }
    found
}

/// Claims often hold for the same reason. One whose refinement retraces an earlier proof skips to the end of that.
/// It may yet have a cheap proof of its own, so it first spends half of what that one took.
pub fn borrow(followed: &mut BTreeSet<LocationId>, spent: u64, precedents: &[Abstraction]) {
    let affordable = precedents.iter().filter(|it| it.spent / 2 <= spent);
    let shared = affordable.map(|it| (it.followed.intersection(followed).count(), it));
    let least = LEAST_IN_COMMON.max((QUARTERS_IN_COMMON * followed.len()).div_ceil(4));
    let alike = shared.filter(|&(count, _)| count >= least);
    if let Some((_, nearest)) = alike.max_by_key(|(count, it)| (*count, Reverse(it.spent))) {
        followed.extend(&nearest.followed);
    }
}

/// Of the cheapest culprits on a path those that come last. What goes wrong nearest to the target is most
/// likely what keeps play from it.
pub fn choose(
    usage: &Usage,
    layout: &Layout,
    culprits: &[Vec<LocationId>],
) -> BTreeSet<LocationId> {
    let mut distinct = FxHashSet::default();
    let nearest = culprits.iter().rev().filter(|&it| distinct.insert(it));
    let priced = nearest.take(MAX_CULPRITS_PRICED).map(|together| {
        let prices = together
            .iter()
            .map(|&id| (usage.prices.with_sources(layout, id), id));
        prices.collect::<Vec<_>>()
    });
    let priced: Vec<_> = priced.collect();
    // What is read together with a loop's count is of no use without that.
    let price_of = |together: &[(Price, _)]| match together.iter().map(|it| it.0).max() {
        Some(Price::Loop) => Some(Price::Loop),
        _ => together.iter().map(|it| it.0).min(),
    };
    let least = priced.iter().filter_map(|it| price_of(it)).min();
    let wanted = match least {
        Some(Price::Usual) => 1 + layout.fields.len() / FOLLOWED_PER_CULPRIT,
        _ => 1,
    };
    let mut chosen = BTreeSet::new();
    for together in priced.iter().filter(|it| price_of(it) == least) {
        let are_flags = together
            .iter()
            .all(|it| usage.needs[it.1 as usize].is_flag());
        if chosen.len() < wanted || are_flags && chosen.len() < FLAGS_AT_ONCE {
            let mut cheap = Vec::from_iter(
                together
                    .iter()
                    .filter(|it| Some(it.0) <= least)
                    .map(|it| it.1),
            );
            // A placeholder is often all that matters of it.
            let has_placeholder = |&id: &LocationId| usage.needs[id as usize].is_mixed;
            if cheap.iter().any(has_placeholder) {
                cheap.retain(has_placeholder);
            }
            chosen.extend(cheap);
        }
    }
    chosen
}
