//! The story as a control-flow automaton: a graph whose edges assume and assign, with calls, threads,
//! references and computed diverts already resolved by the first analysis.
//!
//! Every playthrough is a path from the root on which each assumption holds and each expression has
//! one of the values noted with it. See Henzinger, Jhala, Majumdar and Sutre, "Lazy abstraction" (2002).

mod recorder;

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

pub use self::recorder::{Recorder, Tip};
use super::Operation;
use crate::machine::{Event, MarkId, Pc, Slot, TempId, Unary, Value, components};

pub type Node = u32;
pub type ActionId = u32;
pub type ExprId = u32;
pub type LocationId = u32;

/// The action that does nothing.
pub const NOTHING: ActionId = 0;

#[derive(Default)]
pub struct Automaton {
    pub node_count: u32,
    pub root: Node,
    pub edges: Vec<Edge>,
    pub actions: Vec<Action>,
    /// Operands come before what is made of them.
    pub exprs: Vec<Expr>,
    /// The slots come first, under their own numbers.
    pub locations: Vec<Location>,
    /// An event can only happen at one of its nodes. Sorted.
    pub events: Vec<(Event, Node)>,
    /// The nodes where the player decides which edge is taken.
    pub choosing: FixedBitSet,
    pub endings: Vec<Ending>,
    /// The instruction of each of the first nodes, which are where paths meet.
    pub points: Vec<Pc>,
    components: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub action: ActionId,
    /// What was shown just before the action.
    pub shown: Shown,
}

#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub last_line: Option<MarkId>,
    pub last_text: Option<MarkId>,
}

#[derive(Clone, Copy)]
pub struct Ending {
    pub node: Node,
    pub pc: Pc,
    /// Otherwise a choice to play again or to quit is on offer, and perhaps others.
    pub has_stopped: bool,
}

/// Something that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Slot(Slot),
    /// A temp at a depth of calls.
    Temp(TempId, u32, Holder),
    /// An index of the stack, where paths meet at this instruction.
    Stack(Pc, u32),
    /// An index of the stack, set aside at this instruction.
    Spill(Pc, u32),
    /// What this instruction drew, or got from the game.
    Drawn(Pc),
    /// How many choices are on offer.
    Offered,
}

/// A choice and a waiting thread each keep the temps as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Running,
    Offer,
    Thread(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub form: Form,
    /// All that it can be here.
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Nothing is known but its values.
    Known,
    Read(LocationId),
    /// A unary operator has `Void` as its second operand.
    Apply(Operation, ExprId, ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Nothing,
    Assume(ExprId, bool),
    /// All at once.
    Assign(Box<[(LocationId, ExprId)]>),
    /// The expression reads where the result goes.
    Draw(Pc, ExprId, Draw),
    /// The answer that the instruction got, where the path has only one.
    Answer(Pc, Value),
    /// The game may set its variables.
    GameSets,
    /// A turn begins with this choice or entry. Without one, the game takes over.
    Turn(Option<(Pc, Value)>),
    /// The game goes on with its own work, so no loop through here is the story's.
    Regain,
    /// Enters a function whose caller is put aside.
    Call,
    /// Goes back to such a caller. Only the slots and the choices keep their values.
    Return(Callee),
    /// Goes from that caller straight to where it is returned to, and forgets what the callee may write.
    Summary(Callee),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function,
    Tunnel,
    /// A thread, or a tunnel that is left for somewhere else. These have no summary.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Draw {
    /// Each of these numbers can come up.
    Between(ExprId, ExprId),
    /// Each item of this list can.
    Item(ExprId),
    /// One of this list's items, though perhaps not each: `LIST_MIN` or `LIST_MAX`, where values may tie.
    End(Unary, ExprId),
    /// Each of so many branches can, that this round has not used.
    Shuffle(Slot, u32),
    /// One of its values, though perhaps not each.
    Any,
}

impl Draw {
    pub fn operands(self) -> Vec<ExprId> {
        match self {
            Self::Between(low, high) => vec![low, high],
            Self::Item(list) | Self::End(_, list) => vec![list],
            Self::Shuffle(..) | Self::Any => Vec::new(),
        }
    }
}

impl Automaton {
    pub fn action(&self, id: ActionId) -> &Action {
        &self.actions[id as usize]
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id as usize]
    }

    pub fn nodes_of(&self, event: Event) -> impl Iterator<Item = Node> + '_ {
        let first = self.events.partition_point(|known| known.0 < event);
        let own = self.events[first..].iter();
        own.take_while(move |known| known.0 == event)
            .map(|known| known.1)
    }

    /// Where a draw puts its result.
    pub fn drawn_into(&self, result: ExprId) -> LocationId {
        match self.expr(result).form {
            Form::Read(location) => location,
            _ => unreachable!("a draw's result is read from where it was put"),
        }
    }

    /// Calls `visit` on each location that an expression reads.
    pub fn for_each_read(&self, id: ExprId, visit: &mut impl FnMut(LocationId)) {
        match self.expr(id).form {
            Form::Known => {}
            Form::Read(location) => visit(location),
            Form::Apply(_, left, right) => {
                self.for_each_read(left, visit);
                self.for_each_read(right, visit);
            }
        }
    }

    /// Whether a turn that never ends can go on by this edge, once it has stopped returning to older callers.
    pub fn keeps_turn(&self, edge: &Edge) -> bool {
        !matches!(
            self.action(edge.action),
            Action::Turn(_) | Action::Regain | Action::Return(Callee::Function | Callee::Tunnel)
        )
    }

    /// The strongly connected components of those edges.
    pub fn loops(&self) -> &[u32] {
        self.components.get_or_init(|| {
            let edges = self.edges.iter().filter(|edge| self.keeps_turn(edge));
            components(
                self.node_count as usize,
                edges.map(|edge| (edge.from, edge.to)),
            )
        })
    }
}
