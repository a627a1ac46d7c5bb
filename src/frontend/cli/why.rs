//! `inkcheck why`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::exit::Exit;
use super::output;
use super::progress::{Terminal, is_interrupted};
use crate::api::Loaded;
use crate::project::settings::Flags;
use crate::report::{LineStatus, human};

#[derive(Args, Debug)]
#[group(id = "why")]
pub struct Arguments {
    /// The story's root file, or a folder with one story
    story: PathBuf,
    /// The line or knot to ask about, or a piece of a line's text
    #[arg(value_name = "FILE:LINE|KNOT[.STITCH]|TEXT")]
    target: String,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let terminal = Terminal::new();
    let loaded = Loaded::open(&arguments.story, &arguments.flags, &terminal)?;
    let explained = loaded.why(&arguments.target, &terminal)?;
    drop(terminal);
    match arguments.json {
        true => output::print_json(&explained)?,
        false => output::print(&human::explanation(&arguments.target, &explained))?,
    }
    Ok(match explained.status {
        _ if is_interrupted() => Exit::Interrupted,
        LineStatus::Undecided if arguments.flags.require_proof => Exit::StoryFails,
        LineStatus::Dead if arguments.flags.strict => Exit::StoryFails,
        _ => Exit::Fine,
    })
}
