//! Writing to the terminal and to files.

use std::io::{ErrorKind, Write};

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use serde::Serialize;

use crate::report::{defuse, json_line};

/// Strips colour unless standard output is a terminal that wants it.
pub fn print(text: &str) -> Result<()> {
    write_out(anstream::stdout().lock(), &defuse(text))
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
    let message = defuse(message);
    let style = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{style}error:{style:#} {message}");
}

/// For what is no part of a report.
pub fn remark(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", defuse(message));
}
