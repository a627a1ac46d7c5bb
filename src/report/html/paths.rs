//! The path to every reached line, as one tree of turns. A turn that paths share is played once.

use rustc_hash::FxHashMap;

use crate::machine::{MAX_TURN_STEPS, Machine, Piece, Program, Saved, Stop, Value, compose};
use crate::rules::View;
use crate::source::Place;
use crate::verify::{Cursor, Step, replay_turn};

pub struct Turn {
    pub parent: Option<usize>,
    /// The choice or jump that begins it, and the draws that matter in it.
    pub label: String,
    pub place: Option<Place>,
    steps: Vec<Step>,
    children: Vec<usize>,
}

#[derive(Default)]
pub struct Paths {
    pub turns: Vec<Turn>,
    known: FxHashMap<(Option<usize>, Vec<Step>), usize>,
    /// Spares walking each path back to its start.
    by_end: FxHashMap<u32, usize>,
}

impl Paths {
    /// Gives the path's last turn.
    pub fn add(&mut self, view: &View, cursor: Cursor) -> Option<usize> {
        let (mut parent, mut missing) = (None, Vec::new());
        for (end, steps) in view.outcome.trail.turns_back(cursor, view.program) {
            parent = self.by_end.get(&end).copied();
            if parent.is_some() {
                break;
            }
            missing.push((end, steps));
        }
        for (end, steps) in missing.into_iter().rev() {
            let turn = self.add_turn(view.program, parent, steps);
            self.by_end.insert(end, turn);
            parent = Some(turn);
        }
        parent
    }

    fn add_turn(&mut self, program: &Program, parent: Option<usize>, steps: Vec<Step>) -> usize {
        *self
            .known
            .entry((parent, steps.clone()))
            .or_insert_with(|| {
                let index = self.turns.len();
                if let Some(parent) = parent {
                    self.turns[parent].children.push(index);
                }
                let choice = steps.first().filter(|step| step.is_choice(program));
                self.turns.push(Turn {
                    parent,
                    label: String::new(),
                    place: choice.and_then(|step| program.place(step.at)),
                    steps,
                    children: Vec::new(),
                });
                index
            })
    }

    /// Plays the tree, to learn how each choice reads at the moment when it is taken.
    pub fn label(&mut self, view: &View) {
        let program = view.program;
        let mut machine = Machine::with_heap(program, view.outcome.heap(program).clone());
        let firsts = (0..self.turns.len()).filter(|&index| self.turns[index].parent.is_none());
        let mut waiting = vec![Fork {
            saved: machine.save(),
            stop: None,
            choices: Vec::new(),
            children: firsts.collect(),
        }];
        while let Some(fork) = waiting.pop() {
            for &index in &fork.children {
                let turn = &mut self.turns[index];
                machine.restore(&fork.saved);
                turn.label = label(&machine, &turn.steps, &fork.choices);
                if turn.children.is_empty() {
                    continue;
                }
                let mut pieces: Vec<Piece> = Vec::new();
                let stop = replay_turn(
                    &mut machine,
                    fork.stop,
                    &turn.steps,
                    MAX_TURN_STEPS,
                    &mut pieces,
                );
                let choices = compose(&pieces, program, &machine.heap).choices;
                waiting.push(Fork {
                    saved: machine.save(),
                    stop,
                    choices: choices.into_iter().map(|choice| choice.text).collect(),
                    children: std::mem::take(&mut turn.children),
                });
            }
        }
    }
}

struct Fork {
    saved: Saved,
    stop: Option<Stop>,
    choices: Vec<String>,
    children: Vec<usize>,
}

fn label(machine: &Machine, steps: &[Step], choices: &[String]) -> String {
    let program: &Program = machine.program;
    let start = match steps[0].answer {
        Value::Int(section) if !steps[0].is_choice(program) => {
            format!("(enter {})", program.sections[section as usize].name)
        }
        _ if !steps[0].is_choice(program) => "(start)".into(),
        _ => steps[0]
            .choice_index(machine)
            .and_then(|index| choices.get(index))
            .cloned()
            .unwrap_or_default(),
    };
    match steps[1..]
        .iter()
        .filter(|step| step.answer != Value::Void)
        .count()
    {
        0 => start,
        count => format!("{start} — with {count} draw(s) or value(s)"),
    }
}
