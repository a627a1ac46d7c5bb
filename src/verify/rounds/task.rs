//! One piece of work, which runs on its own machine and shares nothing that changes.

use crate::machine::{Events, Pc};
use crate::verify::analysis::{DependenceGraph, Feature, Influences};
use crate::verify::proof::{Attempt, Tools, confirm, prove, symbolic};
use crate::verify::search::directed::DirectedSearch;
use crate::verify::search::exhaustive::{ExhaustiveSearch, Extent, Order};
use crate::verify::search::knowledge::{Claim, Finds};
use crate::verify::search::novelty::{Gait, NoveltySearch};
use crate::verify::search::player::{Budget, Player, Setting};
use crate::verify::search::read_through::read_through;
use crate::verify::search::shorten::{cut_detours, drop_acts};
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
    Decide(Attempt),
    /// Decide it on sets of states.
    Check(Claim),
    /// Find the shortest paths to these.
    Shortest(Vec<Find>),
    CutDetours(Find),
    DropActs(Find),
    /// Prove that the lead ends in a softlock, and find where that began.
    Confirm(Pc),
}

impl Task {
    /// Whether it may make the other tasks of its round needless, as the first of them.
    pub fn may_settle(&self) -> bool {
        matches!(
            self.kind,
            Kind::Exhaustive | Kind::Check(Claim::AllSoftlocks)
        )
    }

    pub fn most_work(&self) -> u64 {
        match self.kind {
            Kind::Decide(attempt) => self.budget.work + attempt.work_for_proof,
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
            Kind::Shortest(_) | Kind::CutDetours(_) | Kind::DropActs(_)
        );
        let setting = Setting {
            known: if wants_all {
                &nothing
            } else {
                tools.setting.known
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
            (Kind::Shortest(wanted), _) => {
                _ = ExhaustiveSearch::new(&mut player, Order::Breadth, wanted.clone()).run()
            }
            (Kind::CutDetours(find), _) => cut_detours(&mut player, *find, &leads[0]),
            (Kind::DropActs(find), _) => drop_acts(&mut player, *find, &leads[0]),
            (&Kind::Decide(attempt), Some(graph)) => {
                self.decide(&mut player, tools, graph, attempt, &leads)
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
        finds.are_shortest = matches!(self.kind, Kind::Shortest(_));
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
        attempt: Attempt,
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
        let mut leads = leads.to_vec();
        let mut random = fastrand::Rng::with_seed(self.seed);
        for &feature in features
            .iter()
            .filter(|feature| !graph.is_temp(feature.var()))
            .take(MILESTONE_FEATURES)
        {
            let cursors = match feature {
                Feature::Value(slot, _) => tools.knowledge.milestones(slot, &mut random),
                Feature::Item(slot, item) => tools
                    .knowledge
                    .paths
                    .get(&Find::Holding(slot, item))
                    .copied()
                    .into_iter()
                    .collect(),
            };
            leads.extend(
                cursors
                    .into_iter()
                    .map(|lead| tools.knowledge.trail.steps(lead)),
            );
        }
        DirectedSearch::new(
            player,
            graph,
            goal,
            &features,
            &influences.guards,
            self.seed,
        )
        .run(&leads, direct + attempt.reach().told);
        if player.has_seen(goal) || !tools.proves || attempt.work_for_proof == 0 {
            return;
        }
        prove(player, tools, graph, attempt, &features, direct);
    }
}
