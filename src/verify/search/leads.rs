//! Follows known paths, and leaves checkpoints on the long ones, so that later tasks needn't play them again.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::Step;
use super::path::turns;
use super::player::{Halt, Player, Position};
use crate::machine::Portable;
use crate::verify::tuning::*;

/// By a hash of the path there. They hold for a slice, and for any part of it.
pub type Checkpoints = FxHashMap<u64, Checkpoint>;

pub struct Checkpoint {
    state: Portable,
    /// What playing the path took.
    work: u64,
}

/// A path, turn by turn, each with the hash of the path up to its end.
type Turns<'s> = Vec<(&'s [Step], u64)>;

impl<'a> Player<'a> {
    /// Follows a path from the start for as far as it fits, and gives the states after its last turns.
    /// Those are fewer if they would take much of the budget.
    pub fn follow(&mut self, start: &Position, steps: &[Step], last_turns: usize) -> Vec<Position> {
        let (turns, before) = (self.hashed(steps), self.work());
        let first_kept = turns.len().saturating_sub(last_turns);
        let most = self.budget.work / SHARE_FOR_A_LEAD;
        let (skipped, mut played) = self.skip(start, &turns, first_kept, most);
        let mut positions = Vec::from_iter((skipped > first_kept).then(|| self.position()));
        let (mut since, mut interval) = (self.work(), WORK_BETWEEN_CHECKPOINTS);
        for (index, &(turn, hash)) in turns.iter().enumerate().skip(skipped) {
            if self.work() > self.max_work_on_leads
                || self.is_at_max_depth()
                || !self.can_take(turn[0])
                || !self.play_turn(turn)
            {
                break;
            }
            positions.extend((index >= first_kept).then(|| self.position()));
            if let Some(known) = self.checkpoint(hash) {
                (played, since) = (known.work, self.work());
            } else if self.halt == Halt::Choices && self.work() - since >= interval {
                let (state, work) = (self.machine.export(), played + self.work() - since);
                interval = interval.max(WORK_PER_VALUE_KEPT * state.size() as u64);
                (played, since) = (work, self.work());
                (self.finds.checkpoints).insert(hash, Checkpoint { state, work });
            }
        }
        self.grant(self.work() - before);
        positions
    }

    /// Goes so far along a path that the rest takes about `most` work, and says how many turns that is.
    pub fn skip_ahead(&mut self, start: &Position, steps: &[Step], most: u64) -> usize {
        let turns = self.hashed(steps);
        self.skip(start, &turns, 0, most).0
    }

    /// Up to the first turn that rests on a guess, unless those are allowed.
    fn hashed<'s>(&self, steps: &'s [Step]) -> Turns<'s>
    where
        'a: 's,
    {
        let (program, mut hasher) = (self.setting.program, DefaultHasher::new());
        let is_allowed =
            |turn: &&[Step]| self.setting.guesses || !turn.iter().any(|it| it.is_guess(program));
        let hashed = turns(program, steps).take_while(is_allowed).map(|turn| {
            turn.hash(&mut hasher);
            (turn, hasher.finish())
        });
        hashed.collect()
    }

    fn checkpoint(&self, hash: u64) -> Option<&Checkpoint> {
        (self.setting.checkpoints.get(&hash)).or_else(|| self.finds.checkpoints.get(&hash))
    }

    /// Goes to the last checkpoint that only `needless` turns lead to, or to a later one if more than
    /// `most` work lies past it. Gives the turns and the work that are skipped.
    fn skip(
        &mut self,
        start: &Position,
        turns: &Turns,
        needless: usize,
        most: u64,
    ) -> (usize, u64) {
        let counted = (1..).zip(turns);
        let known = counted.filter_map(|(count, it)| Some((count, self.checkpoint(it.1)?.work)));
        let known = Vec::from_iter([(0, 0)].into_iter().chain(known));
        let whole = known[known.len() - 1].1;
        let affordable = known
            .iter()
            .position(|it| whole.saturating_sub(it.1) <= most);
        let free = known.partition_point(|it| it.0 <= needless) - 1;
        let (count, work) = known[affordable.unwrap_or(0).max(free)];
        self.restore(start);
        let Some(&(_, hash)) = turns[..count].last() else {
            return (0, 0);
        };
        let own = &self.finds.checkpoints;
        let state = &(self.setting.checkpoints.get(&hash))
            .unwrap_or_else(|| &own[&hash])
            .state;
        self.machine.import(state);
        self.finds.work += 4 * state.size() as u64;
        for &step in turns[..count].iter().flat_map(|turn| turn.0) {
            self.cursor = (self.finds.trail).extend(self.cursor, step, self.setting.program);
            self.finds.work += 4;
        }
        self.halt = Halt::Choices;
        (count, work)
    }
}
