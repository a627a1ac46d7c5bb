//! The values that each variable takes in any playthrough, by its name.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::machine::{Catalog, ItemId, Program, SlotKind, Type, Value};
use crate::project::story::Story;
use crate::rules::View;
use crate::verify::analysis::{AbstractValue, Facts, Var};

pub struct Values<'a> {
    program: Option<&'a Program>,
    facts: Option<&'a Facts>,
    /// Temps of one name count as one. Counts of visits are here too, by their path.
    by_name: FxHashMap<&'a str, SmallVec<[Var; 1]>>,
}

impl<'a> Values<'a> {
    pub fn new(story: &'a Story, view: Option<&View<'a>>) -> Self {
        let program = story.program.as_ref();
        let mut by_name: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        if let Some(program) = program {
            let slots = program.slots.iter().map(|slot| {
                matches!(slot.kind, SlotKind::Variable | SlotKind::Visits).then_some(&slot.name)
            });
            for (var, name) in (0..).zip(slots.chain(program.temp_names.iter().map(Some))) {
                if let Some(name) = name {
                    by_name.entry(name.as_str()).or_default().push(var);
                }
            }
        }
        Self {
            program,
            facts: view.and_then(|view| view.outcome.facts.as_ref()),
            by_name,
        }
    }

    /// `None` if they aren't known, as when the game may set it to anything.
    fn of(&self, name: &str) -> Option<AbstractValue> {
        let (facts, mut all) = (self.facts?, AbstractValue::default());
        for &var in self.by_name.get(name)? {
            if let Some(&Some(values)) = facts.trace.values.get(var as usize) {
                all.add_all(&facts.set(values));
            }
        }
        all.exact.retain(|value| *value != Value::Unset);
        (!all.anything && !all.is_empty()).then_some(all)
    }

    /// The type of all its values, or where those are unknown, of its first.
    pub fn kind(&self, name: &str) -> Option<Type> {
        let Some(all) = self.of(name) else {
            let first = *self.by_name.get(name)?.first()?;
            return Some(self.program?.slots.get(first as usize)?.initial.kind());
        };
        let first = all.exact.first().map(|value| value.kind());
        match all.only_ints() {
            true => Some(Type::Int),
            false if all.any_text => Some(Type::Text),
            false => first
                .filter(|&kind| all.is_listed() && all.exact.iter().all(|it| it.kind() == kind)),
        }
    }

    /// The least and the greatest, if all are numbers.
    pub fn bounds(&self, name: &str) -> Option<(f64, f64)> {
        self.of(name)?.bounds()
    }

    /// Its texts, if it holds nothing else and they can be listed.
    pub fn texts(&self, name: &str) -> Option<Vec<&'a str>> {
        let (all, heap) = (
            self.of(name).filter(|all| all.is_listed())?,
            &self.facts?.heap,
        );
        let text = |value: &Value| match *value {
            Value::Text(id) => Some(heap.text(id)),
            _ => None,
        };
        all.exact.iter().map(text).collect()
    }

    /// Every list item that it may hold.
    pub fn items(&self, name: &str) -> Option<(Vec<ItemId>, &'a Catalog)> {
        let (all, heap) = (self.of(name)?, &self.facts?.heap);
        let ranged = all.lists.iter().flat_map(|lists| lists.may.ones());
        let mut items: Vec<ItemId> = ranged.map(|item| item as ItemId).collect();
        for value in &all.exact {
            if let Value::List(id) = *value {
                items.extend(&heap.list(id).items);
            }
        }
        items.sort_unstable();
        items.dedup();
        Some((items, &heap.catalog))
    }

    /// Whether the game is known or taken to set it.
    pub fn is_games(&self, name: &str) -> bool {
        let mut vars = self.by_name.get(name).into_iter().flatten();
        vars.any(|var| (self.program).is_some_and(|it| it.game.variables.contains_key(var)))
    }
}
