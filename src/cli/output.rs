//! Writing to the terminal and to files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use serde::Serialize;

use crate::check::Checked;
use crate::report::json_line;
use crate::source::identity;

/// Strips colour unless standard output is a terminal that wants it.
pub fn print(text: &str) -> Result<()> {
    write_out(anstream::stdout().lock(), text)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_verbatim(&json_line(value)?)
}

pub fn print_verbatim(text: &str) -> Result<()> {
    write_out(std::io::stdout().lock(), text)
}

/// A reader that has gone, such as `head`, has all that it wants.
fn write_out(mut stream: impl Write, text: &str) -> Result<()> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("can't write the report")
        }
        _ => Ok(()),
    }
}

pub fn complain(message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{style}error:{style:#} {message}");
}

/// For what is no part of a report.
pub fn remark(message: &str) {
    _ = writeln!(anstream::stderr(), "{message}");
}

/// Fails if writing to `path` would destroy a file of the story.
pub fn spare_story(path: &Path, checked: &Checked) -> Result<()> {
    let target = identity(path);
    let mut files = checked
        .story
        .sources
        .paths()
        .chain([checked.report.story.clone().into()]);
    anyhow::ensure!(
        !files.any(|file| identity(&file) == target),
        "that would overwrite {}, which is part of the story",
        path.display()
    );
    Ok(())
}

/// Afterwards the file is whole, or as it was.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let existing = std::fs::metadata(path).ok();
        if existing
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file())
        {
            // A device or a pipe can't be replaced, only written to.
            return std::fs::write(path, contents);
        }
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut file =
            tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
        file.write_all(contents)?;
        existing.map_or(Ok(()), |metadata| {
            file.as_file().set_permissions(metadata.permissions())
        })?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().with_context(|| format!("can't write {}", path.display()))
}
