//! The ink language.

pub mod json;
