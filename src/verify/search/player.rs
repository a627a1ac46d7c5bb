//! Moves a machine from one decision to the next for a search, and notes what happens on the way.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key_writer::Keys;
use super::knowledge::Finds;
use super::leads::Checkpoints;
use super::path::Answers;
use super::{Cursor, Find, Step};
use crate::machine::{
    Ask, Event, Events, Fault, FaultKind, Heap, Limit, MAX_TURN_STEPS, Machine, Observer, Pc,
    Program, Runaway, Saved, Slot, Stop, Value,
};
use crate::monitor::Monitor;
use crate::verify::analysis::{Samples, Slice};
use crate::verify::tuning::*;

/// What the tasks of a round share.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub program: &'a Program,
    pub heap: &'a Heap,
    pub slice: &'a Slice,
    pub samples: &'a Samples,
    /// Events that need no path.
    pub known: &'a Events,
    pub checkpoints: &'a Checkpoints,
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
    Choices,
    Ask(Ask),
    Failed,
    /// A limit was passed, so what lies beyond is unknown.
    Cut,
}

impl Halt {
    /// Whether it waits for an answer in the middle of a turn.
    pub fn is_mid_turn(self) -> bool {
        matches!(self, Self::Ask(ask) if !ask.begins_turn())
    }

    /// Whether the story has stopped, or not yet begun.
    pub fn is_between_runs(self) -> bool {
        matches!(self, Self::Ask(ask) if ask.begins_turn())
    }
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
    /// A buffer for how often each instruction has offered its choice.
    pub offered: FxHashMap<Pc, i32>,
    scout: Scout,
    pub(super) budget: Budget,
    /// Following known paths comes on top of the budget, up to this.
    pub(super) max_work_on_leads: u64,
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
                work: (program.driver as usize / 16 + program.slots.len()) as u64
                    + setting.heap.size(),
                ..Finds::default()
            },
            halt: Halt::Ask(Ask::Entry { is_first: true }),
            cursor: Cursor::START,
            is_novel: false,
            needed: 0,
            keys: Keys::default(),
            offered: FxHashMap::default(),
            scout: Scout {
                seen: Events::none(program),
                fresh: Vec::new(),
            },
            budget,
            max_work_on_leads: budget.work.saturating_add(MIN_WORK_ON_LEADS),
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

    pub fn work_left(&self) -> u64 {
        self.budget.work.saturating_sub(self.work())
    }

    /// Counts work that the task needs before it can begin, and that so isn't part of its budget.
    pub fn charge(&mut self, work: u64) {
        self.finds.work += work;
        self.grant(work);
    }

    pub fn grant(&mut self, work: u64) {
        self.budget.work = self.budget.work.saturating_add(work);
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
        self.finds.work +=
            60 + 4 * self.machine.control.offers.len() as u64 + self.weight_of_calls();
        Position {
            saved: self.machine.save(),
            halt: self.halt,
            cursor: self.cursor,
        }
    }

    /// How many frames and temps the state holds. A tunnel that never returns leaves them behind.
    fn weight_of_calls(&self) -> u64 {
        let control = &self.machine.control;
        let copies = 1 + control
            .offers
            .windows(2)
            .filter(|pair| !Rc::ptr_eq(&pair[0].calls, &pair[1].calls))
            .count();
        (copies * (control.calls.frames.len() + control.calls.temps.len())) as u64
    }

    pub fn restore(&mut self, position: &Position) {
        let control = &position.saved.control;
        self.finds.work +=
            ((control.offers.len() + control.threads.len() + control.stack.len()) / 16) as u64;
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
                self.finds.work += position.saved.control.offers.len() as u64 / 16;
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
                if !ask.begins_turn() {
                    return self.settle(step);
                }
            }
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
        let Machine { control, heap, .. } = &mut self.machine;
        if control.calls.frames.len() > MAX_FRAMES_CARRIED && control.stack.is_empty() {
            control.calls_mut().bury(MAX_FRAMES_CARRIED / 3, heap);
        }
        self.scout.event(Event::Landed(control.pc));
        self.settle(step);
    }

    /// Whether a step that begins a turn is among the options.
    pub fn can_take(&self, step: Step) -> bool {
        match self.halt {
            Halt::Ask(ask) => step.fits(&self.machine, Stop::Ask(ask)),
            Halt::Choices => step.fits(&self.machine, Stop::Choices),
            Halt::Failed | Halt::Cut => false,
        }
    }

    /// Answers each question as the turn did, where it still can. Says whether the turn finished.
    pub fn play_turn(&mut self, turn: &[Step]) -> bool {
        let (mut answers, mut draws) = (Answers(&turn[1..]), 0);
        self.keys.script(answers.0);
        self.take(turn[0]);
        for _ in 0..turn.len() + MAX_EXTRA_DRAWS {
            self.watch_draws(&mut draws);
            match self.halt {
                Halt::Ask(ask) if !ask.begins_turn() => self.take(answers.next(&self.machine, ask)),
                _ => break,
            }
        }
        self.keys.script(&[]);
        !self.halt.is_mid_turn()
    }

    pub fn is_at_max_depth(&mut self) -> bool {
        let begins_turn =
            (self.halt == Halt::Choices || self.halt.is_between_runs()) && !self.cursor.is_start();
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

    /// Notes the path as one to the value that a slot has now.
    pub fn note_milestone(&mut self, slot: Slot) {
        let measure = match self.machine.slots.get(slot) {
            Value::List(id) => Some(self.machine.heap.list(id).items.len() as i32),
            Value::Text(id) => Some(id as i32),
            Value::Target(id) => Some(id as i32),
            value => value.number().map(|number| number as i32),
        };
        // Far from zero, only the leading digits count, or a counter would leave one at every step.
        let rounded = |number: i32| {
            let shift = number
                .unsigned_abs()
                .checked_ilog2()
                .unwrap_or(0)
                .saturating_sub(5);
            number >> shift << shift
        };
        measure
            .into_iter()
            .for_each(|number| self.note(Find::Milestone(slot, rounded(number))));
    }

    /// Runs on to the next decision that matters.
    fn settle(&mut self, step: Step) {
        self.cursor = self
            .finds
            .trail
            .extend(self.cursor, step, self.setting.program);
        self.finds.work += MOVE_COST;
        let start = self.machine.work();
        // A hub that threads in all of a large story runs much of it in each turn.
        let usual = USUAL_TURN_STEPS.max(self.setting.program.driver);
        let mut repeats: Option<FxHashSet<u128>> = None;
        self.halt = loop {
            let fuel = match repeats {
                None => usual,
                // Steps on to a place where it is known what is live.
                Some(_) if !self.setting.slice.knows(self.machine.control.pc) => 1,
                Some(_) => STEPS_BETWEEN_SAMPLES,
            };
            match self.machine.run(&mut self.scout, fuel) {
                Stop::Ask(ask) if self.is_decision(ask) => break Halt::Ask(ask),
                Stop::Ask(ask) if self.machine.work() - start < usual.into() => {
                    self.machine.answer(ask, self.machine.default_answer(ask));
                }
                Stop::Choices => {
                    if self.machine.is_over() {
                        self.note_ending(self.machine.control.pc);
                    }
                    break Halt::Choices;
                }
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
        // A state that keeps growing can't repeat and is dear to hash. The limits will catch it.
        let control = &self.machine.control;
        let is_small = control.calls.frames.len() + control.threads.len() < 100
            && control.offers.len() + control.stack.len() + control.building.len() < 500;
        if is_small && !repeats.insert(self.key_within_turn()) {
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
        if !self.machine.control.has_quit {
            self.note_ending(pc);
        }
        Halt::Ask(Ask::Entry { is_first: false })
    }

    fn note_ending(&mut self, pc: Pc) {
        let control = &self.machine.control;
        self.note(match control.last_line {
            Some(line) => Find::Ending((control.last_text, line)),
            None => Find::SilentEnding((control.last_text, pc)),
        });
    }

    pub fn fail(&mut self, mut fault: Fault) -> Halt {
        if fault.kind.is_runaway() {
            self.machine.reach_choices(&mut self.scout);
        }
        if matches!(
            fault.kind,
            FaultKind::Loop | FaultKind::Limit(Limit::Steps | Limit::CallDepth)
        ) {
            self.finds.work += RUNAWAY_COST;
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
