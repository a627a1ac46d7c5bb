//! Finding the file that an `INCLUDE` names, as Windows would, on any system.

use std::fs;
use std::path::Path;

pub struct Located {
    /// As the file system spells it, with `/`.
    pub name: String,
    pub case_differs: bool,
}

/// A name that matches no file comes back as it was written.
pub fn locate(folder: &Path, written: &str) -> Located {
    let written = written.replace('\\', "/");
    let mut located = Located {
        name: String::from(if written.starts_with('/') { "/" } else { "" }),
        case_differs: false,
    };
    for step in written.split('/').filter(|step| !matches!(*step, "" | ".")) {
        let respelled = respell(&folder.join(&located.name), step);
        located.case_differs |= respelled.is_some();
        if !located.name.is_empty() && !located.name.ends_with('/') {
            located.name.push('/');
        }
        located.name.push_str(respelled.as_deref().unwrap_or(step));
    }
    located
}

/// Reads the folder even if the name opens, so that the answer is the same on every system.
fn respell(folder: &Path, name: &str) -> Option<String> {
    let lowercase = name.to_lowercase();
    let mut matches = entries(folder);
    matches.retain(|entry| entry.to_lowercase() == lowercase);
    let is_exact = matches.iter().any(|entry| entry == name);
    matches.into_iter().min().filter(|_| !is_exact)
}

/// The names in a folder, or none if it can't be read.
pub fn entries(folder: &Path) -> Vec<String> {
    // An empty path stands for the working folder, but can't be listed as it is.
    let listing = fs::read_dir(Path::new(".").join(folder));
    (listing.into_iter().flatten().flatten())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
