//! The variables and conditions that an event depends on, nearest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chaining::guards_of_flags;
use super::dependence::{Meaning, Vertex};
use super::{DependenceGraph, Facts, Term, Var};
use crate::machine::{Binary, Event, ItemId, Link, Op, Pc, SlotKind, Value};
use crate::verify::tuning::*;

/// Something to tell states apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// A variable's value. Numbers below the window are alike, and so are those above.
    Value(Var, (i32, i32)),
    /// Whether a list holds an item.
    Item(Var, ItemId),
}

impl Feature {
    pub fn var(self) -> Var {
        match self {
            Self::Value(var, _) | Self::Item(var, _) => var,
        }
    }
}

/// A condition, and how it has to come out on the way to an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub pc: Pc,
    pub holds: bool,
}

pub struct Influences {
    /// Each with its distance.
    pub features: Vec<(Feature, u32)>,
    /// The conditions that every way to the event passes, nearest first.
    pub guards: Vec<Guard>,
    /// For the first of those, the conditions under which the flags that they read are set.
    pub chained: Vec<Vec<Guard>>,
    /// The draws that it depends on, and the choices that a feature depends on, nearest first.
    pub decisions: Vec<Pc>,
    pub work: u64,
}

impl Influences {
    pub fn of(graph: &DependenceGraph, event: Event, most: usize) -> Self {
        let guards = guards(graph, event);
        let first = guards.iter().take(CHAINED_GUARDS);
        let mut found = Self {
            features: Vec::new(),
            chained: first.map(|&it| guards_of_flags(graph, it)).collect(),
            guards,
            decisions: Vec::new(),
            work: 0,
        };
        let mut itemised: FxHashSet<Var> = FxHashSet::default();
        let mut settled: FxHashSet<Vertex> = FxHashSet::default();
        let mut waiting: BinaryHeap<_> = graph
            .causes(event)
            .into_iter()
            .map(|vertex| Reverse((0, vertex, false)))
            .collect();
        while let Some(Reverse((distance, vertex, mut is_behind_feature))) = waiting.pop() {
            if found.features.len() >= most {
                break;
            }
            if !settled.insert(vertex) {
                continue;
            }
            let step = match graph.meaning(vertex) {
                Meaning::Value(source) => {
                    let op = graph
                        .program
                        .ops
                        .get(source as usize)
                        .filter(|_| source < graph.program.driver);
                    let decides = op.is_some_and(|op| match op {
                        Op::Offer(_) => is_behind_feature,
                        _ => op.is_draw(),
                    });
                    found.decisions.extend(decides.then_some(source));
                    for term in graph
                        .facts
                        .trace
                        .conditions
                        .get(&source)
                        .into_iter()
                        .flatten()
                    {
                        found.add_items(graph, term, distance, &mut itemised);
                    }
                    0
                }
                Meaning::Var(var) => {
                    if !graph.facts.varies(var) && !graph.is_temp(var) {
                        continue;
                    }
                    if !itemised.contains(&var) && graph.facts.varies(var) {
                        found.add(Feature::Value(var, graph.windows[var as usize]), distance);
                    }
                    is_behind_feature = true;
                    1
                }
                Meaning::Runs => 2,
                Meaning::Entered => 0,
            };
            let needs = graph
                .needs(vertex)
                .filter(|needed| !settled.contains(needed));
            waiting
                .extend(needs.map(|needed| Reverse((distance + step, needed, is_behind_feature))));
        }
        found.work = 40 * (settled.len() + waiting.len()) as u64;
        found
    }

    fn add(&mut self, feature: Feature, distance: u32) {
        if self.features.iter().all(|known| known.0 != feature) {
            self.features.push((feature, distance));
        }
    }

    /// A list that is only asked for certain items is told apart by those alone.
    fn add_items(
        &mut self,
        graph: &DependenceGraph,
        term: &Term,
        distance: u32,
        itemised: &mut FxHashSet<Var>,
    ) {
        let var = |variable| graph.program.number_of(variable);
        let mut other_reads: FxHashMap<Var, i32> = FxHashMap::default();
        let mut features = Vec::new();
        term.walk(&mut |term| match term {
            Term::Read(variable) => *other_reads.entry(var(*variable)).or_default() += 1,
            Term::Binary(Binary::Has | Binary::Hasnt | Binary::Intersect, operands) => {
                if let (Term::Read(variable), Term::Known(Value::List(id))) = **operands {
                    *other_reads.entry(var(variable)).or_default() -= 1;
                    features.extend(
                        graph
                            .facts
                            .heap
                            .list(id)
                            .items
                            .iter()
                            .map(|&item| Feature::Item(var(variable), item)),
                    );
                }
            }
            _ => {}
        });
        let mut whole: Vec<Var> = other_reads
            .into_iter()
            .filter(|read| read.1 > 0)
            .map(|read| read.0)
            .collect();
        whole.sort_unstable();
        features.extend(
            whole
                .into_iter()
                .map(|var| Feature::Value(var, graph.windows[var as usize])),
        );
        for feature in features
            .into_iter()
            .filter(|feature| graph.facts.varies(feature.var()))
        {
            itemised.insert(feature.var());
            self.add(feature, distance);
        }
    }
}

/// Walks back from an event for as long as there is only one way to it.
pub(super) fn guards(graph: &DependenceGraph, event: Event) -> Vec<Guard> {
    let mut guards = Vec::new();
    if let Event::Tested(pc, holds) = event {
        guards.push(Guard { pc, holds });
    }
    let mut block = graph.sites(event).first().map(|&pc| graph.blocks.of(pc));
    while let Some(current) = block.filter(|_| guards.len() < MAX_GUARDS) {
        if let [edge] = graph.blocks.before(current) {
            match edge.link {
                Link::Branch(holds) => guards.push(Guard {
                    pc: edge.from,
                    holds,
                }),
                Link::Choice | Link::Fallback => guards.push(Guard {
                    pc: edge.from,
                    holds: true,
                }),
                _ => {}
            }
        }
        block = graph.dominators[current as usize];
    }
    guards
}

/// For each variable, the numbers worth telling apart: those up to the ones it is compared with.
pub(super) fn windows(graph: &DependenceGraph) -> Vec<(i32, i32)> {
    let program = graph.program;
    let mut windows: Vec<Option<(i32, i32)>> = vec![None; Facts::var_count(program)];
    let mut copies: Vec<(Var, Var)> = Vec::new();
    for &(pc, var) in graph.all_reads() {
        // A long shuffle has many slots, and as many users as branches.
        if matches!(program.op(pc), Op::Shuffle(first, _) if first != var) {
            continue;
        }
        let is_counter = program
            .slots
            .get(var as usize)
            .is_some_and(|slot| slot.kind != SlotKind::Variable);
        for (user, operand) in graph.users(pc) {
            let (low, high) = match program.op(user) {
                Op::Binary(op) if op.is_comparison() || op == Binary::Min && is_counter => {
                    let other = graph
                        .facts
                        .trace
                        .operands
                        .get(&user)
                        .map(|both| both[usize::from(1 - operand)]);
                    let bounds = other.and_then(|other| graph.facts.set(other).bounds());
                    let bounds = bounds.filter(|(low, high)| low.is_finite() && high.is_finite());
                    let bounds = bounds.map(|(low, high)| {
                        (low.max(-MAX_WINDOW_BOUND), high.min(MAX_WINDOW_BOUND))
                    });
                    bounds.map_or(DEFAULT_WINDOW, |(low, high)| {
                        (low.floor() as i32, high.ceil() as i32)
                    })
                }
                Op::Binary(Binary::And | Binary::Or)
                | Op::Unary(_)
                | Op::JumpIf(_)
                | Op::Offer(_) => (0, 0),
                Op::Binary(_)
                    if matches!(program.op(user + 1), Op::Store(_) | Op::StoreTemp(_)) =>
                {
                    continue;
                }
                Op::Print | Op::Pop => continue,
                Op::Store(slot) => {
                    copies.push((var, slot));
                    continue;
                }
                Op::DeclareTemp(temp) | Op::StoreTemp(temp) => {
                    copies.push((var, Facts::temp_var(program, temp)));
                    continue;
                }
                _ => DEFAULT_WINDOW,
            };
            let window = windows[var as usize].get_or_insert((low, high));
            *window = (window.0.min(low), window.1.max(high));
        }
    }
    // A variable is also compared with whatever its copies are, a few calls deep.
    for &(from, to) in copies.iter().cycle().take(4 * copies.len()) {
        let both = windows[from as usize]
            .into_iter()
            .chain(windows[to as usize]);
        windows[from as usize] = both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
    let initial = |var: usize| {
        program
            .slots
            .get(var)
            .and_then(|slot| slot.initial.number())
    };
    let with_start = |(var, window): (usize, Option<(i32, i32)>)| {
        let (low, high) = window.unwrap_or(DEFAULT_WINDOW);
        let start = initial(var).map_or(0, |number| {
            number.clamp(-MAX_WINDOW_BOUND, MAX_WINDOW_BOUND) as i32
        });
        (low.min(start), high.max(start))
    };
    windows.into_iter().enumerate().map(with_start).collect()
}
