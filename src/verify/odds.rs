//! How often random playthroughs meet each line, ending and fault.
//!
//! Playthroughs come in batches that share nothing and have fixed seeds, and counts only add up.
//! So the figures are the same on any number of threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Outcome;
use crate::machine::{
    Ask, Domain, Event, FaultKind, Limit, MAX_TURN_STEPS, Machine, MarkId, Observer, Pc, Program,
    Runaway, Script, Stop, Value,
};
use crate::monitor::{Monitor, Progress};

const BATCH: u64 = 250;
const USUAL_PLAYTHROUGHS: u64 = 100_000;
/// Unless a number is asked for, a batch begins no playthrough after this. Some stories would take hours.
const USUAL_BATCH_WORK: u64 = 15_000_000;
/// A playthrough that shows nothing new for so many turns is given up.
const MAX_STALE_TURNS: u32 = 500;
/// A turn that is this long, and stands in a loop that the search found to be endless, is caught in it.
const LOOPING_STEPS: u64 = 5_000;

/// Each count is of playthroughs.
#[derive(Default)]
pub struct Tally {
    pub playthroughs: u64,
    pub unfinished: u64,
    /// One for each mark.
    pub marks: Vec<u64>,
    pub endings: BTreeMap<Finish, u64>,
    pub faults: BTreeMap<Pc, u64>,
}

/// What an ending is known by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finish {
    Line(MarkId),
    Silent(Pc),
}

/// If the monitor stops it, the tally has the playthroughs that were finished by then.
pub fn tally(
    program: &Program,
    outcome: &Outcome,
    playthroughs: Option<u64>,
    jobs: usize,
    monitor: &dyn Monitor,
) -> Result<Tally> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .stack_size(crate::STACK_BYTES)
        .build()?;
    let most_work = playthroughs.map_or(USUAL_BATCH_WORK, |_| u64::MAX);
    let playthroughs = playthroughs.unwrap_or(USUAL_PLAYTHROUGHS);
    let played = AtomicU64::new(0);
    let batch = |number: u64| {
        if monitor.should_stop() {
            return None;
        }
        let size = BATCH.min(playthroughs - number * BATCH);
        let tally = Sampler::new(program, outcome, number).play(size, most_work, monitor);
        monitor.progress(Progress::Playing {
            played: played.fetch_add(size, Ordering::Relaxed) + size,
            total: playthroughs,
        });
        Some(tally)
    };
    let batches = (0..playthroughs.div_ceil(BATCH)).into_par_iter();
    Ok(pool.install(|| (batches.map(batch).while_some()).reduce(Tally::default, Tally::plus)))
}

impl Tally {
    fn plus(mut self, other: Self) -> Self {
        self.playthroughs += other.playthroughs;
        self.unfinished += other.unfinished;
        self.marks
            .resize(self.marks.len().max(other.marks.len()), 0);
        (self.marks.iter_mut().zip(other.marks)).for_each(|(sum, count)| *sum += count);
        for (finish, count) in other.endings {
            *self.endings.entry(finish).or_default() += count;
        }
        for (pc, count) in other.faults {
            *self.faults.entry(pc).or_default() += count;
        }
        self
    }
}

struct Sampler<'a> {
    machine: Machine<'a>,
    chance: Chance<'a>,
    counter: Counter,
    /// By where a turn was given up, the place that stands for its loop.
    loops: FxHashMap<Pc, Pc>,
}

struct Counter {
    tally: Tally,
    /// For each mark, the last playthrough that reached it.
    stamps: Vec<u64>,
    stale_turns: u32,
}

impl Observer for Counter {
    #[inline(always)]
    fn event(&mut self, event: Event) {
        if let Event::Reached(mark) = event
            && self.stamps[mark as usize] != self.tally.playthroughs
        {
            self.stamps[mark as usize] = self.tally.playthroughs;
            self.tally.marks[mark as usize] += 1;
            self.stale_turns = 0;
        }
    }
}

impl<'a> Sampler<'a> {
    fn new(program: &'a Program, outcome: &'a Outcome, seed: u64) -> Self {
        Self {
            machine: Machine::new(program),
            chance: Chance {
                // Neighbouring seeds begin alike.
                random: fastrand::Rng::with_seed(seed).fork(),
                outcome,
                turn_start: 0,
            },
            counter: Counter {
                tally: Tally {
                    marks: vec![0; program.marks.len()],
                    ..Tally::default()
                },
                stamps: vec![0; program.marks.len()],
                stale_turns: 0,
            },
            loops: FxHashMap::default(),
        }
    }

    fn play(mut self, playthroughs: u64, most_work: u64, monitor: &dyn Monitor) -> Tally {
        let start = self.machine.save();
        let mut finishes = Vec::new();
        while self.counter.tally.playthroughs < playthroughs
            && self.machine.work() < most_work
            && !monitor.should_stop()
        {
            self.machine.restore(&start);
            self.counter.tally.playthroughs += 1;
            self.counter.stale_turns = 0;
            let is_finished = self.play_through(&mut finishes);
            let tally = &mut self.counter.tally;
            tally.unfinished += u64::from(!is_finished);
            finishes.sort_unstable();
            finishes.dedup();
            for finish in finishes.drain(..) {
                *tally.endings.entry(finish).or_default() += 1;
            }
        }
        self.counter.tally
    }

    /// Says whether it came to an ending or a fault.
    fn play_through(&mut self, finishes: &mut Vec<Finish>) -> bool {
        self.enter(true);
        while self.counter.stale_turns < MAX_STALE_TURNS {
            self.counter.stale_turns += 1;
            self.chance.turn_start = self.machine.work();
            let stop = (self.machine).replay_turn(&mut self.chance, &mut self.counter);
            match stop {
                Ok(Stop::Choices) if self.machine.is_over() => {
                    finishes.push(self.finish(self.machine.control.pc));
                    return true;
                }
                Ok(Stop::Choices) => {
                    let index = self.chance.random.usize(..self.machine.choices().count());
                    let choice = self.machine.choices().nth(index).cloned();
                    choice.into_iter().for_each(|it| self.machine.choose(it));
                }
                Ok(Stop::Ended(pc)) => {
                    finishes.push(self.finish(pc));
                    if !self.enter(false) {
                        return true;
                    }
                }
                Ok(Stop::Ask(_)) if self.enter(false) => {}
                Ok(Stop::Ask(_)) => return true,
                Ok(Stop::Fault(fault)) if fault.kind != FaultKind::Limit(Limit::CallDepth) => {
                    *self.counter.tally.faults.entry(fault.pc).or_default() += 1;
                    return true;
                }
                _ => return self.blame_loop(),
            }
        }
        false
    }

    /// After the start, leaving the story for good is as likely as each jump.
    fn enter(&mut self, is_first: bool) -> bool {
        let ask = Ask::Entry { is_first };
        let answers: Vec<Value> = self.machine.answers(ask).collect();
        let options = answers.len() + usize::from(!is_first);
        let answer = answers.get(self.chance.random.usize(..options.max(1)));
        answer
            .inspect(|&&it| self.machine.answer(ask, it))
            .is_some()
    }

    fn finish(&self, pc: Pc) -> Finish {
        let control = &self.machine.control;
        let closings = &self.machine.program.closings;
        let text = control.last_text.filter(|&line| closings.has_text(line));
        (text.or(control.last_line)).map_or(Finish::Silent(pc), Finish::Line)
    }

    fn blame_loop(&mut self) -> bool {
        let machine = &mut self.machine;
        let known = self.loops.entry(machine.control.pc);
        let pc = *known.or_insert_with(|| Runaway::locate(machine).pc);
        let is_fault = self.chance.outcome.faults.contains_key(&pc);
        if is_fault {
            *self.counter.tally.faults.entry(pc).or_default() += 1;
        }
        is_fault
    }
}

struct Chance<'a> {
    random: fastrand::Rng,
    outcome: &'a Outcome,
    turn_start: u64,
}

impl Script<Counter> for Chance<'_> {
    fn resume(&mut self, machine: &mut Machine, _: &mut Counter) -> Result<Option<u64>> {
        let pc = machine.control.pc;
        let is_looping = machine.work() - self.turn_start > LOOPING_STEPS
            && self.outcome.seen.contains(Event::Looped(pc));
        Ok((!is_looping).then_some(MAX_TURN_STEPS))
    }

    /// The game supplies only values that its config or its code gives.
    fn answer(&mut self, machine: &mut Machine, _: &mut Counter, ask: Ask) -> Result<Value> {
        let (game, random) = (&machine.program.game, &mut self.random);
        let domain = match ask {
            Ask::External(id) => game.results.get(&id),
            Ask::Variable(slot) if game.guessed.contains(&slot) => None,
            Ask::Variable(slot) => game.variables.get(&slot).filter(|_| random.bool()),
            _ => return Ok(machine.random_answer(ask, random)),
        };
        Ok(match domain {
            Some(Domain::OneOf(values)) => values[random.usize(..values.len())],
            Some(&Domain::Ints(low, high)) => Value::Int(random.i32(low..=high)),
            Some(&Domain::Floats(low, high)) => {
                let share = random.f32();
                Value::float(low * (1.0 - share) + high * share)
            }
            Some(Domain::Anything) | None => Value::Void,
        })
    }
}
