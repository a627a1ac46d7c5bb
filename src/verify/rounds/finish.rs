//! What is done once the deciding is over: confirming softlocks, and completing the lists.

use super::state::Search;
use super::task::{Kind, Task};
use crate::machine::{Event, Op};
use crate::verify::Find;
use crate::verify::search::exhaustive::Extent;
use crate::verify::search::knowledge::Claim;
use crate::verify::search::novelty::Gait;
use crate::verify::search::player::Budget;
use crate::verify::tuning::*;

impl Search<'_> {
    pub(super) fn finish(&mut self) {
        let mut is_shortened = false;
        if !self.is_complete && self.request.only.is_none() && self.request.methods.proofs {
            let proofs = self.find_suspects();
            // Endings mostly take little, and tell how much the rest is worth.
            self.check_lists(&[Claim::AllEndings], 0, None, proofs);
            let (searches, listed) = (self.shorten(), self.reported(None).len());
            self.complete_lists(searches);
            // Where every state was played, a search for the shortest paths gets enough to finish.
            is_shortened = !self.is_complete && self.reported(None).len() == listed;
        }
        if !is_shortened {
            let searches = self.shorten();
            self.run(&searches);
        }
        self.drop_acts();
        self.knowledge.paths.retain(|find, _| !find.is_lead());
    }

    /// Long random walks show where play seems never to stop. Gives the proofs that settle it from there.
    fn find_suspects(&mut self) -> Vec<Task> {
        let Some(graph) = self.graph.filter(|_| !self.monitor.should_stop()) else {
            return Vec::new();
        };
        let mut random = fastrand::Rng::with_seed(0);
        let is_choice = |find: &Find| matches!(find, Find::Event(Event::Tested(pc, true)) if matches!(self.program.op(*pc), Op::Offer(_)));
        let choices = self
            .knowledge
            .paths
            .iter()
            .filter(|path| is_choice(path.0))
            .map(|path| *path.1);
        let leads = random.choose_multiple(choices, 2 * MAX_SUSPECTS);
        let budget = Budget {
            work: match self.is_played_out {
                true => {
                    (self.max_work / SHARE_FOR_WALKS).min(self.knowledge.work + WALK_IN_SMALL_STORY)
                }
                false => (self.max_work / SHARE_FOR_WALKS).max(MIN_WALK),
            },
            states: self
                .request
                .max_states
                .saturating_sub(self.knowledge.states)
                / 2,
        };
        let (first, second) = leads.split_at(leads.len() / 2);
        self.run(&[first, second].map(|leads| Task {
            kind: Kind::Novelty(Gait::Patient),
            budget,
            seed: random.u64(..),
            leads: leads.to_vec(),
        }));

        let paths = &self.knowledge.paths;
        let suspects = paths.iter().filter_map(|(&find, &cursor)| match find {
            Find::Suspect(pc) if !paths.contains_key(&Find::Softlock(pc)) => {
                Some((Kind::Confirm(pc), cursor))
            }
            _ => None,
        });
        // A trap is a part of the story, so its proof takes less than the first analysis did.
        let work = self.max_work / SHARE_FOR_SUSPECTS;
        let affordable = (2 * work / graph.facts.work.max(1)).clamp(4, MAX_SUSPECTS as u64);
        Task::sharing(
            suspects.take(affordable as usize).collect(),
            work.max(4 * graph.facts.work.min(work)),
        )
    }

    /// Looks for the endings and softlocks that search has missed, until it is proven that there are none.
    /// The other tasks fill a thread that would wait.
    fn complete_lists(&mut self, beside: Vec<Task>) {
        let has_endings = self.knowledge.is_proven(Claim::AllEndings);
        // Playing every state also completes the lists.
        let playing = self.put_off.map(|work| {
            work / if has_endings {
                SHARE_FOR_SOFTLOCKS_ALONE
            } else {
                1
            }
        });
        let is_decided = self.knowledge.open_goals(self.program).is_empty();
        let work = self.max_work
            / if is_decided {
                SHARE_FOR_LISTS
            } else {
                SHARE_FOR_LISTS_WHILE_UNDECIDED
            };
        self.check_lists(
            &[Claim::AllEndings, Claim::AllSoftlocks],
            work,
            playing,
            beside,
        );
    }

    fn check_lists(
        &mut self,
        claims: &[Claim],
        work: u64,
        playing: Option<u64>,
        beside: Vec<Task>,
    ) {
        if self.monitor.should_stop() {
            return;
        }
        let checks = claims.iter().filter(|_| self.request.max_depth.is_none());
        let checks = checks.filter_map(|&claim| {
            Some(task(
                Kind::Check(claim),
                self.least_work_to_check(claim)?.max(work),
                u64::MAX,
            ))
        });
        let mut tasks: Vec<Task> = checks.collect();
        if let Some(work) = playing {
            if beside.is_empty() {
                self.slice_for(&[]);
            }
            let states = self
                .request
                .max_states
                .saturating_sub(self.knowledge.states);
            // Whichever is first can spare the rest, and the check of softlocks can't stand in for that of endings.
            let at = if self.knowledge.is_proven(Claim::AllEndings) {
                tasks.len()
            } else {
                0
            };
            tasks.insert(at, task(Kind::Exhaustive, work, states));
        }
        tasks.extend(beside);
        self.is_complete = self.run(&tasks) == Some(Extent::Complete);
    }
}

/// One that draws nothing and has no lead.
fn task(kind: Kind, work: u64, states: u64) -> Task {
    Task {
        budget: Budget { work, states },
        ..Task::new(kind, work, 0, Vec::new())
    }
}
