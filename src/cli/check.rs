//! `inkcheck STORY`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::exit::Exit;
use super::output;
use super::progress::Terminal;
use crate::check;
use crate::report::human;
use crate::settings::{Flags, Settings};

#[derive(Args, Debug)]
#[group(id = "check")]
pub struct Arguments {
    /// A root .ink file or a compiled .json
    #[arg(value_name = "STORY", required = true)]
    stories: Vec<PathBuf>,
    /// Print one line of JSON for each story
    #[arg(long)]
    json: bool,
    /// Show long lists and long paths whole
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut worst = Exit::Fine;
    for path in &arguments.stories {
        let settings = Settings::load(path, &arguments.flags)?;
        let checked = check::check(path, &settings, &Terminal::new())?;
        match arguments.json {
            true => output::print_json(&checked.report)?,
            false => output::print(&human::render(
                &checked.report,
                &checked.story,
                arguments.all,
            ))?,
        }
        worst = worst.max(Exit::of(&checked.report, &settings));
    }
    Ok(worst)
}
