//! Runs a program from one input to the next.

mod aliases;
mod ask;
mod lookahead;
mod step;

use std::rc::Rc;

pub use ask::Ask;

use super::control::Frame;
use super::{
    CallStack, Construct, Control, Fault, FrameKind, Heap, LineEnd, MAX_TURN_STEPS, MarkId, Parked,
    Pc, Piece, Program, Slots, Snapshot, TempId, Value, Variable,
};

pub struct Machine<'p> {
    pub program: &'p Program,
    pub heap: Heap,
    pub slots: Slots,
    pub control: Control,
    steps: u64,
    no_calls: Rc<CallStack>,
}

/// A state to come back to, on the machine that saved it.
#[derive(Clone, Debug)]
pub struct Saved {
    pub control: Control,
    pub slots: Snapshot,
}

/// Why the machine isn't running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The player must choose.
    Choices,
    /// The story has stopped at this instruction, with no choice on offer. The game is next.
    Ended(Pc),
    Ask(Ask),
    Fault(Fault),
    /// It has run for as long as it was told to, or to the end of a line.
    Paused,
}

/// Something that happened, and that a search may be looking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Event {
    Reached(MarkId),
    /// The condition of a branch, a choice or a check came out so.
    Tested(Pc, bool),
    /// Flow came here by a return or a computed divert.
    Landed(Pc),
    /// A temp was read before it was declared.
    Unset(Pc),
    Ended(Pc),
    Failed(Pc),
    /// Flow kept coming round to this instruction.
    Looped(Pc),
}

pub trait Observer {
    /// Whether it wants what the story writes.
    const READS: bool = false;
    /// Whether to ask, when the story reads one of the game's variables, if the game has set it.
    const ASKS_GAME: bool = true;
    /// Whether the values are those of one playthrough, and not sets that stand for many.
    const IS_EXACT: bool = true;

    fn event(&mut self, _event: Event) {}
    fn piece(&mut self, _piece: Piece) {}
    /// `is_opening` says that the game can set variables here. Returns whether to pause.
    fn line_ended(&mut self, _end: LineEnd, _is_opening: bool) -> bool {
        false
    }
}

pub struct Quiet;

impl Observer for Quiet {}

/// Keeps all that the story writes.
impl Observer for Vec<Piece> {
    const READS: bool = true;

    fn piece(&mut self, piece: Piece) {
        self.push(piece);
    }
}

impl<'p> Machine<'p> {
    /// A machine that is about to ask where the game enters.
    pub fn new(program: &'p Program) -> Self {
        Self::with_heap(program, program.heap.clone())
    }

    /// The heap must have grown from the program's.
    pub fn with_heap(program: &'p Program, mut heap: Heap) -> Self {
        heap.work = 0;
        Self {
            program,
            heap,
            slots: Slots::new(program.slots.iter().map(|slot| slot.initial)),
            control: Control {
                pc: program.driver,
                ..Control::default()
            },
            steps: 0,
            no_calls: Rc::default(),
        }
    }

    /// Runs until it needs an input, stops, or has taken `fuel` steps. Steps that weigh very
    /// much pause it sooner.
    pub fn run<O: Observer>(&mut self, observer: &mut O, mut fuel: u32) -> Stop {
        const STEPS_BETWEEN_WEIGHINGS: u32 = 128;
        let most_work = self.work() + u64::from(fuel) + MAX_TURN_STEPS / 10;
        while fuel > 0 && self.work() < most_work {
            let steps = fuel.min(STEPS_BETWEEN_WEIGHINGS);
            if let Err((taken, stop)) = self.take_steps(steps, observer) {
                self.steps += u64::from(taken);
                return stop;
            }
            self.steps += u64::from(steps);
            fuel -= steps;
        }
        Stop::Paused
    }

    /// The steps taken so far, with text and lists weighed by their size.
    pub fn work(&self) -> u64 {
        self.steps + self.heap.work
    }

    /// Starts afresh at `pc`, with the variables kept.
    pub fn enter(&mut self, pc: Pc) {
        self.control.stack.clear();
        self.control.begin_turn(pc, self.no_calls.clone());
    }

    /// What is written then goes to the game, so no ending is known by it.
    #[inline]
    pub fn is_called_by_game(&self) -> bool {
        let program = self.program;
        let is_games = |frame: &Frame| {
            let site = program
                .origins
                .get(frame.return_to.wrapping_sub(1) as usize);
            frame.kind == FrameKind::Function
                && site.is_some_and(|it| it.construct == Construct::Game)
        };
        !program.game.calls.is_empty() && self.control.calls.frames.iter().any(is_games)
    }

    /// The choices that the player sees.
    pub fn choices(&self) -> impl Iterator<Item = &Parked> {
        let offers = self.control.offers.iter();
        offers.filter(|offer| !self.program.offer_at(offer.pc).is_fallback)
    }

    pub fn choose(&mut self, choice: Parked) {
        let offer = self.program.offer_at(choice.pc);
        self.control.begin_turn(offer.pc, choice.calls);
        match self.program.role(choice.pc) {
            super::Role::Only => self.control.last_text = offer.lines.last().copied(),
            role => self.control.has_quit = role == super::Role::Quit,
        }
    }

    /// Whether all that is on offer is to play again or to quit.
    pub fn is_over(&self) -> bool {
        (self.choices()).all(|choice| self.program.role(choice.pc).closes())
    }

    pub fn save(&mut self) -> Saved {
        Saved {
            control: self.control.clone(),
            slots: self.slots.save(),
        }
    }

    pub fn restore(&mut self, saved: &Saved) {
        self.control.copy_from(&saved.control);
        self.slots.restore(&saved.slots);
    }

    /// Restores a state and takes one of its choices, without copying the others.
    pub fn restore_and_choose(&mut self, saved: &Saved, choice: &Parked) {
        self.slots.restore(&saved.slots);
        self.control.stack.clone_from(&saved.control.stack);
        self.choose(choice.clone());
    }

    /// The call stack, to write to. One that a choice or a thread shares is copied first.
    #[inline(always)]
    fn own_calls(&mut self) -> &mut CallStack {
        if Rc::strong_count(&self.control.calls) > 1 {
            self.copy_calls();
        }
        Rc::get_mut(&mut self.control.calls).expect("nothing else holds a copy")
    }

    #[inline(never)]
    fn copy_calls(&mut self) {
        let calls = self.control.calls_mut();
        self.steps += 30 + (calls.frames.len() + calls.temps.len()) as u64;
    }

    /// What a temp of the running frame stands for: itself, or what it refers to. If references go
    /// round in a circle, that holds a reference still.
    #[inline]
    pub fn resolve(&self, temp: TempId) -> Option<Variable> {
        let calls = &self.control.calls;
        let mut variable = Variable::Temp(temp, calls.depth());
        let mut held = calls.own(temp)?;
        for _ in 0..calls.temps.len() {
            variable = match held {
                Value::Global(slot) => return Some(Variable::Slot(slot)),
                Value::Local(shared, depth) => {
                    Variable::Temp(self.program.shared_temps[shared as usize].0, depth)
                }
                _ => break,
            };
            held = self.read(variable).unwrap_or(Value::Void);
        }
        Some(variable)
    }

    #[inline(always)]
    pub fn read(&self, variable: Variable) -> Option<Value> {
        let calls = &self.control.calls;
        match variable {
            Variable::Slot(slot) => Some(self.slots.get(slot)),
            Variable::Temp(temp, depth) => Some(calls.temps[calls.find(depth, temp)?].1),
        }
    }

    /// Replaces a value, if the variable exists.
    #[inline(always)]
    pub fn write(&mut self, variable: Variable, value: Value) {
        match variable {
            Variable::Slot(slot) => self.slots.set(slot, value),
            Variable::Temp(temp, depth) => {
                if let Some(index) = self.control.calls.find(depth, temp) {
                    self.own_calls().temps[index].1 = value;
                }
            }
        }
    }
}
