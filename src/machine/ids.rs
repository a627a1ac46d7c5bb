//! The numbers by which the parts of a program are known.

pub type MarkId = u32;

pub type SectionId = u32;

pub type TempId = u32;

/// An index into [`Program::ops`].
pub type Pc = u32;

pub type Slot = u32;

/// An index into [`Heap::natives`].
pub type NativeId = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameKind {
    Story,
    Tunnel,
    Function,
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Slot(Slot),
    /// A temp, and the depth of its frame.
    Temp(TempId, u32),
}
