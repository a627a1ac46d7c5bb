//! Settles what a turn wrote into the lines and choices that a player sees.
//!
//! Glue can still remove a line end until more text or a tag follows it, so a line is cut only
//! then, and what came after the line end is read again as the start of the next line.

mod draft;
mod piece;
mod progress;
mod verbatim;

use draft::{Draft, Tail};
pub use progress::{LineEnd, LineProgress};

pub use self::piece::{Aside, Composed, Piece, Shown};
use super::{Heap, Program};

pub fn compose(pieces: &[Piece], program: &Program, heap: &Heap) -> Composed {
    if let Some(verbatim) = program.verbatim {
        return verbatim.compose(pieces, program, heap);
    }
    let (lines, choices) = compose_with_glue(pieces, program, heap);
    Composed {
        lines,
        choices,
        ..Composed::default()
    }
}

/// The lines and the visible choices of one turn.
fn compose_with_glue(pieces: &[Piece], program: &Program, heap: &Heap) -> (Vec<Shown>, Vec<Shown>) {
    let (mut lines, mut choices) = (Vec::new(), Vec::new());
    let mut draft = Draft::default();
    let mut cut: Option<Cut> = None;
    let mut next = 0;
    loop {
        let piece = pieces.get(next);
        next += 1;
        choices.extend(piece.and_then(|&piece| draft.add(piece, program, heap)));
        let writes_nothing = matches!(piece, Some(Piece::Line(_) | Piece::Offer(_)));
        if writes_nothing || piece.is_some() && draft.in_string() {
            continue;
        }
        let now = cut
            .as_ref()
            .map(|cut| draft.since(&cut.tail))
            .unwrap_or_default();
        cut.take_if(|cut| !cut.still_ends(&now));
        let is_final = |cut: &mut Cut| match piece {
            Some(_) => now.tags.len() > cut.end.tags.len() || now.text.len() > cut.end.text.len(),
            None => !draft.ends_in_newline(),
        };
        if let Some(cut) = cut.take_if(is_final) {
            lines.push(draft.line_up_to(&cut.tail));
            choices.truncate(cut.choices);
            (draft, next) = (cut.rest, cut.next);
        } else if piece.is_none() {
            lines.push(draft.line());
            return (lines, choices);
        } else if cut.is_none() && draft.ends_in_newline() {
            let tail = draft.tail();
            cut = Some(Cut {
                end: tail.shown(),
                tail,
                rest: draft.next_line(),
                next,
                choices: choices.len(),
            });
        }
    }
}

/// Where a line will be cut, unless glue follows.
struct Cut<'a> {
    tail: Tail<'a>,
    /// What the tail showed.
    end: Shown,
    rest: Draft<'a>,
    next: usize,
    choices: usize,
}

impl Cut<'_> {
    /// Whether its line end is still there.
    fn still_ends(&self, now: &Shown) -> bool {
        let last = self.end.text.len().checked_sub(1);
        last.is_some_and(|last| now.text.as_bytes().get(last) == Some(&b'\n'))
    }
}

/// The text of a string, from its `BeginString` on.
pub fn compose_string(pieces: &[Piece], program: &Program, heap: &Heap) -> String {
    let mut draft = Draft::default();
    for &piece in pieces {
        draft.add(piece, program, heap);
    }
    draft.take_string()
}
