//! Which reports a check writes, and where.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::exit::Exit;
use super::output;
use super::overwrite::is_same_file;
use crate::api::Checked;
use crate::report::{Format, Run};
use crate::source::{Slashed, append_to_file, identity, write_file};

/// GitHub drops a job summary of more than 1 MiB.
const MAX_SUMMARY_BYTES: usize = 1_000_000;

#[derive(Args, Debug)]
pub struct Destinations {
    /// What to print
    #[arg(long, value_enum, default_value = "human", help_heading = "Reports")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format", help_heading = "Reports")]
    json: bool,
    /// Also write a report to a file, as in sarif=ink.sarif; may be repeated
    #[arg(long = "output", value_name = "FORMAT=FILE", value_parser = format_and_file, help_heading = "Reports")]
    outputs: Vec<(Format, PathBuf)>,
    /// The same as --output html=FILE
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,
    /// Show long lists and long paths whole
    #[arg(long, help_heading = "Reports")]
    all: bool,
}

impl Destinations {
    /// Finds what can be found before a long search.
    pub fn validate(&self, spare_inputs: impl Fn(&Path) -> Result<()>) -> Result<()> {
        let mut known = Vec::<PathBuf>::new();
        for (_, path) in self.files() {
            let (name, file) = (path.slashed(), identity(path));
            ensure!(!file.is_dir(), "can't write {name}: it is a folder");
            ensure!(
                file.parent().is_none_or(Path::is_dir),
                "can't write {name}: there is no such folder"
            );
            ensure!(
                !known.iter().any(|other| is_same_file(other, &file)),
                "two reports would both go to {name}"
            );
            spare_inputs(path)?;
            known.push(file);
        }
        Ok(())
    }

    /// Whether a flag asks for more than the usual report.
    pub fn is_asked_for(&self) -> bool {
        self.json || self.format != Format::Human || self.files().next().is_some()
    }

    /// One report that can't be written doesn't stop the others.
    pub fn write(&self, stories: &[Checked], unchecked: Option<usize>) -> Exit {
        let mut run = Run::new(stories, self.all, Path::new("."));
        run.unchecked = unchecked;
        let printed = if self.json { Format::Json } else { self.format };
        let mut results = vec![print(printed, &run)];
        results.extend(self.files().map(|(format, path)| save(format, path, &run)));
        if printed == Format::Github || self.files().any(|(format, _)| format == Format::Github) {
            results.push(add_job_summary(&run));
        }
        let errors = results.iter().filter_map(|result| result.as_ref().err());
        errors.map(Exit::after).fold(Exit::Fine, Exit::max)
    }

    fn files(&self) -> impl Iterator<Item = (Format, &Path)> {
        let outputs = self.outputs.iter().map(|(format, path)| (*format, &**path));
        outputs.chain(self.html.as_deref().map(|path| (Format::Html, path)))
    }
}

fn print(format: Format, run: &Run) -> Result<()> {
    match format {
        Format::Human => output::print(&format.render(run)?),
        _ => output::print_verbatim(&format.render(run)?),
    }
}

fn save(format: Format, path: &Path, run: &Run) -> Result<()> {
    let mut text = format.render(run)?;
    if format == Format::Human {
        text = anstream::adapter::strip_str(&text).to_string();
    }
    write_file(path, text.as_bytes())
}

fn add_job_summary(run: &Run) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let mut summary = Format::Markdown.render(run)?;
    let used = std::fs::metadata(&path).map_or(0, |metadata| metadata.len());
    let room = MAX_SUMMARY_BYTES.saturating_sub(used as usize);
    if summary.len() > room {
        let fitting = &summary[..summary.floor_char_boundary(room)];
        summary.truncate(fitting.rfind('\n').unwrap_or(0));
        summary += "\n\nThe rest doesn't fit in a job summary.\n";
    }
    append_to_file(path.as_ref(), summary.as_bytes())
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (name, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("give a format and a file, as in sarif=ink.sarif")?;
    let format = Format::from_str(name, false).map_err(|_| {
        let formats = Format::value_variants()
            .iter()
            .filter_map(Format::to_possible_value);
        let names: Vec<_> = formats.map(|format| format.get_name().to_owned()).collect();
        format!(
            "there is no format `{name}`; the formats are {}",
            names.join(", ")
        )
    })?;
    Ok((format, path.into()))
}
