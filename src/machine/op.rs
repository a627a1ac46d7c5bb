//! The instructions.

use super::game::Moment;
use super::ids::Pc;
use super::{Binary, FrameKind, MarkId, Slot, TempId, Unary, Value};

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
    /// Pushes whether the game gets control at the line end, or the end of flow, that comes next.
    HasControl(Moment),
    /// The game drops the calls, threads and choices, and goes on here.
    Interrupt(Pc),
    /// A jump that the game makes. It can set variables here, and no loop through it is the story's.
    Regain(Pc),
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

pub(crate) use draw_ops;
pub(crate) use stack_ops;
pub(crate) use text_ops;
pub(crate) use variable_ops;
