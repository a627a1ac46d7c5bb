//! How dear a location is likely to be to follow. A set grows by one step of a counter in each sweep.

use rustc_hash::FxHashSet;

use super::layout::Layout;
use super::usage::Usage;
use crate::machine::{Binary, SlotKind};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;
use crate::verify::tuning::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Price {
    Usual,
    /// A counter with many values.
    Counter,
    /// One that counts the rounds of a loop within a turn.
    Loop,
}

#[derive(Default)]
pub struct Prices {
    own: Vec<Price>,
    /// Each location with one that is read into it. Sorted.
    sources: Vec<(LocationId, LocationId)>,
}

impl Prices {
    pub fn new(usage: &Usage) -> Self {
        let (automaton, loops) = (usage.automaton, usage.automaton.loops());
        let (mut own, mut sources) = (vec![Price::Usual; usage.needs.len()], Vec::new());
        for edge in &automaton.edges {
            let stored = match *automaton.action(edge.action) {
                Action::Assign(ref pairs) => pairs.to_vec(),
                Action::Draw(_, result, draw) => (draw.operands().into_iter())
                    .map(|from| (automaton.drawn_into(result), from))
                    .collect(),
                _ => continue,
            };
            for (to, from) in stored {
                automaton.for_each_read(from, &mut |read| sources.push((to, read)));
                let is_in_loop = loops[edge.from as usize] == loops[edge.to as usize];
                own[to as usize] = own[to as usize].max(of_storing(usage, to, from, is_in_loop));
            }
        }
        // Each turn count that is compared with others multiplies the orders that they can stand in.
        let compared = automaton
            .exprs
            .iter()
            .filter_map(|it| usage.compared_ages(it.form));
        compared
            .flatten()
            .for_each(|age| own[age as usize] = Price::Counter);
        sources.sort_unstable();
        sources.dedup();
        Self { own, sources }
    }

    pub fn own(&self, id: LocationId) -> Price {
        self.own[id as usize]
    }

    /// The highest of a location and of all that its value comes from, but for what is followed already.
    pub fn with_sources(&self, layout: &Layout, id: LocationId) -> Price {
        let (mut waiting, mut met, mut highest) = (vec![id], FxHashSet::default(), Price::Usual);
        while let Some(id) = waiting.pop().filter(|_| met.len() < MAX_FOLLOWED) {
            if !layout.fields.contains_key(&id) && met.insert(id) {
                highest = highest.max(self.own(id));
                let sources = self.sources[self.sources.partition_point(|it| it.0 < id)..].iter();
                waiting.extend(sources.take_while(|it| it.0 == id).map(|it| it.1));
            }
        }
        highest
    }
}

fn of_storing(usage: &Usage, to: LocationId, from: ExprId, is_in_loop: bool) -> Price {
    let (automaton, needs) = (usage.automaton, &usage.needs[to as usize]);
    let is_step = matches!(
        automaton.expr(from).form,
        Form::Apply(Operation::Binary(Binary::Add | Binary::Subtract), count, _)
            if automaton.expr(count).form == Form::Read(to)
    );
    let Some((low, high)) = needs.range.filter(|_| is_step) else {
        return Price::Usual;
    };
    // A loop can pass a sequence or a label without being counted by it.
    let slot = usage.program.slots.get(to as usize);
    let is_variable = slot.is_none_or(|slot| slot.kind == SlotKind::Variable);
    if is_in_loop && is_variable && usage.as_count(from).is_some() {
        Price::Loop
    } else if needs.ceiling.unwrap_or(high) - low >= FEW_VALUES.into() {
        Price::Counter
    } else {
        Price::Usual
    }
}
