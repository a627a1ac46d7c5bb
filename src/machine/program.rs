//! A story as one array of instructions, with every path, variable and counter an index.

use super::ids::{MarkId, SectionId, TempId};
use super::{Closings, Construct, Game, Heap, Op, Origin, Pc, Role, Slot, Type, Value, Variable};
use crate::source::{Place, SectionKind};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub ops: Vec<Op>,
    /// One for each instruction.
    pub origins: Vec<Origin>,
    /// The top of the story, if it has one.
    pub start: Option<Pc>,
    /// The game's code, which follows all of the story's.
    pub driver: Pc,
    pub texts: Vec<Box<str>>,
    /// Holds the constants. Each machine starts from a copy.
    pub heap: Heap,
    pub slots: Vec<SlotInfo>,
    /// The slots that count turns.
    pub ages: Vec<Slot>,
    /// The slots that can hold an empty list, if the story can tell its origins.
    pub list_holders: Vec<Slot>,
    /// Where proofs keep the lists whose origins some empty list has taken on.
    pub given_origins: Option<Slot>,
    pub temp_names: Vec<String>,
    /// The temps that are passed by reference, each with a slot that proofs keep its values in.
    pub shared_temps: Vec<(TempId, Slot)>,
    pub targets: Vec<Target>,

    pub offers: Vec<Offer>,
    pub externals: Vec<External>,
    pub marks: Vec<Mark>,
    pub sections: Vec<Section>,
    pub closings: Closings,
    /// The story seeds its draws, which the machine takes as independent all the same.
    pub is_seeded: bool,
    /// Every number in the language is a float, so whole numbers from outside become floats.
    pub has_only_floats: bool,
    /// A variable only ever holds the type that it starts with.
    pub has_fixed_types: bool,
    /// Set for a language whose lines aren't glued or tidied.
    pub verbatim: Option<Verbatim>,
    pub game: Game,
    /// The save that play begins at, if it does.
    pub resumption: Option<super::Resumption>,
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    /// A variable's name, or the path of what is counted.
    pub name: String,
    pub kind: SlotKind,
    pub initial: Value,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// A variable that the writer declared.
    Variable,
    Visits,
    /// Turns since a visit, or since the start.
    Age,
    /// How far a sequence has come.
    Sequence,
    /// Which branches a shuffle has used.
    Shuffle,
    /// Whether something that runs only once has run.
    Once,
    /// How a tunnel was left, where leaving it can also leave its callers.
    Exit,
    /// Where proofs keep the values of a temp that is passed by reference.
    Summary,
    /// What the game remembers, even across fresh stories.
    Game,
    /// Bookkeeping that has no name in the story.
    Hidden,
}

/// A place whose address the story takes.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub pc: Pc,
    pub visits: Option<Slot>,
    pub age: Option<Slot>,
}

#[derive(Clone, Debug)]
pub struct Offer {
    /// Where flow goes when it is taken.
    pub pc: Pc,
    /// Never shown, and taken by itself when nothing else is on offer.
    pub is_fallback: bool,
    /// The lines that are reached by offering it.
    pub lines: Vec<MarkId>,
    /// For a once-only choice, the count of visits that its condition ends by testing.
    pub once: Option<Slot>,
}

#[derive(Clone, Debug)]
pub struct External {
    pub name: String,
    pub arguments: u32,
    pub fallback: Option<Pc>,
    /// What it gives when it has no fallback and nobody supplies a result.
    pub stub: Value,
    /// The type of its result, where the language fixes one.
    pub returns: Option<Type>,
}

/// A line or a section, which a playthrough can reach.
#[derive(Clone, Debug)]
pub struct Mark {
    pub is_line: bool,
    pub place: Option<Place>,
    pub section: Option<SectionId>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    pub parameters: usize,
    /// The knot of a stitch.
    pub parent: Option<SectionId>,
    pub place: Option<Place>,
    pub mark: MarkId,
    /// Where flow goes when the game jumps here.
    pub entry: Pc,
}

impl Section {
    pub fn can_be_entered(&self) -> bool {
        self.kind != SectionKind::Function && self.parameters == 0
    }
}

impl Program {
    /// That of the choice which the instruction offers, if it offers one.
    #[inline]
    pub fn role(&self, pc: Pc) -> Role {
        match self.op(pc) {
            Op::Offer(id) => self.closings.roles[id as usize],
            _ => Role::Plain,
        }
    }

    pub fn place(&self, pc: Pc) -> Option<Place> {
        self.origins[pc as usize].place
    }

    pub fn owner(&self, pc: Pc) -> Option<SectionId> {
        self.origins[pc as usize].section
    }

    pub fn construct(&self, pc: Pc) -> Construct {
        self.origins[pc as usize].construct
    }

    pub fn add_slot(
        &mut self,
        name: &str,
        kind: SlotKind,
        initial: Value,
        place: Option<Place>,
    ) -> Slot {
        self.slots.push(SlotInfo {
            name: name.to_owned(),
            kind,
            initial,
            place,
        });
        self.slots.len() as Slot - 1
    }

    /// How many instructions the story has, without the game's.
    pub fn size(&self) -> u64 {
        self.driver.into()
    }

    pub fn op(&self, pc: Pc) -> Op {
        self.ops[pc as usize]
    }

    pub fn numbered_ops(&self) -> impl Iterator<Item = (Pc, Op)> + '_ {
        (0..).zip(self.ops.iter().copied())
    }

    pub fn section_at(&self, pc: Pc) -> Option<&Section> {
        self.owner(pc).map(|id| &self.sections[id as usize])
    }

    pub fn is_in_function(&self, pc: Pc) -> bool {
        (self.section_at(pc)).is_some_and(|section| section.kind == SectionKind::Function)
    }

    /// The knot of a stitch, or else the section itself.
    pub fn knot_of(&self, section: SectionId) -> SectionId {
        self.sections[section as usize].parent.unwrap_or(section)
    }

    pub fn find_section(&self, name: &str) -> Option<SectionId> {
        let position = self
            .sections
            .iter()
            .position(|section| section.name == name);
        position.map(|index| index as SectionId)
    }

    /// The variables that the writer declared.
    pub fn variables(&self) -> impl Iterator<Item = (Slot, &SlotInfo)> {
        (0..)
            .zip(&self.slots)
            .filter(|(_, info)| info.kind == SlotKind::Variable)
    }

    pub fn find_variable(&self, name: &str) -> Option<Slot> {
        self.variables()
            .find_map(|(slot, info)| (info.name == name).then_some(slot))
    }

    /// The only type that the game may give to a variable.
    pub fn fixed_type(&self, slot: Slot) -> Option<Type> {
        self.has_fixed_types
            .then(|| self.slots[slot as usize].initial.kind())
    }

    /// A value from the game, as the story gets it.
    pub fn adopt(&self, value: Value) -> Value {
        match value {
            Value::Int(number) if self.has_only_floats => Value::float(number as f32),
            _ => value,
        }
    }

    /// Numbers slots and temps in one range, with the temps last.
    pub fn number_of(&self, variable: Variable) -> u32 {
        match variable {
            Variable::Slot(slot) => slot,
            Variable::Temp(temp, _) => self.slots.len() as u32 + temp,
        }
    }

    /// The choice that the instruction at `pc` offers.
    pub fn offer_at(&self, pc: Pc) -> &Offer {
        match self.op(pc) {
            Op::Offer(id) => &self.offers[id as usize],
            other => unreachable!("{other:?} offers no choice"),
        }
    }

    /// The name of the variable that the instruction before `pc` reads.
    pub fn operand_name(&self, pc: Pc) -> Option<&str> {
        match self.op(pc.checked_sub(1)?) {
            Op::Load(slot) => Some(&self.slots[slot as usize].name),
            Op::LoadTemp(temp) => Some(&self.temp_names[temp as usize]),
            _ => None,
        }
    }
}

/// Puts values into a text.
pub type Formatter = fn(&str, &[Value], &Heap) -> String;

/// A line, label or command is written as one `Text`, a `Print` for each value from the last to
/// the first, and its tags.
#[derive(Clone, Copy, Debug)]
pub struct Verbatim {
    pub line: Formatter,
    pub command: Formatter,
}
