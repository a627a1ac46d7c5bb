//! Play in the page. The page keeps the inputs, and each request plays them from the start.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::beats::{self, Beat, Kind, Told};
use super::paths::abridge;
use super::telling::{Teller, is_choice, is_draw, stretches};
use crate::machine::play::{Input, Session};
use crate::machine::{Ask, Program};
use crate::report::inputs::write_inputs;
use crate::report::map::Spot;
use crate::report::parse_inputs;

/// An input. For a choice it also has what finds that again after an edit.
#[derive(Clone, Deserialize, Serialize)]
pub struct Move {
    pub input: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<Spot>,
}

impl From<Value> for Move {
    fn from(input: Value) -> Self {
        let (text, at) = (None, None);
        Self { input, text, at }
    }
}

type Stretch<'a> = Vec<(Input, &'a Move)>;

pub fn inputs_of(moves: &[Move]) -> Result<Vec<Input>> {
    parse_inputs(&Vec::from_iter(moves.iter().map(|it| it.input.clone())))
}

/// Plays as far as the moves hold. Draws that no longer fit are made anew, from the seed.
pub fn play(program: &Program, moves: &[Move], seed: u64) -> Result<Value> {
    let given: Stretch = inputs_of(moves)?.into_iter().zip(moves).collect();
    let stretches = stretches(&given, |it| is_choice(&it.0)).into_iter();
    let mut stretches: Vec<Stretch> = stretches.map(<[_]>::to_vec).collect();
    if program.start.is_none() && !stretches[0].iter().any(|it| it.0.is_move()) {
        stretches.clear();
    }
    let mut is_redrawn = false;
    let (teller, told) = loop {
        let failed = match attempt(program, &stretches, seed) {
            Ok(played) => break played,
            Err(failed) => failed,
        };
        let stretch = &mut stretches[failed];
        if stretch.iter().any(|it| is_draw(&it.0)) {
            stretch.retain(|it| !is_draw(&it.0));
            is_redrawn = true;
            continue;
        }
        let is_spent = stretch.pop().is_none_or(|it| is_choice(&it.0));
        stretches.truncate(failed + usize::from(!is_spent));
    };
    let is_step = |input: &Input| is_choice(input) || input.is_move();
    let kept = teller.inputs.iter().filter(|it| is_step(&it.0)).count();
    let lost = given.iter().filter(|it| is_step(&it.0)).skip(kept);
    let lost = lost.map(|(input, known)| {
        (known.text.clone()).unwrap_or_else(|| Beat::of_input(input, None, program, None).text)
    });
    let mut reply = reply(&teller, told);
    reply["lost"] = lost.collect();
    reply["isRedrawn"] = is_redrawn.into();
    Ok(reply)
}

/// Stops before a choice that is gone. Fails with the index of a stretch that doesn't play.
fn attempt<'p>(
    program: &'p Program,
    stretches: &[Stretch],
    seed: u64,
) -> Result<(Teller<'p>, Vec<Told>), usize> {
    let (mut teller, mut told) = (Teller::new(program, seed), Vec::new());
    for (index, stretch) in stretches.iter().enumerate() {
        let mut inputs: Vec<Input> = stretch.iter().map(|it| it.0.clone()).collect();
        if let Some((Input::Choice(was), known)) = stretch.first() {
            match find_choice(&teller.session, *was, known) {
                Some(now) => inputs[0] = Input::Choice(now),
                None => break,
            }
        }
        told.push(teller.tell(&inputs).map_err(|_| index)?);
    }
    Ok((teller, told))
}

/// A choice is the same if its text is, or else if its line is.
fn find_choice(session: &Session, was: usize, known: &Move) -> Option<usize> {
    let Some(text) = &known.text else {
        return Some(was).filter(|&index| index < session.choices().len());
    };
    let offers = beats::offers(session.choices(), &session.machine);
    let likeness = offers.iter().enumerate().map(|(index, offer)| {
        let is_on_line = known.at.is_some() && offer.at == known.at;
        (offer.text == *text, is_on_line, index == was, index)
    });
    let best = likeness.filter(|it| it.0 || it.1).max()?;
    Some(best.3)
}

fn reply(teller: &Teller, mut told: Vec<Told>) -> Value {
    let (session, machine) = (&teller.session, &teller.session.machine);
    let program = machine.program;
    let inputs: Vec<Input> = teller.inputs.iter().map(|it| it.0.clone()).collect();
    let mut moves: Vec<Move> = write_inputs(&inputs).into_iter().map(Move::from).collect();
    for beat in told.iter().flat_map(|told| &told.beats) {
        if let Some(index) = beat.input.filter(|_| beat.kind == Kind::Choice) {
            (moves[index].text, moves[index].at) = (Some(beat.text.clone()), beat.at);
        }
    }
    let draws = teller.inputs.iter().enumerate();
    let draws = draws.filter_map(|(index, (_, draw))| {
        let draw = draw.as_ref().filter(|draw| !draw.is_ignored(machine))?;
        let labels = draw.outcomes.iter().map(beats::outcome);
        let outcomes: Vec<_> = labels.zip(write_inputs(&draw.outcomes)).collect();
        let range = match draw.ask {
            Ask::Number(low, high) => json!([low, high, 1]),
            Ask::Fraction => json!([0, 0.999, 0.001]),
            _ => Value::Null,
        };
        Some((index, json!({ "outcomes": outcomes, "range": range })))
    });

    let unavailable = session.turns.last().into_iter();
    let unavailable = unavailable.flat_map(|turn| &turn.unavailable);
    let offers = beats::offers(session.choices(), machine).into_iter();
    let offers =
        offers.chain(unavailable.map(|it| Beat::shown(Kind::Unavailable, &it.shown, program)));
    let jumps = program.game.jumps.iter();
    let entries = jumps.map(|jump| &program.sections[jump.section as usize]);
    let entries = entries.filter(|it| it.can_be_entered()).map(|it| &it.name);
    let variables = program.variables();
    let variables =
        variables.map(|(slot, it)| (&it.name, beats::written(machine.slots.get(slot), machine)));
    let changed = told.last().into_iter().flat_map(|told| &told.changes);
    let changed: Vec<_> = changed
        .map(|it| &program.slots[it.0 as usize].name)
        .collect();
    told.iter_mut().for_each(abridge);
    json!({
        "moves": moves,
        "turns": told.iter().map(|told| &told.beats).collect::<Vec<_>>(),
        "route": told.iter().flat_map(|told| &told.route).collect::<Vec<_>>(),
        "draws": draws.collect::<BTreeMap<_, _>>(),
        "offers": offers.collect::<Vec<_>>(),
        "entries": BTreeSet::from_iter(entries),
        "variables": variables.collect::<Vec<_>>(),
        "changed": changed,
        "hasFailed": session.failure.is_some(),
    })
}
