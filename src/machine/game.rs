//! What the game around a story may do to it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Pc, SectionId, Slot, Value};

#[derive(Clone, Debug, Default)]
pub struct Game {
    pub jumps: Vec<Jump>,
    /// The story's functions that it calls, whenever it has control.
    pub calls: Vec<Jump>,
    /// The variables that it may set after any line.
    pub variables: BTreeMap<Slot, Domain>,
    /// Those of them for which nobody has said what the values are, or when they come.
    pub guessed: BTreeSet<Slot>,
    /// The variables that a fresh story takes over.
    pub carried: BTreeSet<Slot>,
    /// What its functions return, by index into the program's externals. Others may return anything.
    pub results: BTreeMap<u32, Domain>,
    /// The externals whose fallbacks were dropped, since it binds them.
    pub overridden: BTreeSet<u32>,
    /// The top of the story, if the game never runs it.
    pub skipped_top: Option<Pc>,
    /// It may leave one flow waiting while it plays another.
    pub has_flows: bool,
    /// What it can do while the story stands still. The driver fills this in, and the next.
    pub entries: Vec<Entry>,
    /// The routine in which it calls the story's functions, if none of them changes anything.
    pub harmless_calls: Option<Pc>,
    /// The externals by which the driver asks what the game does.
    pub decisions: BTreeMap<u32, Decision>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Jump {
    pub section: SectionId,
    pub ground: Ground,
    /// Without one, it happens at the start and whenever the story has stopped.
    pub trigger: Option<Trigger>,
    pub is_once: bool,
    pub is_fresh: bool,
    pub arguments: Vec<Domain>,
    /// One of these is set just before, if there are any.
    pub settings: Vec<Vec<(Slot, Value)>>,
}

/// Why the game is taken to do something. Surer comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    Configured,
    /// Its code hands the name to the runtime.
    Traced,
    /// It holds the name, or makes names that can't be worked out.
    Assumed,
    /// Nothing is known of the game.
    Guessed,
}

/// When the game breaks into the story. Each part that is given must hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub from: Option<BTreeSet<SectionId>>,
    pub tag: Option<String>,
}

/// One answer to [`Op::Enter`](super::Op::Enter).
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub pc: Pc,
    pub action: Action,
    /// Once this holds, it is no answer any more.
    pub spent: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// An index into [`Game::jumps`].
    Jump(usize),
    /// An index into [`Game::calls`].
    Call(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Whether to do this.
    Act(Action, Moment),
    /// The next argument of what it has just decided to do.
    Argument,
    /// Which of the settings of this jump to make.
    Setting(usize),
}

/// When the game has control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// It has been handed a line, and the turn goes on.
    Line,
    /// Choices are on offer. The code for this stands at the start of each.
    Choices,
    Stop,
}

/// The values that the game may supply.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Never empty.
    OneOf(Vec<Value>),
    Ints(i32, i32),
    Floats(f32, f32),
    Anything,
}

impl Jump {
    pub fn to(section: SectionId, ground: Ground) -> Self {
        Self {
            section,
            ground,
            trigger: None,
            is_once: false,
            is_fresh: false,
            arguments: Vec::new(),
            settings: Vec::new(),
        }
    }

    pub fn is_guess(&self) -> bool {
        self.ground >= Ground::Assumed
    }
}

impl Game {
    pub fn spec(&self, action: Action) -> &Jump {
        match action {
            Action::Jump(index) => &self.jumps[index],
            Action::Call(index) => &self.calls[index],
        }
    }

    /// Its jumps, and then its calls.
    pub fn specs(&self) -> impl Iterator<Item = &Jump> {
        self.jumps.iter().chain(&self.calls)
    }

    /// Whether it may change a slot.
    pub fn writes(&self, slot: Slot) -> bool {
        let sets = |jump: &Jump| jump.settings.iter().flatten().any(|set| set.0 == slot);
        self.variables.contains_key(&slot) || self.jumps.iter().any(|it| it.is_fresh || sets(it))
    }
}
