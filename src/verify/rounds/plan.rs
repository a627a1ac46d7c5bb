//! Chooses the tasks of each round.

use super::attempts::{Attempts, Round};
use super::state::Search;
use super::task::{Kind, Task};
use crate::machine::{Event, FaultKind};
use crate::verify::Cursor;
use crate::verify::analysis::DependenceGraph;
use crate::verify::search::exhaustive::Extent;
use crate::verify::search::frontier::{Gate, gates, path_to};
use crate::verify::search::novelty::Gait;
use crate::verify::tuning::*;

pub struct Planner {
    round: u64,
    /// The work when this planner took over, and when it has to stop.
    start: u64,
    end: u64,
    /// The budget of the next exhaustive search, unless that is of no more use.
    exhaustive: Option<u64>,
    /// The work when a goal was last decided, and how many were open then.
    last_progress: (u64, usize),
    attempts: Attempts,
    /// Goes up with each round in which novelty search shows nothing new, and halves its work.
    idle_novelty: u32,
    random: fastrand::Rng,
    is_done: bool,
    /// The work of a last exhaustive search, which is only needed if the lists have no proof.
    pub put_off: Option<u64>,
}

impl Planner {
    pub fn new(search: &Search) -> Self {
        Self {
            round: 0,
            start: search.knowledge.work,
            end: if search.guesses {
                search.max_work
            } else {
                search.max_work / SHARE_WITHOUT_GUESSES
            },
            exhaustive: search
                .request
                .methods
                .exhaustive_search
                .then_some(FIRST_EXHAUSTIVE_WORK + FIRST_WORK_PER_OP * search.program.size()),
            last_progress: (search.knowledge.work, usize::MAX),
            attempts: Attempts::default(),
            idle_novelty: 0,
            random: fastrand::Rng::with_seed(u64::from(search.guesses)),
            is_done: false,
            put_off: None,
        }
    }

    /// A larger exhaustive search waits until the other tasks stall, since they shrink what it must tell apart.
    pub fn is_exhaustive_due(&self, search: &Search) -> bool {
        let is_due = |budget| match self.round {
            0 => true,
            1 => false,
            2 => budget < 2 * EXHAUSTIVE_GROWTH * FIRST_EXHAUSTIVE_WORK,
            _ => budget <= (search.knowledge.work - self.last_progress.0) / 2,
        };
        self.exhaustive.is_some_and(is_due)
    }

    pub fn learn(&mut self, search: &Search, extent: Option<Extent>) {
        let is_limit = |kind: &FaultKind| matches!(kind, FaultKind::Limit(_));
        if extent == Some(Extent::Open) && search.knowledge.faults.values().any(is_limit) {
            // All is played but what lies past a limit.
            self.exhaustive = None;
            self.end = self
                .end
                .min(search.knowledge.work + search.max_work / SHARE_PAST_A_LIMIT);
        }
        self.idle_novelty = match search.novelty_has_paid {
            true => self.idle_novelty.saturating_sub(2),
            false => (self.idle_novelty + 1).min(MAX_IDLE_NOVELTY),
        };
        self.attempts.ledger.settle(&search.paid);
        self.round += 1;
        self.is_done |= extent == Some(Extent::AllUnguessed);
        if extent.is_some() {
            self.exhaustive = self.exhaustive.map(|budget| budget * EXHAUSTIVE_GROWTH);
        }
    }

    pub fn plan(&mut self, search: &Search, goals: &[Event]) -> Vec<Task> {
        let left = self.work_left(search);
        let is_answered = goals.is_empty() && search.request.only.is_some();
        if left == 0 || self.is_done || is_answered {
            return Vec::new();
        }
        if goals.len() < self.last_progress.1 {
            self.last_progress = (search.knowledge.work, goals.len());
        }
        let has_lines =
            (goals.iter()).any(|goal| matches!(goal, Event::Reached(_) | Event::Tested(..)));
        let share = if has_lines {
            SHARE_WITHOUT_PROGRESS
        } else {
            SHARE_FOR_FAULTS
        };
        if search.request.only.is_none()
            && search.knowledge.work - self.last_progress.0
                > (search.max_work / share).max(MIN_WORK)
        {
            return Vec::new();
        }
        let mut tasks = Vec::new();
        // With nothing undecided, only endings and softlocks are left to find.
        let is_tidying = goals.is_empty() && self.round > 1;
        let is_alone = search.graph.is_none() || !search.request.methods.proofs;
        let exhaustive = self.exhaustive.filter(|&budget| match is_tidying {
            true => budget <= search.max_work / SHARE_FOR_TIDYING,
            false => self.is_exhaustive_due(search) || is_alone && self.round > 1,
        });
        let is_last = |work: &u64| work * EXHAUSTIVE_GROWTH > search.max_work / SHARE_FOR_TIDYING;
        if is_tidying && !is_alone && search.guesses && exhaustive.as_ref().is_some_and(is_last) {
            self.put_off = exhaustive.map(|work| work.min(left / 2));
            return Vec::new();
        }
        tasks.extend(exhaustive.map(|work| {
            self.task(
                Kind::Exhaustive,
                work.min(if is_alone {
                    left
                } else {
                    (left / 2).min(search.max_work / SHARE_FOR_EXHAUSTIVE)
                }),
                Vec::new(),
            )
        }));
        if !is_tidying && (self.round > 0 || exhaustive.is_none()) {
            let pace = (search.knowledge.work - self.start)
                .min(search.max_work / SHARE_FOR_A_ROUND)
                .max(FIRST_EXHAUSTIVE_WORK)
                .max(exhaustive.unwrap_or(0))
                .min(left / 3 + FIRST_EXHAUSTIVE_WORK);
            self.add_searches(search, goals, pace, &mut tasks);
            if self.round == 1 && search.branches.is_none() {
                let work = FIRST_ATTEMPT + FIRST_WORK_PER_OP * search.program.size();
                let walk = self.task(Kind::ReadThrough(1), work, Vec::new());
                let repeating = Task {
                    kind: Kind::ReadThrough(READ_THROUGH_REPEATS),
                    leads: Vec::new(),
                    ..walk
                };
                tasks.extend([walk, repeating]);
            }
        }
        let states = search.request.max_states - search.knowledge.states;
        tasks.truncate(states.min(usize::MAX as u64) as usize);
        let share = states / tasks.len().max(1) as u64;
        tasks.iter_mut().for_each(|task| task.budget.states = share);
        tasks
    }

    /// Adds novelty search, and attempts at the gates, for about `pace` of work.
    fn add_searches(&mut self, search: &Search, goals: &[Event], pace: u64, tasks: &mut Vec<Task>) {
        let work = match self.round {
            ..=2 => pace,
            _ => {
                let usual = (pace / 4).max(self.work_for_the_unseen(search, goals));
                (usual >> self.idle_novelty).max(FIRST_EXHAUSTIVE_WORK.min(pace / 4))
            }
        };
        let mut leads = Vec::new();
        if let Some(graph) = search.graph.filter(|_| self.round > 1) {
            let gates = gates(graph, &search.knowledge, goals);
            leads = self.draw_leads(search, graph, &gates);

            let has_gates = !gates.is_empty();
            let only_faults = gates.iter().all(|gate| !gate.leads_to_line);
            let round = Round {
                search,
                graph,
                pace,
                work_left: self.work_left(search),
            };
            tasks.extend(self.attempts.plan(&round, &gates, &mut self.random));
            let is_idle = self.idle_novelty == MAX_IDLE_NOVELTY;
            // It has to follow its leads first, so a few longer searches find more than many short ones.
            let rests =
                is_idle && tasks.len() >= 2 && !self.round.is_multiple_of(ROUNDS_PER_IDLE_NOVELTY);
            if rests || has_gates && (only_faults || is_idle) && tasks.is_empty() {
                return;
            }
        }
        let (first, second) = leads.split_at(leads.len() / 2);
        let at = usize::from(matches!(
            tasks.first(),
            Some(Task {
                kind: Kind::Exhaustive,
                ..
            })
        ));
        for leads in [first, second] {
            tasks.insert(
                at,
                self.task(Kind::Novelty(Gait::Mixed), work, leads.to_vec()),
            );
        }
    }

    /// The more of the story is unseen, the more a long search has to find.
    fn work_for_the_unseen(&self, search: &Search, goals: &[Event]) -> u64 {
        let is_line = |event: &Event| matches!(event, Event::Reached(_));
        let open = goals.iter().copied().filter(is_line).count() as u64;
        let all = search.knowledge.possible.iter().filter(is_line).count() as u64;
        let most = (search.knowledge.work - self.start).min(self.work_left(search) / 4);
        (search.max_work / SHARE_FOR_THE_UNSEEN / all.max(LINES_IN_A_LONG_STORY) * open).min(most)
    }

    /// Paths to some of the gates, and to notable values of some variables.
    fn draw_leads(
        &mut self,
        search: &Search,
        graph: &DependenceGraph,
        gates: &[Gate],
    ) -> Vec<Cursor> {
        let drawn = self.random.choose_multiple(gates, LEADS_FOR_NOVELTY);
        let mut leads: Vec<_> = drawn
            .into_iter()
            .filter_map(|gate| path_to(graph, &search.knowledge, gate.from))
            .collect();
        let variables: Vec<_> = search
            .program
            .variables()
            .map(|(slot, _)| slot)
            .filter(|&slot| search.slice.is_novelty(slot))
            .collect();
        for slot in self
            .random
            .choose_multiple(variables, LEADS_FOR_NOVELTY / 2)
        {
            leads.extend(search.knowledge.milestones(slot, &mut self.random));
        }
        self.random.shuffle(&mut leads);
        leads
    }

    fn work_left(&self, search: &Search) -> u64 {
        self.end.saturating_sub(search.knowledge.work)
    }

    fn task(&mut self, kind: Kind, work: u64, leads: Vec<Cursor>) -> Task {
        Task::new(kind, work, self.random.u64(..), leads)
    }
}
