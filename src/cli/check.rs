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
use crate::roots::{self, Root};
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
    let check = |stories: &[Root]| check_once(arguments, stories, baseline.as_ref());
    match arguments.watch {
        true => watch::run(&given, |stories| Ok(check(stories)?.1)),
        false => Ok(check(&roots::find(&given)?)?.0),
    }
}

fn given_paths(arguments: &Arguments) -> Result<Vec<PathBuf>> {
    if let Some(first) = arguments.stories.first() {
        ensure!(
            first.as_os_str() != "check" || first.exists(),
            "checking needs no command: write `inkcheck STORY`"
        );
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
    stories: &[Root],
    baseline: Option<&Baseline>,
) -> Result<(Exit, Vec<Checked>)> {
    let mut checked = check::check_all(stories, &arguments.flags, &Terminal::new())?;
    let paths: Vec<PathBuf> = stories.iter().map(|root| root.path.clone()).collect();
    for checked in &mut checked {
        if let Some(baseline) = baseline {
            baseline.compare(&mut checked.report, &paths);
        }
        if let Some(error) = &checked.report.error {
            output::complain(&plain(error));
        }
    }
    let written = arguments.destinations.write(&checked);
    for (root, checked) in stories.iter().zip(&checked) {
        if !checked.report.compile.success
            && let Some(includer) = roots::includer_of(&root.path)
        {
            let (file, includer) = (root.path.display(), includer.display());
            output::remark(&plain(&format!(
                "note: {file} is included by {includer}. Check that file, since a part seldom compiles alone."
            )));
        }
    }
    let exit = match is_interrupted() {
        true => Exit::Interrupted,
        false => checked.iter().map(Exit::of).fold(written, Exit::max),
    };
    Ok((exit, checked))
}
