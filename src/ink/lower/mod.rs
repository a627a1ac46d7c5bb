//! Turns the container tree into the machine's flat program.
//!
//! The official runtime works out while it plays which containers a divert enters, and so which
//! visits to count. Here that is settled once, and the counting is written before each jump.

mod emit;
mod flow;
mod index;
mod names;

use anyhow::{Result, bail};

use self::emit::Lowering;
use self::index::Index;
use super::json::tree::Story;
use crate::source::Outline;
use crate::vm::{Machine, Pc, Program, Quiet, Stop};

/// Ample for declarations, which can't loop.
const SETUP_STEPS: u32 = 50_000_000;

/// `outline` adds places and kinds to the sections; it is empty for a bare JSON file.
pub fn lower(story: &Story, outline: &Outline) -> Result<Program> {
    let index = Index::new(&story.root);
    let (mut program, setup) = Lowering::new(story, &index, outline).run()?;
    if let Some(setup) = setup {
        declare_globals(&mut program, setup)?;
    }
    Ok(program)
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
