//! CI for interactive stories.

pub mod ink;
pub mod source;
