//! Settles a turn in a language without glue, where each line is one text and the values for it.

use super::piece::{Aside, Composed, Piece, Shown};
use crate::machine::program::{Formatter, Verbatim};
use crate::machine::{Heap, Program, Value};

#[derive(Default)]
struct Draft<'p> {
    text: Option<&'p str>,
    values: Vec<Value>,
    shown: Shown,
    is_command: bool,
    in_tag: bool,
}

impl Verbatim {
    pub(super) fn compose(self, pieces: &[Piece], program: &Program, heap: &Heap) -> Composed {
        let mut turn = Composed::default();
        let mut draft = Draft::default();
        for &piece in pieces {
            match piece {
                Piece::Text(id) if draft.in_tag => {
                    let tag = &program.texts[id as usize];
                    draft.shown.tags.push(tag.to_string());
                }
                Piece::Text(id) => draft.text = Some(&program.texts[id as usize]),
                Piece::Value(value) => draft.values.push(value),
                Piece::Line(line) => draft.shown.line = Some(line),
                Piece::BeginTag | Piece::EndTag => draft.in_tag = piece == Piece::BeginTag,
                Piece::Command => draft.is_command = true,
                Piece::Newline if draft.is_command => {
                    let after = turn.lines.len();
                    let command = draft.take(self.command, heap);
                    turn.commands
                        .extend(command.map(|shown| Aside { after, shown }));
                }
                Piece::Newline => turn.lines.extend(draft.take(self.line, heap)),
                Piece::Offer(true) => turn.choices.extend(draft.take(self.line, heap)),
                Piece::Offer(false) => {
                    let after = turn.choices.len();
                    let label = draft.take(self.line, heap);
                    turn.unavailable
                        .extend(label.map(|shown| Aside { after, shown }));
                }
                Piece::Skip => {
                    let after = turn.lines.len();
                    let skipped = turn.unavailable.drain(..);
                    turn.skipped
                        .extend(skipped.map(|choice| Aside { after, ..choice }));
                }
                _ => {}
            }
        }
        turn.lines.iter_mut().for_each(|line| line.text.push('\n'));
        turn
    }
}

impl Draft<'_> {
    fn take(&mut self, format: Formatter, heap: &Heap) -> Option<Shown> {
        let mut draft = std::mem::take(self);
        draft.values.reverse();
        draft.shown.text = format(draft.text?, &draft.values, heap);
        Some(draft.shown)
    }
}
