//! Which files make up a story, and reading them.

mod definitions;
mod file;
mod patterns;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::definitions::{Definition, read as read_definitions};
use super::report::Report;
use crate::source::{
    DiagnosticKind, FileId, Files, Place, Slashed, Sources, has_extension, is_yarn_script,
    with_line_feeds,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Only when a project file says so.
    Yarn2,
    Yarn3,
}

#[derive(Clone, Debug)]
pub struct Project {
    /// What file names are relative to.
    pub folder: PathBuf,
    /// Its `.yarn` files, with `/`, sorted.
    pub files: Vec<String>,
    pub project_file: Option<ProjectFile>,
    /// The `.ysls.json` files that the project file names.
    pub definitions: Vec<PathBuf>,
    /// The functions that the game's code provides. What `definitions` say of one comes first.
    pub functions: Vec<Definition>,
    pub dialect: Dialect,
    pub store: Files,
}

/// The name of a `.yarnproject` in the project's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProjectFile {
    Json(String),
    /// The form before Yarn Spinner 2.3: a script that holds declarations.
    Script(String),
}

impl Project {
    /// From one `.yarnproject`, one folder, or any number of `.yarn` files.
    pub fn find(paths: &[impl AsRef<Path>], store: &Files) -> Result<Self> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        match paths[..] {
            [] => bail!("no Yarn files were given"),
            [path] if store.is_dir(path) => Self::in_folder(path, store)?
                .with_context(|| format!("{} has no .yarnproject or .yarn file", path.slashed())),
            [path] if has_extension(path, "yarnproject") => file::read(path, store),
            _ => Self::of_files(&paths, store),
        }
    }

    /// The folder's `.yarnproject`, or else all its `.yarn` files, or `None` if it has neither.
    fn in_folder(folder: &Path, store: &Files) -> Result<Option<Self>> {
        let listing = store.listing(folder);
        let named = |is_wanted: fn(&Path) -> bool| -> Vec<String> {
            let names = listing.distinct(folder, is_wanted);
            (names.iter().map(|name| name_in(Path::new(""), name))).collect()
        };
        let projects = named(|name| has_extension(name, "yarnproject"));
        match &projects[..] {
            [] => {
                let files = named(is_yarn_script);
                Ok((!files.is_empty()).then(|| Self::without_project_file(folder, files, store)))
            }
            [name] => file::read(&folder.join(name), store).map(Some),
            _ => bail!(
                "{} has several Yarn projects, so name one: {}",
                folder.slashed(),
                projects.join(", ")
            ),
        }
    }

    /// Its scripts and definitions.
    pub fn paths(&self) -> Vec<PathBuf> {
        let scripts = self.files.iter().map(|name| self.folder.join(name));
        scripts.chain(self.definitions.clone()).collect()
    }

    pub(super) fn read_definitions(&self) -> Result<Vec<Definition>> {
        let files = self
            .definitions
            .iter()
            .map(|path| definitions::read(path, &self.store));
        let listed = files.collect::<Result<Vec<_>>>()?.concat();
        let is_new =
            |function: &&Definition| listed.iter().all(|known| known.name != function.name);
        let provided: Vec<Definition> = self.functions.iter().filter(is_new).cloned().collect();
        Ok([listed, provided].concat())
    }

    fn of_files(paths: &[&Path], store: &Files) -> Result<Self> {
        for path in paths {
            ensure!(
                !store.is_dir(path) && !has_extension(path, "yarnproject"),
                "{} is a whole project, so it can't be compiled together with other files",
                path.slashed()
            );
        }
        let mut paths: Vec<_> = paths
            .iter()
            .map(|path| {
                path.components()
                    .filter(|part| *part != Component::CurDir)
                    .collect::<PathBuf>()
            })
            .collect();
        if paths.len() > 1 && paths.iter().any(|path| path.is_absolute()) {
            paths = paths
                .iter()
                .map(std::path::absolute)
                .collect::<Result<_, _>>()?;
        }
        let mut shared = paths[0].ancestors().skip(1);
        let folder = shared
            .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
            .unwrap_or(Path::new(""));
        let files = paths.iter().map(|path| name_in(folder, path)).collect();
        Ok(Self::without_project_file(folder, files, store))
    }

    fn without_project_file(folder: &Path, mut files: Vec<String>, store: &Files) -> Self {
        files.sort();
        files.dedup();
        Self {
            folder: folder.to_owned(),
            files,
            project_file: None,
            definitions: Vec::new(),
            functions: Vec::new(),
            dialect: Dialect::Yarn3,
            store: store.clone(),
        }
    }

    /// Also returns the project file, if it is a script.
    pub(super) fn read(&self, report: &mut Report) -> Result<(Sources, Option<FileId>)> {
        let mut sources = Sources::new(&self.folder, &self.store);
        for name in &self.files {
            self.read_file(name, &mut sources, report)?;
        }
        let declarations = match &self.project_file {
            Some(ProjectFile::Script(name)) => Some(self.read_file(name, &mut sources, report)?),
            _ => None,
        };
        Ok((sources, declarations))
    }

    fn read_file(&self, name: &str, sources: &mut Sources, report: &mut Report) -> Result<FileId> {
        let path = self.folder.join(name);
        let decoded = self
            .store
            .read_text(&path)
            .with_context(|| format!("can't read {}", path.slashed()))?;
        let file = sources.add(
            name,
            with_line_feeds(decoded.text.trim_start_matches('\u{FEFF}')),
        );
        if decoded.legacy_encoding.is_some() {
            let line = sources
                .file(file)
                .lines()
                .find(|(_, text)| !text.is_ascii())
                .map_or(1, |(line, _)| line);
            let message = "This file isn't saved as UTF-8, so Yarn Spinner will garble its accents and curly quotes. \
                Save it as UTF-8.";
            report.remark(DiagnosticKind::Portability, Place::new(file, line), message);
        }
        Ok(file)
    }
}

/// `path` from `folder`, with `/`.
fn name_in(folder: &Path, path: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned());
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
