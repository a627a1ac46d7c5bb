//! Speed on real stories, beside inkjs and bladeink.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use inkcheck::measure::{Subject, roots};

use crate::{blade, cell, editor, inkjs};

/// The language server is measured on these, if the folder has them.
const EDITED: [&str; 2] = ["the-intercept", "sky-caravan"];

/// How long each rate is measured for.
const SAMPLE: Duration = Duration::from_millis(400);

/// A check that takes longer than this is also run on one thread.
const LONG_CHECK: Duration = Duration::from_secs(1);
const RUNS: usize = 3;

/// Enough for an exhaustive search's tables to grow several times.
const STATES_FOR_MEMORY: u64 = 1_000_000;

pub fn print_table(folder: PathBuf, inkjs: &inkjs::Inkjs) -> Result<()> {
    let mut stories: Vec<PathBuf> = std::fs::read_dir(&folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    stories.retain(|path| path.is_dir());
    stories.sort();
    println!(
        "| Story | Restoring, turns/s | × inkjs | Random play, turns/s | × bladeink | with text | Check, s | inkjs compile, s | Two threads × | Bytes/state |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut edited = Vec::new();
    for story in if stories.is_empty() {
        vec![folder]
    } else {
        stories
    } {
        let name = story.file_name().unwrap_or_default().to_string_lossy();
        match row(&story, inkjs) {
            Ok((cells, root, check)) => {
                println!("| {name} | {} |", cells.join(" | "));
                if EDITED.contains(&&*name) {
                    edited.push(format!(
                        "| {name} | {} |",
                        editor::row(&root, check)?.join(" | ")
                    ));
                }
            }
            Err(error) => eprintln!("{name}: {error:#}"),
        }
    }
    if !edited.is_empty() {
        println!("\n{}\n{}", editor::HEADING, edited.join("\n"));
    }
    Ok(())
}

/// With the story's root, and the time of its check.
fn row(folder: &Path, inkjs: &inkjs::Inkjs) -> Result<(Vec<String>, PathBuf, Duration)> {
    let subjects = roots(folder)?
        .into_iter()
        .filter_map(|root| Some((Subject::load(&root).ok()?, root)));
    let (subject, root) = subjects
        .max_by_key(|(subject, _)| subject.json.len())
        .context("no story compiles")?;
    let restoring = subject.restoring_turns(SAMPLE);
    let peer = inkjs.measure(&root, &subject.json, SAMPLE)?;
    let (random, with_text) = (
        subject.random_turns(SAMPLE, false),
        subject.random_turns(SAMPLE, true),
    );
    let blade = blade::random_turns(&subject.json, SAMPLE);
    // In turns, so that a busy spell of the machine doesn't fall on one side of the ratio.
    let (mut two_threads, mut one_thread) = (Duration::MAX, Duration::MAX);
    for _ in 0..RUNS {
        two_threads = two_threads.min(check_time(&root, 2)?);
        if two_threads > LONG_CHECK {
            one_thread = one_thread.min(check_time(&root, 1)?);
        }
    }
    let one_thread = (two_threads > LONG_CHECK).then_some(one_thread);
    let (states, bytes) = subject.bytes_per_state(STATES_FOR_MEMORY);
    let cells = vec![
        cell(Some(restoring), 0),
        cell(peer.turns_per_second.map(|peer| restoring / peer), 0),
        cell(Some(random), 0),
        cell(blade.map(|peer| random / peer), 0),
        cell(blade.map(|peer| with_text / peer), 1),
        cell(Some(two_threads.as_secs_f64()), 2),
        cell(peer.compile_seconds, 2),
        cell(one_thread.map(|one| one.div_duration_f64(two_threads)), 2),
        // In a small search, the tables' first allocation is all that shows.
        cell((states >= 5000).then_some(bytes), 0),
    ];
    Ok((cells, root, two_threads))
}

/// The whole process, as a user runs it.
fn check_time(root: &Path, jobs: usize) -> Result<Duration> {
    let started = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_inkcheck"));
    command
        .arg(root)
        .args(["--compiler", "builtin", "--jobs", &jobs.to_string()])
        .stdout(Stdio::null())
        .status()?;
    Ok(started.elapsed())
}
