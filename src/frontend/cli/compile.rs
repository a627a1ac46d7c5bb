//! `inkcheck compile`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use super::compiler_flag::CompilerFlag;
use super::exit::Exit;
use super::output;
use super::overwrite::{Inputs, Product};
use super::progress::Terminal;
use crate::api::Loaded;
use crate::report::{Compile, Stats, human};
use crate::source::write_file;

#[derive(Args, Debug)]
#[group(id = "compile")]
pub struct Arguments {
    /// The story's root file, or a folder with one story
    story: PathBuf,
    /// Write an ink story's JSON here, as `inklecate -c` does
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Show long lists whole
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    compiler: CompilerFlag,
}

#[derive(Serialize)]
struct Compiled<'a> {
    compile: &'a Compile,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<Stats>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let loaded = Loaded::open_alone(
        &arguments.story,
        &arguments.compiler.flags(),
        &Terminal::new(),
    )?;
    if let Some(output) = &arguments.output {
        Inputs::of(&[loaded.path.as_path().into()], None).spare(output, Product::CompiledStory)?;
    }
    let checked = loaded.unsearched().judge();
    let (story, report) = (&checked.story, &checked.report);
    if let Some(path) = arguments.output.as_ref().filter(|_| report.compile.success) {
        let tree = story
            .tree
            .as_ref()
            .context("-o works only for ink stories")?;
        write_file(path, crate::language::ink::json::write(tree).as_bytes())?;
    }
    match arguments.json {
        true => output::print_json(&Compiled {
            compile: &report.compile,
            stats: report.stats,
        })?,
        false => output::print(&human::render(report, story, arguments.all))?,
    }
    Ok(Exit::of(&checked))
}
