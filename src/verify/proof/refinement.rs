//! Abstraction refinement: rules out one event.
//!
//! Every abstraction allows all that the story does, so an event that one of them lacks can't
//! happen. While the event still comes up, paths are kept apart by more of the variables that it
//! depends on, nearest first. See Kurshan's localization reduction, in "Computer-aided
//! verification of coordinating processes" (1994).

use super::Tools;
use crate::machine::Event;
use crate::verify::analysis::abstract_interpretation::{self, Focus, Scope};
use crate::verify::analysis::{DependenceGraph, Feature};
use crate::verify::search::player::Player;
use crate::verify::tuning::*;

/// Find a path to an event, or else prove that there is none.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub goal: Event,
    /// Each level looks further.
    pub level: u32,
    pub work_for_proof: u64,
}

impl Attempt {
    pub fn reach(self) -> &'static Reach {
        &LEVELS[self.level as usize % LEVELS.len()]
    }
}

/// Tries to rule the goal out. `direct` counts the features that it reads itself.
pub fn prove<'a>(
    player: &mut Player,
    tools: &Tools,
    graph: &'a DependenceGraph<'a>,
    attempt: Attempt,
    features: &[Feature],
    direct: usize,
) {
    let first = |extra: usize| &features[..features.len().min(direct + extra)];
    let has_entries = !graph.program.game.entries.is_empty();
    // Without entries nothing is left out, and a proof costs a good part of the first analysis.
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
