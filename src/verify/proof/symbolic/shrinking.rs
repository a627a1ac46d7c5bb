//! The lists that a part of the automaton only takes items from.
//!
//! That can't go on forever, so taking one counts as a way out of a loop. Without this, finding the
//! way out takes a sweep for each item.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::encode::Encoder;
use super::graph::Graph;
use super::kind::Kind;
use super::sets::Set;
use crate::machine::Binary;
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;

pub struct Shrinking {
    /// For each action that may take an item, the states in which it may take none.
    pub idle: FxHashMap<ActionId, Set>,
    /// How many items there are to take.
    pub items: u32,
}

impl Shrinking {
    pub fn new(graph: &Graph, encoder: &mut Encoder) -> Self {
        let (usage, layout, sets) = (encoder.usage, encoder.layout, encoder.sets);
        let automaton = usage.automaton;
        let is_list = |id| matches!(usage.kind(id), Kind::List { .. });
        let old_list = |to, from| match automaton.expr(from).form {
            Form::Apply(Operation::Binary(Binary::Subtract), old, taken) => {
                (automaton.expr(old).form == Form::Read(to) && is_list(old) && is_list(taken))
                    .then_some(old)
            }
            _ => None,
        };
        let actions = graph.links.iter().map(|link| link.action);
        let actions: BTreeSet<_> = actions
            .filter(|&id| layout.followed_actions[id as usize])
            .collect();
        let (mut lists, mut steps) = (
            BTreeSet::from_iter(layout.fields.keys().copied()),
            Vec::new(),
        );
        for id in actions {
            match *automaton.action(id) {
                Action::Assign(ref pairs) => {
                    for &(to, from) in pairs {
                        match old_list(to, from) {
                            Some(old) => steps.push((id, to, old, from)),
                            None => _ = lists.remove(&to),
                        }
                    }
                }
                Action::Draw(_, result, _) => _ = lists.remove(&automaton.drawn_into(result)),
                ref action => lists.retain(|&list| !usage.forgets(action, list)),
            }
        }
        steps.retain(|step| lists.contains(&step.1));
        lists.retain(|&list| steps.iter().any(|step| step.1 == list));
        let mut idle = FxHashMap::default();
        for (id, _, old, new) in steps {
            let (old, new) = (encoder.encode(old), encoder.encode(new));
            idle.insert(
                id,
                sets.any([
                    old.vague.clone(),
                    new.vague.clone(),
                    encoder.same_items(&old.items, &new.items),
                ]),
            );
        }
        let items = lists
            .iter()
            .map(|list| layout.fields[list].items.len() as u32);
        Self {
            idle,
            items: items.max().unwrap_or(0),
        }
    }
}
