//! One piece of work, which runs on its own machine and shares nothing that changes.

use fixedbitset::FixedBitSet;

use crate::analysis::sketch::{self, Focus, Shape};
use crate::analysis::{Dependence, Events, Feature, Influences};
use crate::explore::aim::Aim;
use crate::explore::knowledge::{Finds, Knowledge};
use crate::explore::path::{replay, turns};
use crate::explore::player::{Budget, Player, Setting};
use crate::explore::shorten::cut_detours;
use crate::explore::sweep::{Extent, Order, Sweep};
use crate::explore::wander::Wander;
use crate::explore::{Cursor, Find, Step};
use crate::vm::{Event, Machine, Pc, Quiet, Stop};

/// How many of the nearest features a proof follows, without keeping paths apart by them.
const FOLLOWED_FEATURES: usize = 150;

pub struct Task {
    pub kind: Kind,
    pub budget: Budget,
    pub seed: u64,
    /// Known paths to start from or to work on.
    pub leads: Vec<Cursor>,
}

pub enum Kind {
    Sweep,
    Wander,
    /// Find a path to an event, or else prove that there is none. Each level looks further.
    Decide(Event, u32),
    /// Find the shortest paths to these.
    Shortest(Vec<Find>),
    CutDetours(Find),
    /// Prove that the lead ends in a softlock, and find where that began.
    Confirm(Pc),
}

pub struct Tools<'a> {
    pub setting: Setting<'a>,
    pub graph: Option<&'a Dependence<'a>>,
    pub shape: &'a Shape,
    pub knowledge: &'a Knowledge,
    pub proves: bool,
}

impl Task {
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
            (Kind::Sweep, _) => {
                extent = Some(Sweep::new(&mut player, Order::Depth, Vec::new()).run().0)
            }
            (Kind::Wander, _) => Wander::new(&mut player, self.seed).run(&leads),
            (Kind::Shortest(wanted), _) => {
                _ = Sweep::new(&mut player, Order::Breadth, wanted.clone()).run()
            }
            (Kind::CutDetours(find), _) => cut_detours(&mut player, *find, &leads[0]),
            (&Kind::Decide(goal, level), Some(graph)) => {
                self.decide(&mut player, tools, graph, goal, level, &leads)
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
        graph: &'a Dependence<'a>,
        goal: Event,
        level: u32,
        leads: &[Vec<Step>],
    ) {
        let influences = Influences::of(graph, goal, FOLLOWED_FEATURES);
        player.finds.work += influences.work;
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
        let count = |extra: usize| features.len().min(direct + extra);
        let told = &features[..count([0, 3, 8, 20, 50, 4, 12, 150][level as usize % 8])];
        Aim::new(player, graph, goal, told, &influences.guards, self.seed).run(leads);
        if player.has_seen(goal) || !tools.proves {
            return;
        }
        let slots = graph.program.slots.len();
        let mut followed = FixedBitSet::with_capacity(slots);
        followed.extend(
            features
                .iter()
                .map(|feature| feature.var() as usize)
                .filter(|&var| var < slots),
        );
        let focus = Focus {
            facts: graph.facts,
            possible: &tools.knowledge.possible,
            slice: tools.setting.slice,
            split: &features[..count([0, 2, 5, 9, 14, 1, 20, 40][level as usize % 8])],
            followed: &followed,
            goals: &[goal],
        };
        let stop = || tools.setting.monitor.should_stop();
        let (outcome, work) = sketch::prove(
            graph.program,
            tools.shape,
            &focus,
            2 * self.budget.work,
            &stop,
        );
        player.finds.work += work;
        player.finds.possible = outcome.ok();
    }

    fn confirm(
        &self,
        player: &mut Player,
        tools: &Tools,
        graph: &Dependence,
        pc: Pc,
        lead: &[Step],
    ) {
        let program = graph.program;
        let mut followed = FixedBitSet::with_capacity(program.slots.len());
        followed.insert_range(..);
        let focus = Focus {
            facts: graph.facts,
            possible: &tools.knowledge.possible,
            slice: tools.setting.slice,
            split: &[],
            followed: &followed,
            goals: &[],
        };
        let mut is_trap = |steps: &[Step]| {
            let play =
                |machine: &mut Machine| replay(machine, steps, &mut Quiet) == Some(Stop::Choices);
            let stop = || tools.setting.monitor.should_stop();
            let (is_trap, work) =
                sketch::is_trap(program, tools.shape, &focus, &play, self.budget.work, &stop);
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
