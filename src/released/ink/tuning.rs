//! Proves that changed numbers bring no fault, whenever in a playthrough the patch arrives.
//!
//! Each such number becomes a question whose answer is the old value or the new one, and so does
//! each read of a loose variable. The ordinary search then decides that story.
//! It can do all that a player can who crosses the patch.

use std::collections::BTreeSet;

use super::loose::Loose;
use super::simulation::Tuning;
use super::version::Version;
use crate::language::ink::save::Link;
use crate::machine::{Domain, Event, External, Op, Value};
use crate::monitor::Monitor;
use crate::released::NewGame;
use crate::verify::{self, Request, Status};

pub fn brings_no_fault(
    new: &Version,
    tunings: &BTreeSet<Tuning>,
    loose: &Loose,
    known: &NewGame,
    monitor: &dyn Monitor,
) -> bool {
    let mut program = new.program.clone();
    let mut values: Vec<BTreeSet<Value>> = vec![BTreeSet::new(); program.ops.len()];
    for tuning in tunings {
        let (op, place) = match new.code.link(tuning.at) {
            &Link::Global(global) => (
                program
                    .find_variable(&new.code.globals[global])
                    .map(Op::Load),
                None,
            ),
            _ => (
                Some(Op::Push(Value::Int(tuning.new))),
                new.code.node(tuning.at).and_then(|it| it.place),
            ),
        };
        let same = program
            .numbered_ops()
            .filter(|&(pc, it)| Some(it) == op && place.is_none_or(|_| program.place(pc) == place));
        let same: Vec<_> = same.map(|it| it.0 as usize).collect();
        if same.is_empty() {
            return false;
        }
        same.into_iter()
            .for_each(|pc| values[pc].extend([tuning.new, tuning.old].map(Value::Int)));
    }
    for (&global, stand_ins) in &loose.values {
        let load = program
            .find_variable(&new.code.globals[global])
            .map(Op::Load);
        for (pc, _) in program.numbered_ops().filter(|it| Some(it.1) == load) {
            values[pc as usize].extend(stand_ins.iter().copied().map(Value::Int));
        }
    }
    for (pc, values) in values.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let id = program.externals.len() as u32;
        program.externals.push(External {
            name: String::new(),
            arguments: 0,
            fallback: None,
            stub: Value::Int(0),
            returns: None,
        });
        program
            .game
            .results
            .insert(id, Domain::OneOf(Vec::from_iter(values)));
        program.ops[pc] = Op::External(id);
    }
    let faults = (0..program.ops.len() as u32)
        .flat_map(|pc| [Event::Failed(pc), Event::Looped(pc), Event::Unset(pc)]);
    let unseen: Vec<Event> = faults
        .filter(|&event| !known.outcome.seen.contains(event))
        .collect();
    let request = Request {
        shortens: false,
        only: Some(unseen.clone()),
        ..known.request.clone()
    };
    let outcome = verify::explore(&program, &request, monitor);
    unseen
        .iter()
        .all(|&event| outcome.status(event) == Status::Dead)
}
