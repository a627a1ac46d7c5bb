//! Turns the container tree into the machine's flat program.
//!
//! The official runtime works out while it plays which containers a divert enters, and so which
//! visits to count. Here that is settled once, and the counting is written before each jump.

mod emit;
mod flow;
mod functions;
mod index;
mod logic;
mod names;
mod watches;

use anyhow::{Result, bail};

use self::emit::Lowering;
use self::index::Index;
use self::watches::{Watcher, Written};
use super::compile::SourceNames;
use super::json::tree::Story;
use super::watch::{Watch, Watched};
use crate::machine::{Machine, Op, Pc, Program, Quiet, Stop};
use crate::source::Outline;

/// Ample for declarations, which can't loop.
const SETUP_STEPS: u32 = 50_000_000;

/// `outline` adds places and kinds to the sections; it is empty for a bare JSON file.
pub fn lower(story: &Story, outline: &Outline) -> Result<Program> {
    Ok(lower_with(story, outline, &[], &SourceNames::default())?.0)
}

pub(super) fn lower_with(
    story: &Story,
    outline: &Outline,
    watches: &[Watch],
    source: &SourceNames,
) -> Result<(Program, Vec<Result<Watched, String>>)> {
    let index = Index::new(&story.root);
    let mut lowering = Lowering::new(story, &index, outline, watches);
    let mut written = Vec::new();
    if !watches.is_empty() {
        (lowering.out.place, lowering.out.section) = (None, None);
        let mut watcher = Watcher::new(&mut lowering, source);
        written.extend(watches.iter().map(|watch| watcher.write(watch)));
    }
    let (mut program, setup) = lowering.run()?;
    if let Some(setup) = setup {
        declare_globals(&mut program, setup)?;
    }
    let locate = |written: Written| {
        let counts = program
            .numbered_ops()
            .filter(|&(_, op)| Some(op) == written.counter.map(Op::Count));
        let marks = written.spot.iter().flat_map(|spot| &lowering.spots[spot]);
        Watched {
            routine: written.routine,
            lends_temp: written.lends_temp,
            after: counts.map(|(pc, _)| pc).chain(marks.copied()).collect(),
        }
    };
    let watched = written
        .into_iter()
        .map(|written| written.map(locate))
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
