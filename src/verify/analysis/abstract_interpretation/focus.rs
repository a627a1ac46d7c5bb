//! A smaller story to prove things on: fewer variables, and only the flow that can matter.

use fixedbitset::FixedBitSet;

use super::AbstractInterpreter;
use crate::machine::{Event, Events, Pc, Slot};
use crate::verify::analysis::{DependenceGraph, Feature, Slice};

pub struct Focus<'a> {
    pub(super) graph: &'a DependenceGraph<'a>,
    /// Events outside these are already known to be impossible.
    pub(super) possible: &'a Events,
    pub(super) slice: &'a Slice,
    /// Paths that differ in these stay apart.
    pub(super) split: &'a [Feature],
    /// The interpreter gives up once this has come up.
    pub(super) goal: Option<Event>,
    pub(super) scope: Scope,
    /// The slots that are followed, or all. The others hold every value that they ever can.
    followed: Option<FixedBitSet>,
    /// The blocks that lead to the goal or to a write that is followed, or all.
    useful: Option<FixedBitSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// From the start, through every jump of the game.
    Whole,
    /// From one jump of the game, with the variables as they can be at any time.
    OneRun,
}

impl<'a> Focus<'a> {
    /// Follows everything, and keeps nothing apart.
    pub fn new(graph: &'a DependenceGraph<'a>, possible: &'a Events, slice: &'a Slice) -> Self {
        Self {
            graph,
            possible,
            slice,
            split: &[],
            goal: None,
            scope: Scope::Whole,
            followed: None,
            useful: None,
        }
    }

    pub fn on(self, goal: Event, split: &'a [Feature], followed: &[Feature], scope: Scope) -> Self {
        let (graph, blocks) = (self.graph, &self.graph.blocks);
        let mut slots = FixedBitSet::with_capacity(graph.program.slots.len());
        slots.extend(
            followed
                .iter()
                .map(|feature| feature.var())
                .filter(|&var| !graph.is_temp(var))
                .map(|var| var as usize),
        );
        let mut waiting = graph.sites(goal);
        if scope == Scope::Whole && !graph.program.game.entries.is_empty() {
            waiting.extend(
                slots
                    .ones()
                    .flat_map(|slot| graph.needs(graph.var(slot as Slot))),
            );
        }
        let mut useful = FixedBitSet::with_capacity(blocks.count());
        while let Some(pc) = waiting.pop() {
            if !useful.put(blocks.of(pc) as usize) && pc != graph.program.driver {
                waiting.extend(blocks.before(blocks.of(pc)).iter().map(|edge| edge.from));
            }
        }
        Self {
            split,
            goal: Some(goal),
            scope,
            followed: Some(slots),
            useful: Some(useful),
            ..self
        }
    }

    pub(super) fn follows(&self, slot: Slot) -> bool {
        self.followed
            .as_ref()
            .is_none_or(|followed| followed.contains(slot as usize))
    }

    fn is_useful(&self, pc: Pc) -> bool {
        let blocks = &self.graph.blocks;
        pc >= self.graph.program.driver
            || self
                .useful
                .as_ref()
                .is_none_or(|useful| useful.contains(blocks.of(pc) as usize))
    }

    /// Adds the events that the interpreter can't speak for, since it didn't play all that leads to them.
    pub(super) fn with_unexamined(&self, mut events: Events) -> Events {
        let mut others = self.possible.clone();
        others.remove_all(&events);
        for event in others.iter() {
            let sites = self.graph.sites(event);
            if !sites.iter().all(|&pc| self.is_useful(pc)) {
                events.insert(event);
            }
        }
        events
    }
}

impl AbstractInterpreter<'_> {
    /// Says whether the path is to arrive at its point. One that can do nothing useful any more is
    /// handed straight to the game, since that is all it can still come to.
    pub(super) fn skip_useless(&mut self) -> bool {
        let Some(focus) = self.focus else { return true };
        if !focus
            .slice
            .continuations(self.program, &self.machine.control)
            .any(|pc| focus.is_useful(pc))
        {
            self.hand_to_game();
            return self.game_goes_on();
        }
        true
    }

    pub(super) fn game_goes_on(&self) -> bool {
        !self.program.game.entries.is_empty()
            && self.focus.is_none_or(|focus| focus.scope == Scope::Whole)
    }
}
