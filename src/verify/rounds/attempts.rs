//! Chooses the gates to work on in a round, and by which methods.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ledger::{Ledger, Method};
use super::state::Search;
use super::task::{Kind, Task};
use crate::machine::Event;
use crate::verify::analysis::DependenceGraph;
use crate::verify::proof::Attempt;
use crate::verify::search::frontier::{Gate, path_to};
use crate::verify::search::knowledge::{Claim, Standing};
use crate::verify::tuning::*;

#[derive(Default)]
pub struct Attempts {
    pub ledger: Ledger,
    /// The work of the last check of each gate.
    checks: BTreeMap<Event, u64>,
}

/// What a round has to spend.
pub struct Round<'r, 'a> {
    pub search: &'r Search<'a>,
    pub graph: &'r DependenceGraph<'a>,
    /// About this much.
    pub pace: u64,
    pub work_left: u64,
}

/// One method's next try at a gate.
struct Bid {
    method: Method,
    work: u64,
    work_for_proof: u64,
    /// What it is likely to use of those.
    expected: u64,
    price: u64,
}

impl Attempts {
    /// The tries that are likely to decide most for their work.
    pub fn plan(&mut self, round: &Round, gates: &[Gate], random: &mut fastrand::Rng) -> Vec<Task> {
        let can_work_on = |gate: &&Gate| {
            round.search.guesses || matches!(gate.event, Event::Failed(_) | Event::Looped(_))
        };
        let priced = (gates.iter().filter(can_work_on))
            .filter_map(|gate| Some((self.best_bid(round, gate, &[])?.price, gate)));
        let mut gates: Vec<_> = priced.collect();
        gates.sort_by_key(|&(price, gate)| (price, Reverse(gate.weight)));
        let (mut tasks, mut planned) = (Vec::new(), 0);
        let least = gates.first().map_or(0, |it| it.0);
        // The last few gates get several methods, so that two threads have work.
        let passes = (0..PASSES_OVER_GATES).flat_map(|pass| gates.iter().map(move |it| (pass, it)));
        for (pass, &(price, gate)) in passes {
            let is_full = planned > round.pace && tasks.len() >= MIN_TASKS_IN_ROUND;
            let is_dear =
                price / MAX_PRICE_RATIO > least && tasks.len() >= 2 && planned > round.pace / 2;
            if (is_full || is_dear || pass > 0) && is_balanced(&tasks)
                || tasks.len() >= MAX_TASKS_IN_ROUND
                || planned > round.work_left
            {
                break;
            }
            let Some(bid) = self.best_bid(round, gate, &tasks) else {
                continue;
            };
            planned += bid.expected;
            tasks.push(self.accept(round, gate, bid, random.u64(..)));
        }
        tasks
    }

    fn best_bid(&self, round: &Round, gate: &Gate, planned: &[Task]) -> Option<Bid> {
        let is_taken =
            |method| (planned.iter()).any(|it| it.attempt() == Some((gate.event, method)));
        let methods = Method::ALL.into_iter().filter(|&it| !is_taken(it));
        let bids = methods.filter_map(|method| self.bid(round, gate, method));
        let most = (round.search.max_work / SHARE_FOR_A_SUCCESS).max(MIN_WORK);
        let is_worth_it = |bid: &Bid| {
            bid.price <= most
                || round.search.request.only.is_some()
                || self.ledger.tries(gate, bid.method) == 0
        };
        bids.filter(is_worth_it).min_by_key(|bid| bid.price)
    }

    fn bid(&self, round: &Round, gate: &Gate, method: Method) -> Option<Bid> {
        let (search, analysis) = (round.search, round.graph.facts.work);
        let tries = self.ledger.tries(gate, method);
        let check = self.work_to_check(round, gate);
        // Where a proof is cheap, even the first attempt has room for one.
        let first = (FIRST_ATTEMPT + FIRST_WORK_PER_OP * search.program.size())
            .max((4 * analysis).min(CHEAP_PROOF));
        let most = (search.max_work / SHARE_FOR_A_SEARCH)
            .max(analysis / 2)
            .max(first);
        let wanted = match method {
            Method::Check => check?,
            _ if !gate.leads_to_line && tries >= MAX_SEARCHES_FOR_A_FAULT => return None,
            Method::Climb if !gate.leads_to_line => return None,
            Method::Directed => first << (tries * 3 / 2).min(20),
            Method::Variation | Method::Climb => first << (1 + 2 * tries).min(20),
        };
        let work = if method == Method::Check {
            wanted
        } else {
            wanted.min(most)
        };
        let most_for_proof = (search.max_work / SHARE_FOR_A_PROOF).min(round.work_left / 2);
        let work_for_proof = match method {
            Method::Directed
                if check.is_some()
                    && self.ledger.tries(gate, Method::Check) < CHECKS_BEFORE_REFINEMENT =>
            {
                0
            }
            Method::Directed if gate.leads_to_line => wanted.min(most_for_proof.max(work)),
            Method::Directed => work,
            _ => 0,
        };
        // Most checks take a small part of their budget.
        let expected = match method {
            Method::Check if tries == 0 => (work / 4).min(2 * first),
            Method::Check => work / 2,
            _ => work + work_for_proof,
        };
        // A search that gets no more than the last is ever less likely to succeed, and most possible faults can't happen.
        let doubt = match method {
            Method::Check => 1,
            _ if gate.leads_to_line => wanted / work,
            _ => 2 * (wanted / work),
        };
        // Writers act on lines, so those come first.
        let delay = if gate.leads_to_line { 1 } else { 2 };
        let price = self
            .ledger
            .price(gate, method, expected)
            .saturating_mul(delay * doubt);
        Some(Bid {
            method,
            work,
            work_for_proof,
            expected,
            price,
        })
    }

    /// Each check of a gate gets more than the last, until the abstraction that it stopped at would gain too little.
    fn work_to_check(&self, round: &Round, gate: &Gate) -> Option<u64> {
        let share = match gate.leads_to_line {
            true => SHARE_FOR_A_CHECK,
            false => SHARE_FOR_A_CHECK_OF_A_FAULT,
        };
        let gate = gate.event;
        let least = round.search.least_work_to_check(Claim::Never(gate))?;
        let most = (round.search.max_work / share)
            .max(least)
            .min(round.work_left);
        let last = self.checks.get(&gate).copied().unwrap_or(0);
        let lacked = match round.search.knowledge.claims.get(&Claim::Never(gate)) {
            Some(Standing::Open(abstraction)) => abstraction.spent,
            _ => last,
        };
        Some((last * CHECK_GROWTH).max(least).min(most))
            .filter(|&work| work >= least.max(lacked + lacked / 2))
    }

    fn accept(&mut self, round: &Round, gate: &Gate, bid: Bid, seed: u64) -> Task {
        let attempt = Attempt {
            goal: gate.event,
            level: self.ledger.tries(gate, bid.method),
            work_for_proof: bid.work_for_proof,
        };
        self.ledger.enter(gate, bid.method);
        if bid.method == Method::Check {
            self.checks.insert(gate.event, bid.work);
            return Task::new(
                Kind::Check(Claim::Never(gate.event)),
                bid.work,
                seed,
                Vec::new(),
            );
        }
        let lead = path_to(round.graph, &round.search.knowledge, gate.from);
        Task::new(
            Kind::Decide(attempt, bid.method),
            bid.work,
            seed,
            Vec::from_iter(lead),
        )
    }
}

/// Whether the other tasks keep a second thread busy while the longest runs.
fn is_balanced(tasks: &[Task]) -> bool {
    let works = tasks.iter().map(Task::most_work);
    let longest = works.clone().max().unwrap_or(0);
    5 * (works.sum::<u64>() - longest) >= FIFTHS_BESIDE_THE_LONGEST * longest
}
