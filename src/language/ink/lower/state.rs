//! What lowering keeps track of.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::index::{Id, Index, Position};
use super::names::Names;
use super::watches::Spot;
use crate::machine::{Builder, Label, MarkId, Pc, SectionId, Slot};
use crate::source::Place;

pub struct Lowering<'s> {
    pub index: &'s Index<'s>,
    pub names: Names<'s>,
    pub out: Builder,
    pub sections: FxHashMap<Id, SectionId>,
    pub labels: FxHashMap<(Position, Instance), Label>,
    pub targets: FxHashMap<Id, u32>,
    pub externals: FxHashMap<(&'s str, u32), u32>,
    pub detours: Vec<Detour>,
    /// Which copy of a choice's shared text is being written.
    pub instance: Instance,
    /// The lines of the label of the next choice.
    pub label_lines: Vec<MarkId>,
    pub in_label: bool,
    pub in_logic: bool,
    /// Where the content would be said to run out if it ended now.
    pub dry_place: Option<Place>,
    pub after_choice: bool,
    /// The top of the stack has been copied since the last branch.
    pub has_copy: bool,
    /// The watched spots, each with the instructions that mark it.
    pub spots: FxHashMap<Spot, Vec<Pc>>,
    /// The choice whose label this container is a branch of. Those are written after their offer.
    pub(super) branch_of: Option<usize>,
    pub(super) waiting: VecDeque<(Id, Instance, Option<usize>)>,
    pub(super) sequences: FxHashMap<(Id, bool), Slot>,
    /// Each sequence with its slot, and each shuffle with its branches too.
    pub(super) steppers: Vec<(Id, Slot, Option<u32>)>,
    /// The mark of the line in progress, in a story without a source map.
    pub(super) unmapped_line: Option<MarkId>,
    pub literal_depth: usize,
    /// The function that deals every shuffle anew, once something calls it.
    pub redeal: Option<Label>,
    /// The slots of the branches that shuffles have used.
    pub(super) dealt: Vec<Slot>,
}

/// The text before a choice's brackets runs twice, as the label and once the choice is taken.
/// Writing it out both times spares the analyses a false way back from the choice to its offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance {
    /// The shared text, and the divert that this copy stands for.
    pub(super) copy: Option<(Id, Position)>,
    pub is_label: bool,
}

/// Instructions out of line that count visits and then jump.
pub struct Detour {
    pub(super) label: Label,
    pub(super) place: Option<Place>,
    pub(super) section: Option<SectionId>,
    pub(super) instance: Instance,
    pub(super) takes_turn: bool,
    pub(super) journey: Journey,
}

#[derive(Clone, Copy)]
pub enum Journey {
    /// From an item of this container, or from outside the story.
    From(Option<Id>, Position),
    /// To a stored target. The official runtime counts that container, and none around it.
    Stored(Id),
}
