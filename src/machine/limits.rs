//! How far a story may run before it counts as running away.

/// Real turns take a few thousand steps; the longest seen takes under a million.
pub const MAX_TURN_STEPS: u64 = 10_000_000;

pub const MAX_CALL_DEPTH: usize = 100_000;

pub const MAX_OFFERS: usize = 50_000;

/// The longest text that a story may build.
pub const MAX_TEXT_BYTES: usize = 1 << 20;
