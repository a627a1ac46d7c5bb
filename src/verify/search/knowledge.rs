//! What searches find, and how one task's finds join the rest.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::leads::Checkpoints;
use super::{Cursor, Trail};
use crate::machine::{
    Cfg, Construct, Event, Events, FaultKind, ItemId, MarkId, Op, Pc, Program, Slot,
};
use crate::verify::analysis::automaton::LocationId;

/// Something that a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Find {
    Event(Event),
    /// The story is over, with this last text and this last line, which may be only a tag.
    Ending((Option<MarkId>, MarkId)),
    /// It is over at this instruction in a turn without a line, after this choice that turned the page.
    SilentEnding((Option<MarkId>, Pc)),
    /// No ending can be reached any more. The instruction offers a choice that the player is left with.
    Softlock(Pc),
    /// Play stayed away from any ending for long, with this choice on offer.
    Suspect(Pc),
    /// A variable had this number, or a list of this size. Later searches set out from there.
    Milestone(Slot, i32),
    /// The same for a list that held this item.
    Holding(Slot, ItemId),
}

impl Find {
    /// Whether it only serves other searches, and is never reported.
    pub fn is_lead(self) -> bool {
        matches!(
            self,
            Self::Suspect(_) | Self::Milestone(..) | Self::Holding(..)
        )
    }
}

/// Something to prove on sets of states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Never(Event),
    /// There is no ending but those found.
    AllEndings,
    /// Every state without a way to an ending leads to a softlock that was found.
    AllSoftlocks,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Proven,
    /// The work ran out. The next try begins with this.
    Open(Abstraction),
    Hopeless,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Abstraction {
    pub followed: BTreeSet<LocationId>,
    /// The work that it took, or that was too little for it.
    pub spent: u64,
}

#[derive(Default)]
pub struct Finds {
    pub claim: Option<(Claim, Standing)>,
    /// The abstraction that proved it, if that took long to find.
    pub precedent: Option<Abstraction>,
    pub paths: FxHashMap<Find, Cursor>,
    pub trail: Trail,
    pub checkpoints: Checkpoints,
    pub faults: BTreeMap<Pc, FaultKind>,
    /// Events that a proof has not ruled out.
    pub possible: Option<Events>,
    /// The paths came from a breadth-first search.
    pub are_shortest: bool,
    /// How deep that could get with the work of the next.
    pub next_depth: u32,
    /// The paths are plainer than known ones of the same length.
    pub win_ties: bool,
    /// What an exhaustive search kept for the states that it had left behind.
    pub search_bytes: usize,
    pub states: u64,
    pub work: u64,
    pub was_cut_at_depth: bool,
}

impl Finds {
    /// Says whether the path was kept.
    #[inline]
    pub fn note(&mut self, find: Find, cursor: Cursor) -> bool {
        let known = self.paths.entry(find).or_insert(cursor);
        if cursor.is_better_than(*known) {
            *known = cursor;
        }
        *known == cursor
    }
}

pub struct Knowledge {
    pub seen: Events,
    pub possible: Events,
    pub paths: BTreeMap<Find, Cursor>,
    pub trail: Trail,
    pub checkpoints: Checkpoints,
    pub faults: BTreeMap<Pc, FaultKind>,
    /// What no shorter path leads to.
    pub shortest: FxHashSet<Find>,
    /// How deep a second search for those could get.
    pub next_depth: u32,
    pub claims: BTreeMap<Claim, Standing>,
    pub precedents: Vec<Abstraction>,
    pub has_new_proof: bool,
    pub largest_search: (u64, usize),
    pub states: u64,
    pub work: u64,
    pub was_cut_at_depth: bool,
}

impl Knowledge {
    pub fn new(program: &Program, possible: Events) -> Self {
        Self {
            seen: Events::none(program),
            possible,
            paths: BTreeMap::new(),
            trail: Trail::default(),
            checkpoints: Checkpoints::default(),
            faults: BTreeMap::new(),
            shortest: FxHashSet::default(),
            next_depth: 0,
            claims: BTreeMap::new(),
            precedents: Vec::new(),
            has_new_proof: false,
            largest_search: (0, 0),
            states: 0,
            work: 0,
            was_cut_at_depth: false,
        }
    }

    pub fn learn(&mut self, finds: Finds) {
        let mut paths: Vec<_> = finds.paths.into_iter().collect();
        paths.sort_unstable();
        let mut copied = FxHashMap::default();
        for (find, cursor) in paths {
            self.shortest.extend(finds.are_shortest.then_some(find));
            let stays = |&known: &Cursor| match finds.win_ties {
                true => known.is_better_than(cursor),
                false => !cursor.is_better_than(known),
            };
            if self.paths.get(&find).is_some_and(stays) {
                continue;
            }
            self.paths
                .insert(find, self.trail.import(&finds.trail, cursor, &mut copied));
            if let Find::Event(event) = find {
                self.seen.insert(event);
            }
            if let Find::Event(Event::Failed(pc)) = find {
                self.faults
                    .extend(finds.faults.get(&pc).map(|&kind| (pc, kind)));
            }
        }
        if let Some(possible) = &finds.possible {
            self.possible.keep_only(possible);
            self.has_new_proof = true;
        }
        if let Some((Claim::Never(event), Standing::Proven)) = finds.claim {
            self.possible.remove(event);
            self.has_new_proof = true;
        }
        self.checkpoints.extend(finds.checkpoints);
        self.claims.extend(finds.claim);
        self.precedents.extend(finds.precedent);
        if finds.are_shortest {
            self.next_depth = finds.next_depth;
        }
        if finds.search_bytes > 0 {
            self.largest_search = self.largest_search.max((finds.states, finds.search_bytes));
        }
        self.states += finds.states;
        self.work += finds.work;
        self.was_cut_at_depth |= finds.was_cut_at_depth;
    }

    pub fn is_open(&self, event: Event) -> bool {
        self.possible.contains(event) && !self.seen.contains(event)
    }

    pub fn is_proven(&self, claim: Claim) -> bool {
        self.claims.get(&claim) == Some(&Standing::Proven)
    }

    /// An assertion that fails to be worked out ends a path that the story would go on with. While
    /// that isn't ruled out, no proof that something is out of reach holds for the story itself.
    /// Says whether it is so.
    pub fn doubt_assertions(&mut self, program: &Program, flow: &Cfg) -> bool {
        let is_open = |event| self.is_open(event);
        let may_fail = |pc| match program.construct(pc) {
            Construct::Assertion => is_open(Event::Failed(pc)),
            Construct::AssertionFunction => {
                is_open(Event::Failed(pc)) || is_open(Event::Looped(pc))
            }
            _ => false,
        };
        let has_doubts = (0..program.driver).any(may_fail);
        if has_doubts {
            for event in all_events(program, &flow.reach(&flow.roots, |_| true)).iter() {
                if !matches!(event, Event::Failed(_) | Event::Looped(_) | Event::Unset(_)) {
                    self.possible.insert(event);
                }
            }
        }
        has_doubts
    }

    /// The paths to the least and the greatest value of a variable, and to one between.
    pub fn milestones(&self, slot: Slot, random: &mut fastrand::Rng) -> Vec<Cursor> {
        let all: Vec<Cursor> = self
            .paths
            .range(Find::Milestone(slot, i32::MIN)..=Find::Milestone(slot, i32::MAX))
            .map(|path| *path.1)
            .collect();
        let holding = random.choice(self.holdings(slot).collect::<Vec<_>>());
        let mut chosen: Vec<Cursor> = [
            all.last(),
            all.first(),
            random.choice(&all),
            holding.as_ref(),
        ]
        .into_iter()
        .flatten()
        .copied()
        .collect();
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }

    /// The paths to where a list held each item.
    fn holdings(&self, slot: Slot) -> impl Iterator<Item = Cursor> + '_ {
        self.paths
            .range(Find::Holding(slot, 0)..=Find::Holding(slot, ItemId::MAX))
            .map(|path| *path.1)
    }

    /// The events that a verdict rests on, and that are neither shown nor ruled out.
    pub fn open_goals(&self, program: &Program) -> Vec<Event> {
        let mut open = self.possible.clone();
        open.remove_all(&self.seen);
        open.iter()
            .filter(|&event| is_goal(event, program))
            .collect()
    }
}

pub fn is_goal(event: Event, program: &Program) -> bool {
    match event {
        Event::Tested(pc, _) => program.op(pc) == Op::Check,
        Event::Landed(_) => false,
        _ => true,
    }
}

/// Every event, for a story about which nothing is known but its flow.
pub fn all_events(program: &Program, running: &fixedbitset::FixedBitSet) -> Events {
    let mut events = Events::none(program);
    for (pc, op) in program
        .numbered_ops()
        .filter(|&(pc, _)| running.contains(pc as usize))
    {
        events.insert(Event::Landed(pc));
        let own = match op {
            Op::Show(mark) | Op::Reach(mark) => vec![Event::Reached(mark)],
            Op::Offer(_) => program
                .offer_at(pc)
                .lines
                .iter()
                .map(|&line| Event::Reached(line))
                .collect(),
            Op::LoadTemp(_) => vec![Event::Unset(pc)],
            Op::Done | Op::End | Op::RunOut => vec![Event::Ended(pc)],
            Op::Jump(_) | Op::Call(..) => vec![Event::Looped(pc)],
            _ => Vec::new(),
        };
        let is_test = matches!(op, Op::JumpIf(_) | Op::Offer(_) | Op::Check);
        let tested = [false, true]
            .into_iter()
            .filter(|_| is_test)
            .map(|holds| Event::Tested(pc, holds));
        let failed = op.can_fail(program).then_some(Event::Failed(pc));
        own.into_iter()
            .chain(tested)
            .chain(failed)
            .for_each(|event| _ = events.insert(event));
    }
    events
}
