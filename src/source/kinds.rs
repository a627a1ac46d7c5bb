//! What a file's name says that it holds.

use std::path::Path;

use super::has_extension;

/// Unity once imported a script only if it ended in `.txt`.
pub fn is_yarn_script(path: &Path) -> bool {
    has_extension(path, "yarn") || has_extensions(path, "yarn", "txt")
}

/// Something that a writer types, in either language.
pub fn is_story_source(path: &Path) -> bool {
    has_extension(path, "ink") || is_yarn_script(path) || has_extension(path, "yarnproject")
}

/// As in `NAME.first.last`, in any letter case.
pub fn has_extensions(path: &Path, first: &str, last: &str) -> bool {
    has_extension(path, last) && has_extension(&path.with_extension(""), first)
}
