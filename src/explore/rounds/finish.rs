//! What is done once the deciding is over: confirming softlocks, and shortening the paths that
//! will be reported.

use super::Search;
use super::task::{Kind, Task};
use crate::analysis::Slice;
use crate::explore::knowledge::is_goal;
use crate::explore::player::Budget;
use crate::explore::{Cursor, Find};
use crate::vm::Event;

const MAX_SUSPECTS: usize = 40;

/// The parts of the search's budget that each of these may add.
const SHARE_FOR_SUSPECTS: u64 = 40;
const SHARE_FOR_BREADTH: u64 = 30;
const SHARE_FOR_DETOURS: u64 = 20;

impl Search<'_> {
    pub(super) fn finish(&mut self) {
        if !self.is_complete && self.request.only.is_none() && self.request.methods.sketches {
            self.confirm_suspects();
        }
        self.knowledge
            .paths
            .retain(|find, _| !matches!(find, Find::Suspect(_)));
        if self.request.shortens {
            self.shorten();
        }
    }

    fn confirm_suspects(&mut self) {
        let paths = &self.knowledge.paths;
        let suspects = paths.iter().filter_map(|(&find, &cursor)| match find {
            Find::Suspect(pc) if !paths.contains_key(&Find::Softlock(pc)) => {
                Some((Kind::Confirm(pc), cursor))
            }
            _ => None,
        });
        let tasks = share(
            suspects.take(MAX_SUSPECTS).collect(),
            self.max_work / SHARE_FOR_SUSPECTS,
        );
        self.run(&tasks);
    }

    fn is_reported(&self, find: Find) -> bool {
        match (find, &self.request.only) {
            (Find::Event(event), Some(goals)) => goals.contains(&event),
            (_, Some(_)) => false,
            (
                Find::Event(event @ (Event::Failed(_) | Event::Unset(_) | Event::Tested(..))),
                None,
            ) => is_goal(event, self.program),
            (Find::Event(_), None) => false,
            _ => true,
        }
    }

    fn reported(&self) -> Vec<(Find, Cursor)> {
        let paths = self
            .knowledge
            .paths
            .iter()
            .map(|(&find, &cursor)| (find, cursor));
        paths
            .filter(|&(find, cursor)| {
                self.is_reported(find) && cursor.depth > 0 && cursor.is_guessed == self.guesses
            })
            .collect()
    }

    fn shorten(&mut self) {
        for guesses in [false, true] {
            self.guesses = guesses;
            let wanted: Vec<Find> = self.reported().into_iter().map(|path| path.0).collect();
            if wanted.is_empty() || self.monitor.should_stop() {
                continue;
            }
            let events: Vec<Event> = wanted
                .iter()
                .filter_map(|find| {
                    if let Find::Event(event) = find {
                        Some(*event)
                    } else {
                        None
                    }
                })
                .collect();
            if let Some(graph) = self.graph {
                self.slice = Slice::new(
                    graph,
                    &events,
                    self.request.only.is_none(),
                    self.request.methods.reductions,
                );
            }
            // A graph that fitted the budget once will fit it again.
            let work = (self.max_work / SHARE_FOR_BREADTH).max(if self.is_complete {
                2 * self.knowledge.work
            } else {
                0
            });
            let breadth = Task {
                kind: Kind::Shortest(wanted),
                budget: Budget {
                    work,
                    states: u64::MAX,
                },
                seed: 0,
                leads: Vec::new(),
            };
            self.run(&[breadth]);
            let long = self.reported().into_iter().filter(|(find, _)| {
                !matches!(find, Find::Softlock(_)) && !self.knowledge.shortest.contains(find)
            });
            let tasks = share(
                long.map(|(find, cursor)| (Kind::CutDetours(find), cursor))
                    .collect(),
                self.max_work / SHARE_FOR_DETOURS,
            );
            self.run(&tasks);
        }
    }
}

/// One task for each lead, with equal parts of the work.
fn share(jobs: Vec<(Kind, Cursor)>, work: u64) -> Vec<Task> {
    let budget = Budget {
        work: work / jobs.len().max(4) as u64,
        states: u64::MAX,
    };
    jobs.into_iter()
        .map(|(kind, lead)| Task {
            kind,
            budget,
            seed: 0,
            leads: vec![lead],
        })
        .collect()
}
