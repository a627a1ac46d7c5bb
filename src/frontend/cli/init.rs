//! `inkcheck init`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::compiler_flag::CompilerFlag;
use super::exit::Exit;
use super::output;
use crate::api::init::draft;
use crate::project::roots;
use crate::project::settings::{FILE_NAME, Flags, Settings};
use crate::source::{Slashed, write_new_file};

#[derive(Args, Debug)]
#[group(id = "init")]
pub struct Arguments {
    /// A story's root file, or a folder of stories [default: this folder]
    story: Option<PathBuf>,
    #[command(flatten)]
    compiler: CompilerFlag,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let path = write_config(arguments.story.as_deref(), &arguments.compiler.flags())?;
    let message = format!(
        "Wrote {}. Its suggestions are commented out: keep those that fit.\n",
        path.slashed()
    );
    output::print(&message).map(|()| Exit::Fine)
}

/// Writes in the working folder, or beside a story that lies outside it.
fn write_config(target: Option<&Path>, flags: &Flags) -> Result<PathBuf> {
    let matched = target
        .filter(|it| roots::is_pattern(it, &flags.store))
        .map(|it| roots::only(it, &flags.store).map(|root| root.path));
    let matched = matched.transpose()?;
    let target = matched.as_deref().or(target).unwrap_or(Path::new("."));
    let real = target
        .canonicalize()
        .with_context(|| format!("can't read {}", target.slashed()))?;
    let working = Path::new(".").canonicalize()?;
    let (folder, name) = match real.strip_prefix(&working) {
        Ok(name) => (Path::new(""), name),
        Err(_) if real.is_dir() => (target, Path::new("")),
        Err(_) => (
            target.parent().unwrap_or(target),
            Path::new(real.file_name().unwrap_or_default()),
        ),
    };
    let settings = Settings::load(target, flags)?;
    // A new file would hide one further up, and with it the settings that are in force.
    if let Some(project) = &settings.project {
        let existing = project.join(FILE_NAME);
        bail!(
            "{} already exists; edit it, or delete it to start afresh",
            existing.slashed()
        );
    }
    let name = name.to_string_lossy().replace('\\', "/");
    let text = draft(target, if name.is_empty() { "." } else { &name }, flags)?;
    let path = folder.join(FILE_NAME);
    write_new_file(&path, text.as_bytes())?;
    Ok(path)
}
