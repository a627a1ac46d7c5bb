//! Follows the official stack through a straight run, to see which instruction reads which value.
//!
//! An official instruction that peeks always ends a run, so it can be taken to pop.

use anyhow::{Context, Result};

use crate::language::yarn::program::Type;

#[derive(Clone, Copy)]
pub struct Pushed {
    /// The index of the instruction that pushed it.
    pub by: usize,
    pub holds: Option<Type>,
    /// The index of the game function that returned it.
    pub external: Option<usize>,
}

#[derive(Default)]
pub struct Stack {
    values: Vec<Pushed>,
    /// The instructions whose values nothing read.
    pub unread: Vec<usize>,
}

impl Stack {
    pub fn push(&mut self, value: Pushed) {
        self.values.push(value);
    }

    pub fn pop(&mut self) -> Result<Pushed> {
        self.values
            .pop()
            .context("it needs a value that isn't there")
    }

    /// With nothing here, it throws away a value that an earlier run peeked at.
    pub fn discard(&mut self) {
        self.unread.extend(self.values.pop().map(|value| value.by));
    }

    /// No later instruction may read what is left.
    pub fn end_run(&mut self) {
        self.unread
            .extend(self.values.drain(..).map(|value| value.by));
    }
}
