//! The inputs of a playthrough. Reading on past a line end can be taken back, and so can they.

use std::collections::VecDeque;

use super::chance::Chance;
use crate::machine::play::{Delay, Input};

#[derive(Clone, Debug, Default)]
pub struct Feed {
    /// A draw that none of them gave is put in at its place.
    pub inputs: Vec<Input>,
    pub chance: Chance,
    /// Whether an input that doesn't fit is replaced, and no mistake of the caller's.
    pub is_lenient: bool,
    /// What the story asked, with the index of the input that answered.
    pub asked: Vec<(usize, Question)>,
    pub(super) cursor: Cursor,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cursor {
    pub used: usize,
    /// What the game is about to do, and when.
    pub pending: VecDeque<(Input, Delay)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Number(i32, i32),
    /// The full names of the items.
    Item(Vec<String>),
    /// The branches that are left in this round.
    Branch(Vec<u32>),
    External {
        name: String,
        is_used: bool,
    },
}

impl Question {
    /// How many answers chance has.
    pub fn size(&self) -> u32 {
        match self {
            Self::Number(low, high) => high.abs_diff(*low) + 1,
            Self::Item(names) => names.len() as u32,
            Self::Branch(left) => left.len() as u32,
            Self::External { .. } => 1,
        }
    }

    pub fn answer(&self, index: u32) -> Input {
        match self {
            Self::Number(low, _) => Input::Random(f64::from(*low) + f64::from(index)),
            Self::Item(names) => Input::ListItem(names[index as usize].clone()),
            Self::Branch(left) => Input::Shuffle(left[index as usize]),
            Self::External { .. } => Input::External(None),
        }
    }

    /// `None` if the input answers another kind of question.
    fn allows(&self, input: &Input) -> Option<bool> {
        Some(match (self, input) {
            (Self::Number(low, high), Input::Random(number)) => {
                number.fract() == 0.0 && (f64::from(*low)..=f64::from(*high)).contains(number)
            }
            (Self::Item(names), Input::ListItem(name)) => (names.iter())
                .any(|it| it == name || it.split_once('.').is_some_and(|it| it.1 == name)),
            (Self::Branch(left), Input::Shuffle(branch)) => left.contains(branch),
            (Self::External { .. }, Input::External(_)) => true,
            _ => return None,
        })
    }

    fn describe(&self) -> String {
        match self {
            Self::Number(low, high) => format!("draws a whole number from {low} to {high}"),
            Self::Item(names) => format!("draws one of {}", names.join(", ")),
            Self::Branch(left) => format!("can take one of the branches {left:?}"),
            Self::External { name, .. } => format!("calls `{name}`"),
        }
    }
}

impl Feed {
    /// The inputs that have been used, with every draw spelled out.
    pub fn used(&self) -> &[Input] {
        &self.inputs[..self.cursor.used]
    }

    pub(super) fn peek(&self) -> Option<&Input> {
        self.inputs.get(self.cursor.used)
    }

    pub(super) fn rewind(&mut self, cursor: Cursor) {
        let kept = self.asked.partition_point(|asked| asked.0 < cursor.used);
        self.asked.truncate(kept);
        self.cursor = cursor;
    }

    /// `official` is what the C# runtime would draw, if that is wanted.
    pub(super) fn ask(
        &mut self,
        question: Question,
        official: Option<Input>,
    ) -> Result<Input, String> {
        let at = self.cursor.used;
        let fits = self.peek().and_then(|input| question.allows(input));
        let is_official = official.is_some() && official.as_ref() == self.peek();
        if fits != Some(true) && !is_official {
            if fits.is_some() && !self.is_lenient {
                return Err(format!("the story {}", question.describe()));
            }
            let index = match (&mut self.chance, &question) {
                (Chance::Seeded(random), Question::Number(low, high)) => {
                    random.i32(low..=high).abs_diff(*low)
                }
                (Chance::Seeded(random), _) => random.u32(..question.size()),
                _ => 0,
            };
            let repeated = match &mut self.chance {
                Chance::Repeated(drawn) => {
                    drawn.pop_front_if(|it| question.allows(it) == Some(true))
                }
                _ => None,
            };
            let drawn = official
                .or(repeated)
                .unwrap_or_else(|| question.answer(index));
            let replaced = at..at + usize::from(fits.is_some());
            self.inputs.splice(replaced, [drawn]);
        }
        self.asked.push((at, question));
        self.cursor.used += 1;
        Ok(self.inputs[at].clone())
    }

    /// Takes in what the game does after a delay, and gives a setting whose time has come.
    pub(super) fn due_setting(&mut self) -> Option<Input> {
        loop {
            let next = match self.peek() {
                Some(set @ Input::Set(_, after)) => (set.clone(), *after),
                Some(Input::After(after, deed)) => ((**deed).clone(), *after),
                _ => break,
            };
            self.cursor.pending.push_back(next);
            self.cursor.used += 1;
        }
        let is_due = |(input, after): &mut (Input, Delay)| {
            matches!(input, Input::Set(..)) && *after == Delay::default()
        };
        Some(self.cursor.pending.pop_front_if(is_due)?.0)
    }

    /// The move that the game has been waiting to make, if its time has come or the turn `is_over`.
    pub(super) fn due_move(&self, is_over: bool) -> Option<&Input> {
        let (input, after) = self.cursor.pending.front()?;
        (input.is_move() && (is_over || *after == Delay::default())).then_some(input)
    }
}
