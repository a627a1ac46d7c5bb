//! Shortens the paths that will be reported.

use super::state::Search;
use super::task::{Kind, Task};
use crate::machine::Event;
use crate::verify::search::knowledge::is_goal;
use crate::verify::tuning::*;
use crate::verify::{Cursor, Find};

impl Search<'_> {
    fn is_reported(&self, find: Find) -> bool {
        match (find, &self.request.only) {
            (Find::Event(event), Some(goals)) => goals.contains(&event),
            (_, Some(_)) => false,
            (
                Find::Event(event @ (Event::Failed(_) | Event::Unset(_) | Event::Tested(..))),
                None,
            ) => is_goal(event, self.program),
            (Find::Event(_), None) => false,
            _ => !find.is_lead(),
        }
    }

    /// All of them, or those that do or don't rest on a guess.
    pub(super) fn reported(&self, is_guessed: Option<bool>) -> Vec<(Find, Cursor)> {
        let paths = self
            .knowledge
            .paths
            .iter()
            .map(|(&find, &cursor)| (find, cursor));
        paths
            .filter(|&(find, cursor)| {
                self.is_reported(find)
                    && cursor.depth > 0
                    && is_guessed.is_none_or(|it| it == cursor.is_guessed)
            })
            .collect()
    }

    /// Those that aren't known to be the shortest.
    fn long_paths(&self, is_guessed: bool) -> Vec<(Find, Cursor)> {
        let mut paths = self.reported(Some(is_guessed));
        paths.retain(|path| !self.knowledge.shortest.contains(&path.0));
        paths
    }

    /// Does what is quick, and gives the longer searches that may yet pay.
    pub(super) fn shorten(&mut self) -> Vec<Task> {
        let mut searches = Vec::new();
        if !self.request.shortens
            || [false, true]
                .iter()
                .all(|&it| self.long_paths(it).is_empty())
        {
            return searches;
        }
        let events = self
            .reported(None)
            .into_iter()
            .filter_map(|path| match path.0 {
                Find::Event(event) => Some(event),
                _ => None,
            });
        // The first slice serves every goal, and a new one may cost more than it would spare.
        let is_first = self.abridged.is_none();
        if !(is_first && self.is_complete && self.knowledge.work < 2 * self.slice.work) {
            self.slice_for(&Vec::from_iter(events));
        }
        for guesses in [false, true] {
            let wanted = Vec::from_iter(self.long_paths(guesses).into_iter().map(|path| path.0));
            if wanted.is_empty() || self.monitor.should_stop() {
                continue;
            }
            // A graph that fitted the budget once will fit it again.
            let again = if self.is_complete {
                3 * self.knowledge.work
            } else {
                0
            };
            let work = (self.max_work / SHARE_FOR_FIRST_BREADTH).max(again);
            self.run(&[breadth_first(wanted, work, guesses)]);
            let can_be_cut = |path: &(Find, Cursor)| !matches!(path.0, Find::Softlock(_));
            let cuts = self.long_paths(guesses).into_iter().filter(can_be_cut);
            let cuts = cuts.map(|(find, cursor)| (Kind::CutDetours(find), cursor));
            self.run(&Task::sharing(
                cuts.collect(),
                self.max_work / SHARE_FOR_DETOURS,
            ));
            let reach = self.knowledge.next_depth.saturating_mul(MAX_STRETCH);
            let near = self.long_paths(guesses).into_iter().filter(can_be_cut);
            let near = Vec::from_iter(near.filter(|path| path.1.depth <= reach).map(|path| path.0));
            let work = self.max_work / SHARE_FOR_BREADTH;
            searches.extend((!near.is_empty()).then(|| breadth_first(near, work, guesses)));
        }
        searches
    }

    pub(super) fn drop_acts(&mut self) {
        if !self.request.shortens || self.program.game.decisions.is_empty() {
            return;
        }
        let has_acts = |&(find, cursor): &(Find, Cursor)| {
            let steps = self.knowledge.trail.steps(cursor);
            !matches!(find, Find::Softlock(_)) && steps.iter().any(|it| it.is_act(self.program))
        };
        let paths = self.reported(None).into_iter().filter(has_acts);
        let jobs = paths.map(|(find, cursor)| (Kind::DropActs(find), cursor));
        self.run(&Task::sharing(
            jobs.collect(),
            self.max_work / SHARE_FOR_DETOURS,
        ));
    }
}

fn breadth_first(wanted: Vec<Find>, work: u64, guesses: bool) -> Task {
    Task::new(Kind::Shortest(wanted, guesses), work, 0, Vec::new())
}
