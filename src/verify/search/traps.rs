//! States with no way out: choices that lead to no ending, and draws that lead to no choice.

use super::player::{Halt, Player, Position};
use super::visited::Visited;
use super::{Cursor, Find};
use crate::machine::{Fault, FaultKind, components};
use crate::verify::tuning::*;

const IS_DRAW: u8 = 1;
/// An ending, a fault or the unknown can be reached from it.
const CAN_STOP: u8 = 2;
/// The turn can end.
const CAN_YIELD: u8 = 4;
const IS_EXPANDED: u8 = 8;
const IS_FREE: u8 = CAN_STOP | CAN_YIELD;

/// The states of an exhaustive search. Edges are kept only from states that aren't yet known to be free.
#[derive(Default)]
pub struct Graph {
    flags: Vec<u8>,
    /// Each state's path ends one further along the trail than the last one's, except for these.
    jumps: Vec<(u32, u32)>,
    /// The path to each state, worked out only if one is trapped.
    cursors: Vec<Cursor>,
    edges: Vec<(u32, u32)>,
    first_new_edge: usize,
}

impl Graph {
    pub fn add(&mut self, player: &Player, is_closed: bool) {
        let kind = match player.halt {
            halt if halt.is_mid_turn() => IS_DRAW,
            Halt::Choices if !player.machine.is_over() => CAN_YIELD,
            _ => IS_FREE,
        };
        self.flags
            .push(if is_closed { kind } else { kind | IS_FREE });
        let state = self.flags.len() as u32 - 1;
        if self.jumps.last().is_none_or(|&(first, index)| {
            index.wrapping_add(state - first) != player.cursor.index()
        }) {
            self.jumps.push((state, player.cursor.index()));
        }
    }

    fn find_cursors(&mut self, player: &Player) {
        let all = player.finds.trail.cursors(player.setting.program);
        let cursor = |state: u32| {
            let (first, index) = self.jumps[self.jumps.partition_point(|jump| jump.0 <= state) - 1];
            all.get(index.wrapping_add(state - first) as usize)
                .copied()
                .unwrap_or(Cursor::START)
        };
        self.cursors = (0..self.flags.len() as u32).map(cursor).collect();
    }

    pub fn begin(&mut self) {
        self.first_new_edge = self.edges.len();
    }

    /// Without a next state, the story failed or was cut off.
    #[inline]
    pub fn link(&mut self, from: u32, to: Option<u32>) {
        self.flags[from as usize] |= to.map_or(IS_FREE, |to| self.flags[to as usize] & IS_FREE);
        self.edges
            .extend(to.filter(|&to| to != from).map(|to| (from, to)));
    }

    pub fn end(&mut self, state: u32) {
        self.flags[state as usize] |= IS_EXPANDED;
        if self.flags[state as usize] & IS_FREE == IS_FREE {
            self.edges.truncate(self.first_new_edge);
        }
    }

    pub fn bytes(&self) -> usize {
        self.flags.len() + size_of_val(self.jumps.as_slice()) + size_of_val(self.edges.as_slice())
    }

    pub fn note_traps(&mut self, player: &mut Player, start: &Position) {
        player.finds.work += 20 * self.edges.len() as u64;
        self.flags
            .iter_mut()
            .filter(|flags| **flags & IS_EXPANDED == 0)
            .for_each(|flags| *flags |= IS_FREE);
        self.edges.sort_unstable_by_key(|edge| edge.1);
        self.spread(CAN_YIELD);
        self.spread(CAN_STOP);
        if self.flags.iter().all(|flags| flags & IS_FREE == IS_FREE) {
            return;
        }
        self.find_cursors(player);
        for (entry, _) in self.traps(CAN_YIELD) {
            if self.revisit(player, start, entry) && player.halt.is_mid_turn() {
                player.fail(Fault {
                    pc: player.machine.control.pc,
                    kind: FaultKind::Loop,
                });
            }
        }
        // A loop is a fault, and so a way to stop.
        self.flags
            .iter_mut()
            .filter(|flags| **flags & CAN_YIELD == 0)
            .for_each(|flags| *flags |= CAN_STOP);
        self.spread(CAN_STOP);
        for (entry, bottom) in self.traps(CAN_STOP) {
            let offer = self
                .revisit(player, start, bottom)
                .then(|| player.machine.choices().next().map(|choice| choice.pc));
            if let Some(pc) = offer.flatten() {
                player
                    .finds
                    .note(Find::Softlock(pc), self.cursors[entry as usize]);
            }
        }
    }

    fn revisit(&self, player: &mut Player, start: &Position, state: u32) -> bool {
        let cursor = self.cursors[state as usize];
        let steps = player.finds.trail.steps(cursor);
        player.restore(start);
        steps.into_iter().for_each(|step| player.take(step));
        player.cursor.depth == cursor.depth
    }

    fn predecessors(&self, state: u32) -> impl Iterator<Item = u32> + '_ {
        let first = self.edges.partition_point(|edge| edge.1 < state);
        self.edges[first..]
            .iter()
            .take_while(move |edge| edge.1 == state)
            .map(|edge| edge.0)
    }

    /// Gives a flag to every state that leads to one that has it.
    fn spread(&mut self, flag: u8) {
        let has = |flags: &[u8], state: u32| flags[state as usize] & flag != 0;
        let border = self
            .edges
            .iter()
            .filter(|&&(from, to)| !has(&self.flags, from) && has(&self.flags, to));
        let mut waiting: Vec<u32> = border.map(|edge| edge.0).collect();
        while let Some(state) = waiting.pop() {
            if !has(&self.flags, state) {
                self.flags[state as usize] |= flag;
                waiting.extend(self.predecessors(state));
            }
        }
    }

    /// For each place where play ends up going round without a flag: the best state that is
    /// already doomed to it, and one of its own states.
    fn traps(&self, flag: u8) -> Vec<(u32, u32)> {
        let lacks = |state: u32| self.flags[state as usize] & flag == 0;
        let is_wanted_kind =
            |state: u32| (self.flags[state as usize] & IS_DRAW != 0) == (flag == CAN_YIELD);
        let mut doomed: Vec<u32> = (0..self.flags.len() as u32)
            .filter(|&state| lacks(state) && is_wanted_kind(state))
            .collect();
        if doomed.is_empty() {
            return Vec::new();
        }
        doomed.sort_by_key(|&state| self.cursors[state as usize]);
        let mut inner: Vec<_> = self
            .edges
            .iter()
            .copied()
            .filter(|edge| lacks(edge.0) && lacks(edge.1))
            .collect();
        inner.sort_unstable();
        let component = components(self.flags.len(), inner.iter().copied());
        let mut has_exit = vec![false; self.flags.len()];
        for &(from, to) in &inner {
            has_exit[component[from as usize] as usize] |=
                component[from as usize] != component[to as usize];
        }
        let (mut traps, mut claimed) = (Vec::new(), vec![false; self.flags.len()]);
        for entry in doomed {
            let mut waiting = vec![entry];
            while let Some(state) = waiting.pop().filter(|_| traps.len() < MAX_TRAPS) {
                if std::mem::replace(&mut claimed[state as usize], true) {
                    continue;
                }
                if is_wanted_kind(state)
                    && !std::mem::replace(&mut has_exit[component[state as usize] as usize], true)
                {
                    traps.push((entry, state));
                }
                let first = inner.partition_point(|edge| edge.0 < state);
                waiting.extend(
                    inner[first..]
                        .iter()
                        .take_while(|edge| edge.0 == state)
                        .map(|edge| edge.1),
                );
            }
        }
        traps
    }
}

impl Player<'_> {
    /// Counts the draws of a turn. When they have been many, it looks whether any leads out, and
    /// fails the turn if none does. Says whether to go on.
    pub fn watch_draws(&mut self, draws: &mut u32) -> bool {
        *draws = if self.halt.is_mid_turn() {
            *draws + 1
        } else {
            0
        };
        if *draws >= SUSPICIOUS_DRAWS && draws.is_power_of_two() && self.is_caught_in_draws() {
            self.halt = self.fail(Fault {
                pc: self.machine.control.pc,
                kind: FaultKind::Loop,
            });
        }
        *draws < MAX_DRAWS && !matches!(self.halt, Halt::Failed | Halt::Cut)
    }

    pub fn is_caught_in_draws(&mut self) -> bool {
        let here = self.position();
        let (mut visited, mut waiting, mut options) =
            (Visited::default(), vec![here.clone()], Vec::new());
        let mut is_caught = true;
        while let Some(position) = waiting.pop().filter(|_| is_caught) {
            self.restore(&position);
            is_caught = self.options(&mut options) == super::options::Listing::Whole;
            for &step in &options {
                self.take_from(&position, step);
                let (id, is_new) = visited.insert(self.key());
                is_caught &= self.halt.is_mid_turn() && id < MAX_STATES_IN_DRAW_LOOP;
                if !is_caught {
                    break;
                }
                waiting.extend(is_new.then(|| self.position()));
            }
        }
        self.restore(&here);
        is_caught
    }
}
