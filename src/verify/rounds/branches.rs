//! Decides the branches within the lines that were reached.
//!
//! They come after the lines, with a small budget of their own, since as goals from the start they
//! would keep every sequence's counter in the state.

use super::plan::Planner;
use super::state::Search;
use crate::machine::{Cfg, Event};
use crate::verify::analysis::{Branch, branches};
use crate::verify::tuning::*;

impl Search<'_> {
    /// Gives those that are ruled out.
    pub(super) fn decide_branches(&mut self, flow: &Cfg) -> Vec<Branch> {
        if self.request.only.is_some() {
            return Vec::new();
        }
        let mut branches = branches(self.program, flow);
        branches.retain(|branch| self.knowledge.seen.contains(Event::Reached(branch.line)));
        self.draw_conclusions();
        self.branches = Some(branches.iter().map(|branch| branch.event).collect());
        if !self.open_goals().is_empty() && !self.monitor.should_stop() {
            let before = (
                self.is_complete,
                self.is_played_out,
                self.max_work,
                self.guesses,
            );
            let was_cut_at_depth = self.knowledge.was_cut_at_depth;
            (self.is_complete, self.is_played_out, self.guesses) = (false, false, true);
            self.slice_for(&self.open_goals());
            self.max_work = self.knowledge.work + self.max_work / SHARE_FOR_BRANCHES;
            let mut planner = Planner::new(self);
            while self.play_round(&mut planner) {}
            (
                self.is_complete,
                self.is_played_out,
                self.max_work,
                self.guesses,
            ) = before;
            self.knowledge.was_cut_at_depth = was_cut_at_depth;
        }
        self.branches = None;
        branches.retain(|branch| !self.knowledge.possible.contains(branch.event));
        branches
    }
}
