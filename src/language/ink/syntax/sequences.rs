//! Sequences, cycles and shuffles.

use super::ast::{Ending, Part, PartKind, Sequence};
use super::parser::Parser;
use super::statements::Level;
use crate::source::Place;

const STOPPING: u8 = 1;
const CYCLE: u8 = 2;
const SHUFFLE: u8 = 4;
const ONCE: u8 = 8;

/// Each kind of sequence, as a symbol and as a word.
const SEQUENCE_MARKS: [(&str, &str, u8); 4] = [
    ("$", "stopping", STOPPING),
    ("&", "cycle", CYCLE),
    ("~", "shuffle", SHUFFLE),
    ("!", "once", ONCE),
];

impl Parser<'_> {
    /// Leaves the cursor where it was if there are none.
    pub fn sequence_marks(&mut self) -> Option<u8> {
        let mut marks = 0;
        while let Some((.., mark)) = SEQUENCE_MARKS.iter().find(|(symbol, ..)| self.eat(symbol)) {
            marks |= mark;
        }
        if marks != 0 {
            return Some(marks);
        }
        self.attempt(|parser| {
            while let Some((.., mark)) = SEQUENCE_MARKS.iter().find(|m| parser.keyword(m.1)) {
                marks |= mark;
                parser.spaces();
            }
            (marks != 0 && parser.eat(":")).then_some(marks)
        })
    }

    pub fn marked_sequence(&mut self, marks: u8) -> Option<PartKind> {
        if (marks & !SHUFFLE).count_ones() > 1 || marks == SHUFFLE | CYCLE {
            self.error(
                "These kinds of sequence don't go together. Only `shuffle once` and \
                     `shuffle stopping` do.",
            );
        }
        let elements = self.needed("the alternatives of a sequence", Self::elements)?;
        Some(sequence(marks, elements))
    }

    pub fn unmarked_sequence(&mut self) -> Option<PartKind> {
        let elements = self.elements().filter(|elements| elements.len() > 1)?;
        Some(sequence(STOPPING, elements))
    }

    fn elements(&mut self) -> Option<Vec<(Vec<Part>, Place)>> {
        if self.newline() {
            return self.dashed(Self::element_on_own_line);
        }
        let mut elements = Vec::new();
        loop {
            let place = self.place();
            elements.push((self.content().unwrap_or_default(), place));
            if !self.eat("|") {
                return (elements.len() > 1 || !elements[0].0.is_empty()).then_some(elements);
            }
        }
    }

    fn element_on_own_line(&mut self) -> (Vec<Part>, Place) {
        let place = self.place();
        let line_end = self.part(PartKind::LineEnd { began: place.line });
        let mut content = self.statements(Level::Block).0;
        if !content.is_empty() {
            content.insert(0, line_end);
        }
        (content, place)
    }
}

fn sequence(marks: u8, elements: Vec<(Vec<Part>, Place)>) -> PartKind {
    PartKind::Sequence(Sequence {
        is_shuffled: marks & SHUFFLE != 0,
        ending: match marks & !SHUFFLE {
            STOPPING => Ending::RepeatLast,
            ONCE => Ending::ShowNothing,
            _ => Ending::StartOver,
        },
        elements,
    })
}
