//! One piece of work, which runs on its own machine and shares nothing that changes.

use crate::machine::Events;
use crate::machine::{Event, MAX_TURN_STEPS, Machine, Pc, Quiet, Stop};
use crate::verify::analysis::abstract_interpretation::{self, Focus, Scope, Shape};
use crate::verify::analysis::{DependenceGraph, Feature, Influences};
use crate::verify::search::directed::{DirectedSearch, MILESTONE_FEATURES};
use crate::verify::search::exhaustive::{ExhaustiveSearch, Extent, Order};
use crate::verify::search::knowledge::{Finds, Knowledge};
use crate::verify::search::novelty::{Gait, NoveltySearch};
use crate::verify::search::path::turns;
use crate::verify::search::player::{Budget, Player, Setting};
use crate::verify::search::replay::replay;
use crate::verify::search::shorten::cut_detours;
use crate::verify::{Cursor, Find, Step};

const MAX_FEATURES: usize = 150;

/// How many features an attempt uses, beyond those that the goal reads directly.
struct Reach {
    /// Those by which a search tells states apart.
    told: usize,
    /// Those by which a proof keeps paths apart.
    split: usize,
    /// Those that a proof follows through the jumps of the game.
    followed: usize,
}

const LEVELS: [Reach; 8] = [
    Reach {
        told: 0,
        split: 0,
        followed: 0,
    },
    Reach {
        told: 3,
        split: 2,
        followed: 6,
    },
    Reach {
        told: 8,
        split: 5,
        followed: 16,
    },
    Reach {
        told: 20,
        split: 9,
        followed: 40,
    },
    Reach {
        told: 50,
        split: 1,
        followed: MAX_FEATURES,
    },
    Reach {
        told: 4,
        split: 14,
        followed: 40,
    },
    Reach {
        told: 12,
        split: 20,
        followed: MAX_FEATURES,
    },
    Reach {
        told: MAX_FEATURES,
        split: 40,
        followed: MAX_FEATURES,
    },
];

pub struct Task {
    pub kind: Kind,
    pub budget: Budget,
    pub seed: u64,
    /// Known paths to start from or to work on.
    pub leads: Vec<Cursor>,
}

pub enum Kind {
    Exhaustive,
    Novelty(Gait),
    Decide(Attempt),
    /// Find the shortest paths to these.
    Shortest(Vec<Find>),
    CutDetours(Find),
    /// Prove that the lead ends in a softlock, and find where that began.
    Confirm(Pc),
}

/// Find a path to an event, or else prove that there is none.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub goal: Event,
    /// Each level looks further.
    pub level: u32,
    pub work_for_proof: u64,
}

impl Attempt {
    fn reach(self) -> &'static Reach {
        &LEVELS[self.level as usize % LEVELS.len()]
    }
}

pub struct Tools<'a> {
    pub setting: Setting<'a>,
    pub graph: Option<&'a DependenceGraph<'a>>,
    pub shape: &'a Shape,
    pub knowledge: &'a Knowledge,
    pub proves: bool,
}

impl Task {
    /// A sweep counts as longest, since it may spare the other tasks.
    pub fn most_work(&self) -> u64 {
        match self.kind {
            Kind::Exhaustive => u64::MAX,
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
        let wants_all = matches!(self.kind, Kind::Shortest(_) | Kind::CutDetours(_));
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
            (Kind::Novelty(gait), _) => {
                NoveltySearch::new(&mut player, self.seed, *gait).run(&leads)
            }
            (Kind::Shortest(wanted), _) => {
                _ = ExhaustiveSearch::new(&mut player, Order::Breadth, wanted.clone()).run()
            }
            (Kind::CutDetours(find), _) => cut_detours(&mut player, *find, &leads[0]),
            (&Kind::Decide(attempt), Some(graph)) => {
                self.decide(&mut player, tools, graph, attempt, &leads)
            }
            (&Kind::Confirm(pc), Some(graph)) => {
                self.confirm(&mut player, tools, graph, pc, &leads[0])
            }
            (_, None) => {}
        }
        let mut finds = player.finish();
        finds.are_shortest = matches!(self.kind, Kind::Shortest(_));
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
        if player.has_seen(goal) || !tools.proves {
            return;
        }
        prove(player, tools, graph, attempt, &features, direct);
    }

    fn confirm(
        &self,
        player: &mut Player,
        tools: &Tools,
        graph: &DependenceGraph,
        pc: Pc,
        lead: &[Step],
    ) {
        let program = graph.program;
        let focus = Focus::new(graph, &tools.knowledge.possible, tools.setting.slice);
        let mut is_trap = |steps: &[Step]| {
            let play = |machine: &mut Machine| {
                replay(machine, steps, MAX_TURN_STEPS, &mut Quiet) == Some(Stop::Choices)
            };
            let stop = || tools.setting.monitor.should_stop();
            let (is_trap, work) = abstract_interpretation::is_trap(
                program,
                tools.shape,
                &focus,
                &play,
                self.budget.work,
                &stop,
            );
            player.finds.work += work;
            is_trap
        };
        if !is_trap(lead) {
            return;
        }
        let ends: Vec<usize> = turns(program, lead)
            .scan(0, |end, turn| {
                Some(*end + turn.len()).inspect(|&new| *end = new)
            })
            .collect();
        let first = ends.partition_point(|&end| !is_trap(&lead[..end]));
        let doomed = &lead[..ends
            .get(first)
            .copied()
            .filter(|&end| is_trap(&lead[..end]))
            .unwrap_or(lead.len())];
        let cursor = player.finds.trail.add(doomed, program);
        player.finds.note(Find::Softlock(pc), cursor);
    }
}

/// Tries to rule the goal out. `direct` counts the features that it reads itself.
fn prove<'a>(
    player: &mut Player,
    tools: &Tools,
    graph: &'a DependenceGraph<'a>,
    attempt: Attempt,
    features: &[Feature],
    direct: usize,
) {
    let first = |extra: usize| &features[..features.len().min(direct + extra)];
    let has_entries = !graph.program.game.entries.is_empty();
    // Without entries nothing is left out, and a proof costs a good part of a survey.
    if !has_entries && attempt.work_for_proof < graph.facts.work / 2 {
        return;
    }
    for scope in has_entries
        .then_some(Scope::OneRun)
        .into_iter()
        .chain([Scope::Whole])
    {
        // While the smaller story allows the goal, and work is left, it is made less small.
        let (mut split, mut left) = (attempt.reach().split, attempt.work_for_proof);
        loop {
            let followed = match has_entries && scope == Scope::Whole {
                true => attempt.reach().followed.max(2 * split),
                false => MAX_FEATURES,
            };
            let focus = Focus::new(graph, &tools.knowledge.possible, tools.setting.slice);
            let focus = focus.on(attempt.goal, first(split), first(followed), scope);
            let stop = || tools.setting.monitor.should_stop();
            let (outcome, work) =
                abstract_interpretation::prove(graph.program, tools.shape, &focus, left, &stop);
            player.finds.work += work;
            left = left.saturating_sub(work);
            match outcome {
                Ok(possible) if !possible.contains(attempt.goal) => {
                    return player.finds.possible = Some(possible);
                }
                _ if left < 2 * work || first(split).len() == features.len() => break,
                _ => split += split / 2 + 1,
            }
        }
    }
}
