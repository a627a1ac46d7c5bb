//! The strings in Unreal's binary assets: a 32-bit length, the bytes, and a NUL.

use std::collections::BTreeSet;

use super::facts::{Facts, Role};

pub const MAGIC: [u8; 4] = [0xC1, 0x83, 0x2A, 0x9E];

pub fn read(bytes: &[u8]) -> Facts {
    let mut facts = Facts::default();
    // A story's own asset names every knot.
    if memchr::memmem::find(bytes, b"inkVersion").is_some() {
        return facts;
    }
    let strings = bytes.windows(4).enumerate().filter_map(|(at, length)| {
        let [length @ 2..=255, 0, 0, 0] = *length else {
            return None;
        };
        let (&last, text) = bytes
            .get(at + 4..at + 4 + usize::from(length))?
            .split_last()?;
        str::from_utf8(text).ok().filter(|_| last == 0)
    });
    for text in strings.collect::<BTreeSet<_>>() {
        facts.add_value("", without_tag_prefix(text), Role::Binary, None);
    }
    facts
}

/// Inkpot makes a gameplay tag for each path and variable.
pub fn without_tag_prefix(name: &str) -> &str {
    let mut prefixes = ["Ink.Path.", "Ink.Variable."].into_iter();
    prefixes
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name)
}
