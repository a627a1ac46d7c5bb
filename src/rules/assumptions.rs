//! What the verdict takes for granted.

use std::collections::BTreeSet;

use super::{View, words};
use crate::machine::{Binary, Op};

pub fn assumptions(view: &View) -> Vec<String> {
    let program = view.program;
    let game = &program.game;
    let uses = |is_wanted: fn(Op) -> bool| program.ops.iter().any(|&op| is_wanted(op));
    let mut assumptions = Vec::new();

    let entries = words::names(
        game.entries
            .iter()
            .map(|entry| &program.sections[entry.section as usize].name),
    );
    assumptions.push(match game.entries.first() {
        None => format!("The game starts at {} and never jumps in elsewhere.", view.story.language.top()),
        Some(entry) => format!(
            "The game may jump to {entries} at the start and whenever the story has stopped, with variables kept{}.",
            if entry.is_guess { " (a guess)" } else { "" }
        ),
    });
    if !game.variables.is_empty() {
        let names = words::names(
            game.variables
                .keys()
                .map(|&slot| &program.slots[slot as usize].name),
        );
        assumptions.push(format!(
            "The game may set {names} whenever the runtime hands it a line. Only the story sets the other variables."
        ));
    } else if program.variables().next().is_some() {
        assumptions.push("Only the story sets its variables.".into());
    }
    let externals = |listed: bool, has_fallback: Option<bool>| {
        let chosen = (0..).zip(&program.externals).filter(|(id, external)| {
            game.results.contains_key(id) == listed
                && has_fallback.is_none_or(|has| external.fallback.is_some() == has)
        });
        let names: BTreeSet<&str> = chosen.map(|(_, external)| &*external.name).collect();
        (!names.is_empty()).then(|| words::names(names))
    };
    assumptions.extend(
        externals(true, None)
            .map(|names| format!("The game's {names} can return only what the config lists.")),
    );
    assumptions.extend(externals(false, Some(false)).map(|names| {
        format!("The game's {names} can return any value of a type that the story can use. Without a fallback, each is stubbed first.")
    }));
    assumptions.extend(externals(false, Some(true)).map(|names| {
        format!("The game's {names} can run the fallback, or return any value of a type that the story can use.")
    }));
    if uses(Op::is_draw) {
        let seeded = if program.is_seeded {
            ", also after SEED_RANDOM"
        } else {
            ""
        };
        assumptions.push(format!(
            "Every outcome of a draw can happen, whatever was drawn before{seeded}."
        ));
    }
    if uses(|op| matches!(op, Op::Binary(Binary::Add | Binary::Subtract))) {
        assumptions.push("No number overflows by counting up or down in small steps.".into());
    }
    if program.heap.catalog.shows_origins {
        assumptions.push("An empty list takes on origins only when play gets there, not when the runtime looks ahead.".into());
    }
    assumptions
}
