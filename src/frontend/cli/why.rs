//! `inkcheck why`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::exit::Exit;
use super::progress::{Terminal, is_interrupted};
use super::{output, save};
use crate::api::Loaded;
use crate::project::settings::Flags;
use crate::project::story::SaveFile;
use crate::report::{self, Explained, LineStatus, human};
use crate::source::Slashed;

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
    /// Write an ink save from which one choice leads there
    #[arg(long, value_name = "FILE", help_heading = "Saves")]
    save: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let terminal = Terminal::new();
    let loaded = Loaded::open(&arguments.story, &arguments.flags, &terminal)?;
    let saving = arguments.save.as_deref().map(|path| (path, loaded.clone()));
    if let Some((path, loaded)) = &saving {
        save::vet(loaded, path)?;
    }
    let mut explained = loaded.why(&arguments.target, &terminal)?;
    drop(terminal);
    let saved =
        saving.map(|(path, loaded)| save_before(&loaded, &arguments.flags, path, &mut explained));
    let saved = saved.transpose()?;
    match arguments.json {
        true => output::print_json(&explained)?,
        false => output::print(&human::explanation(&arguments.target, &explained))?,
    }
    if let Some(note) = &saved {
        output::remark(&human::plain(note));
    }
    Ok(match explained.status {
        _ if is_interrupted() => Exit::Interrupted,
        _ if saved.is_some() && explained.then.is_none() => Exit::StoryFails,
        LineStatus::Undecided if arguments.flags.require_proof => Exit::StoryFails,
        LineStatus::Dead if arguments.flags.strict => Exit::StoryFails,
        _ => Exit::Fine,
    })
}

/// Gives what to tell the tester.
fn save_before(
    loaded: &Loaded,
    flags: &Flags,
    path: &Path,
    explained: &mut Explained,
) -> Result<String> {
    let Some(inputs) = &explained.inputs else {
        return Ok("no save was written, since no path is known to lead there".into());
    };
    let from = flags.load.as_deref().map(SaveFile::read).transpose()?;
    let approach = loaded.approach(from.as_ref(), &report::parse_inputs(inputs)?)?;
    save::write(path, &approach.save)?;
    explained.then = Some(report::write_inputs(&approach.then));
    let step = approach
        .choice
        .map_or("read on".into(), |text| format!("choose \"{text}\""));
    let luck = if approach.needs_luck {
        ". The story then draws, so it may take several tries"
    } else {
        ""
    };
    Ok(format!(
        "wrote {}: load it and {step}{luck}",
        path.slashed()
    ))
}
