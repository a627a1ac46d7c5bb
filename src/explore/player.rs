//! Moves a machine from one decision to the next for a search, and notes what happens on the way.

use rustc_hash::FxHashSet;

use super::key::Keys;
use super::knowledge::Finds;
use super::path::turns;
use super::{Cursor, Find, Monitor, Step};
use crate::analysis::{Events, Samples, Slice};
use crate::vm::{
    Ask, Event, Fault, FaultKind, Heap, Limit, MAX_TURN_STEPS, Machine, Observer, Program, Runaway,
    Saved, Stop,
};

/// A turn that takes longer than this is watched for a state that repeats.
const USUAL_TURN_STEPS: u32 = 20_000;
const STEPS_BETWEEN_SAMPLES: u32 = 1000;

/// Once one turn has passed the limit, others that look the same are given up on sooner.
const IMPATIENT_TURN_STEPS: u64 = 200_000;

/// The work of restoring a state and noting what happened, in steps of the machine.
const MOVE_COST: u64 = 40;

/// What the tasks of a round share.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub program: &'a Program,
    pub heap: &'a Heap,
    pub slice: &'a Slice,
    pub samples: &'a Samples,
    /// Events that need no path.
    pub known: &'a Events,
    /// Whether the game may do things that nobody has said it does.
    pub guesses: bool,
    pub max_depth: Option<u32>,
    pub monitor: &'a dyn Monitor,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub work: u64,
    pub states: u64,
}

/// Where a move has led.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The story has stopped or not yet begun.
    Game,
    Choices,
    Ask(Ask),
    Failed,
    /// A limit was passed, so what lies beyond is unknown.
    Cut,
}

/// A state to go on from.
#[derive(Clone)]
pub struct Position {
    pub saved: Saved,
    pub halt: Halt,
    pub cursor: Cursor,
}

pub struct Player<'a> {
    pub setting: Setting<'a>,
    pub machine: Machine<'a>,
    pub finds: Finds,
    pub halt: Halt,
    pub cursor: Cursor,
    /// The last move did something that no earlier one of this player did.
    pub is_novel: bool,
    /// The trail holds paths that were noted up to this size.
    pub needed: usize,
    pub keys: Keys,
    scout: Scout,
    budget: Budget,
    max_turn_steps: u64,
    polls: u32,
    is_stopped: bool,
}

struct Scout {
    seen: Events,
    fresh: Vec<Event>,
}

impl Observer for Scout {
    #[inline(always)]
    fn event(&mut self, event: Event) {
        if self.seen.insert(event) {
            self.fresh.push(event);
        }
    }
}

impl<'a> Player<'a> {
    pub fn new(setting: Setting<'a>, budget: Budget) -> Self {
        let program = setting.program;
        Self {
            setting,
            machine: Machine::with_heap(program, setting.heap.clone()),
            finds: Finds {
                work: (program.ops.len() / 16 + program.slots.len()) as u64 + setting.heap.size(),
                ..Finds::default()
            },
            halt: Halt::Game,
            cursor: Cursor::START,
            is_novel: false,
            needed: 0,
            keys: Keys::default(),
            scout: Scout {
                seen: Events::none(program),
                fresh: Vec::new(),
            },
            budget,
            max_turn_steps: MAX_TURN_STEPS,
            polls: 0,
            is_stopped: false,
        }
    }

    pub fn finish(mut self) -> Finds {
        self.finds.work += self.machine.work();
        self.finds
    }

    pub fn work(&self) -> u64 {
        self.finds.work + self.machine.work()
    }

    #[inline]
    pub fn is_spent(&mut self) -> bool {
        self.polls += 1;
        if self.polls.is_multiple_of(32) {
            self.is_stopped |= self.setting.monitor.should_stop();
        }
        self.is_stopped
            || self.work() >= self.budget.work
            || self.finds.states >= self.budget.states
    }

    pub fn has_seen(&self, event: Event) -> bool {
        self.scout.seen.contains(event)
    }

    /// Makes an event new again.
    pub fn forget(&mut self, event: Event) {
        self.scout.seen.remove(event);
    }

    pub fn position(&mut self) -> Position {
        // Also stands for the memory that it takes.
        self.finds.work += 100 + 8 * self.machine.control.offers.len() as u64;
        Position {
            saved: self.machine.save(),
            halt: self.halt,
            cursor: self.cursor,
        }
    }

    pub fn restore(&mut self, position: &Position) {
        self.machine.restore(&position.saved);
        (self.halt, self.cursor) = (position.halt, position.cursor);
    }

    /// Takes a step from a position.
    #[inline]
    pub fn take_from(&mut self, position: &Position, step: Step) {
        match step
            .choice(&position.saved.control.offers)
            .filter(|_| position.halt == Halt::Choices)
        {
            Some(choice) => {
                self.machine.restore_and_choose(&position.saved, choice);
                self.cursor = position.cursor;
                self.begin_turn(step);
            }
            None => {
                self.restore(position);
                self.take(step);
            }
        }
    }

    /// Takes one of the [`options`](Self::options) of the state that it is in.
    pub fn take(&mut self, step: Step) {
        match self.halt {
            Halt::Ask(ask) => {
                self.machine.answer(ask, step.answer);
                return self.settle(step);
            }
            Halt::Game => step
                .entry(self.setting.program)
                .into_iter()
                .for_each(|pc| self.machine.enter(pc)),
            _ => step
                .choice(&self.machine.control.offers)
                .cloned()
                .into_iter()
                .for_each(|choice| self.machine.choose(choice)),
        }
        self.begin_turn(step);
    }

    #[inline]
    fn begin_turn(&mut self, step: Step) {
        self.scout.event(Event::Landed(self.machine.control.pc));
        self.settle(step);
    }

    /// Follows a path from the start for as far as it fits, and visits the end of each turn.
    pub fn follow(&mut self, start: &Position, steps: &[Step], visit: &mut dyn FnMut(&mut Self)) {
        self.restore(start);
        for turn in turns(self.setting.program, steps) {
            let fits = match self.halt {
                Halt::Game => turn[0].at == Step::GAME,
                Halt::Choices => turn[0].choice(&self.machine.control.offers).is_some(),
                _ => false,
            };
            let is_barred = !self.setting.guesses
                && turn.iter().any(|step| step.is_guess(self.setting.program));
            if !fits || is_barred || self.is_at_max_depth() || self.is_spent() {
                return;
            }
            self.keys.script(&turn[1..]);
            self.take(turn[0]);
            for &step in &turn[1..] {
                if !matches!(self.halt, Halt::Ask(ask) if self.machine.control.pc == step.at && self.machine.allows(ask, step.answer))
                {
                    break;
                }
                self.take(step);
            }
            self.keys.script(&[]);
            if let Halt::Ask(_) = self.halt {
                return;
            }
            visit(self);
        }
    }

    pub fn is_at_max_depth(&mut self) -> bool {
        let begins_turn =
            matches!(self.halt, Halt::Choices | Halt::Game) && !self.cursor.is_start();
        let is_cut = begins_turn
            && self
                .setting
                .max_depth
                .is_some_and(|most| self.cursor.depth >= most);
        self.finds.was_cut_at_depth |= is_cut && self.halt == Halt::Choices;
        is_cut
    }

    #[inline]
    pub fn note(&mut self, find: Find) {
        if self.finds.note(find, self.cursor) {
            self.needed = self.finds.trail.size();
        }
    }

    /// Runs on to the next decision that matters.
    fn settle(&mut self, step: Step) {
        self.cursor = self
            .finds
            .trail
            .extend(self.cursor, step, self.setting.program);
        self.finds.work += MOVE_COST;
        let start = self.machine.work();
        let mut repeats: Option<FxHashSet<u128>> = None;
        self.halt = loop {
            let fuel = match repeats {
                None => USUAL_TURN_STEPS,
                // Steps on to a place where it is known what is live.
                Some(_) if !self.setting.slice.knows(self.machine.control.pc) => 1,
                Some(_) => STEPS_BETWEEN_SAMPLES,
            };
            match self.machine.run(&mut self.scout, fuel) {
                Stop::Ask(ask) if self.is_decision(ask) => break Halt::Ask(ask),
                Stop::Ask(ask) if self.machine.work() - start < USUAL_TURN_STEPS.into() => {
                    self.machine.answer(ask, self.machine.default_answer(ask));
                }
                Stop::Choices => break Halt::Choices,
                Stop::Ended(pc) => break self.end(pc),
                Stop::Fault(fault) => break self.fail(fault),
                stop => {
                    if let Some(halt) =
                        self.watch_long_turn(stop, start, repeats.get_or_insert_default())
                    {
                        break halt;
                    }
                }
            }
        };
        self.is_novel = !self.scout.fresh.is_empty();
        self.note_events();
    }

    fn note_events(&mut self) {
        while let Some(event) = self.scout.fresh.pop() {
            if !self.setting.known.contains(event) {
                self.note(Find::Event(event));
            }
        }
    }

    #[cold]
    fn watch_long_turn(
        &mut self,
        stop: Stop,
        start: u64,
        repeats: &mut FxHashSet<u128>,
    ) -> Option<Halt> {
        let pc = self.machine.control.pc;
        if stop == Stop::Paused && !self.setting.slice.knows(pc) {
            return None;
        }
        if self.machine.work() - start > self.max_turn_steps {
            let is_limit =
                std::mem::replace(&mut self.max_turn_steps, IMPATIENT_TURN_STEPS) == MAX_TURN_STEPS;
            return Some(if is_limit {
                self.fail(Fault {
                    pc,
                    kind: FaultKind::Limit(Limit::Steps),
                })
            } else {
                Halt::Cut
            });
        }
        // A state deep in calls is dear to hash, and the limit on depth will catch it.
        if self.machine.control.calls.frames.len() + self.machine.control.threads.len() < 100
            && !repeats.insert(self.key_within_turn())
        {
            return Some(self.fail(Fault {
                pc,
                kind: FaultKind::Loop,
            }));
        }
        if let Stop::Ask(ask) = stop {
            self.machine.answer(ask, self.machine.default_answer(ask));
        }
        None
    }

    fn end(&mut self, pc: u32) -> Halt {
        self.scout.event(Event::Ended(pc));
        self.note(
            self.machine
                .control
                .last_line
                .map_or(Find::SilentEnding(pc), Find::Ending),
        );
        Halt::Game
    }

    pub fn fail(&mut self, mut fault: Fault) -> Halt {
        if matches!(
            fault.kind,
            FaultKind::Loop | FaultKind::Limit(Limit::Steps | Limit::CallDepth)
        ) {
            self.finds.work += 100_000;
            let runaway = Runaway::locate(&mut self.machine);
            runaway
                .body
                .into_iter()
                .for_each(|pc| self.scout.event(Event::Looped(pc)));
            fault.pc = runaway.pc;
        }
        self.scout.event(Event::Failed(fault.pc));
        let find = Find::Event(Event::Failed(fault.pc));
        self.note(find);
        if self.finds.paths[&find] == self.cursor {
            self.finds.faults.insert(fault.pc, fault.kind);
        }
        self.note_events();
        if matches!(fault.kind, FaultKind::Limit(_)) {
            Halt::Cut
        } else {
            Halt::Failed
        }
    }
}
