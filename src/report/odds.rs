//! The odds of random play, as JSON.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Explore, Location, location};
use crate::machine::Program;
use crate::project::story::Story;
use crate::verify::odds::{Finish, Tally};

/// How often random playthroughs meet each thing, from 0 to 1. Real players aren't random.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Odds {
    pub playthroughs: u64,
    /// How many were given up, since they went on for long without anything new.
    pub unfinished: u64,
    /// By file and line.
    pub lines: BTreeMap<String, BTreeMap<u32, f64>>,
    /// Commonest first.
    pub endings: Vec<Share>,
    /// Commonest first.
    pub faults: Vec<Share>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    #[serde(flatten)]
    pub at: Location,
    pub share: f64,
}

impl Odds {
    /// What the search found and random play didn't is listed with 0.
    pub fn of(story: &Story, program: &Program, explore: &Explore, tally: &Tally) -> Self {
        let share = |count: u64| count as f64 / tally.playthroughs.max(1) as f64;
        let mut lines: BTreeMap<String, BTreeMap<u32, f64>> = BTreeMap::new();
        for (mark, &count) in program.marks.iter().zip(&tally.marks) {
            if let Some(place) = mark.place.filter(|_| mark.is_line) {
                let file = story.sources.file(place.file).name.clone();
                (lines.entry(file).or_default()).insert(place.line, share(count));
            }
        }
        let shares = |met: Vec<(Location, u64)>, found: Vec<&Location>| {
            let mut counts = BTreeMap::new();
            for (at, count) in found.into_iter().map(|at| (at.clone(), 0)).chain(met) {
                *counts.entry((at.file, at.line)).or_default() += count;
            }
            let shares = counts.into_iter().map(|((file, line), count)| Share {
                at: Location { file, line },
                share: share(count),
            });
            let mut shares: Vec<Share> = shares.collect();
            shares.sort_by(|a, b| b.share.total_cmp(&a.share));
            shares
        };
        let endings = tally.endings.iter().map(|(&finish, &count)| {
            let place = match finish {
                Finish::Line(mark) => program.marks[mark as usize].place,
                Finish::Silent(pc) => program.place(pc),
            };
            (location(story, place), count)
        });
        let faults = tally.faults.iter();
        let faults = faults.map(|(&pc, &count)| (location(story, program.place(pc)), count));
        Self {
            playthroughs: tally.playthroughs,
            unfinished: tally.unfinished,
            lines,
            endings: shares(
                endings.collect(),
                explore.endings_found.iter().map(|it| &it.at).collect(),
            ),
            faults: shares(
                faults.collect(),
                explore.runtime_errors.iter().map(|it| &it.at).collect(),
            ),
        }
    }

    pub fn of_line(&self, file: &str, line: u32) -> Option<f64> {
        self.lines.get(file)?.get(&line).copied()
    }
}
