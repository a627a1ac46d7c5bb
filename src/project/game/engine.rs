//! Which engine's project a folder is, and which one a story lies in.

use std::path::{Path, PathBuf};

use crate::source::{Files, has_extension, repository_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Unity,
    Godot,
    Unreal,
    Web,
    Bevy,
    Unknown,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unity => "unity",
            Self::Godot => "godot",
            Self::Unreal => "unreal",
            Self::Web => "web",
            Self::Bevy => "bevy",
            Self::Unknown => "unknown",
        }
    }

    /// The engine whose project has its top here.
    pub fn at(folder: &Path, store: &Files) -> Option<Self> {
        let text = |name| {
            store
                .read_text(&folder.join(name))
                .ok()
                .map(|read| read.text)
        };
        let names = || store.names_in(folder).unwrap_or_default();
        if ["ProjectSettings", "Assets"]
            .iter()
            .all(|name| store.is_dir(&folder.join(name)))
        {
            Some(Self::Unity)
        } else if store.is_file(&folder.join("project.godot")) {
            Some(Self::Godot)
        } else if names().iter().any(|name| has_extension(name, "uproject")) {
            Some(Self::Unreal)
        } else if text("package.json").is_some_and(|text| needs_npm_runtime(&text)) {
            Some(Self::Web)
        } else {
            text("Cargo.toml")
                .filter(|text| needs_rust_runtime(text))
                .map(|_| Self::Bevy)
        }
    }

    /// The nearest project at or above a folder, inside the same repository. The path is absolute.
    pub fn above(folder: &Path, store: &Files) -> Option<(PathBuf, Self)> {
        let folder = path_clean::clean(std::path::absolute(Path::new(".").join(folder)).ok()?);
        let top = repository_of(&folder);
        let mut folders = folder
            .ancestors()
            .take_while(|it| top.as_ref().is_none_or(|top| it.starts_with(top)));
        folders.find_map(|folder| Some((folder.to_owned(), Self::at(folder, store)?)))
    }
}

fn needs_npm_runtime(manifest: &str) -> bool {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let is_runtime = |name: &String| {
        [
            "inkjs",
            "atrament",
            "pixi-vn-ink",
            "yarn-bound",
            "bondage",
            "yarnspinner",
            "yarn-spinner",
        ]
        .iter()
        .any(|runtime| name.contains(runtime))
    };
    // A bundler takes a game's runtime from either list.
    let mut lists = ["dependencies", "devDependencies"]
        .into_iter()
        .filter_map(|key| manifest[key].as_object());
    lists.any(|list| list.keys().any(is_runtime))
}

fn needs_rust_runtime(manifest: &str) -> bool {
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let workspace = manifest.get("workspace").and_then(toml::Value::as_table);
    let mut lists = workspace
        .into_iter()
        .chain([&manifest])
        .filter_map(|table| table.get("dependencies")?.as_table());
    lists.any(|list| {
        list.keys()
            .any(|name| name.contains("bladeink") || name.contains("yarnspinner"))
    })
}
