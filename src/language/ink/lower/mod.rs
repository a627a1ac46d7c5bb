//! Turns the container tree into the machine's flat program.
//!
//! The official runtime works out while it plays which containers a divert enters, and so which
//! visits to count. Here that is settled once, and the counting is written before each jump.

mod emit;
mod flow;
mod functions;
pub mod index;
mod logic;
mod names;
mod resume;
mod state;
mod watches;

use anyhow::{Result, bail};

use self::index::Index;
pub(super) use self::logic::operator;
use self::state::Lowering;
use self::watches::Graft;
pub use self::watches::{Anchor, Watch, Watched};
use super::json::tree::Story;
use super::syntax::ast::Script;
use crate::machine::{Machine, Op, Pc, Program, Quiet, Stop};
use crate::source::Outline;

/// Ample for declarations, which can't loop.
const SETUP_STEPS: u32 = 50_000_000;

/// `outline` adds places and kinds to the sections; it is empty for a bare JSON file.
pub fn lower(story: &Story, outline: &Outline) -> Result<Program> {
    Ok(lower_with(story, outline, &[], None)?.0)
}

pub(super) fn lower_with(
    story: &Story,
    outline: &Outline,
    watches: &[Watch],
    script: Option<Script>,
) -> Result<(Program, Vec<Result<Watched, String>>)> {
    let index = Index::new(&story.root);
    let grafts = watches::grafts(story, &index, watches, script);
    let mut index = index;
    let ids: Vec<_> = (grafts.iter().flatten())
        .map(|graft| index.graft(&graft.code, graft.scope))
        .collect();
    let mut lowering = Lowering::new(story, &index, outline);
    story.start.iter().for_each(|start| lowering.expect(start));
    let spots = grafts.iter().flatten().filter_map(|graft| graft.spot);
    lowering.spots.extend(spots.map(|spot| (spot, Vec::new())));
    let routines = ids.into_iter().map(|id| {
        let routine = lowering.out.program.ops.len() as Pc;
        lowering.emit_to_the_end(id).map(|()| routine)
    });
    let mut routines = routines.collect::<Result<Vec<_>>>()?.into_iter();
    let (mut program, setup) = lowering.run(story.start.as_ref())?;
    if let Some(setup) = setup {
        declare_globals(&mut program, setup)?;
    }
    let mut locate = |graft: &Graft| {
        let count = graft
            .counted
            .and_then(|id| lowering.names.visits.get(&id).copied().map(Op::Count));
        let counts = program.numbered_ops().filter(|&(_, op)| Some(op) == count);
        let marks = graft.spot.iter().flat_map(|spot| &lowering.spots[spot]);
        Watched {
            routine: routines.next().unwrap_or_default(),
            lends_temp: graft.lends_temp,
            after: counts.map(|(pc, _)| pc).chain(marks.copied()).collect(),
        }
    };
    let watched = grafts
        .iter()
        .map(|graft| graft.as_ref().map(&mut locate).map_err(String::clone))
        .collect();
    Ok((program, watched))
}

/// Runs the story's declarations, so that play starts from their values.
fn declare_globals(program: &mut Program, setup: Pc) -> Result<()> {
    let mut machine = Machine::new(program);
    machine.enter(setup);
    match machine.run(&mut Quiet, SETUP_STEPS) {
        Stop::Ended(_) => {}
        Stop::Fault(fault) => {
            bail!(
                "its variables can't be set up: {}",
                fault.message(program, &machine.heap)
            )
        }
        _ => bail!("its variables can't be set up: a declaration isn't a constant"),
    }
    let values: Vec<_> = program
        .variables()
        .map(|(slot, _)| (slot, machine.slots.get(slot)))
        .collect();
    program.heap = machine.heap;
    for (slot, value) in values {
        program.slots[slot as usize].initial = value;
    }
    Ok(())
}
