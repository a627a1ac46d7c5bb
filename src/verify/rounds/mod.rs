//! Runs the search in rounds: plan some tasks from what is known, run them, learn, and plan again.

mod attempts;
mod branches;
mod finish;
mod ledger;
mod plan;
mod shortening;
mod state;
mod task;

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use self::plan::Planner;
use self::state::Search;
use self::task::{Kind, Task};
use super::proof::{Tools, allow_for_flows};
use super::search::exhaustive::Extent;
use super::search::knowledge::{Claim, Knowledge, Standing, all_events};
use super::search::player::Setting;
use super::{Find, Outcome, Request};
use crate::machine::{Cfg, Event, Op, Program};
use crate::monitor::{Monitor, Progress};
use crate::verify::analysis::abstract_interpretation::{self, Precision, Shape};
use crate::verify::analysis::{DependenceGraph, Samples, Slice, shortcuts};
use crate::verify::tuning::*;

/// Enough for a few seconds, and more for a story that is far larger than most.
pub fn default_max_states(program: &Program) -> u64 {
    DEFAULT_STATES / USUAL_STORY_OPS
        * program
            .size()
            .clamp(USUAL_STORY_OPS, MAX_STATES_FACTOR * USUAL_STORY_OPS)
}

pub fn explore(program: &Program, request: &Request, monitor: &dyn Monitor) -> Outcome {
    let flow = Cfg::of(program);
    let mut shape = Shape::new(program, &flow);
    shape.precision = request.methods.precision;
    let analysis_work = ANALYSIS_WORK + ANALYSIS_WORK_PER_OP * program.size();
    let is_plain = !request.methods.proofs && !request.methods.reductions.liveness;
    let facts = (!is_plain)
        .then(|| {
            abstract_interpretation::analyse(program, &flow, &mut shape, analysis_work, &|| {
                monitor.should_stop()
            })
        })
        .flatten();
    let graph = facts
        .as_ref()
        .map(|facts| DependenceGraph::new(program, &flow, facts));
    let possible = match &facts {
        Some(facts) if request.methods.proofs => facts.possible.clone(),
        Some(facts) => {
            let mut possible = facts.possible.clone();
            (0..program.marks.len() as u32)
                .for_each(|mark| _ = possible.insert(Event::Reached(mark)));
            possible
        }
        None => all_events(program, &flow.reach(&flow.roots, |_| true)),
    };
    let mut search = Search {
        program,
        request,
        monitor,
        shape: &shape,
        graph: graph.as_ref(),
        samples: graph.as_ref().map(Samples::new).unwrap_or_default(),
        usage: Default::default(),
        slice: Slice::whole(program),
        abridged: None,
        sliced_goals: usize::MAX,
        knowledge: Knowledge::new(program, possible),
        max_work: request
            .max_states
            .saturating_mul(WORK_PER_STATE)
            .max(MIN_WORK),
        guesses: false,
        is_complete: false,
        is_played_out: false,
        branches: None,
        novelty_has_paid: false,
        paid: Vec::new(),
        pool: None,
        put_off: None,
    };
    if let Some(facts) = facts.as_ref().filter(|_| shape.precision > Precision::Full) {
        search.max_work -= (analysis_work + facts.work).min(search.max_work / SHARE_FOR_ANALYSES);
    }
    search.decide();
    let mut dead_branches = search.decide_branches(&flow);
    search.finish();
    let Search {
        mut knowledge,
        is_complete,
        ..
    } = search;
    if is_complete {
        // Nothing rests on the events that weren't goals.
        knowledge.possible.keep_only(&knowledge.seen);
    }
    knowledge.possible.add_all(&knowledge.seen);
    let is_sure = !knowledge.doubt_assertions(program, &flow) && !program.game.has_flows;
    let has_all = |claim| is_sure && (is_complete || knowledge.is_proven(claim));
    let (has_all_endings, has_all_softlocks) =
        (has_all(Claim::AllEndings), has_all(Claim::AllSoftlocks));
    dead_branches.retain(|branch| is_sure && !knowledge.seen.contains(branch.event));
    if program.game.has_flows {
        allow_for_flows(program, &flow, facts.as_ref(), &mut knowledge.possible);
    }
    Outcome {
        seen: knowledge.seen,
        possible: knowledge.possible,
        paths: knowledge.paths,
        trail: knowledge.trail,
        faults: knowledge.faults,
        is_complete: is_complete && !program.game.has_flows,
        has_all_endings,
        has_all_softlocks,
        dead_branches,
        was_cut_at_depth: knowledge.was_cut_at_depth,
        states: knowledge.states,
        largest_search: knowledge.largest_search,
        flow,
        facts,
    }
}

/// Also stops the tasks of a round whose first task has settled everything.
struct Relay<'a> {
    monitor: &'a dyn Monitor,
    is_settled: AtomicBool,
}

impl Monitor for Relay<'_> {
    fn should_stop(&self) -> bool {
        self.is_settled.load(Ordering::Relaxed) || self.monitor.should_stop()
    }
}

impl Search<'_> {
    /// Searches without guesses first, so that a guess never hides a real path to the same state.
    fn decide(&mut self) {
        self.reslice(&self.open_goals(), true);
        for guesses in [false, true] {
            self.guesses = guesses;
            if guesses || self.has_guesses() {
                let mut planner = Planner::new(self);
                while self.play_round(&mut planner) {}
                self.put_off = planner.put_off;
            }
        }
    }

    fn has_guesses(&self) -> bool {
        let (program, slice) = (self.program, &self.slice);
        let is_guessed = |(pc, op)| {
            matches!(op, Op::External(id) if !program.game.results.contains_key(&id))
                && (slice.matters(pc) || slice.fallback_matters(pc))
        };
        program.game.specs().any(|jump| jump.is_guess())
            || program.game.guessed.iter().any(|&slot| slice.follows(slot))
            || program.numbered_ops().any(is_guessed)
    }

    fn open_goals(&self) -> Vec<Event> {
        let knowledge = &self.knowledge;
        match &self.request.only {
            Some(goals) if goals.iter().any(|&goal| knowledge.seen.contains(goal)) => Vec::new(),
            Some(goals) => goals
                .iter()
                .copied()
                .filter(|&goal| knowledge.possible.contains(goal))
                .collect(),
            None => match &self.branches {
                Some(events) => events
                    .iter()
                    .copied()
                    .filter(|&event| knowledge.is_open(event))
                    .collect(),
                None => knowledge.open_goals(self.program),
            },
        }
    }

    fn is_spent(&self) -> bool {
        self.knowledge.work >= self.max_work
            || self.knowledge.states >= self.request.max_states
            || self.monitor.should_stop()
    }

    /// Says whether there is more to do.
    fn play_round(&mut self, planner: &mut Planner) -> bool {
        let goals = self.open_goals();
        self.report(&goals);
        let needs_no_lists = self.is_played_out || self.branches.is_some();
        if self.is_complete || needs_no_lists && goals.is_empty() || self.is_spent() {
            return false;
        }
        self.reslice(&goals, planner.is_exhaustive_due(self));
        let tasks = planner.plan(self, &goals);
        let extent = self.run(&tasks);
        if std::mem::take(&mut self.knowledge.has_new_proof) {
            self.draw_conclusions();
        }
        if extent == Some(Extent::Complete) {
            // The events that weren't goals may have been passed over.
            let Knowledge { possible, seen, .. } = &mut self.knowledge;
            goals
                .iter()
                .filter(|&&goal| !seen.contains(goal))
                .for_each(|&goal| possible.remove(goal));
            self.is_complete = true;
        }
        self.is_played_out |= extent == Some(Extent::Open);
        planner.learn(self, extent);
        !tasks.is_empty()
    }

    /// As goals are decided, the variables that guard only those stop mattering.
    fn reslice(&mut self, goals: &[Event], is_urgent: bool) {
        let is_stale = goals.len()
            < if is_urgent {
                self.sliced_goals
            } else {
                self.sliced_goals / 4 * RESLICE_QUARTERS
            };
        if is_stale {
            self.narrow_slice(goals);
        }
    }

    fn slice_for(&mut self, goals: &[Event]) {
        // Shortcuts have skipped writes to what may now matter.
        self.knowledge.checkpoints.clear();
        self.narrow_slice(goals);
    }

    /// The goals must be among those of the last slice.
    fn narrow_slice(&mut self, goals: &[Event]) {
        let Some(graph) = self.graph else { return };
        let reductions = self.request.methods.reductions;
        // The old one goes first, since two would double the memory.
        self.slice = Slice::whole(self.program);
        self.slice = Slice::new(graph, goals, self.request.only.is_none(), reductions);
        self.sliced_goals = goals.len();
        if reductions.liveness && self.knowledge.states > 0 {
            let ops = shortcuts(graph, &self.slice, goals, &self.knowledge.seen);
            self.abridged
                .get_or_insert_with(|| self.program.clone())
                .ops = ops;
        }
        self.knowledge.work += self.slice.work;
    }

    /// Rules out what lies only beyond what is ruled out.
    fn draw_conclusions(&mut self) {
        let Some(graph) = self.graph else { return };
        let possible = &mut self.knowledge.possible;
        let running = graph.blocks.flow.running(possible);
        let can_happen = |event| {
            let is_refused = |pc| {
                matches!(
                    (event, self.program.op(pc)),
                    (Event::Reached(_), Op::Offer(_))
                ) && !possible.contains(Event::Tested(pc, true))
            };
            graph
                .sites(event)
                .into_iter()
                .any(|pc| running.contains(pc as usize) && !is_refused(pc))
        };
        let impossible: Vec<Event> = possible
            .iter()
            .filter(|&event| !self.knowledge.seen.contains(event) && !can_happen(event))
            .collect();
        impossible
            .into_iter()
            .for_each(|event| possible.remove(event));
        self.knowledge.work += 4 * self.program.size();
    }

    /// Gives how far the round's exhaustive search got, if it has one.
    fn run(&mut self, tasks: &[Task]) -> Option<Extent> {
        if tasks.len() > 1 && self.request.jobs > 1 && self.pool.is_none() {
            self.pool = rayon::ThreadPoolBuilder::new()
                .num_threads(self.request.jobs)
                .stack_size(crate::STACK_BYTES)
                .build()
                .ok();
        }
        let relay = Relay {
            monitor: self.monitor,
            is_settled: AtomicBool::new(false),
        };
        let tools = |task: &Task| Tools {
            setting: self.setting(match task.is_always_needed() {
                true => self.monitor,
                false => &relay,
            }),
            graph: self.graph,
            shape: self.shape,
            usage: &self.usage,
            knowledge: &self.knowledge,
            proves: self.request.methods.proofs,
        };
        let run = |(index, task): (usize, &Task)| {
            let result = task.run(&tools(task));
            let settles = matches!(result.1, Some(Extent::Complete | Extent::AllUnguessed))
                || result.0.claim == Some((Claim::AllSoftlocks, Standing::Proven));
            relay
                .is_settled
                .fetch_or(index == 0 && settles, Ordering::Relaxed);
            (index, result)
        };
        // The longest go first, so that no thread is left to finish one alone.
        let mut queue: Vec<(usize, &Task)> = tasks.iter().enumerate().collect();
        queue.sort_by_key(|&(index, task)| {
            std::cmp::Reverse((index == 0 && task.may_settle(), task.most_work()))
        });
        let mut results: Vec<_> = match &self.pool {
            Some(pool) if tasks.len() > 1 => {
                pool.install(|| queue.into_iter().par_bridge().map(run).collect())
            }
            _ => queue.into_iter().map(run).collect(),
        };
        results.sort_by_key(|result| result.0);
        if relay.is_settled.into_inner() {
            // How far the others got depends on timing.
            results.retain(|&(index, _)| index == 0 || tasks[index].is_always_needed());
        }
        let seen = &self.knowledge.seen;
        let is_new = |find: &Find| matches!(*find, Find::Event(event) if !seen.contains(event));
        self.novelty_has_paid = results.iter().any(|(index, (finds, _))| {
            matches!(tasks[*index].kind, Kind::Novelty(_)) && finds.paths.keys().any(is_new)
        });
        let paid = results.iter().filter_map(|(index, (finds, _))| {
            let (gate, method) = tasks[*index].attempt()?;
            let is_wanted = |find: &Find| matches!(*find, Find::Event(it) if it == gate || matches!(it, Event::Reached(_) | Event::Failed(_)));
            let has_ruled_out = finds.possible.is_some() || matches!(finds.claim, Some((_, Standing::Proven)));
            (has_ruled_out || finds.paths.keys().any(|it| is_wanted(it) && is_new(it))).then_some((gate, method))
        });
        self.paid = paid.collect();
        let extent = results.iter().find_map(|(_, result)| result.1);
        results
            .into_iter()
            .for_each(|(_, (finds, _))| self.knowledge.learn(finds));
        extent
    }

    fn setting<'s>(&'s self, monitor: &'s dyn Monitor) -> Setting<'s> {
        Setting {
            program: self.abridged.as_ref().unwrap_or(self.program),
            heap: self
                .graph
                .map_or(&self.program.heap, |graph| &graph.facts.heap),
            slice: &self.slice,
            samples: &self.samples,
            known: &self.knowledge.seen,
            checkpoints: &self.knowledge.checkpoints,
            guesses: self.guesses,
            max_depth: self.request.max_depth,
            monitor,
        }
    }

    fn report(&self, goals: &[Event]) {
        let is_line = |goal: &&Event| matches!(goal, Event::Reached(mark) if self.program.marks[*mark as usize].is_line);
        let share = |used: u64, most: u64| used as f64 / most.max(1) as f64;
        let spent = share(self.knowledge.work, self.max_work)
            .max(share(self.knowledge.states, self.request.max_states));
        self.monitor.progress(Progress::Searching {
            spent: spent.min(1.0),
            states: self.knowledge.states,
            undecided_lines: goals.iter().filter(is_line).count(),
        });
    }
}
