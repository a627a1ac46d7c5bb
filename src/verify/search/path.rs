//! Paths, kept as a tree of the decisions that they make.
//!
//! A step names the instruction that asked, not a position among the options, so a path still
//! means something after a detour is cut out of it. Questions whose answer can't matter have no
//! step, and get the machine's default answer.

use rustc_hash::FxHashMap;

use crate::machine::{Ask, Decision, Machine, Op, Parked, Pc, Program, Stop, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The instruction that asked or offered.
    pub at: Pc,
    /// For a choice, which of those that one instruction offered.
    pub answer: Value,
}

impl Step {
    pub fn is_choice(self, program: &Program) -> bool {
        matches!(program.op(self.at), Op::Offer(_))
    }

    /// Whether a turn begins with it.
    pub fn begins_turn(self, program: &Program) -> bool {
        matches!(program.op(self.at), Op::Offer(_) | Op::Enter)
    }

    /// Whether the game calls a function or breaks in, where it needn't.
    pub fn is_act(self, program: &Program) -> bool {
        let decision = |id| program.game.decisions.get(&id);
        self.answer == Value::Bool(true)
            && matches!(program.op(self.at), Op::External(id) if matches!(decision(id), Some(Decision::Act(..))))
    }

    pub fn is_guess(self, program: &Program) -> bool {
        program.is_guess(self.at, self.answer)
    }

    /// Whether it can begin a turn of a machine that stands so.
    pub fn fits(self, machine: &Machine, stop: Stop) -> bool {
        match stop {
            Stop::Choices => self.choice(&machine.control.offers).is_some(),
            Stop::Ask(ask) => {
                ask.begins_turn()
                    && self.at == machine.control.pc
                    && machine.allows(ask, self.answer)
            }
            _ => false,
        }
    }

    /// Where the choice that it takes stands, among those that the player sees.
    pub fn choice_index(self, machine: &Machine) -> Option<usize> {
        let taken = self.choice(&machine.control.offers)?;
        machine
            .choices()
            .position(|choice| std::ptr::eq(choice, taken))
    }

    /// The choice that it takes, among those on offer.
    pub fn choice(self, offers: &[Parked]) -> Option<&Parked> {
        let Value::Int(nth) = self.answer else {
            return None;
        };
        offers
            .iter()
            .filter(|offer| offer.pc == self.at)
            .nth(nth as usize)
    }
}

/// The answers that are left of a turn. Those that don't fit are passed over.
pub struct Answers<'a>(pub &'a [Step]);

impl Answers<'_> {
    pub fn next(&mut self, machine: &Machine, ask: Ask) -> Step {
        let at = machine.control.pc;
        let index = self.0.iter().position(|step| step.at == at);
        let given = index
            .map(|index| self.0[index].answer)
            .filter(|&answer| machine.allows(ask, answer));
        self.0 = &self.0[index.map_or(0, |index| index + 1)..];
        Step {
            at,
            answer: given.unwrap_or(machine.default_answer(ask)),
        }
    }
}

/// The end of a path in a [`Trail`]. Better paths sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub is_guessed: bool,
    /// The choices made, and the times that the game jumped in after the start.
    pub depth: u32,
    node: u32,
}

impl Cursor {
    pub const START: Self = Self {
        is_guessed: false,
        depth: 0,
        node: u32::MAX,
    };

    pub fn is_better_than(self, other: Self) -> bool {
        (self.is_guessed, self.depth) < (other.is_guessed, other.depth)
    }

    /// Where it stands in its trail.
    pub(super) fn index(self) -> u32 {
        self.node
    }

    pub fn is_start(self) -> bool {
        self.node == Self::START.node
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// Each step, after the one before it.
    nodes: Vec<(u32, Step)>,
}

impl Trail {
    #[inline]
    pub fn extend(&mut self, from: Cursor, step: Step, program: &Program) -> Cursor {
        self.nodes.push((from.node, step));
        Cursor {
            is_guessed: from.is_guessed || step.is_guess(program),
            depth: from.depth + u32::from(!from.is_start() && step.begins_turn(program)),
            node: self.nodes.len() as u32 - 1,
        }
    }

    pub fn add(&mut self, steps: &[Step], program: &Program) -> Cursor {
        steps.iter().fold(Cursor::START, |cursor, &step| {
            self.extend(cursor, step, program)
        })
    }

    pub fn steps(&self, cursor: Cursor) -> Vec<Step> {
        let nodes = std::iter::successors(self.nodes.get(cursor.node as usize), |node| {
            self.nodes.get(node.0 as usize)
        });
        let mut steps: Vec<Step> = nodes.map(|node| node.1).collect();
        steps.reverse();
        steps
    }

    /// The turns of a path from its last to its first, each with a number for the path up to its end.
    pub fn turns_back<'a>(
        &'a self,
        cursor: Cursor,
        program: &'a Program,
    ) -> impl Iterator<Item = (u32, Vec<Step>)> + 'a {
        let mut node = cursor.node;
        std::iter::from_fn(move || {
            let (end, mut steps) = (node, Vec::new());
            while steps
                .last()
                .is_none_or(|step: &Step| !step.begins_turn(program))
            {
                let (parent, step) = *self.nodes.get(node as usize)?;
                steps.push(step);
                node = parent;
            }
            steps.reverse();
            Some((end, steps))
        })
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The cursor at each index.
    pub(super) fn cursors(&self, program: &Program) -> Vec<Cursor> {
        let (mut copy, mut cursors) = (Self::default(), Vec::with_capacity(self.nodes.len()));
        for &(parent, step) in &self.nodes {
            let from = cursors
                .get(parent as usize)
                .copied()
                .unwrap_or(Cursor::START);
            cursors.push(copy.extend(from, step, program));
        }
        cursors
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice())
    }

    /// Forgets the newest steps.
    pub(super) fn shrink(&mut self, size: usize) {
        self.nodes.truncate(size);
    }

    /// Copies a path from another trail. `copied` lets paths go on sharing their beginnings.
    pub(super) fn import(
        &mut self,
        other: &Self,
        cursor: Cursor,
        copied: &mut FxHashMap<u32, u32>,
    ) -> Cursor {
        let mut missing = Vec::new();
        let mut node = cursor.node;
        while let Some(&(parent, step)) = other
            .nodes
            .get(node as usize)
            .filter(|_| !copied.contains_key(&node))
        {
            missing.push((node, step));
            node = parent;
        }
        let mut last = copied.get(&node).copied().unwrap_or(Cursor::START.node);
        for (original, step) in missing.into_iter().rev() {
            self.nodes.push((last, step));
            last = self.nodes.len() as u32 - 1;
            copied.insert(original, last);
        }
        Cursor {
            node: last,
            ..cursor
        }
    }
}

pub fn turns<'a>(program: &'a Program, steps: &'a [Step]) -> impl Iterator<Item = &'a [Step]> {
    steps.chunk_by(|_, next| !next.begins_turn(program))
}
