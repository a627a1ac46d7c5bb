//! The instructions, and the one table of how each uses the stack.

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

impl Op {
    /// How many values it pops, and how many of its own it pushes.
    pub fn stack_effect(self, program: &Program) -> (usize, usize) {
        match self {
            Self::Push(_)
            | Self::Load(_)
            | Self::LoadTemp(_)
            | Self::ReferTemp(_)
            | Self::CountOffers
            | Self::DrawFraction
            | Self::AskSkip
            | Self::Shuffle(..)
            | Self::EndString => (0, 1),
            Self::Pop
            | Self::Store(_)
            | Self::StoreTemp(_)
            | Self::DeclareTemp(_)
            | Self::JumpIf(_)
            | Self::JumpToValue
            | Self::CallValue(_)
            | Self::LeaveTunnel
            | Self::Offer(_)
            | Self::Check
            | Self::Print => (1, 0),
            Self::Unary(_) | Self::VisitsOf | Self::AgeOf | Self::DrawItem => (1, 1),
            Self::Duplicate => (1, 2),
            Self::Binary(_) | Self::Random => (2, 1),
            Self::Pick(members) => (members as usize, 1),
            Self::External(id) => (program.externals[id as usize].arguments as usize, 1),
            _ => (0, 0),
        }
    }

    /// Whether any state can make it fail.
    pub fn can_fail(self, program: &Program) -> bool {
        self.stack_effect(program).0 > 0 && self != Self::Print
            || matches!(
                self,
                Self::ReferTemp(_) | Self::Return | Self::RunOut | Self::Fail(_)
            )
            || matches!(self, Self::LoadTemp(_)) && !program.shared_temps.is_empty()
    }

    /// Whether the next instruction can run after it, at once or when a call has returned.
    pub fn goes_on(self) -> bool {
        !matches!(
            self,
            Self::Jump(_)
                | Self::JumpToValue
                | Self::Return
                | Self::LeaveTunnel
                | Self::Done
                | Self::End
                | Self::RunOut
                | Self::Fail(_)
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
        matches!(
            self,
            Self::Random | Self::DrawFraction | Self::Pick(_) | Self::DrawItem | Self::Shuffle(..)
        )
    }

    pub fn is_output(self) -> bool {
        matches!(
            self,
            Self::Text(_) | Self::Print | Self::Newline | Self::Glue
        )
    }
}
