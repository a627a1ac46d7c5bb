//! What the verdict takes for granted.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{View, words};
use crate::machine::{Binary, Op, SectionId};

pub fn assumptions(view: &View) -> Vec<String> {
    let program = view.program;
    let game = &program.game;
    let uses = |is_wanted: fn(Op) -> bool| program.ops.iter().any(|&op| is_wanted(op));
    let mut assumptions = jumps(view);
    assumptions.extend(view.story.game.doubts.iter().cloned());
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
        let chosen = program.story_externals().filter(|(id, external)| {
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

/// One sentence for each way in which the game takes over.
fn jumps(view: &View) -> Vec<String> {
    let (program, top) = (view.program, view.story.language.top());
    let game = &program.game;
    let name = |section: SectionId| &*program.sections[section as usize].name;
    let mut ways: IndexMap<String, Vec<&str>> = IndexMap::new();
    for jump in &game.jumps {
        let when = jump.trigger.as_ref().map_or(
            "at the start and whenever the story has stopped".into(),
            |trigger| {
                let tag = trigger
                    .tag
                    .iter()
                    .map(|tag| format!("straight after a line with the tag `{tag}`"));
                let from = trigger.from.iter().map(|from| {
                    format!(
                        "while the story stands in {}",
                        words::names(from.iter().map(|&id| name(id)))
                    )
                });
                tag.chain(from).collect::<Vec<_>>().join(" ")
            },
        );
        let once = if jump.is_once { "once, " } else { "" };
        let kept = if jump.is_fresh {
            "in a new story"
        } else {
            "with variables kept"
        };
        let guess = if jump.is_guess() { " (a guess)" } else { "" };
        ways.entry(format!("{once}{when}, {kept}{guess}"))
            .or_default()
            .push(name(jump.section));
    }
    let mut said: Vec<String> = ways
        .iter()
        .map(|(way, names)| format!("The game may jump to {} {way}.", words::names(names)))
        .collect();
    if program.resumption.is_some() {
        said.insert(0, "Play begins at the loaded save, in its current flow, so a dead line is one that this player can no longer see.".into());
    } else if game.skipped_top.is_some() {
        said.push(format!("The game never runs {top}."));
    } else if said.is_empty() {
        said.push(format!(
            "The game starts at {top} and never jumps in elsewhere."
        ));
    }
    if !game.calls.is_empty() {
        let names = words::names(game.calls.iter().map(|call| name(call.section)));
        said.push(format!(
            "The game may call {names} whenever it has control."
        ));
    }
    if game.has_flows {
        said.push("The game plays several flows. A line that another flow's variables could open is undecided, and faults are sought in one flow at a time.".into());
    }
    said
}
