//! The released versions that a story is held against.

use super::config::Config;
use super::flags::Flags;
use crate::source::Slashed;

pub const REVISION_PREFIX: &str = "git:";

/// A check from one save is about that save alone.
pub(super) fn of(config: &Config, flags: &Flags) -> Vec<String> {
    if !flags.released.is_empty() || flags.load.is_some() || flags.no_released {
        return flags.released.clone();
    }
    let placed =
        config
            .file
            .released
            .iter()
            .map(|release| match release.starts_with(REVISION_PREFIX) {
                true => release.clone(),
                false => config.folder().join(release.replace('\\', "/")).slashed(),
            });
    placed.collect()
}
