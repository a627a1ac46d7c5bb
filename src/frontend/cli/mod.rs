//! Arguments, progress and exit codes. It only calls the core.

mod args;
mod check;
mod compile;
mod compiler_flag;
mod destinations;
mod exit;
mod explain;
mod fix;
mod init;
mod odds_flag;
mod output;
mod overwrite;
mod play;
mod progress;
mod save;
mod view;
mod watch;
mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

#[cfg(test)]
pub use self::args::Arguments as CommandLine;
use self::args::{Arguments, Command};
use self::exit::Exit;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let worker = std::thread::Builder::new()
        .stack_size(crate::STACK_BYTES)
        .spawn(move || run(&arguments));
    let exit = match worker.map(|worker| worker.join()) {
        Ok(Ok(result)) => result.unwrap_or_else(|error| Exit::after(&error)),
        Ok(Err(_)) => Exit::CouldNotRun,
        Err(error) => Exit::after(&anyhow::Error::new(error).context("can't start a thread")),
    };
    ExitCode::from(exit as u8)
}

fn run(arguments: &Arguments) -> Result<Exit> {
    match &arguments.command {
        None => check::run(&arguments.check),
        Some(Command::Compile(arguments)) => compile::run(arguments),
        Some(Command::Play(arguments)) => play::run(arguments),
        Some(Command::Why(arguments)) => why::run(arguments),
        Some(Command::Explain(arguments)) => explain::run(arguments),
        Some(Command::View(arguments)) => view::run(arguments),
        Some(Command::Init(arguments)) => init::run(arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "inkcheck", &mut script);
            output::print_verbatim(&String::from_utf8(script)?).map(|()| Exit::Fine)
        }
        Some(Command::Lsp { .. }) => {
            crate::frontend::lsp::serve().map(|is_orderly| match is_orderly {
                true => Exit::Fine,
                false => Exit::StoryFails,
            })
        }
        Some(Command::Mcp(compiler)) => {
            crate::frontend::mcp::serve(compiler.flags()).map(|()| Exit::Fine)
        }
    }
}
