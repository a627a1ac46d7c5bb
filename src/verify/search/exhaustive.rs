//! Exhaustive search: plays every state of the slice, depth first or breadth first.
//!
//! Each state that it meets is expanded or waiting, so if it gets through them all, whatever it
//! didn't see can't happen. See Holzmann, "The model checker SPIN" (1997).

use std::collections::VecDeque;

use super::options::Listing;
use super::player::{Halt, Player, Position};
use super::traps::Graph;
use super::visited::Visited;
use super::{Find, Step};
use crate::verify::tuning::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Needs little memory.
    Depth,
    /// Finds the shortest paths.
    Breadth,
}

/// How far an exhaustive search got. Worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Complete,
    /// Every state that needs no guess.
    AllUnguessed,
    /// It ran out of states, but some were only sampled or were cut off.
    Open,
    Unfinished,
}

pub struct ExhaustiveSearch<'p, 'a> {
    player: &'p mut Player<'a>,
    order: Order,
    /// It stops once it has paths to all of these, if there are any.
    wanted: Vec<Find>,
    visited: Visited,
    graph: Graph,
    waiting: VecDeque<Waiting>,
    extent: Extent,
}

struct Waiting {
    id: u32,
    position: Position,
    options: Vec<Step>,
}

impl<'p, 'a> ExhaustiveSearch<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, order: Order, wanted: Vec<Find>) -> Self {
        // Depth first, a state could be cut off at the limit although a shorter path leads to it.
        let order = if player.setting.max_depth.is_some() {
            Order::Breadth
        } else {
            order
        };
        Self {
            player,
            order,
            wanted,
            visited: Visited::default(),
            graph: Graph::default(),
            waiting: VecDeque::new(),
            extent: Extent::Complete,
        }
    }

    /// Searches from the start.
    pub fn run(mut self) -> Extent {
        let start = self.player.position();
        let has_wishes = !self.wanted.is_empty();
        let (early, mut depths) = (self.player.work_left() / BREADTH_GROWTH, [1, 1]);
        self.meet();
        while let Some(state) = self.next() {
            let depth = state.position.cursor.depth + 1;
            depths = [
                if self.player.work() < early {
                    depth
                } else {
                    depths[0]
                },
                depth,
            ];
            while self
                .wanted
                .pop_if(|find| self.player.finds.paths.contains_key(find))
                .is_some()
            {}
            if !self.expand(&state)
                || has_wishes && self.wanted.is_empty()
                || self.waiting.len() > MAX_WAITING
            {
                self.extent = Extent::Unfinished;
                break;
            }
        }
        self.graph.note_traps(self.player, &start);
        let finds = &mut self.player.finds;
        // The depth grows less with each time that the work is multiplied, or as much.
        finds.next_depth = depths[1].saturating_mul(depths[1]).div_ceil(depths[0]);
        finds.search_bytes = self.visited.bytes() + self.graph.bytes() + finds.trail.bytes();
        self.extent
    }

    fn next(&mut self) -> Option<Waiting> {
        match self.order {
            Order::Depth => self.waiting.pop_back(),
            Order::Breadth => self.waiting.pop_front(),
        }
    }

    /// Says whether the budget was enough.
    fn expand(&mut self, state: &Waiting) -> bool {
        self.graph.begin();
        for &step in &state.options {
            if self.player.is_spent() {
                return false;
            }
            let before = self.player.finds.trail.size();
            self.player.take_from(&state.position, step);
            if self.player.is_novel && self.wanted.is_empty() {
                self.player.grant(WORK_FOR_NEWS);
            }
            let (next, is_new) = match self.player.halt {
                Halt::Failed => (None, false),
                Halt::Cut => {
                    self.extent = self.extent.max(Extent::Open);
                    (None, false)
                }
                _ => {
                    let (id, is_new) = self.meet();
                    (Some(id), is_new)
                }
            };
            self.graph.link(state.id, next);
            if !is_new {
                self.player
                    .finds
                    .trail
                    .shrink(before.max(self.player.needed));
            }
        }
        self.graph.end(state.id);
        true
    }

    /// Numbers the state that the player is in, and queues it if it is new.
    fn meet(&mut self) -> (u32, bool) {
        let player = &mut *self.player;
        let (id, is_new) = self.visited.insert(player.key());
        player.finds.work += 30;
        if !is_new {
            return (id, false);
        }
        player.finds.states += 1;
        let mut options = Vec::new();
        let listing = player.options(&mut options);

        player.finds.work += 4 * options.len().saturating_sub(USUAL_OPTIONS) as u64;
        let is_cut = !options.is_empty() && player.is_at_max_depth();
        self.extent = self.extent.max(match listing {
            _ if is_cut => Extent::Open,
            Listing::Whole => Extent::Complete,
            Listing::WithoutGuesses => Extent::AllUnguessed,
            Listing::Sampled => Extent::Open,
        });
        self.graph.add(player, listing == Listing::Whole && !is_cut);
        if !options.is_empty() && !is_cut {
            let waiting = Waiting {
                id,
                position: player.position(),
                options,
            };
            // A draw is no choice, so it keeps its place in a search by the number of choices.
            match self.order == Order::Breadth && player.halt.is_mid_turn() {
                true => self.waiting.push_front(waiting),
                false => self.waiting.push_back(waiting),
            }
        }
        (id, true)
    }
}
