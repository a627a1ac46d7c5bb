//! The ways in which people and programs call inkcheck.

pub mod cli;
pub mod mcp;
mod view;
