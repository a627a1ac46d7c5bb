//! Puts a loaded save in the terms that lowering takes.

use anyhow::{Result, bail};

use super::chance::Chance;
use super::code::Code;
use super::player::Player;
use super::state::{Choice, Frame};
use super::value::Value;
use crate::language::ink::json::start::{Held, SavedChoice, SavedFrame, Start};

/// A save from between two lines first plays to the end of its turn, with its own seed.
pub fn start_of(mut player: Player) -> Result<Start> {
    player.feed.chance = Chance::Official;
    player.play([])?;
    let (code, state) = (player.code, &player.state);
    let globals = code
        .globals
        .iter()
        .zip(state.globals.iter())
        .zip(&code.defaults);
    let changed = globals.filter(|((_, now), default)| now != default);
    let changed = changed.map(|((name, now), _)| Ok((name.to_string(), held(code, name, now)?)));
    let counts = (0..code.paths.len()).map(|id| (state.count(id).visits, state.turns_since(id)));
    Ok(Start {
        globals: changed.collect::<Result<_>>()?,
        counts: counts.collect(),
        turns: state.turn.wrapping_add(1),
        choices: state
            .choices()
            .map(|it| choice(code, it))
            .collect::<Result<_>>()?,
        failure: player.failure.as_ref().map(|it| it.message.clone()),
    })
}

fn choice(code: &Code, choice: &Choice) -> Result<SavedChoice> {
    let previous = choice.thread.previous;
    let to = code.locate(&choice.target).and_then(|found| found.0);
    let to = to.map(|to| {
        (
            to.container,
            (to.at.max(0) as usize).min(code.content(to.container).len()),
        )
    });
    Ok(SavedChoice {
        text: choice.text.clone(),
        from: previous.map(|it| code.holder(it)),
        to: to.ok_or_else(|| format!("the story has no `{}` to go to", choice.target)),
        frames: choice
            .thread
            .frames()
            .map(|it| frame(code, it))
            .collect::<Result<_>>()?,
    })
}

fn frame(code: &Code, frame: &Frame) -> Result<SavedFrame> {
    // The compiler's own temps are set anew before each use.
    let temps = frame.temps.iter().filter(|temp| !temp.0.starts_with('$'));
    let temps = temps.map(|(name, value)| Ok((name.to_string(), held(code, name, value)?)));
    let back = frame.pointer.and_then(|pointer| code.after(pointer));
    Ok(SavedFrame {
        temps: temps.collect::<Result<_>>()?,
        back: back.map(|back| (back.container, back.at as usize)),
    })
}

fn held(code: &Code, name: &str, value: &Value) -> Result<Held> {
    Ok(match value {
        Value::Reference(name, depth) => {
            Held::Reference(name.to_string(), (*depth).max(0) as usize)
        }
        Value::List(list) if list.entries.is_empty() => {
            Held::EmptyList(list.remembered.iter().map(|it| it.to_string()).collect())
        }
        Value::List(list)
            if let Some(stale) =
                (list.entries.iter()).find(|it| !code.lists.entries().any(|own| own == *it)) =>
        {
            bail!(
                "its `{name}` holds `{}` as number {}, and this story has no such item. `inkcheck play --load` can still play it",
                stale.full_name(),
                stale.number
            )
        }
        _ => Held::Plain(value.literal()),
    })
}
