//! The one flag that every command shares.

use clap::Args;

use crate::project::settings::{Compiler, Flags};

/// For the commands that search nothing.
#[derive(Args, Debug)]
pub struct CompilerFlag {
    /// Which compiler to use [default: auto]
    #[arg(long, value_enum, env = Compiler::variable())]
    pub(super) compiler: Option<Compiler>,
}

impl CompilerFlag {
    pub fn flags(&self) -> Flags {
        Flags {
            compiler: self.compiler,
            ..Flags::default()
        }
    }
}
