//! Abstract interpretation: runs the story on abstract values, and gives the events that may happen.
//!
//! Paths that meet at a point are joined there, loops are widened, and points are played again until
//! none grows. The invariant is that each state of each playthrough lies within some point's, so an
//! event that never came up can't happen. See Cousot and Cousot, "Abstract interpretation" (1977).
//!
//! Joining forgets which values go together. A [`Focus`] keeps paths apart by a few features, and
//! pays for it by not following most variables. See Rival and Mauborgne, "The trace partitioning
//! abstract domain" (2007).

mod aliases;
mod assume;
mod calls;
mod choices;
mod contexts;
mod enumerate;
mod execute;
mod focus;
mod frames;
mod inert;
mod join;
mod liveness;
mod path;
mod points;
mod record;
mod rounding;
mod shape;
mod split;
mod store;
mod transcribe;
mod unroll;
mod variables;

use rustc_hash::FxHashMap;

use self::contexts::Contexts;
pub use self::focus::{Focus, Scope};
use self::path::{Fork, Path};
use self::points::{PointId, Points};
pub use self::shape::{Precision, Shape};
use self::store::SharedStore;
use super::Facts;
use super::abstract_value::AbstractValues;
use super::automaton::{Action, Recorder};
use super::facts::{Source, Trace};
use crate::machine::{
    Cfg, Event, Events, Machine, Observer, Pc, Program, Snapshot, Value, components,
};
use crate::verify::tuning::*;

/// Why an interpretation proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    OutOfWork,
    GoalCameUp,
    /// The story uses the stack, or references to references, in ways that the interpreter doesn't follow.
    Irregular,
    /// A computed divert leads where the shape hasn't foreseen.
    Unforeseen,
}

/// Interprets the whole story, more coarsely if the work isn't enough.
pub fn analyse(
    program: &Program,
    flow: &Cfg,
    shape: &mut Shape,
    work: u64,
    stop: &dyn Fn() -> bool,
) -> Option<Facts> {
    let most = MAX_POINTS + program.size() as usize / OPS_PER_POINT;
    loop {
        let (work, max_points) = match shape.precision {
            Precision::Full => (work, most),
            Precision::OneStore => (COARSE_ANALYSIS_FACTOR * work, 2 * most),
            Precision::Least => (COARSE_ANALYSIS_FACTOR * work, usize::MAX),
        };
        let mut interpreter = AbstractInterpreter::new(program, shape, None, work, stop);
        interpreter.max_points = max_points;
        interpreter.store = (shape.precision > Precision::Full)
            .then(|| SharedStore::new(&interpreter.blank, program.slots.len()));
        let outcome = interpreter.solve().and_then(|()| interpreter.record());
        if outcome.is_ok() {
            let facts = Facts {
                work: interpreter.work(),
                possible: interpreter.log.events,
                automaton: interpreter.log.recorder.map(|recorder| recorder.finish()),
                trace: interpreter.trace.unwrap_or_default(),
                heap: interpreter.machine.heap,
                abstracts: interpreter.abstracts,
            };
            return Some(facts);
        }
        if outcome == Err(Failure::Unforeseen) {
            shape.stop_foreseeing(program, flow);
        } else if outcome == Err(Failure::Irregular) || stop() || !shape.coarsen() {
            return None;
        }
    }
}

/// Gives the events that the smaller story allows, and the work that it took.
pub fn prove(
    program: &Program,
    shape: &Shape,
    focus: &Focus,
    work: u64,
    stop: &dyn Fn() -> bool,
) -> (Result<Events, Failure>, u64) {
    let mut interpreter = AbstractInterpreter::new(program, shape, Some(focus), work, stop);
    let outcome = interpreter.solve();
    let spent = interpreter.work();
    (
        outcome.map(|()| focus.with_unexamined(interpreter.log.events)),
        spent,
    )
}

/// Whether it is proven that no choice from a state leads to an ending, a fault or a loop.
/// `play` takes a machine to that state. Gives the work that it took as well.
pub fn is_trap(
    program: &Program,
    shape: &Shape,
    focus: &Focus,
    play: &dyn Fn(&mut Machine) -> bool,
    work: u64,
    stop: &dyn Fn() -> bool,
) -> (bool, u64) {
    let mut interpreter = AbstractInterpreter::new(program, shape, Some(focus), work, stop);
    if !play(&mut interpreter.machine) || interpreter.machine.is_over() {
        return (false, interpreter.work());
    }
    let choices: Vec<_> = interpreter.machine.choices().cloned().collect();
    interpreter.fork_each(choices, |interpreter, choice| {
        interpreter.machine.choose(choice);
        interpreter.path.hides_values = !interpreter.machine.control.stack.is_empty();
        interpreter.begin_turn();
        interpreter.arrive();
        false
    });
    let outcome = interpreter.settle(|log| log.has_stopped);
    let is_trap = outcome.is_ok()
        && !interpreter.log.events.iter().any(|event| match event {
            Event::Tested(pc, true) => program.role(pc).closes(),
            _ => matches!(event, Event::Looped(_)),
        });
    (is_trap, interpreter.work())
}

struct AbstractInterpreter<'a> {
    program: &'a Program,
    shape: &'a Shape,
    focus: Option<&'a Focus<'a>>,
    /// Holds the path that is being played, together with `path`.
    machine: Machine<'a>,
    path: Path,
    /// Paths that have branched off and not yet come to a point.
    forks: Vec<Fork>,
    abstracts: AbstractValues,
    points: Points,
    /// Where there is one, it stands in for the slots of every point.
    store: Option<SharedStore>,
    contexts: Contexts,
    /// The point that these paths started from, until a new turn begins.
    origin: PointId,
    log: Log,
    /// Present in the last pass of the first analysis.
    trace: Option<Trace>,
    meetings: FxHashMap<(PointId, usize), Source>,
    /// The initial values.
    blank: Snapshot,
    is_unforeseen: bool,
    work: u64,
    max_work: u64,
    max_points: usize,
    stop: &'a dyn Fn() -> bool,
}

struct Log {
    events: Events,
    /// Some path has ended or failed.
    has_stopped: bool,
    /// Present in the last pass of the first analysis.
    recorder: Option<Box<Recorder>>,
}

impl Log {
    #[inline]
    fn add(&mut self, event: Event) {
        self.events.insert(event);
        if let Some(recorder) = &mut self.recorder {
            recorder.event(event);
        }
    }
}

impl Observer for Log {
    const ASKS_GAME: bool = false;
    const IS_EXACT: bool = false;

    fn event(&mut self, event: Event) {
        // The return address of a context is no instruction.
        if !matches!(event, Event::Landed(_)) {
            self.add(event);
        }
    }
}

impl<'a> AbstractInterpreter<'a> {
    fn new(
        program: &'a Program,
        shape: &'a Shape,
        focus: Option<&'a Focus<'a>>,
        max_work: u64,
        stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let facts = focus.map(|focus| focus.graph.facts);
        let mut machine = Machine::with_heap(
            program,
            facts.map_or(&program.heap, |facts| &facts.heap).clone(),
        );
        Self {
            program,
            shape,
            focus,
            blank: machine.slots.save(),
            machine,
            path: Path::default(),
            forks: Vec::new(),
            abstracts: facts
                .map(|facts| facts.abstracts.fork())
                .unwrap_or_default(),
            points: Points::default(),
            store: None,
            contexts: Contexts::default(),
            origin: 0,
            is_unforeseen: false,
            log: Log {
                events: Events::none(program),
                has_stopped: false,
                recorder: None,
            },
            trace: None,
            meetings: FxHashMap::default(),
            work: program.size() / 4,
            max_work,
            max_points: usize::MAX,
            stop,
        }
    }

    fn work(&self) -> u64 {
        self.work + self.machine.work()
    }

    fn solve(&mut self) -> Result<(), Failure> {
        let is_local = self.focus.is_some_and(|focus| focus.scope == Scope::OneRun);
        self.forget(
            (0..self.program.slots.len() as u32)
                .filter(|&slot| is_local || !self.focus.is_some_and(|focus| focus.follows(slot)))
                .collect::<Vec<_>>(),
        );
        self.arrive_at_roots();
        let goal = self.focus.and_then(|focus| focus.goal);
        self.settle(|log| goal.is_some_and(|goal| log.events.contains(goal)))
    }

    fn arrive_at_roots(&mut self) {
        self.path = Path::default();
        self.machine.enter(self.program.driver);
        self.let_game_set_variables();
        let driver = self.program.driver;
        self.fork_each(
            self.program.start.into_iter().chain([driver]),
            |interpreter, pc| {
                interpreter.machine.enter(pc);
                if pc != driver {
                    interpreter.transcribe(|recorder| {
                        recorder.act(Action::Turn(Some((driver, Value::Void))))
                    });
                }
                interpreter.landed(pc);
                interpreter.arrive();
                false
            },
        );
    }

    fn settle(&mut self, is_hopeless: impl Fn(&Log) -> bool) -> Result<(), Failure> {
        while let Some(point) = self.next_to_play() {
            self.play_from(point)?;
            if is_hopeless(&self.log) {
                return Err(Failure::GoalCameUp);
            }
        }
        // Forking and splitting stop short when the work runs out, and then paths are missing.
        if self.work() > self.max_work {
            return Err(Failure::OutOfWork);
        }
        self.find_loops();
        Ok(())
    }

    fn next_to_play(&mut self) -> Option<PointId> {
        (self.points.next_to_play())
            .or_else(|| self.replays_all().then(|| self.points.next_to_play())?)
    }

    fn play_from(&mut self, point: PointId) -> Result<(), Failure> {
        if self.work() > self.max_work || self.points.count() > self.max_points || (self.stop)() {
            return Err(Failure::OutOfWork);
        }
        self.origin = point;
        self.load_point(point);
        match self.machine.control.pc as usize >= self.program.ops.len() {
            true => self.leave_context(),
            false => self.play_on(true)?,
        }
        while let Some(fork) = self.forks.pop() {
            if self.work() > self.max_work {
                return Err(Failure::OutOfWork);
            }
            self.load(&fork);
            self.play_on(false)?;
        }
        if self.is_unforeseen {
            Err(Failure::Unforeseen)
        } else {
            Ok(())
        }
    }

    /// Plays the path up to the next point, or its end.
    fn play_on(&mut self, mut is_leaving_point: bool) -> Result<(), Failure> {
        loop {
            if self.can_skip_flow() {
                if !self.skip_flow() {
                    return Ok(());
                }
                is_leaving_point = false;
                continue;
            }
            if !std::mem::take(&mut is_leaving_point)
                && !self.is_enumerating()
                && self.shape.is_point(self.machine.control.pc)
            {
                self.arrive();
                return Ok(());
            }
            if !self.execute()? {
                return Ok(());
            }
        }
    }

    fn save(&mut self) -> Fork {
        let control = &self.machine.control;
        self.work += 60 + (control.calls.temps.len() + control.stack.len()) as u64;
        if let Some(focus) = self.focus {
            let written: Vec<_> = self
                .machine
                .slots
                .written()
                .filter(|&slot| !focus.follows(slot))
                .collect();
            self.forget(written);
        }
        Fork {
            state: self.machine.save(),
            path: self.path.clone(),
            tip: self.transcribe(Recorder::branch_off),
        }
    }

    fn load(&mut self, fork: &Fork) {
        self.work += 40 + fork.path.shadows.len() as u64;
        self.machine.restore(&fork.state);
        self.path.clone_from(&fork.path);
        self.transcribe(|recorder| recorder.tip = fork.tip);
    }

    /// Sets the path aside, to be played on later.
    fn fork(&mut self) {
        let fork = self.save();
        self.forks.push(fork);
    }

    /// Tries each alternative on the path as it is now. Those that `go_on` accepts are played on.
    fn fork_each<T>(
        &mut self,
        alternatives: impl IntoIterator<Item = T>,
        mut go_on: impl FnMut(&mut Self, T) -> bool,
    ) {
        self.stop_enumerating();
        let before = self.save();
        for alternative in alternatives {
            if self.work() > self.max_work {
                return;
            }
            self.load(&before);
            if go_on(self, alternative) {
                self.fork();
            }
        }
    }

    /// Lets slots hold every value that they ever can.
    fn forget(&mut self, slots: Vec<u32>) {
        let Some(focus) = self.focus else { return };
        for slot in slots
            .into_iter()
            .filter(|&slot| (slot as usize) < self.program.slots.len())
        {
            focus.graph.facts.trace.values[slot as usize]
                .into_iter()
                .for_each(|values| self.machine.slots.set(slot, values));
        }
    }

    /// Notes an event, unless it is known that it can't happen.
    fn note(&mut self, event: Event) -> bool {
        let is_possible = self
            .focus
            .is_none_or(|focus| focus.possible.contains(event));
        if is_possible {
            self.log.add(event);
            self.log.has_stopped |= matches!(event, Event::Ended(_) | Event::Failed(_));
        }
        is_possible
    }

    fn landed(&mut self, pc: Pc) -> bool {
        pc >= self.program.driver || self.note(Event::Landed(pc))
    }

    /// A turn can only go on forever round a cycle of points, through the head of a loop.
    fn find_loops(&mut self) {
        let links = &self.points.links;
        let component = components(self.points.count(), links.iter().copied());
        self.work += 30 * (self.points.count() + links.len()) as u64;
        for &(from, to) in links {
            let pc = self.points.pc(to);
            if component[from as usize] == component[to as usize]
                && self.shape.begins_loop_in_turn(pc)
            {
                self.log.events.insert(Event::Looped(pc));
                let offers = self.points.get(to).fork.state.control.offers.iter();
                for &line in offers.flat_map(|offer| &self.program.offer_at(offer.pc).lines) {
                    self.log.events.insert(Event::Reached(line));
                }
            }
        }
    }
}
