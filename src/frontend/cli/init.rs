//! `inkcheck init`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::args::CompilerFlag;
use super::exit::Exit;
use super::output;
use crate::source::Slashed;

#[derive(Args, Debug)]
#[group(id = "init")]
pub struct Arguments {
    /// A story's root file, or a folder of stories [default: this folder]
    story: Option<PathBuf>,
    #[command(flatten)]
    compiler: CompilerFlag,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let path = crate::api::init::run(arguments.story.as_deref(), &arguments.compiler.flags())?;
    let message = format!(
        "Wrote {}. Its suggestions are commented out: keep those that fit.\n",
        path.slashed()
    );
    output::print(&message).map(|()| Exit::Fine)
}
