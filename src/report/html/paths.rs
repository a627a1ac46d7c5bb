//! Every path of a report, as one tree of turns. A turn that paths share is played and kept once.

use std::mem::take;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::beats::{self, Beat, Kind, Told};
use super::listener::Listener;
use super::telling::{Teller, is_choice, stretches};
use crate::machine::play::Input;
use crate::machine::{Event, Machine, MarkId, Program, Saved, Shown, Slot, Stop, compose};
use crate::report::map::{NodeId, spot};
use crate::rules::View;
use crate::verify::{Cursor, Find, Step, replay_turn};

/// Longer than any real turn. One that never finishes is given up here.
const PATIENCE: u64 = 1_000_000;
/// Of a longer turn, only the start and the end are kept.
const MAX_BEATS_A_TURN: usize = 600;
const MAX_VALUES_KEPT: usize = 60;

pub type TurnId = usize;

#[derive(Default)]
pub struct Paths {
    pub beats: IndexSet<Beat>,
    /// Each with its parent, its beats and its route.
    pub turns: IndexSet<(Option<TurnId>, Vec<usize>, Vec<NodeId>)>,
    /// For each variable, the values that it was given, each with a turn that does so.
    pub values: FxHashMap<Slot, IndexMap<String, TurnId>>,
}

/// A turn of the search's paths.
#[derive(Default)]
struct Branch {
    steps: Vec<Step>,
    children: Vec<usize>,
    /// The lines and sections whose path ends with it.
    marks: Vec<MarkId>,
}

/// A turn that has been played, whose children haven't.
struct Fork {
    saved: Saved,
    stop: Option<Stop>,
    choices: Vec<Shown>,
    turn: Option<TurnId>,
    children: Vec<usize>,
}

impl Paths {
    /// Gives the last turn of the path to each line and section that is reached.
    pub fn add_marks(&mut self, view: &View) -> FxHashMap<MarkId, TurnId> {
        let (program, mut branches) = (view.program, branches(view));
        let mut machine = Machine::with_heap(program, view.outcome.heap(program).clone());
        let mut ends = FxHashMap::default();
        let mut waiting = vec![Fork {
            saved: machine.save(),
            stop: None,
            choices: Vec::new(),
            turn: None,
            children: take(&mut branches[0].children),
        }];
        while let Some(fork) = waiting.pop() {
            for &index in &fork.children {
                let branch = take(&mut branches[index]);
                machine.restore(&fork.saved);
                let Some((told, stop, choices)) = play(&mut machine, &fork, &branch) else {
                    continue;
                };
                let turn = self.add(fork.turn, told);
                ends.extend(branch.marks.iter().map(|&mark| (mark, turn)));
                waiting.extend((!branch.children.is_empty()).then(|| Fork {
                    saved: machine.save(),
                    stop: Some(stop),
                    choices,
                    turn: Some(turn),
                    children: branch.children,
                }));
            }
        }
        ends
    }

    /// Gives the last turn, or nothing if the inputs don't play.
    pub fn add_inputs(&mut self, program: &Program, inputs: &[Input]) -> Option<TurnId> {
        let mut teller = Teller::new(program, 0);
        teller.session.feed.patience = PATIENCE;
        let stretches = stretches(inputs, is_choice).into_iter();
        let told: Option<Vec<Told>> = stretches.map(|it| teller.tell(it).ok()).collect();
        let mut told = told?;
        let offers = beats::offers(teller.session.choices(), &teller.session.machine);
        told.last_mut()?.beats.extend(offers);
        (told.into_iter()).fold(None, |parent, told| Some(self.add(parent, told)))
    }

    /// For a path that can't be played here: only its choices, and what chance and the game do.
    pub fn add_unplayed(&mut self, program: &Program, inputs: &[Input], path: &[String]) -> TurnId {
        let mut texts = path.iter();
        let beats = inputs
            .iter()
            .map(|input| match is_choice(input).then(|| texts.next()) {
                Some(Some(text)) => Beat::new(Kind::Choice, text, None),
                _ => Beat::of_input(input, None, program, None),
            });
        let beats = beats.collect();
        self.add(
            None,
            Told {
                beats,
                ..Told::default()
            },
        )
    }

    fn add(&mut self, parent: Option<TurnId>, mut told: Told) -> TurnId {
        told.beats.retain(|beat| beat.kind != Kind::Stub);
        abridge(&mut told);
        let beats = told.beats.into_iter().map(|mut beat| {
            beat.input = None;
            self.beats.insert_full(beat).0
        });
        let turn = (self
            .turns
            .insert_full((parent, beats.collect(), told.route)))
        .0;
        for (slot, value) in told.changes {
            let values = self.values.entry(slot).or_default();
            if values.len() < MAX_VALUES_KEPT {
                values.entry(value).or_insert(turn);
            }
        }
        turn
    }
}

pub fn abridge(told: &mut Told) {
    if let Some(extra @ 2..) = told.beats.len().checked_sub(MAX_BEATS_A_TURN) {
        let gap = Beat::new(Kind::Gap, format!("{extra} more lines"), None);
        (told.beats).splice(MAX_BEATS_A_TURN / 2..MAX_BEATS_A_TURN / 2 + extra, [gap]);
    }
    told.route.truncate(MAX_BEATS_A_TURN);
}

/// The first stands for the start, and has no steps.
fn branches(view: &View) -> Vec<Branch> {
    let mut branches = vec![Branch::default()];
    let mut known: FxHashMap<(usize, Vec<Step>), usize> = FxHashMap::default();
    // Spares walking each path back to its start.
    let mut by_end: FxHashMap<u32, usize> = FxHashMap::default();
    let mut add = |cursor: Cursor, mark: MarkId| {
        let (mut parent, mut missing) = (0, Vec::new());
        for (end, steps) in view.outcome.trail.turns_back(cursor, view.program) {
            parent = by_end.get(&end).copied().unwrap_or(0);
            if parent != 0 {
                break;
            }
            missing.push((end, steps));
        }
        for (end, steps) in missing.into_iter().rev() {
            parent = *known.entry((parent, steps.clone())).or_insert_with(|| {
                let index = branches.len();
                branches[parent].children.push(index);
                branches.push(Branch {
                    steps,
                    ..Branch::default()
                });
                index
            });
            by_end.insert(end, parent);
        }
        branches[parent].marks.push(mark);
    };
    for (find, &cursor) in &view.outcome.paths {
        if let Find::Event(Event::Reached(mark)) = *find {
            add(cursor, mark);
        }
    }
    branches
}

fn play(machine: &mut Machine, fork: &Fork, branch: &Branch) -> Option<(Told, Stop, Vec<Shown>)> {
    let (program, before) = (machine.program, beats::values(machine));
    let taken = branch.steps[0].choice_index(machine);
    let taken = taken.and_then(|index| fork.choices.get(index));
    let mut listener = Listener::default();
    let stop = replay_turn(machine, fork.stop, &branch.steps, PATIENCE, &mut listener)?;
    let composed = compose(&listener.pieces, program, &machine.heap);
    let mut told = Told::default();
    let taken = taken.filter(|_| !listener.is_choice_the_games);
    (told.beats).extend(
        taken.map(|choice| Beat::choice(Kind::Choice, choice, branch.steps[0].at, program)),
    );
    let asides = listener.asides.into_iter().map(|(after, input, asked)| {
        let at = asked.and_then(|(_, pc)| spot(program.place(pc)));
        let beat = Beat::of_input(&input, asked.map(|it| it.0), program, at);
        (after, beat)
    });
    let lines = (&*composed.lines, &*composed.commands);
    told.add_lines(lines, asides.collect(), program);
    told.add_route(&listener.route, program);
    told.add_changes(&before, machine);
    // A hub can offer thousands, so only those are kept that some path is about.
    let marks = branch.marks.iter();
    let wanted: Vec<_> = marks
        .map(|&it| spot(program.marks[it as usize].place))
        .collect();
    let unavailable = composed.unavailable.iter();
    let unavailable = unavailable.map(|it| Beat::shown(Kind::Unavailable, &it.shown, program));
    let offers = beats::offers(&composed.choices, machine)
        .into_iter()
        .chain(unavailable);
    (told.beats).extend(offers.filter(|it| it.at.is_none() || wanted.contains(&it.at)));
    match stop {
        Stop::Fault(fault) => {
            let message = fault.message(program, &machine.heap);
            let at = spot(program.place(fault.pc));
            told.beats.push(Beat::new(Kind::Crash, message, at));
        }
        Stop::Ended(_) => told.beats.push(Beat::new(Kind::End, "", None)),
        _ => {}
    }
    Some((told, stop, composed.choices))
}
