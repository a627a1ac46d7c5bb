//! The instructions, and the one table of what each takes, gives and does.

use super::{Binary, FrameKind, MarkId, Program, Slot, TempId, Unary, Value};

/// An index into [`Program::ops`].
pub type Pc = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Push(Value),
    Pop,
    Duplicate,
    Unary(Unary),
    Binary(Binary),

    Load(Slot),
    Store(Slot),
    /// Reads a temp, or what it refers to. An undeclared one warns and gives 0.
    LoadTemp(TempId),
    /// Writes a declared temp, or what it refers to.
    StoreTemp(TempId),
    DeclareTemp(TempId),
    /// Pushes a reference to one of [`Program::shared_temps`].
    ReferTemp(u16),
    /// Adds one to a counter.
    Count(Slot),
    /// Adds one to each of [`Program::ages`] that isn't -1, which means "never".
    NextTurn,
    /// Pops a target and pushes how often it was visited.
    VisitsOf,
    /// Pops a target and pushes how many turns ago it was visited.
    AgeOf,
    /// Pushes how many choices this turn has offered so far.
    CountOffers,

    Jump(Pc),
    /// Pops a condition.
    JumpIf(Pc),
    /// Pops a target.
    JumpToValue,
    Call(FrameKind, Pc),
    /// Pops a target.
    CallValue(FrameKind),
    /// Leaves a function, with its result on the stack.
    Return,
    /// Pops a target to go on to, or nothing to go back to the caller, and leaves a tunnel.
    LeaveTunnel,
    /// Goes on as a thread. When that is done, flow resumes at the given place.
    Thread(Pc),
    /// Pops a condition and, if it holds, offers one of [`Program::offers`].
    Offer(u32),
    /// Ends this thread, or the turn.
    Done,
    /// Ends the story, dropping any choices on offer.
    End,
    /// The content ends here: like `Done`, but a fault when there is nothing to go on with.
    RunOut,
    /// Fails with one of [`Program::texts`] as the message, where `{value}` is the top of the stack.
    Fail(u32),
    /// Pops a condition, which matters only to whoever is watching.
    Check,

    /// Pops the greatest and the least number, and draws one.
    Random,
    /// Draws a float that is at least 0 and less than 1.
    DrawFraction,
    /// Pops so many conditions, and draws the index of one that holds. Gives -1 if none does.
    Pick(u32),
    /// Pops a list and draws one item.
    DrawItem,
    /// Draws one of so many branches. The slots from this one on hold a bit for each that
    /// this round has used.
    Shuffle(Slot, u32),
    /// Pushes whether the game goes on past choices of which none can be taken.
    AskSkip,
    /// The game's turn: goes to the entry that it picks. Flow comes here first, and whenever the
    /// story has stopped.
    Enter,
    /// Pops the arguments of one of [`Program::externals`] and pushes its result.
    External(u32),

    /// Reaches a line.
    Show(MarkId),
    /// Reaches a section.
    Reach(MarkId),
    /// Writes one of [`Program::texts`].
    Text(u32),
    /// Pops a value and writes it.
    Print,
    Newline,
    /// What is written up to `Newline` is a command to the game.
    Command,
    Glue,
    BeginTag,
    EndTag,
    /// What is written up to `EndString` is pushed as text instead.
    BeginString,
    EndString,
    /// What is written up to `EndLabel` belongs to the next `Offer` instead.
    BeginLabel,
    EndLabel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Plain,
    Draws,
    /// Text that the player may see.
    Writes,
    /// The next instruction doesn't run after it.
    Leaves,
    /// It can fail, although it pops nothing.
    Fails {
        goes_on: bool,
    },
}

impl Op {
    /// What it pops, what it pushes, and what else it does.
    #[inline]
    fn effect(self) -> (usize, usize, Effect) {
        use Effect::{Draws, Fails, Leaves, Plain, Writes};
        match self {
            Self::Push(_) | Self::Load(_) | Self::LoadTemp(_) | Self::CountOffers => (0, 1, Plain),
            Self::AskSkip | Self::External(_) | Self::EndString => (0, 1, Plain),
            Self::Pop | Self::Store(_) | Self::StoreTemp(_) | Self::DeclareTemp(_) => (1, 0, Plain),
            Self::JumpIf(_) | Self::CallValue(_) | Self::Offer(_) | Self::Check => (1, 0, Plain),
            Self::Unary(_) | Self::VisitsOf | Self::AgeOf => (1, 1, Plain),
            Self::Duplicate => (1, 2, Plain),
            Self::Binary(_) => (2, 1, Plain),
            Self::Count(_) | Self::NextTurn | Self::Call(..) | Self::Thread(_) => (0, 0, Plain),
            Self::Show(_) | Self::Reach(_) | Self::Command | Self::BeginString => (0, 0, Plain),
            Self::BeginTag | Self::EndTag | Self::BeginLabel | Self::EndLabel => (0, 0, Plain),
            Self::ReferTemp(_) => (0, 1, Fails { goes_on: true }),
            Self::Return | Self::RunOut | Self::Fail(_) => (0, 0, Fails { goes_on: false }),
            Self::Jump(_) | Self::Done | Self::End | Self::Enter => (0, 0, Leaves),
            Self::JumpToValue | Self::LeaveTunnel => (1, 0, Leaves),
            Self::DrawFraction | Self::Shuffle(..) => (0, 1, Draws),
            Self::DrawItem => (1, 1, Draws),
            Self::Random => (2, 1, Draws),
            Self::Pick(members) => (members as usize, 1, Draws),
            Self::Text(_) | Self::Newline | Self::Glue => (0, 0, Writes),
            Self::Print => (1, 0, Writes),
        }
    }

    /// How many values it pops, and how many of its own it pushes.
    #[inline]
    pub fn stack_effect(self, program: &Program) -> (usize, usize) {
        let (pops, pushes, _) = self.effect();
        match self {
            Self::External(id) => (program.externals[id as usize].arguments as usize, pushes),
            _ => (pops, pushes),
        }
    }

    /// Whether any state can make it fail.
    pub fn can_fail(self, program: &Program) -> bool {
        self.stack_effect(program).0 > 0 && self != Self::Print
            || matches!(self.effect().2, Effect::Fails { .. })
            || matches!(self, Self::LoadTemp(_)) && !program.shared_temps.is_empty()
    }

    /// Whether the next instruction can run after it, at once or when a call has returned.
    pub fn goes_on(self) -> bool {
        !matches!(
            self.effect().2,
            Effect::Leaves | Effect::Fails { goes_on: false }
        )
    }

    /// The place in the program that it names.
    pub fn address_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Self::Jump(pc) | Self::JumpIf(pc) | Self::Call(_, pc) | Self::Thread(pc) => Some(pc),
            _ => None,
        }
    }

    pub fn is_draw(self) -> bool {
        self.effect().2 == Effect::Draws
    }

    pub fn is_output(self) -> bool {
        self.effect().2 == Effect::Writes
    }
}

// Patterns for families of instructions. A match that lists these has no catch-all arm, so a new
// instruction doesn't compile until it has joined a family or each analysis handles it.

/// They only work on the stack.
macro_rules! stack_ops {
    () => {
        Op::Push(_) | Op::Pop | Op::Duplicate | Op::Unary(_) | Op::Binary(_)
    };
}

/// They read or write variables and counters.
macro_rules! variable_ops {
    () => {
        Op::Load(_)
            | Op::Store(_)
            | Op::LoadTemp(_)
            | Op::StoreTemp(_)
            | Op::DeclareTemp(_)
            | Op::ReferTemp(_)
            | Op::Count(_)
            | Op::NextTurn
            | Op::VisitsOf
            | Op::AgeOf
            | Op::CountOffers
    };
}

macro_rules! draw_ops {
    () => {
        Op::Random | Op::DrawFraction | Op::Pick(_) | Op::DrawItem | Op::Shuffle(..)
    };
}

/// They make up lines, tags, labels and strings.
macro_rules! text_ops {
    () => {
        Op::Show(_)
            | Op::Reach(_)
            | Op::Text(_)
            | Op::Print
            | Op::Newline
            | Op::Command
            | Op::Glue
            | Op::BeginTag
            | Op::EndTag
            | Op::BeginString
            | Op::EndString
            | Op::BeginLabel
            | Op::EndLabel
    };
}

pub(crate) use {draw_ops, stack_ops, text_ops, variable_ops};
