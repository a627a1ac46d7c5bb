//! For each variable: where it is set and read, and the values that it takes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::beats::written;
use super::paths::Paths;
use crate::machine::{Construct, Machine, Op, Pc, Slot};
use crate::report::map::{Running, Spot, line_status, spot};
use crate::rules::View;
use crate::verify::Status;

type Uses = BTreeMap<Slot, BTreeMap<Spot, Status>>;

pub fn variables(view: &View, running: &Running, paths: &Paths) -> Value {
    let (program, facts) = (view.program, view.outcome.facts.as_ref());
    let gather = |uses: Vec<(Pc, Slot)>| {
        let mut found = Uses::new();
        for (pc, slot) in uses {
            let is_story = !matches!(
                program.construct(pc),
                Construct::Game | Construct::Assertion | Construct::AssertionFunction
            );
            // A declaration's code never runs, since its value is known from the start.
            let declared = program.slots.get(slot as usize).and_then(|it| it.place);
            let place = program
                .place(pc)
                .filter(|&it| is_story && Some(it) != declared);
            if let Some(at) = spot(place) {
                let status = (found.entry(slot).or_default().entry(at)).or_insert(Status::Dead);
                *status = running.status(pc).min(*status);
            }
        }
        found
    };
    // The analysis also knows what is done through `ref` parameters, but not in dead code.
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for (pc, op) in program.numbered_ops() {
        match op {
            Op::Load(slot) => reads.push((pc, slot)),
            Op::Store(slot) => writes.push((pc, slot)),
            Op::Push(crate::machine::Value::Global(slot)) => writes.push((pc, slot)),
            _ => {}
        }
    }
    if let Some(facts) = facts {
        let (read, written) = (facts.trace.reads.iter(), facts.trace.writes.iter());
        reads.extend(read.filter(|it| matches!(program.op(it.0), Op::LoadTemp(_))));
        writes.extend(written.filter(|it| matches!(program.op(it.0), Op::StoreTemp(_))));
    }
    let (reads, writes) = (gather(reads), gather(writes));
    let listed = |uses: &Uses, slot: Slot| -> Vec<_> {
        let uses = uses.get(&slot).into_iter().flatten();
        uses.map(|(at, &it)| json!([at, line_status(it)])).collect()
    };
    let machine = Machine::new(program);
    let variables = program.variables().map(|(slot, info)| {
        let seen: Vec<_> = paths.values.get(&slot).into_iter().flatten().collect();
        json!({
            "name": info.name,
            "at": spot(info.place),
            "initial": written(info.initial, &machine),
            "bounds": bounds(view, slot),
            "seen": seen,
            "isSetByGame": program.game.variables.contains_key(&slot),
            "writes": listed(&writes, slot),
            "reads": listed(&reads, slot),
        })
    });
    variables.collect()
}

/// What is known of one variable's values.
pub struct Values {
    /// It never has another.
    pub bounds: Option<String>,
    /// Its first, and those that it has between choices on the report's paths.
    pub seen: Vec<String>,
    pub is_set_by_game: bool,
}

/// By name.
pub fn values(view: &View) -> BTreeMap<String, Values> {
    let (program, mut paths) = (view.program, Paths::default());
    paths.add_marks(view);
    let machine = Machine::new(program);
    let variables = program.variables().map(|(slot, info)| {
        let first = written(info.initial, &machine);
        let later = paths.values.remove(&slot).unwrap_or_default().into_keys();
        let values = Values {
            bounds: bounds(view, slot),
            seen: [first.clone()]
                .into_iter()
                .chain(later.filter(|it| *it != first))
                .collect(),
            is_set_by_game: program.game.variables.contains_key(&slot),
        };
        (info.name.to_string(), values)
    });
    variables.collect()
}

fn bounds(view: &View, slot: Slot) -> Option<String> {
    let facts = view.outcome.facts.as_ref()?;
    let values = facts.set(facts.trace.values[slot as usize]?);
    values.describe(view.program, &facts.heap)
}
