//! What the fuzzers call. It is no part of the public interface.
//!
//! An input is a few files, parted by [`SEPARATOR`]. Each target loads them as the command line
//! would, runs a short search, and writes every report. Any error is fine, and any panic is a bug.
//! It says whether the input got as far as the search.

#[cfg(test)]
mod tests;

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Result;
use clap::ValueEnum;

use crate::api::{self, Checked, Monitor};
use crate::language::toolchain::Finished;
use crate::language::{ink, yarn};
use crate::project::settings::{Compiler, Flags, Settings};
use crate::project::story::Story;
use crate::report::{Baseline, Format, Run};
use crate::source::Files;

const SEPARATOR: &[u8] = b"\n--8<--\n";
const MAX_STATES: u64 = 200;
const MAX_POLLS: u32 = 100;

pub fn ink(input: &[u8]) -> bool {
    run(input, &["story.ink", "more.ink"], |folder| {
        check_file(&folder.join("story.ink"))
    })
}

pub fn yarn(input: &[u8]) -> bool {
    run(input, &["a.yarn", "b.yarn", "Game.yarnproject"], check_file)
}

pub fn json(input: &[u8]) -> bool {
    run(input, &["story.json"], |folder| {
        check_file(&folder.join("story.json"))
    })
}

pub fn yarnc(input: &[u8]) -> bool {
    let names = ["Game.yarnc", "Game-Lines.csv", "Game-Metadata.csv"];
    run(input, &names, |folder| check_file(&folder.join(names[0])))
}

/// What an official compiler printed, the source that it was given, and the files that it wrote.
pub fn compiler_output(input: &[u8]) -> bool {
    let names = [
        "printed",
        "story",
        "Output.yarnc",
        "Output-Lines.csv",
        "Output-Metadata.csv",
    ];
    run(input, &names, |folder| {
        let stdout = String::from_utf8_lossy(&std::fs::read(folder.join(names[0]))?).into_owned();
        let is_inklecate = stdout.contains('{');
        let finished = Finished {
            status: ExitStatus::from_raw(i32::from(stdout.contains("ERROR")) << 8),
            stdout,
            stderr: String::new(),
        };
        let (source, written) = (folder.join(names[1]), folder.join(names[2]));
        let story = if is_inklecate {
            let answer = ink::inklecate::Answer::read(&finished, &written)?;
            Story::of_ink(
                answer.with(ink::compile(&source, &Files::disk(), &Default::default())?),
                "inklecate",
            )?
        } else {
            let builtin =
                yarn::compile_project(&yarn::project::Project::find(&[&source], &Files::disk())?)?;
            let official = yarn::ysc::read_answer(&finished, &written)?;
            Story::of_yarn(yarn::ysc::with_places(official, builtin), "ysc")?
        };
        check_story(&source, story)
    })
}

/// The files that users write around a story.
pub fn config(input: &[u8]) -> bool {
    let names = ["inkcheck.toml", "story.ink", "strings.csv", "baseline.json"];
    run(input, &names, |folder| {
        let story = folder.join(names[1]);
        let mut checked = check_file(&story)?;
        if let Ok(baseline) = Baseline::read(&folder.join(names[3])) {
            baseline.compare(&mut checked.report, &[story], None);
        }
        Ok(checked)
    })
}

fn run(input: &[u8], names: &[&str], check: impl Fn(&Path) -> Result<Checked> + Sync) -> bool {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, contents) in names.iter().zip(parts(input)) {
        std::fs::write(folder.path().join(name), contents).expect("room for the input");
    }
    let check_and_report = || match check(folder.path()) {
        Ok(checked) => {
            let run = Run::new(std::slice::from_ref(&checked), false, folder.path());
            for format in Format::value_variants() {
                format.render(&run).expect("a report");
            }
            checked.outcome.is_some()
        }
        Err(_) => false,
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
        let thread = thread
            .spawn_scoped(scope, check_and_report)
            .expect("a thread");
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = input
        .windows(SEPARATOR.len())
        .position(|it| it == SEPARATOR)
    {
        parts.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    parts.push(input);
    parts
}

fn check_file(path: &Path) -> Result<Checked> {
    check_story(path, Story::load(path, &settings(path)?, &())?)
}

fn check_story(path: &Path, story: Story) -> Result<Checked> {
    Ok(api::Loaded::new(path, story, settings(path)?)
        .search(&Impatient::default())?
        .judge())
}

fn settings(story: &Path) -> Result<Settings> {
    let flags = Flags {
        compiler: Some(Compiler::Builtin),
        max_states: Some(MAX_STATES),
        jobs: Some(1),
        ..Flags::default()
    };
    Settings::load(story, &flags)
}

/// Stops a search early, at a point that doesn't depend on the clock.
#[derive(Default)]
struct Impatient(AtomicU32);

impl Monitor for Impatient {
    fn should_stop(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed) >= MAX_POLLS
    }
}
