//! What a story says to its game and not to the player: tags, commands and quoted texts. A game may
//! take a name from any of them.

use super::read::words;
use crate::machine::{Op, Program, Value, tag};
use crate::source::Place;

pub struct Cue {
    pub place: Option<Place>,
    /// That of a tag.
    pub key: Option<String>,
    pub text: String,
    /// Only the whole of its text can be a name.
    is_whole: bool,
}

impl Cue {
    /// Yarn's `$` doesn't count.
    pub fn names(&self, name: &str) -> bool {
        let name = name.trim_start_matches('$');
        match self.is_whole {
            true => self.text.trim_start_matches('$') == name,
            false if name.contains('.') => self
                .text
                .split(|it: char| !it.is_alphanumeric() && !"_.".contains(it))
                .any(|it| it == name),
            false => words(&self.text).any(|word| word == name),
        }
    }
}

pub fn all(program: &Program) -> Vec<Cue> {
    let tags = tag::all(program).into_values().filter_map(|tag| {
        let text = tag.value.filter(|value| !value.is_empty());
        Some(Cue {
            place: tag.place,
            is_whole: false,
            key: tag.key.clone().filter(|_| text.is_some()),
            text: text.or(tag.key)?,
        })
    });
    let others = program.numbered_ops().filter_map(|(pc, op)| {
        let before = pc.checked_sub(1).map(|pc| program.op(pc));
        let (text, is_whole) = match op {
            Op::Push(Value::Text(id)) => (program.heap.text(id), true),
            Op::Text(id) if before == Some(Op::BeginString) => (&*program.texts[id as usize], true),
            Op::Text(id) => {
                let text = &*program.texts[id as usize];
                let is_marked = matches!(before, Some(Op::Show(_)))
                    && text.starts_with(['>', '@', '!', '$', '%', ':', '/']);
                (is_marked || before == Some(Op::Command)).then_some((text, false))?
            }
            _ => return None,
        };
        Some(Cue {
            place: program.place(pc),
            key: None,
            text: text.to_owned(),
            is_whole,
        })
    });
    tags.chain(others).collect()
}
