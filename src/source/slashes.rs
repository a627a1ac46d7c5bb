//! Paths as text, spelled alike on every system.

use std::path::Path;

pub trait Slashed {
    /// The path for a message or a report: with `/`, and without Windows' verbatim prefix.
    fn slashed(&self) -> String;
}

impl Slashed for Path {
    fn slashed(&self) -> String {
        let text = self.to_string_lossy();
        match cfg!(windows) {
            true => slashed_from_windows(&text),
            false => text.into_owned(),
        }
    }
}

/// For a path that may have been written on Windows, wherever it is read.
pub fn slashed_from_windows(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/") {
        Some(rest) if rest.starts_with("UNC/") => rest.replacen("UNC", "/", 1),
        Some(rest) if rest.get(1..2) == Some(":") => rest.to_owned(),
        // A volume that has no letter can't be named without the prefix.
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_lose_their_backslashes_and_verbatim_prefix() {
        for (written, shown) in [
            (r"npcs\baker.ink", "npcs/baker.ink"),
            (r"C:\Game/a.ink", "C:/Game/a.ink"),
            (r"\\?\C:\Game\a.ink", "C:/Game/a.ink"),
            (r"\\?\UNC\nas\share\a.ink", "//nas/share/a.ink"),
            (r"\\nas\share\a.ink", "//nas/share/a.ink"),
            (r"\\?\Volume{1}\a.ink", "//?/Volume{1}/a.ink"),
        ] {
            assert_eq!(slashed_from_windows(written), shown);
        }
    }

    #[test]
    #[cfg(unix)]
    fn elsewhere_a_backslash_is_part_of_a_name() {
        assert_eq!(Path::new(r"a\b.ink").slashed(), r"a\b.ink");
    }
}
