//! Plays a list of inputs choice by choice, and tells what happens.

use std::mem::take;

use anyhow::Result;

use super::beats::{self, Beat, Kind, Told};
use crate::machine::Program;
use crate::machine::play::diary::{Diary, Draw};
use crate::machine::play::{Input, Session};
use crate::report::map::spot;

pub struct Teller<'p> {
    pub session: Session<'p>,
    /// What has been played, with every draw spelled out.
    pub inputs: Vec<(Input, Option<Draw>)>,
    has_begun: bool,
}

pub fn is_choice(input: &Input) -> bool {
    matches!(input, Input::Choice(_) | Input::ChoiceText(_))
}

pub fn is_draw(input: &Input) -> bool {
    !is_choice(input) && !input.is_move() && !matches!(input, Input::Set(..))
}

/// What comes before the first choice, if only nothing, and then each choice with what follows it.
pub fn stretches<T>(inputs: &[T], is_choice: impl Fn(&T) -> bool) -> Vec<&[T]> {
    let opening = inputs.first().is_none_or(&is_choice).then_some(&[][..]);
    let rest = inputs.chunk_by(|_, next| !is_choice(next));
    opening.into_iter().chain(rest).collect()
}

impl<'p> Teller<'p> {
    pub fn new(program: &'p Program, seed: u64) -> Self {
        Self {
            session: Session::new(program, seed),
            inputs: Vec::new(),
            has_begun: false,
        }
    }

    /// Plays one of the [`stretches`]. After an error, the teller is of no more use.
    pub fn tell(&mut self, stretch: &[Input]) -> Result<Told> {
        let session = &mut self.session;
        let (program, first_turn) = (session.machine.program, session.turns.len());
        let before = beats::values(&session.machine);
        session.feed.diary = Some(Diary::default());
        session.feed(stretch.iter().cloned())?;
        let diary = session.feed.diary.take().unwrap_or_default();
        let used = stretch.len() - take(&mut session.feed.inputs).len();
        let first_input = self.inputs.len();
        self.spell_out(&stretch[..used], diary.draws);

        let mut told = Told::default();
        let mut asides = self.asides(first_input, first_turn).into_iter();
        for turn in &self.session.turns[first_turn..] {
            let asides = asides.next().unwrap_or_default();
            told.add_lines((&turn.lines, &turn.commands), asides, program);
        }
        told.beats.extend(asides.flatten().map(|aside| aside.1));
        told.add_route(&diary.route, program);
        told.add_changes(&before, &self.session.machine);
        if let Some(failure) = &self.session.failure {
            let at = spot(program.place(failure.fault.pc));
            told.beats
                .push(Beat::new(Kind::Crash, &failure.message, at));
        } else if self.session.has_ended() {
            told.beats.push(Beat::new(Kind::End, "", None));
        }
        Ok(told)
    }

    fn spell_out(&mut self, given: &[Input], draws: Vec<Draw>) {
        let mut next = 0;
        for draw in draws {
            let Some(input) = draw.input.clone() else {
                continue;
            };
            let end = match draw.unlisted_before {
                Some(waiting) => given.len().saturating_sub(waiting).max(next),
                None => next + given[next..].iter().take_while(|it| !is_draw(it)).count(),
            };
            (self.inputs).extend(given[next..end].iter().map(|it| (it.clone(), None)));
            next = given
                .len()
                .min(end + usize::from(draw.unlisted_before.is_none()));
            self.inputs.push((input, Some(draw)));
        }
        (self.inputs).extend(given[next..].iter().map(|it| (it.clone(), None)));
    }

    /// For each new turn, its inputs in words, each after so many of its lines.
    fn asides(&mut self, first_input: usize, first_turn: usize) -> Vec<Vec<(usize, Beat)>> {
        const AT_END: usize = usize::MAX;
        let machine = &self.session.machine;
        let (mut turns, mut line) = (vec![Vec::new()], 0usize);
        // Whether the last list's turn has begun, or only waits for what begins it.
        let mut is_playing = false;
        for (index, (input, draw)) in self.inputs.iter().enumerate().skip(first_input) {
            let at = draw
                .as_ref()
                .and_then(|it| spot(machine.program.place(it.pc)));
            let mut beat =
                Beat::of_input(input, draw.as_ref().map(|it| it.ask), machine.program, at);
            match input.deed() {
                Input::Choice(_) | Input::ChoiceText(_) => {
                    let turn = &self.session.turns[first_turn - 1];
                    if let (Some(taken), Some(pc)) = (turn.taken, turn.taken_at) {
                        beat =
                            Beat::choice(Kind::Choice, &turn.choices[taken], pc, machine.program);
                    }
                    is_playing = true;
                }
                Input::Enter(..) | Input::Flow(_) | Input::Fresh => {
                    turns.extend(is_playing.then(Vec::new));
                    (line, is_playing) = (0, *input.deed() != Input::Fresh);
                }
                Input::Set(_, delay) => {
                    line = line.saturating_add(delay.lines as usize);
                    is_playing |= !self.has_begun && *delay != Default::default();
                }
                Input::Call(..) => {
                    line = match input {
                        Input::After(delay, _) => line.saturating_add(delay.lines as usize),
                        _ => AT_END,
                    };
                }
                _ => {
                    (line, is_playing) = (draw.as_ref().map_or(line, |it| it.after.max(line)), true)
                }
            }
            if !draw.as_ref().is_some_and(|draw| draw.is_ignored(machine)) {
                beat.input = Some(index);
                turns
                    .last_mut()
                    .into_iter()
                    .for_each(|turn| turn.push((line, beat.clone())));
            }
        }
        self.has_begun = true;
        turns
    }
}
