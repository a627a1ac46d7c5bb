//! What is done once the deciding is over: confirming softlocks, and shortening the paths that
//! will be reported.

use super::state::Search;
use super::task::{Kind, Task};
use crate::machine::{Event, Op};
use crate::verify::search::exhaustive::Extent;
use crate::verify::search::knowledge::{Claim, is_goal};
use crate::verify::search::novelty::Gait;
use crate::verify::search::player::Budget;
use crate::verify::tuning::*;
use crate::verify::{Cursor, Find};

impl Search<'_> {
    pub(super) fn finish(&mut self) {
        if !self.is_complete && self.request.only.is_none() && self.request.methods.proofs {
            self.confirm_suspects();
            self.complete_lists();
        }
        self.knowledge.paths.retain(|find, _| {
            !matches!(
                find,
                Find::Suspect(_) | Find::Milestone(..) | Find::Holding(..)
            )
        });
        if self.request.shortens {
            self.shorten();
        }
    }

    /// Long random walks show where play seems never to stop, and a proof from there settles it.
    fn confirm_suspects(&mut self) {
        let Some(graph) = self.graph.filter(|_| !self.monitor.should_stop()) else {
            return;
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
        let tasks = share(
            suspects.take(affordable as usize).collect(),
            work.max(4 * graph.facts.work.min(work)),
        );
        self.run(&tasks);
    }

    /// Looks for the endings and softlocks that search has missed, until it is proven that there are none.
    fn complete_lists(&mut self) {
        // Endings mostly take little, and tell how much the rest is worth.
        self.check_lists(&[Claim::AllEndings], 0, None);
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
        self.check_lists(&[Claim::AllEndings, Claim::AllSoftlocks], work, playing);
    }

    fn check_lists(&mut self, claims: &[Claim], work: u64, playing: Option<u64>) {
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
            self.slice_for(&[]);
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
        self.is_complete = self.run(&tasks) == Some(Extent::Complete);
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
            // The first slice serves every goal, and a new one may cost more than it would spare.
            let is_first = self.abridged.is_none();
            if !(is_first && self.is_complete && self.knowledge.work < 2 * self.slice.work) {
                self.slice_for(&events);
            }
            // A graph that fitted the budget once will fit it again.
            let work = (self.max_work / SHARE_FOR_FIRST_BREADTH).max(if self.is_complete {
                3 * self.knowledge.work
            } else {
                0
            });
            self.run(&[breadth_first(wanted, work)]);
            let mut long = self.reported();
            long.retain(|(find, _)| {
                !matches!(find, Find::Softlock(_)) && !self.knowledge.shortest.contains(find)
            });
            if !long.is_empty() {
                let mut tasks = vec![breadth_first(
                    long.iter().map(|path| path.0).collect(),
                    self.max_work / SHARE_FOR_BREADTH,
                )];
                let cuts = long
                    .into_iter()
                    .map(|(find, cursor)| (Kind::CutDetours(find), cursor));
                tasks.extend(share(cuts.collect(), self.max_work / SHARE_FOR_DETOURS));
                self.run(&tasks);
            }
            self.drop_acts();
        }
    }

    fn drop_acts(&mut self) {
        if self.program.game.decisions.is_empty() {
            return;
        }
        let has_acts = |&(find, cursor): &(Find, Cursor)| {
            let steps = self.knowledge.trail.steps(cursor);
            !matches!(find, Find::Softlock(_)) && steps.iter().any(|it| it.is_act(self.program))
        };
        let paths = self.reported().into_iter().filter(has_acts);
        let jobs = paths.map(|(find, cursor)| (Kind::DropActs(find), cursor));
        self.run(&share(jobs.collect(), self.max_work / SHARE_FOR_DETOURS));
    }
}

fn breadth_first(wanted: Vec<Find>, work: u64) -> Task {
    task(Kind::Shortest(wanted), work, u64::MAX)
}

/// One that draws nothing and has no lead.
fn task(kind: Kind, work: u64, states: u64) -> Task {
    Task {
        kind,
        budget: Budget { work, states },
        seed: 0,
        leads: Vec::new(),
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
