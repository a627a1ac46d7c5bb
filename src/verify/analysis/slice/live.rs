//! Which variables are live where: read on some path from there into something that matters.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{EVERYTHING, Slice, Vars, full, unite};
use crate::machine::Op;
use crate::verify::analysis::blocks::BlockId;
use crate::verify::analysis::{DependenceGraph, Facts, Var};

impl Slice {
    pub(super) fn find_live(&mut self, graph: &DependenceGraph) {
        let (blocks, program) = (&graph.blocks, graph.program);
        let words = self.sets[0].len();
        let nothing: Arc<Vars> = Arc::new(vec![0; words].into());
        let mut live = vec![nothing.clone(); blocks.count()];
        let mut waiting = full(blocks.count());
        let mut scratch = vec![0; words];
        while !waiting.is_clear() {
            for &block in &graph.backward_order {
                if !waiting.contains(block as usize) {
                    continue;
                }
                waiting.remove(block as usize);
                let after = blocks
                    .after(block)
                    .iter()
                    .map(|edge| &live[blocks.of(edge.to) as usize]);
                self.work += 30 + words as u64;
                let set = match after.clone().next() {
                    // Sets are as long as the story has variables, so most blocks had better not copy one.
                    Some(first)
                        if after.clone().all(|set| Arc::ptr_eq(set, first))
                            && !uses_variables(graph, block) =>
                    {
                        first.clone()
                    }
                    _ => {
                        scratch.fill(0);
                        after.clone().for_each(|set| unite(&mut scratch, set));
                        self.step_back(graph, block, &mut scratch);
                        let mut known = after.chain([&live[block as usize]]);
                        let shared = known.find(|set| ****set == *scratch).cloned();
                        shared.unwrap_or_else(|| Arc::new(scratch.as_slice().into()))
                    }
                };
                if set != live[block as usize] {
                    live[block as usize] = set;
                    waiting.extend(
                        blocks
                            .before(block)
                            .iter()
                            .map(|edge| blocks.of(edge.from) as usize),
                    );
                }
            }
        }
        let always = temps_of_outer_frames(graph, &live);
        let mut sets: IndexSet<*const Vars, FxBuildHasher> = IndexSet::default();
        self.live_at = vec![EVERYTHING; program.ops.len()];
        for (block, set) in (0..).zip(&live) {
            let start = blocks.range(block).start;
            if graph.facts.trace.ran.contains(start as usize) {
                let (index, is_new) = sets.insert_full(Arc::as_ptr(set));
                if is_new {
                    let mut set = set.clone();
                    if always.iter().any(|&word| word != 0) {
                        unite(Arc::<Vars>::make_mut(&mut set), &always);
                    }
                    self.sets.push(set);
                }
                self.live_at[start as usize] = index as u32 + 1;
            }
        }
    }

    /// Turns what is live after a block into what is live before it.
    fn step_back(&self, graph: &DependenceGraph, block: BlockId, live: &mut [u64]) {
        let (program, pcs) = (graph.program, graph.blocks.range(block));
        let mut reads = graph.reads(pcs.clone()).iter().rev().peekable();
        for pc in pcs.rev() {
            let written = match program.op(pc) {
                Op::Store(slot) => Some(slot),
                Op::DeclareTemp(temp) => Some(Facts::temp_var(program, temp)),
                _ => None,
            };
            // An emptied list keeps its origins from the value before.
            if let Some(var) = written.filter(|&var| !graph.may_hold_list(var)) {
                live[var as usize / 64] &= !(1 << (var % 64));
            }
            while let Some(&(_, var)) = reads.next_if(|read| read.0 == pc) {
                live[var as usize / 64] |= u64::from(self.matters(pc)) << (var % 64);
            }
        }
    }
}

/// The temps that can be read from another frame, where declaring the same name kills nothing.
fn temps_of_outer_frames(graph: &DependenceGraph, live: &[Arc<Vars>]) -> Vec<u64> {
    let program = graph.program;
    let mut temps = vec![0; live[0].len()];
    let onward = graph
        .facts
        .trace
        .computed
        .iter()
        .filter(|&&(from, _)| program.op(from) == Op::LeaveTunnel);
    onward.for_each(|&(_, to)| unite(&mut temps, &live[graph.blocks.of(to) as usize]));
    let mut set = |var: Var, is_in: bool| {
        let word = &mut temps[var as usize / 64];
        *word = *word & !(1 << (var % 64)) | u64::from(is_in) << (var % 64);
    };
    (0..program.slots.len() as Var).for_each(|slot| set(slot, false));
    program
        .shared_temps
        .iter()
        .for_each(|shared| set(Facts::temp_var(program, shared.0), true));
    temps
}

fn uses_variables(graph: &DependenceGraph, block: BlockId) -> bool {
    let pcs = graph.blocks.range(block);
    let writes = |pc| matches!(graph.program.op(pc), Op::Store(_) | Op::DeclareTemp(_));
    !graph.reads(pcs.clone()).is_empty() || pcs.into_iter().any(writes)
}
