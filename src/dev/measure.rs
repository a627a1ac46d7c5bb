//! What the benchmark measures from inside. It is no part of the public interface.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::api::Loaded;
use crate::language::ink;
use crate::machine::{Machine, Observer, Piece, Program, Quiet, Stop, compose};
use crate::project::settings::{Compiler, Flags, Settings};
use crate::project::story::Story;
use crate::report::{Format, Run};
use crate::verify::{self, Methods, Request};

/// A playthrough starts over after this many turns, here and in the peers.
pub const MAX_TURNS: usize = 200;

/// Turns that take longer are given up on.
const MAX_STEPS: u32 = 100_000;
const MAX_DRAWS: usize = 2000;

pub struct Subject {
    program: Program,
    /// As `inkcheck compile -o` writes it.
    pub json: String,
}

impl Subject {
    pub fn load(root: &Path) -> Result<Self> {
        let mut loaded = load(root)?;
        loaded.story.meet_game(&loaded.settings)?;
        let (program, story) = (loaded.program()?.clone(), loaded.story);
        Ok(Self {
            program,
            json: story
                .tree
                .as_ref()
                .map(ink::json::write)
                .unwrap_or_default(),
        })
    }

    /// Turns a second of a random walk that saves each state and restores it for every choice.
    pub fn restoring_turns(&self, time: Duration) -> f64 {
        self.rate(time, |machine, random| {
            let mut stop = finish_turn(machine, &mut Quiet, random);
            let mut turns = 1;
            while stop == Stop::Choices && turns < MAX_TURNS {
                let saved = machine.save();
                let count = machine.choices().count();
                let last = random.usize(..count);
                let visible = saved
                    .control
                    .offers
                    .iter()
                    .filter(|offer| !self.program.offer_at(offer.pc).is_fallback);
                for choice in visible.cycle().skip(last + 1).take(count) {
                    machine.restore_and_choose(&saved, choice);
                    stop = finish_turn(machine, &mut Quiet, random);
                }
                turns += count;
            }
            turns
        })
    }

    /// Turns a second of random play, as a search plays or with the text settled too.
    pub fn random_turns(&self, time: Duration, wants_text: bool) -> f64 {
        let mut pieces: Vec<Piece> = Vec::new();
        self.rate(time, |machine, random| {
            for turn in 1..MAX_TURNS {
                if wants_text {
                    pieces.clear();
                    let stop = finish_turn(machine, &mut pieces, random);
                    std::hint::black_box(compose(&pieces, &self.program, &machine.heap));
                    if stop != Stop::Choices {
                        return turn;
                    }
                } else if finish_turn(machine, &mut Quiet, random) != Stop::Choices {
                    return turn;
                }
                let index = random.usize(..machine.choices().count());
                let Some(choice) = machine.choices().nth(index).cloned() else {
                    return turn;
                };
                machine.choose(choice);
            }
            MAX_TURNS - 1
        })
    }

    fn rate(
        &self,
        time: Duration,
        mut play: impl FnMut(&mut Machine, &mut fastrand::Rng) -> usize,
    ) -> f64 {
        let (mut machine, mut random) = (Machine::new(&self.program), fastrand::Rng::with_seed(1));
        let (start, started, mut turns) = (machine.save(), Instant::now(), 0);
        while started.elapsed() < time {
            machine.restore(&start);
            machine.enter(self.program.start.unwrap_or(0));
            turns += play(&mut machine, &mut random);
        }
        turns as f64 / started.elapsed().as_secs_f64()
    }

    /// The states of one exact search, and the bytes that it keeps for each that it has left behind.
    pub fn bytes_per_state(&self, max_states: u64) -> (u64, f64) {
        let request = Request {
            max_depth: None,
            max_states,
            shortens: false,
            jobs: 1,
            only: None,
            methods: Methods::default(),
        };
        let (states, bytes) = verify::explore(&self.program, &request, &()).largest_search;
        (states, bytes as f64 / states.max(1) as f64)
    }
}

/// Checks a story, and calls `done` after compiling, after the analysis and search, and after
/// writing the JSON and terminal reports. Gives how many lines are undecided.
pub fn in_phases(root: &Path, mut done: impl FnMut()) -> Result<usize> {
    let loaded = load(root)?;
    loaded.program()?;
    done();
    let searched = loaded.search(&())?;
    done();
    let checked = [searched.judge()];
    for format in [Format::Json, Format::Human] {
        std::hint::black_box(format.render(&Run::new(&checked, false, Path::new(".")))?);
    }
    done();
    let files = checked[0]
        .report
        .explore
        .iter()
        .flat_map(|explore| explore.lines.values());
    Ok(files.map(|lines| lines.undecided.len()).sum())
}

fn settings() -> Settings {
    Settings::from_flags(&Flags {
        compiler: Some(Compiler::Builtin),
        ..Flags::default()
    })
}

/// The files in a folder that may be the root of an ink story.
pub fn roots(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = ignore::Walk::new(folder)
        .map(|entry| Ok(entry?.into_path()))
        .collect::<Result<Vec<_>>>()?;
    Ok(files
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "ink"))
        .collect())
}

fn finish_turn(
    machine: &mut Machine,
    observer: &mut impl Observer,
    random: &mut fastrand::Rng,
) -> Stop {
    for _ in 0..MAX_DRAWS {
        match machine.run(observer, MAX_STEPS) {
            Stop::Ask(ask) => {
                machine.answer_aloud(ask, machine.random_answer(ask, random), observer)
            }
            stop => return stop,
        }
    }
    Stop::Paused
}

fn load(root: &Path) -> Result<Loaded> {
    let settings = settings();
    Ok(Loaded::new(
        root,
        Story::load(root, &settings, &())?,
        settings,
    ))
}
