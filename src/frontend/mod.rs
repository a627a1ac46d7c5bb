//! The ways in which people and programs call inkcheck.

pub mod cli;
mod lsp;
pub mod mcp;
mod view;
