//! Writes a program with labels in place of addresses.

use rustc_hash::FxHashMap;

use super::{
    Construct, Mark, MarkId, Offer, Op, Origin, Pc, Program, SectionId, Slot, SlotKind, Value,
};
use crate::source::Place;

/// Stands for an address in instructions and tables until [`Builder::finish`].
pub type Label = Pc;

#[derive(Default)]
pub struct Builder {
    pub program: Program,
    /// Where the instructions that follow come from.
    pub place: Option<Place>,
    pub section: Option<SectionId>,
    pub construct: Construct,
    addresses: Vec<Option<Pc>>,
    lines: FxHashMap<Place, MarkId>,
}

impl Builder {
    pub fn emit(&mut self, op: Op) {
        self.program.ops.push(op);
        self.program.origins.push(Origin {
            place: self.place,
            section: self.section,
            construct: self.construct,
        });
    }

    pub fn emit_all(&mut self, ops: impl IntoIterator<Item = Op>) {
        ops.into_iter().for_each(|op| self.emit(op));
    }

    pub fn emit_as(&mut self, construct: Construct, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.construct, construct);
        write(self);
        self.construct = outer;
    }

    pub fn emit_text(&mut self, text: &str) {
        let id = self.add_text(text);
        self.emit(Op::Text(id));
    }

    pub fn emit_failure(&mut self, message: &str) {
        let id = self.add_text(message);
        self.emit(Op::Fail(id));
    }

    /// The offer's condition is on the stack.
    pub fn emit_offer(&mut self, offer: Offer) {
        self.emit(Op::Offer(self.program.offers.len() as u32));
        self.program.offers.push(offer);
    }

    fn add_text(&mut self, text: &str) -> u32 {
        self.program.texts.push(text.into());
        self.program.texts.len() as u32 - 1
    }

    pub fn label(&mut self) -> Label {
        self.addresses.push(None);
        self.addresses.len() as Label - 1
    }

    pub fn bind(&mut self, label: Label) {
        self.addresses[label as usize] = Some(self.program.ops.len() as Pc);
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn add_slot(&mut self, name: &str, kind: SlotKind, initial: Value) -> Slot {
        self.program.add_slot(name, kind, initial, self.place)
    }

    pub fn add_mark(&mut self, is_line: bool) -> MarkId {
        self.program.marks.push(Mark {
            is_line,
            place: self.place.map(Place::whole_line),
            section: self.section,
        });
        self.program.marks.len() as MarkId - 1
    }

    /// The mark of the current line. Without a source map, each call makes a new one.
    pub fn line(&mut self) -> MarkId {
        let known = self.place.and_then(|place| self.lines.get(&place).copied());
        known.unwrap_or_else(|| {
            let mark = self.add_mark(true);
            self.lines.extend(self.place.map(|place| (place, mark)));
            mark
        })
    }

    /// Replaces each label by its address. One that was never bound leads to a fault.
    pub fn finish(mut self) -> Program {
        (self.place, self.section, self.construct) = Default::default();
        let nowhere = self.program.ops.len() as Pc;
        self.emit_failure("the story diverts to a place that doesn't exist");
        self.program.driver = self.program.ops.len() as Pc;
        self.emit(Op::Enter);
        let addresses = &self.addresses;
        let program = &mut self.program;
        let labels = (program.ops.iter_mut().filter_map(Op::address_mut))
            .chain(&mut program.start)
            .chain(program.targets.iter_mut().map(|target| &mut target.pc))
            .chain(program.offers.iter_mut().map(|offer| &mut offer.pc))
            .chain(program.externals.iter_mut().flat_map(|e| &mut e.fallback))
            .chain(
                program
                    .sections
                    .iter_mut()
                    .map(|section| &mut section.entry),
            );
        for label in labels {
            *label = addresses[*label as usize].unwrap_or(nowhere);
        }
        self.program.closings = super::Closings::of(&self.program);
        self.program
    }
}
