//! The variables that a game sets, and to what.

use std::collections::BTreeSet;

use super::{Inference, Support};
use crate::machine::{Program, Slot};
use crate::project::game::carried::assigned;
use crate::project::game::read::{Deed, Use};
use crate::project::game::side::Side;
use crate::project::game::values::{let_game_set, never_written};
use crate::project::settings::Supply;

impl Inference<'_> {
    pub(super) fn variables(&self, program: &mut Program, side: &mut Side) {
        let (slots, names): (Vec<Slot>, Vec<String>) = program
            .variables()
            .map(|(slot, info)| (slot, info.name.clone()))
            .unzip();
        let borrowed: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut found = self.traced(Deed::Set, &borrowed, &|_| true);
        let doubtful = self.doubtful(Deed::Set);

        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(index, _)| !found.contains_key(index))
            .collect::<Vec<_>>()
        {
            let (evidence, _) = self.suggestions(name, !doubtful.is_empty());
            found.extend((!evidence.is_empty()).then(|| {
                (
                    index,
                    Support {
                        evidence,
                        ..Support::default()
                    },
                )
            }));
        }
        let mut set = |program: &mut Program, index: usize, supply: &Supply, support: Support| {
            if !side.variables.contains_key(&names[index]) {
                let_game_set(program, slots[index], supply);
                side.variables.insert(names[index].clone(), support.noted());
            }
        };
        for (index, support) in found {
            set(program, index, &supply(&support.uses), support);
        }
        let Some(first) = doubtful.first() else {
            return;
        };
        let support = || Support {
            evidence: [self.evidence(first.site)].into(),
            ..Support::default()
        };
        let own = self.story.sources.iter().map(|(_, file)| &*file.text);
        let copies = self.reading.copies_variables();
        // A game that copies them all brings a story's own values back to it too.
        let texts: Vec<&str> = self
            .others()
            .map(|script| &*script.text)
            .chain(own.filter(|_| copies))
            .collect();
        let elsewhere = assigned(texts.iter().copied());
        let shared = self.shared_variables(program, &slots);
        let mut count = 0;
        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(index, _)| shared.is_empty() || shared.contains(&slots[*index]))
        {
            if let Some(supply) = elsewhere.get(name.trim_start_matches('$')) {
                set(program, index, supply, support());
                count += 1;
            }
        }
        let call = self.evidence(first.site);
        if count > 0 {
            side.doubts.push(format!("Which variables the game sets at {call} can't be worked out, so it may carry them from one story to the next."));
        }
        let is_tagged = |name: &String| {
            self.cues
                .iter()
                .any(|cue| cue.key.is_some() && cue.names(name))
        };
        if copies || !names.iter().any(is_tagged) {
            let mut unwritten = never_written(program);
            unwritten.retain(|slot| !program.game.variables.contains_key(slot));
            for index in (0..slots.len()).filter(|&index| unwritten.contains(&slots[index])) {
                set(program, index, &Supply::Any, support());
            }
            side.doubts.extend((!unwritten.is_empty()).then(|| format!("Which variables the game sets at {call} can't be worked out, so it may set any that the story only reads.")));
        }
    }

    /// Those that an included file declares, or another story too. Games keep their globals so.
    fn shared_variables(&self, program: &Program, slots: &[Slot]) -> BTreeSet<Slot> {
        let is_shared = |&slot: &Slot| {
            let info = &program.slots[slot as usize];
            info.place.is_some_and(|place| place.file.0 > 0)
                || self
                    .others()
                    .any(|script| script.text.contains(&format!("VAR {}", info.name)))
        };
        slots.iter().copied().filter(is_shared).collect()
    }
}

/// A call that is given several names doesn't say which value goes with which, so each gets all.
fn supply(uses: &[&Use]) -> Supply {
    let each = uses
        .iter()
        .map(|call| call.values.as_ref()?.first()?.clone());
    match each.collect::<Option<Vec<_>>>() {
        Some(all) if !all.is_empty() => Supply::OneOf(all.concat()),
        _ => Supply::Any,
    }
}
