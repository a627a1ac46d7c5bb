//! The one table of what each instruction takes, gives and does.

use super::Program;
use super::ids::Pc;
use super::op::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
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
            Self::HasControl(_) => (0, 1, Plain),
            Self::Interrupt(_) | Self::Regain(_) => (0, 0, Leaves),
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
            Self::Interrupt(pc) | Self::Regain(pc) => Some(pc),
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
