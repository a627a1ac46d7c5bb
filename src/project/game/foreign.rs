//! The folders of a repository that aren't the game's own: plugins' demos and tests, and build output.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::source::has_extension;

/// What the ink plugin for Unity has brought over the years. Writers keep their own stories beside these.
const UNITY_INK: [&str; 12] = [
    "Demos",
    "Demo",
    "Example",
    "Examples",
    "InkLibs",
    "InkRuntime",
    "Editor",
    "Core",
    "Tools",
    "Extras",
    "Samples",
    "Tests",
];
const GODOT_ADDONS: [&str; 5] = [
    "GodotInk",
    "paulloz.ink",
    "inkgd",
    "YarnSpinner-Godot",
    "yarn_spinner",
];
/// What a copy of all inkgd brings beside `addons`, each with a folder that it is known by.
const INKGD_EXTRAS: [(&str, &str); 2] = [("examples", "ink"), ("test", "fixture")];

pub struct Foreign(BTreeSet<PathBuf>);

impl Foreign {
    /// Goes by the names of the files alone, which all start from one folder.
    pub fn among(files: &[PathBuf]) -> Self {
        let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        let folders: BTreeSet<&Path> = folders.into_iter().flat_map(Path::ancestors).collect();
        let mut found = BTreeSet::new();
        let mut beside = |path: &Path, names: &[&str]| {
            found.extend(names.iter().map(|name| path.with_file_name(name)));
        };
        for &folder in &folders {
            let name = name_of(folder);
            let parent = folder.parent().map_or("", name_of);
            let is_own = match name {
                "InkLibs" | "InkRuntime" if parent != "InkLibs" => {
                    beside(folder, &UNITY_INK);
                    true
                }
                "inkgd" if parent == "addons" => {
                    let top = folder.ancestors().nth(2).unwrap_or(folder);
                    for (name, inner) in INKGD_EXTRAS {
                        if folders.contains(&*top.join(name).join(inner)) {
                            beside(&top.join("addons"), &[name]);
                        }
                    }
                    false
                }
                "Samples" => parent != "Assets",
                _ if parent == "addons" => !GODOT_ADDONS.contains(&name),
                _ if parent == "Plugins" && name.starts_with("Inkpot") => false,
                _ => {
                    !(name.ends_with("_Data") && folders.contains(&*folder.join("StreamingAssets")))
                }
            };
            if !is_own {
                beside(folder, &[name]);
            }
        }
        for file in files {
            match name_of(file) {
                "YarnSpinner.Unity.asmdef" => {
                    beside(
                        file.parent().unwrap_or(file),
                        &["Runtime", "Editor", "Tests", "Samples", "Prefabs"],
                    );
                }
                "project.godot" => beside(file, &["script_templates"]),
                "package.json" => beside(file, &["dist", "build", "out"]),
                "Cargo.toml" => beside(file, &["target"]),
                _ if has_extension(file, "uproject") => {
                    beside(
                        file,
                        &["Binaries", "Intermediate", "Saved", "DerivedDataCache"],
                    );
                }
                _ => {}
            }
        }
        found.retain(|folder| folders.contains(&**folder));
        Self(found)
    }

    /// The outermost of these folders that holds a file.
    pub fn holder(&self, file: &Path) -> Option<&Path> {
        let holders = file
            .ancestors()
            .skip(1)
            .filter_map(|folder| self.0.get(folder));
        holders.last().map(PathBuf::as_path)
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .map(PathBuf::as_path)
            .filter(|folder| self.holder(folder).is_none())
    }
}

/// Code that only the editor or a test runs.
pub fn is_tooling(file: &Path) -> bool {
    let is_test = |part: &str| matches!(part, "Editor" | "Tests" | "tests" | "test" | "__tests__");
    let name = name_of(file);
    file.parent()
        .is_some_and(|folder| folder.iter().filter_map(|part| part.to_str()).any(is_test))
        || name.contains(".test.")
        || name.contains(".spec.")
}

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}
