//! An event that a search aims at, and what tells how near a state is to it.

use super::branch_distance::branch_distance;
use super::player::Player;
use crate::machine::{Event, Machine, Pc, Value};
use crate::verify::analysis::{DependenceGraph, Feature, Guard};
use crate::verify::tuning::*;

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub graph: &'a DependenceGraph<'a>,
    pub event: Event,
    /// Nearest first, as are the guards and the decisions.
    pub features: &'a [Feature],
    pub guards: &'a [Guard],
    pub chained: &'a [Vec<Guard>],
    /// The draws and choices that bear on it.
    pub decisions: &'a [Pc],
}

impl Target<'_> {
    /// The branch distances of the first guards together, in steps fine enough to order states by.
    pub fn distance(&self, guards: usize, machine: &mut Machine) -> u32 {
        let conditions = &self.graph.facts.trace.conditions;
        let mut distance = |guard: &Guard| {
            let forms = conditions.get(&guard.pc).into_iter().flatten();
            forms
                .map(|term| branch_distance(term, guard.holds, machine))
                .reduce(f64::min)
                .unwrap_or(0.0)
        };
        let distances = (0..).zip(self.guards).take(guards).map(|(index, guard)| {
            let own = distance(guard);
            let chained = self.chained.get::<usize>(index).filter(|_| own > 0.0);
            own + chained
                .into_iter()
                .flatten()
                .map(&mut distance)
                .sum::<f64>()
        });
        (distances.sum::<f64>() * 4096.0) as u32
    }

    /// Notes the path as one to the values of the nearest features. The next attempt sets out from those.
    pub fn note_milestones(&self, player: &mut Player) {
        let vars = self.features.iter().map(|feature| feature.var());
        let slots = vars.filter(|&var| !self.graph.is_temp(var));
        (slots.take(MILESTONE_FEATURES)).for_each(|slot| player.note_milestone(slot));
    }
}

/// A number that states share if a feature doesn't tell them apart.
#[inline]
pub fn cell(feature: Feature, machine: &Machine) -> u64 {
    match (feature, machine.slots.get(feature.var())) {
        (Feature::Item(_, item), Value::List(id)) => machine.heap.list(id).has(item).into(),
        (Feature::Item(..), _) => 0,
        (Feature::Value(_, (low, high)), value) => value.number().map_or(value.bits(), |number| {
            ((number * 4.0).round() as i64).clamp(4 * i64::from(low) - 1, 4 * i64::from(high) + 1)
                as u64
        }),
    }
}
