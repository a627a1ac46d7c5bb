//! The compiled form of an ink story, and its JSON.

pub mod tree;
