//! One piece of work, which runs on its own machine and shares nothing that changes.

use super::ledger::Method;
use crate::machine::{Event, Events, Pc};
use crate::verify::analysis::{DependenceGraph, Feature, Influences};
use crate::verify::proof::{Attempt, Tools, confirm, prove, symbolic};
use crate::verify::search::climb::Climb;
use crate::verify::search::directed::DirectedSearch;
use crate::verify::search::exhaustive::{ExhaustiveSearch, Extent, Order};
use crate::verify::search::knowledge::{Claim, Finds};
use crate::verify::search::novelty::{Gait, NoveltySearch};
use crate::verify::search::player::{Budget, Player, Setting};
use crate::verify::search::read_through::read_through;
use crate::verify::search::shorten::{cut_detours, drop_acts};
use crate::verify::search::target::Target;
use crate::verify::search::variation::Variation;
use crate::verify::tuning::*;
use crate::verify::{Cursor, Find, Step};

pub struct Task {
    pub kind: Kind,
    pub budget: Budget,
    pub seed: u64,
    /// Known paths to start from or to work on.
    pub leads: Vec<Cursor>,
}

pub enum Kind {
    Exhaustive,
    /// With so many repeats of each choice.
    ReadThrough(u32),
    Novelty(Gait),
    Decide(Attempt, Method),
    /// Decide it on sets of states.
    Check(Claim),
    /// Find the shortest paths to these, with guesses or without.
    Shortest(Vec<Find>, bool),
    CutDetours(Find),
    DropActs(Find),
    /// Prove that the lead ends in a softlock, and find where that began.
    Confirm(Pc),
}

impl Task {
    /// With no bound on its states.
    pub fn new(kind: Kind, work: u64, seed: u64, leads: Vec<Cursor>) -> Self {
        let budget = Budget {
            work,
            states: u64::MAX,
        };
        Self {
            kind,
            budget,
            seed,
            leads,
        }
    }

    /// One for each lead, with equal parts of the work.
    pub fn sharing(jobs: Vec<(Kind, Cursor)>, work: u64) -> Vec<Self> {
        let part = work / jobs.len().max(4) as u64;
        let tasks = jobs
            .into_iter()
            .map(|(kind, lead)| Self::new(kind, part, 0, vec![lead]));
        tasks.collect()
    }

    /// The gate that it works on, and how.
    pub fn attempt(&self) -> Option<(Event, Method)> {
        match self.kind {
            Kind::Decide(attempt, method) => Some((attempt.goal, method)),
            Kind::Check(Claim::Never(gate)) => Some((gate, Method::Check)),
            _ => None,
        }
    }

    /// Whether it may make the other tasks of its round needless, as the first of them.
    pub fn may_settle(&self) -> bool {
        matches!(
            self.kind,
            Kind::Exhaustive | Kind::Check(Claim::AllSoftlocks)
        )
    }

    /// Whether it is of use even if the first task of its round settles the rest.
    pub fn is_always_needed(&self) -> bool {
        matches!(self.kind, Kind::Shortest(..))
    }

    pub fn most_work(&self) -> u64 {
        match self.kind {
            Kind::Decide(attempt, _) => self.budget.work + attempt.work_for_proof,
            _ => self.budget.work,
        }
    }

    pub fn run(&self, tools: &Tools) -> (Finds, Option<Extent>) {
        let leads: Vec<Vec<Step>> = self
            .leads
            .iter()
            .map(|&lead| tools.knowledge.trail.steps(lead))
            .collect();
        let nothing = Events::none(tools.setting.program);
        let wants_all = matches!(
            self.kind,
            Kind::Shortest(..) | Kind::CutDetours(_) | Kind::DropActs(_)
        );
        let setting = Setting {
            known: if wants_all {
                &nothing
            } else {
                tools.setting.known
            },
            guesses: match self.kind {
                Kind::Shortest(_, guesses) => guesses,
                // A path that needs no guess must not come to need one.
                Kind::CutDetours(_) | Kind::DropActs(_) => self.leads[0].is_guessed,
                _ => tools.setting.guesses,
            },
            ..tools.setting
        };
        let mut player = Player::new(setting, self.budget);
        let mut extent = None;
        match (&self.kind, tools.graph) {
            (Kind::Exhaustive, _) => {
                extent = Some(ExhaustiveSearch::new(&mut player, Order::Depth, Vec::new()).run())
            }
            (&Kind::ReadThrough(repeats), _) => read_through(&mut player, repeats),
            (Kind::Novelty(gait), _) => {
                NoveltySearch::new(&mut player, self.seed, *gait).run(&leads)
            }
            (Kind::Shortest(wanted, _), _) => {
                _ = ExhaustiveSearch::new(&mut player, Order::Breadth, wanted.clone()).run()
            }
            (Kind::CutDetours(find), _) => cut_detours(&mut player, *find, &leads[0]),
            (Kind::DropActs(find), _) => drop_acts(&mut player, *find, &leads[0]),
            (&Kind::Decide(attempt, method), Some(graph)) => {
                self.decide(&mut player, tools, graph, (attempt, method), &leads)
            }
            (&Kind::Check(claim), Some(graph)) => {
                let standing = symbolic::decide(&mut player, tools, graph, claim, self.budget.work);
                player.finds.claim = Some((claim, standing));
            }
            (&Kind::Confirm(pc), Some(graph)) => {
                confirm(&mut player, tools, graph, pc, &leads[0], self.budget.work)
            }
            (_, None) => {}
        }
        let mut finds = player.finish();
        finds.are_shortest = matches!(self.kind, Kind::Shortest(..));
        finds.win_ties = matches!(self.kind, Kind::DropActs(_));
        if wants_all {
            // States that are played again aren't counted again.
            finds.states = 0;
        }
        (finds, extent)
    }

    fn decide<'a>(
        &self,
        player: &mut Player<'a>,
        tools: &Tools,
        graph: &'a DependenceGraph<'a>,
        (attempt, method): (Attempt, Method),
        leads: &[Vec<Step>],
    ) {
        let goal = attempt.goal;
        let influences = Influences::of(graph, goal, MAX_FEATURES);
        player.charge(influences.work);
        let nearest = influences.features.first().map_or(0, |first| first.1);
        let direct = influences
            .features
            .iter()
            .take_while(|feature| feature.1 == nearest)
            .count();
        let features: Vec<Feature> = influences
            .features
            .iter()
            .map(|feature| feature.0)
            .collect();
        let leads = [
            leads,
            &self.paths_to_values(tools, graph, &features, method),
        ]
        .concat();
        let target = Target {
            graph,
            event: goal,
            features: &features,
            guards: &influences.guards,
            chained: &influences.chained,
            decisions: &influences.decisions,
        };
        match method {
            Method::Variation => Variation::new(player, target, self.seed).run(&leads),
            Method::Climb => Climb::new(player, target, self.seed).run(&leads),
            _ => DirectedSearch::new(player, target, self.seed)
                .run(&leads, direct + attempt.reach().told),
        }
        if player.has_seen(goal) || !tools.proves || attempt.work_for_proof == 0 {
            return;
        }
        prove(player, tools, graph, attempt, &features, direct);
    }

    /// Paths to notable values of the nearest features.
    fn paths_to_values(
        &self,
        tools: &Tools,
        graph: &DependenceGraph,
        features: &[Feature],
        method: Method,
    ) -> Vec<Vec<Step>> {
        let (knowledge, mut random) = (tools.knowledge, fastrand::Rng::with_seed(self.seed));
        let lasting = features.iter().filter(|it| !graph.is_temp(it.var()));
        let mut cursors = Vec::new();
        for &feature in lasting.take(MILESTONE_FEATURES) {
            let Feature::Item(slot, item) = feature else {
                cursors.extend(knowledge.milestones(feature.var(), &mut random));
                continue;
            };
            cursors.extend(knowledge.paths.get(&Find::Holding(slot, item)));
            // These can turn the way to another item into one to this.
            let longest = knowledge.milestones(slot, &mut random).into_iter().max();
            cursors.extend(longest.filter(|_| method != Method::Directed));
        }
        cursors
            .into_iter()
            .map(|it| knowledge.trail.steps(it))
            .collect()
    }
}
