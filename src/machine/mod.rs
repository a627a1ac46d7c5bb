//! The flat program, its values and state, and one turn of play. Knows no story syntax.
//!
//! Chance and the game are inputs like choices, so the machine is deterministic and holds no seed.

mod builder;
mod cfg;
mod closing;
mod control;
mod debug;
mod events;
mod fault;
mod game;
mod heap;
mod interpreter;
mod list;
mod native;
mod op;
mod operator;
pub mod play;
mod program;
mod replay;
mod runaway;
mod slots;
mod text;
mod value;

pub use builder::{Builder, Label};
pub use cfg::{Cfg, Edge, Link, components, target_named_at};
pub use closing::{Closings, Role};
pub use control::{CallStack, Control, FrameKind, Parked};
pub use debug::{Construct, Origin};
pub use events::Events;
pub use fault::{Fault, FaultKind, Limit};
pub use game::{Domain, Entry, Game};
pub use heap::Heap;
pub use interpreter::{Ask, Event, Machine, Observer, Quiet, Saved, Stop, Variable};
pub use list::{Catalog, Identity, ItemId, ItemOrder, List};
pub use native::{Demand, Native, NativeId};
pub use op::{Op, Pc};
pub(crate) use op::{draw_ops, stack_ops, text_ops, variable_ops};
pub use operator::{Binary, Unary, truth};
pub use program::{
    External, Mark, MarkId, Offer, Program, Section, SectionId, SlotKind, Target, TempId,
};
pub use replay::Script;
pub use runaway::{MAX_TURN_STEPS, Runaway};
pub use slots::{Merges, Slot, Slots, Snapshot};
pub use text::{Aside, Composed, LineEnd, LineProgress, Piece, Shown, Verbatim, compose};
pub use value::{ListId, Type, Value, print_float, print_float_to};
