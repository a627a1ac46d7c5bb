//! Each story language, from its text to a program.

pub mod ink;
pub mod toolchain;
pub mod yarn;
