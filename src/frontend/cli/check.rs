//! `inkcheck STORY`

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::destinations::Destinations;
use super::exit::Exit;
use super::overwrite::{Inputs, Product};
use super::progress::{IsOutdated, Terminal, is_interrupted};
use super::{output, watch};
use crate::api::{self, Checked};
use crate::project::roots::{self, Includes, Root};
use crate::project::settings::{self, Flags};
use crate::report::Baseline;
use crate::report::human::plain;
use crate::source::{Slashed, has_extension};

#[derive(Args, Debug)]
#[group(id = "check")]
pub struct Arguments {
    /// A root .ink file, a compiled .json or story.js, a .yarn, .yarnproject or .yarnc, a folder of
    /// stories, or a pattern such as npcs/*.ink [default: those in inkcheck.toml]
    #[arg(value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// Check again whenever a story is saved
    #[arg(long)]
    watch: bool,
    /// An earlier --json report; only findings that it lacks count
    #[arg(long, value_name = "FILE", help_heading = "Exit code")]
    baseline: Option<PathBuf>,
    /// A shipped version whose saves must survive: its source, its compiled story, a folder, or git:REVISION
    #[arg(
        long,
        value_name = "PATH|git:REV",
        conflicts_with = "load",
        help_heading = "Saves"
    )]
    released: Vec<String>,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    odds: super::odds_flag::OddsFlag,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    fixes: super::fix::FixFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let given = given_paths(&arguments.stories)?;
    let baseline = arguments
        .baseline
        .as_deref()
        .map(Baseline::read)
        .transpose()?;
    if arguments.fixes.fix {
        let stories = roots::find(&given, &arguments.flags.store, |_| {})?;
        vet_outputs(arguments, &stories)?;
        let is_asked_for = arguments.destinations.is_asked_for();
        if !(arguments.fixes).run(&stories, &arguments.flags, is_asked_for)? {
            return Ok(Exit::Fine);
        }
    }
    let check = |stories: &[Root], is_outdated: &IsOutdated| {
        check_once(arguments, stories, baseline.as_ref(), is_outdated)
    };
    if !arguments.watch {
        return Ok(
            check(&roots::find(&given, &arguments.flags.store, note)?, &|| {
                false
            })?
            .0,
        );
    }
    // A watch outlasts mistakes in the stories, but no save can mend one in the flags.
    vet_outputs(
        arguments,
        &roots::find(&given, &arguments.flags.store, |_| {}).unwrap_or_default(),
    )?;
    let ignore = |_: &_| {};
    watch::run(&given, ignore, |stories, is_outdated| {
        Ok(check(stories, is_outdated)?.1)
    })
}

pub fn note(text: &str) {
    output::remark(&plain(&format!("note: {text}")));
}

fn vet_outputs(arguments: &Arguments, stories: &[Root]) -> Result<()> {
    let inputs = LazyCell::new(|| Inputs::of(stories, arguments.baseline.as_deref()));
    (arguments.destinations).validate(|path| inputs.spare(path, Product::Report))
}

pub fn given_paths(stories: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if let Some(first) = stories.first() {
        ensure!(
            first.as_os_str() != "check" || first.exists(),
            "checking needs no command: write `inkcheck STORY`"
        );
        return Ok(stories.to_vec());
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
    is_outdated: &IsOutdated,
) -> Result<(Exit, Vec<Checked>)> {
    vet_outputs(arguments, stories)?;
    let flags = Flags {
        released: arguments.released.clone(),
        ..arguments.flags.clone()
    };
    let started = std::time::Instant::now();
    let mut checked = api::check_all(stories, &flags, &Terminal::until(is_outdated))?;
    (arguments.odds).add_to(&mut checked, started, &Terminal::until(is_outdated))?;
    if is_outdated() {
        return Ok((Exit::Interrupted, checked));
    }
    if let Some(baseline) = baseline {
        compare(
            baseline,
            &mut checked,
            stories,
            &arguments.flags,
            is_outdated,
        )?;
    }
    for checked in &checked {
        if let Some(error) = &checked.report.error {
            output::complain(&plain(error));
        }
    }
    let unchecked = is_interrupted().then(|| stories.len() - checked.len());
    let written = arguments.destinations.write(&checked, unchecked);
    let mut includes = Includes::default();
    for (root, checked) in stories.iter().zip(&checked) {
        if !checked.report.compile.success
            && has_extension(&root.path, "ink")
            && let Some(includer) = includes.includer_of(&root.path)
        {
            let (file, includer) = (root.path.slashed(), includer.slashed());
            note(&format!(
                "{file} is included by {includer}. Check that file, since a part seldom compiles alone."
            ));
        }
    }
    let exit = match is_interrupted() {
        true => Exit::Interrupted,
        false => checked.iter().map(Exit::of).fold(written, Exit::max),
    };
    Ok((exit, checked))
}

fn compare(
    baseline: &Baseline,
    checked: &mut [Checked],
    stories: &[Root],
    flags: &Flags,
    is_outdated: &IsOutdated,
) -> Result<()> {
    let paths: Vec<PathBuf> = stories.iter().map(|root| root.path.clone()).collect();
    let has_news = |checked: &Checked| {
        let mut report = checked.report.clone();
        baseline.compare(&mut report, &paths, None);
        checked.story.game.home.is_some() && report.counted_findings().next().is_some()
    };
    // What only reading the game brings to light is no news of the story.
    let mut alone = Vec::new();
    if baseline.predates_games() && checked.iter().any(has_news) {
        let flags = Flags {
            no_game: true,
            ..flags.clone()
        };
        alone = api::check_all(stories, &flags, &Terminal::until(is_outdated))?;
        alone
            .iter_mut()
            .for_each(|alone| baseline.compare(&mut alone.report, &paths, None));
    }
    for (index, checked) in checked.iter_mut().enumerate() {
        baseline.compare(
            &mut checked.report,
            &paths,
            alone.get(index).map(|alone| &alone.report),
        );
    }
    Ok(())
}
