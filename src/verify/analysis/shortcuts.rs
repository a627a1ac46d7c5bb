//! Lets a search jump over what only the reader would notice: text that has been seen, and the
//! logic that does nothing but choose or fill in such text. In most turns that is most of the work.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DependenceGraph, Slice};
use crate::machine::{Event, Events, FrameKind, Link, Op, Pc, Slot, SlotKind};
use crate::verify::tuning::*;

/// The program's instructions, with a jump at the start of each stretch that has no effect.
/// `seen` keeps in what hasn't run yet, since a search learns where it has been from that.
pub fn shortcuts(
    graph: &DependenceGraph,
    slice: &Slice,
    goals: &[Event],
    seen: &Events,
) -> Vec<Op> {
    let program = graph.program;
    // Where line ends matter, text is no longer the reader's alone.
    if slice.tells_lines() {
        return program.ops.clone();
    }
    let mut counted = FxHashSet::default();
    let counts = program.ops.iter().filter_map(|op| match *op {
        Op::Count(slot) | Op::Shuffle(slot, _) => Some(slot),
        _ => None,
    });
    let mut finder = Finder {
        counted_twice: counts.filter(|&slot| !counted.insert(slot)).collect(),
        graph,
        slice,
        seen,
        goal_sites: goals.iter().flat_map(|&goal| graph.sites(goal)).collect(),
        functions: FxHashMap::default(),
        ends: FxHashMap::default(),
    };
    let mut ops = program.ops.clone();
    for block in 0..graph.blocks.count() as u32 - 1 {
        let pcs = graph.blocks.range(block);
        let mut pc = pcs.start;
        while pc < pcs.end && graph.facts.trace.ran.contains(pc as usize) {
            match finder.stretch(pc) {
                Some(end) if end != pc + 1 => {
                    ops[pc as usize] = Op::Jump(end);
                    pc = if (pc..pcs.end).contains(&end) {
                        end
                    } else {
                        pcs.end
                    };
                }
                _ => pc += 1,
            }
        }
    }
    ops
}

struct Finder<'a> {
    graph: &'a DependenceGraph<'a>,
    slice: &'a Slice,
    seen: &'a Events,
    goal_sites: FxHashSet<Pc>,
    /// A sequence in a choice's label also runs in its text. Jumping over one would show the wrong branch of the other.
    counted_twice: FxHashSet<Slot>,
    /// For each function that has been looked at, what a call does to the stack if it has no effect.
    functions: FxHashMap<Pc, Option<isize>>,
    /// For each statement inside a stretch, where that ends. Finding it anew from each would be quadratic.
    ends: FxHashMap<Pc, Pc>,
}

impl Finder<'_> {
    /// The furthest place that flow is sure to come to from here with nothing changed.
    fn stretch(&mut self, start: Pc) -> Option<Pc> {
        let blocks = &self.graph.blocks;
        let (mut pc, mut height, mut since_end) = (start, 0, 0);
        let mut statements = Vec::new();
        for _ in 0..MAX_SHORTCUT_OPS {
            if let Some(&end) = self.ends.get(&pc).filter(|_| height == 0) {
                statements.push(end);
                break;
            }
            let next = match self.graph.program.op(pc) {
                Op::JumpIf(_) => {
                    let join = self.graph.sure_successors[blocks.of(pc) as usize]
                        .map(|block| blocks.range(block).start);
                    join.and_then(|join| Some((join, self.cross(pc, height, Some(join), 0)?)))
                }
                _ => self
                    .pass(pc, height, false, 0)
                    .and_then(|height| Some((self.onward(pc).next()?, height))),
            };
            let Some(next) = next.filter(|_| since_end < MAX_SHORTCUT_STATEMENT) else {
                break;
            };
            (pc, height) = next;
            since_end = if height == 0 { 0 } else { since_end + 1 };
            statements.extend((height == 0).then_some(pc));
        }
        let end = statements.pop()?;
        self.ends.insert(start, end);
        self.ends.extend(statements.into_iter().map(|pc| (pc, end)));
        Some(end)
    }

    fn onward(&self, pc: Pc) -> impl Iterator<Item = Pc> + '_ {
        let edges = self.graph.blocks.flow.after(pc).iter();
        edges
            .filter(|edge| matches!(edge.link, Link::Next | Link::Branch(_) | Link::Resume))
            .map(|edge| edge.to)
    }

    /// The height of the stack at `join`, or else at the function's return, if no way there has an effect.
    fn cross(&mut self, start: Pc, height: isize, join: Option<Pc>, depth: usize) -> Option<isize> {
        let (mut waiting, mut met) = (vec![(start, height)], FxHashSet::default());
        let mut result = None;
        while let Some((pc, height)) = waiting.pop() {
            let arrival = match self.graph.program.op(pc) {
                _ if Some(pc) == join => Some(height),
                Op::Return | Op::RunOut if join.is_none() && self.is_quiet(pc) => {
                    Some(height + isize::from(self.graph.program.op(pc) == Op::RunOut))
                }
                _ => None,
            };
            if let Some(height) = arrival {
                (*result.get_or_insert(height) == height).then_some(())?;
            } else if met.insert((pc, height)) {
                let after = self
                    .pass(pc, height, join.is_none(), depth)
                    .filter(|_| met.len() < MAX_SHORTCUT_OPS)?;
                let before = waiting.len();
                waiting.extend(self.onward(pc).map(|next| (next, after)));
                (waiting.len() > before).then_some(())?;
            }
        }
        result
    }

    /// Whether nothing that a search looks for can happen at an instruction.
    fn is_quiet(&self, pc: Pc) -> bool {
        let possible = &self.graph.facts.possible;
        !(self.goal_sites.contains(&pc)
            || possible.contains(Event::Failed(pc))
            || possible.contains(Event::Looped(pc)))
    }

    /// The height of the stack after an instruction, if it has no other effect and takes nothing
    /// that was there before the stretch.
    fn pass(&mut self, pc: Pc, height: isize, in_function: bool, depth: usize) -> Option<isize> {
        let (graph, program) = (self.graph, self.graph.program);
        let op = program.op(pc);
        let (pops, pushes) = op.stack_effect(program);
        let mut change = pushes as isize - pops as isize;
        let is_inert = match op {
            Op::Push(_) | Op::Pop | Op::Duplicate | Op::Jump(_) | Op::CountOffers => true,
            // Proofs take the game's values to be of a usable type, but a guess may not be.
            Op::Unary(_) | Op::Binary(_) => !graph.facts.takes_anything(pc),
            Op::ReferTemp(_) | Op::VisitsOf | Op::AgeOf => true,
            Op::Load(_) | Op::LoadTemp(_) | Op::BeginLabel | Op::EndLabel => true,
            Op::Random | Op::DrawItem | Op::Reach(_) => true,
            Op::JumpIf(_) => [false, true]
                .into_iter()
                .any(|holds| self.seen.contains(Event::Tested(pc, holds))),
            Op::Show(line) => !self.slice.may_be_last(line),
            Op::Text(_) | Op::Print | Op::Newline | Op::Glue | Op::BeginTag | Op::EndTag => {
                !graph.may_be_in_string(pc)
            }
            Op::Count(slot) | Op::Shuffle(slot, _) => {
                matches!(
                    program.slots[slot as usize].kind,
                    SlotKind::Sequence | SlotKind::Shuffle
                ) && !self.slice.follows(slot)
                    && !self.counted_twice.contains(&slot)
            }
            // A slot that only holds an operand for two instructions.
            Op::Store(slot) => {
                program.slots[slot as usize].kind == SlotKind::Hidden
                    && program.ops.get(pc as usize + 2) == Some(&Op::Load(slot))
                    && height >= 2
            }
            Op::DeclareTemp(_) => in_function,
            Op::Call(FrameKind::Function, to) if self.seen.contains(Event::Landed(pc + 1)) => {
                change = self.function(to, depth)?;
                height + change >= 1
            }
            Op::External(id) => match program.externals[id as usize].fallback {
                Some(fallback) if graph.facts.trace.ran.contains(fallback as usize) => {
                    self.function(fallback, depth) == Some(change)
                }
                _ => true,
            },
            Op::StoreTemp(_) | Op::NextTurn | Op::DrawFraction | Op::Pick(_) | Op::Check => false,
            Op::Call(..) | Op::CallValue(_) | Op::JumpToValue | Op::Thread(_) => false,
            Op::Return | Op::LeaveTunnel | Op::Done | Op::End | Op::RunOut | Op::Fail(_) => false,
            Op::Offer(_) | Op::AskSkip | Op::Enter => false,
            Op::HasControl(_) | Op::Interrupt(_) | Op::Regain(_) => false,
            Op::Command | Op::BeginString | Op::EndString => false,
        };
        (is_inert && self.is_quiet(pc) && height >= pops as isize).then_some(height + change)
    }

    fn function(&mut self, entry: Pc, depth: usize) -> Option<isize> {
        // Room for the arguments, which lie below the start.
        const ARGUMENTS: isize = 1000;
        if let Some(&known) = self
            .functions
            .get(&entry)
            .or((depth >= MAX_SHORTCUT_CALLS).then_some(&None))
        {
            return known;
        }
        self.functions.insert(entry, None);
        let change = self
            .cross(entry, ARGUMENTS, None, depth + 1)
            .map(|height| height - ARGUMENTS);
        self.functions.insert(entry, change);
        change
    }
}
