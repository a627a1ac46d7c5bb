//! The flat program, its values and state, and one turn of play. Knows no story syntax.
//!
//! Chance and the game are inputs like choices, so the machine is deterministic and holds no seed.

mod arithmetic;
mod builder;
mod buried;
mod cfg;
mod closing;
mod control;
mod debug;
mod driver;
mod effect;
mod events;
mod fault;
mod fault_message;
mod game;
mod heap;
mod ids;
mod interpreter;
mod limits;
mod list;
mod role;

mod op;
mod operator;
pub mod play;
mod portable;
mod print;
mod program;
mod replay;
mod resumption;
mod runaway;
mod slots;
pub mod tag;
mod text;
mod value;

pub use arithmetic::truth;
pub use builder::{Builder, Label};
pub use cfg::{Cfg, Edge, Link, components, target_named_at};
pub use control::{CallStack, Control, Parked};
pub use debug::{Construct, Origin};
pub use events::Events;
pub use fault::{Fault, FaultKind, Limit};
pub use game::{Action, Decision, Domain, Entry, Game, Ground, Jump, Moment, Trigger};
pub use heap::{Demand, Heap, Native};
pub use ids::{FrameKind, MarkId, NativeId, Pc, SectionId, Slot, TempId, Variable};
pub use interpreter::{Ask, Event, Machine, Observer, Quiet, Saved, Stop};
pub use limits::MAX_TURN_STEPS;
pub use list::{Catalog, Identity, ItemId, ItemOrder, List};
pub use op::Op;
pub(crate) use op::{draw_ops, stack_ops, text_ops, variable_ops};
pub use operator::{Binary, Unary};
pub use portable::Portable;
pub use program::{External, Mark, Offer, Program, Section, SlotKind, Target, Verbatim};
pub use replay::Script;
pub use resumption::Resumption;
pub use role::{Closings, Role};
pub use runaway::Runaway;
pub use slots::{Merges, Slots, Snapshot};
pub use text::{Aside, Composed, LineEnd, LineProgress, Piece, Shown, compose};
pub use value::{ListId, Type, Value, print_float, print_float_to};
