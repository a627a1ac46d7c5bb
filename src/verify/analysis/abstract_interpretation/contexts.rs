//! Calls on abstract values. Most simply deepen the path's stack. A recursive call or thread would do so
//! without end, so it puts its caller aside in a context, and leaving that returns to every caller
//! there. A context's number, past the last instruction, serves as the return address.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shape;
use super::points::PointId;
use crate::machine::Pc;

#[derive(Default)]
pub struct Contexts {
    pub all: Vec<Context>,
    /// By the call, the call around it, the cells of the globals that a proof splits by, and the targets given.
    pub by_sites: FxHashMap<(Pc, Option<Pc>, Vec<u64>), usize>,
    /// Hashes of the stacks on which a recursive call may stay.
    pub unrolled: FxHashSet<u64>,
}

pub struct Context {
    /// The call or the thread.
    pub site: Pc,
    pub callers: Vec<PointId>,
    pub exits: Vec<PointId>,
}

impl Contexts {
    pub fn index(address: Pc, shape: &Shape) -> Option<usize> {
        address
            .checked_sub(shape.driver + 1)
            .map(|index| index as usize)
    }

    /// The call that a return address stands for, if it is a context's.
    pub fn site(&self, address: Pc, shape: &Shape) -> Option<Pc> {
        Self::index(address, shape).map(|index| self.all[index].site)
    }
}
