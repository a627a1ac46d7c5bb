//! The fingerprint by which GitHub's code scanning follows a result from commit to commit.
//!
//! Its `upload-sarif` action computes the same (`fingerprints.ts` in github/codeql-action), and
//! warns of a value that differs.

use rustc_hash::FxHashMap;

/// How many UTF-16 units count, from the start of a line on.
const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;

/// One for each line of a file as it is saved, and one for its end.
pub fn line_hashes(saved: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(saved)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut seen = FxHashMap::<u64, u32>::default();
    let fingerprint = |start: usize| {
        let window = units[start..].iter().chain(&[0; WINDOW]).take(WINDOW);
        let hash = window.fold(0u64, |hash, &unit| {
            hash.wrapping_mul(BASE).wrapping_add(unit.into())
        });
        let count = seen.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}:{count}")
    };
    starts.map(fingerprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_are_those_that_github_computes() {
        assert_eq!(line_hashes(b""), ["c129715d7a2bc9a3:1"]);
        let hashes = line_hashes(b"a\nb\nc\nd");
        assert_eq!(hashes[0], "271789c17abda88f:1");
        assert_eq!(hashes[3], "a23a3dc5e078b07b:1");
        assert_eq!(line_hashes(b"  a\r\nb\r\tc \nd"), hashes);
    }

    #[test]
    fn lines_that_read_alike_are_counted() {
        let hashes = line_hashes("Tick.\n".repeat(40).as_bytes());
        assert_eq!(hashes[1], hashes[0].replace(":1", ":2"));
    }
}
