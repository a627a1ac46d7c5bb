//! Where in a program an assertion is checked.

use std::collections::BTreeSet;

use super::{Moment, Routine};
use crate::machine::{Construct, Op, Pc, Program, SectionId, Slot, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// Also for flow that jumps to this instruction.
    Before(Pc),
    After(Pc),
    /// Before this instruction, if the story is about to stop at it.
    Ending(Pc),
    /// Once the player has taken this choice, before anything has changed.
    Taken(u32),
    Start,
    Entry(SectionId),
}

/// `anchored` holds the sites that only the story's language can find.
pub fn of(
    moment: &Moment,
    routine: &Routine,
    anchored: &[Site],
    program: &Program,
) -> BTreeSet<Site> {
    let sites = match moment {
        Moment::Always if routine.counts_offers => {
            [changes(&routine.reads, program), offer_changes(program)].concat()
        }
        Moment::Always => changes(&routine.reads, program),
        Moment::Choices => choices(program).collect(),
        Moment::Endings => endings(program),
        Moment::Entering(_) | Moment::Comment(_) => anchored.to_vec(),
    };
    let settle = |site| match site {
        Site::After(pc) if !matches!(moment, Moment::Comment(_)) => {
            Site::After(end_of_counting(pc, program))
        }
        _ => site,
    };
    sites.into_iter().map(settle).collect()
}

fn changes(reads: &BTreeSet<Slot>, program: &Program) -> Vec<Site> {
    let is_passed = |&op: &Op| matches!(op, Op::Push(Value::Global(slot)) if reads.contains(&slot));
    let has_references = program.ops.iter().any(is_passed);
    let reads_turns = program.ages.iter().any(|slot| reads.contains(slot));
    let reads_game = reads.iter().any(|&slot| program.game.writes(slot));
    let changes = |op| match op {
        Op::Store(slot) | Op::Count(slot) => reads.contains(&slot),
        Op::StoreTemp(_) => has_references,
        Op::NextTurn => reads_turns,
        Op::Newline => reads_game,
        _ => false,
    };
    let changing = program.numbered_ops().filter(|&(_, op)| changes(op));
    let mut sites: Vec<Site> = changing.map(|(pc, _)| Site::After(pc)).collect();
    sites.extend(program.start.map(|_| Site::Start));
    if reads_game || program.start.is_none() {
        sites.extend(
            program
                .game
                .jumps
                .iter()
                .map(|jump| Site::Entry(jump.section)),
        );
    }
    if reads_game {
        sites.extend(choices(program));
    }
    sites
}

/// Where the number of choices on offer rises, or starts again.
fn offer_changes(program: &Program) -> Vec<Site> {
    let offered = program.numbered_ops().flat_map(|(pc, op)| match op {
        Op::Offer(id) => vec![Site::After(pc), Site::Taken(id)],
        _ => Vec::new(),
    });
    let entries = program.game.jumps.iter();
    offered
        .chain(entries.map(|entry| Site::Entry(entry.section)))
        .collect()
}

fn choices(program: &Program) -> impl Iterator<Item = Site> {
    let offers = (0..).zip(&program.offers);
    offers
        .filter(|(_, offer)| !offer.is_fallback)
        .map(|(id, _)| Site::Taken(id))
}

fn endings(program: &Program) -> Vec<Site> {
    // Running out of content is an ending only just after a fallback choice.
    let may_be_excused = program.offers.iter().any(|offer| offer.is_fallback);
    let ends = program.numbered_ops().filter(|&(pc, op)| match op {
        Op::RunOut => may_be_excused && !program.is_in_function(pc),
        _ => matches!(op, Op::Done | Op::End),
    });
    let replays = program.numbered_ops().filter_map(|(pc, op)| match op {
        Op::Offer(id) if program.role(pc).closes() => Some(Site::Taken(id)),
        _ => None,
    });
    let ends = ends.map(|(pc, _)| Site::Ending(pc));
    ends.chain(replays).collect()
}

fn end_of_counting(pc: Pc, program: &Program) -> Pc {
    let counting = (pc..).take_while(|&pc| program.construct(pc) == Construct::Arrival);
    counting.last().unwrap_or(pc)
}
