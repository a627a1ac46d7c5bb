//! `inkcheck STORY`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::destinations::Destinations;
use super::exit::Exit;
use super::progress::{Terminal, is_interrupted};
use super::{output, watch};
use crate::check::{self, Checked};
use crate::report::Baseline;
use crate::report::human::plain;
use crate::roots;
use crate::settings::{self, Flags};

#[derive(Args, Debug)]
#[group(id = "check")]
pub struct Arguments {
    /// A root .ink file, a compiled .json, a .yarn, .yarnproject or .yarnc, or a folder of stories
    /// [default: those in inkcheck.toml]
    #[arg(value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// Check again whenever a story is saved
    #[arg(long)]
    watch: bool,
    /// An earlier --json report; only findings that it lacks count
    #[arg(long, value_name = "FILE", help_heading = "Exit code")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let given = given_paths(arguments)?;
    arguments.destinations.validate()?;
    let baseline = arguments
        .baseline
        .as_deref()
        .map(Baseline::read)
        .transpose()?;
    let check = |stories: &[PathBuf]| check_once(arguments, stories, baseline.as_ref());
    match arguments.watch {
        true => watch::run(&given, |stories| Ok(check(stories)?.1)),
        false => Ok(check(&roots::find(&given)?)?.0),
    }
}

fn given_paths(arguments: &Arguments) -> Result<Vec<PathBuf>> {
    if !arguments.stories.is_empty() {
        return Ok(arguments.stories.clone());
    }
    let configured = settings::configured_stories(Path::new("."))?;
    ensure!(
        !configured.is_empty(),
        "no story is given, and no inkcheck.toml lists any. Try `inkcheck story.ink`, \
         `inkcheck .` for all in this folder, or `inkcheck --help`"
    );
    Ok(configured)
}

fn check_once(
    arguments: &Arguments,
    stories: &[PathBuf],
    baseline: Option<&Baseline>,
) -> Result<(Exit, Vec<Checked>)> {
    let mut checked = check::check_all(stories, &arguments.flags, &Terminal::new())?;
    for checked in &mut checked {
        if let Some(baseline) = baseline {
            baseline.compare(&mut checked.report, stories);
        }
        if let Some(error) = &checked.report.error {
            output::complain(&plain(error));
        }
    }
    let written = arguments.destinations.write(&checked);
    let exit = match is_interrupted() {
        true => Exit::Interrupted,
        false => checked.iter().map(Exit::of).fold(written, Exit::max),
    };
    Ok((exit, checked))
}
