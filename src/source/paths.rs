//! What a path says about its file.

use std::path::{Path, PathBuf};

/// The same for every way of naming a file, even one that doesn't exist.
pub fn identity(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or(path.to_owned());
    let resolved = absolute.ancestors().find_map(|ancestor| {
        let rest = absolute.strip_prefix(ancestor).ok()?;
        let mut resolved = dunce::canonicalize(ancestor).ok()?;
        resolved.extend(rest);
        Some(resolved)
    });
    resolved.unwrap_or(absolute)
}

/// In any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The top of the git checkout that holds an absolute path.
pub fn repository_of(path: &Path) -> Option<PathBuf> {
    let top = path.ancestors().find(|folder| is_repository(folder));
    top.map(Path::to_owned)
}

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}
