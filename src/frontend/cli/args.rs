//! The command line.

use clap::{Parser, Subcommand};

use super::compiler_flag::CompilerFlag;
use super::{check, compile, init, play, why};

/// Checks an ink or Yarn Spinner story: plays every branch, and tells what crashes, which lines
/// nobody can see, and how to reach each ending.
#[derive(Debug, Parser)]
#[command(
    name = "inkcheck",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    max_term_width = 100
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: check::Arguments,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Compile a story without playing it
    Compile(compile::Arguments),
    /// Play a story, by hand or from a list of inputs
    Play(play::Arguments),
    /// Show the shortest path to a line or knot, or why there is none
    Why(why::Arguments),
    /// Say what a rule finds and why it matters, with a wrong and a right example
    Explain(super::explain::Arguments),
    /// Show the report in a browser, play there, and keep it current as you save
    View(super::view::Arguments),
    /// Write a first inkcheck.toml from what a story shows of its game
    Init(init::Arguments),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Serve coding agents over MCP, on standard input and output
    Mcp(CompilerFlag),
    /// Serve editors as a language server, on standard input and output
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
}
