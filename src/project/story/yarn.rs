//! Loads a Yarn story from its source or its `.yarnc`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Language, Story};
use crate::language::toolchain::Environment;
use crate::language::yarn::project::{Definition, Project};
use crate::language::yarn::{self, Compiled, ysc};
use crate::project::settings::{Compiler, Settings};
use crate::source::{Files, Slashed, has_extension, is_yarn_script};

/// Whether a file's name says that it is Yarn.
pub fn is_yarn(path: &Path) -> bool {
    is_yarn_script(path) || has_extension(path, "yarnproject") || has_extension(path, "yarnc")
}

/// The scripts and definitions that a file or folder stands for. If its project can't be read, that
/// may be any script below it.
pub fn yarn_files_of(path: &Path, store: &Files) -> Vec<PathBuf> {
    let scripts_below = |_| {
        let folder = store.folder_of(path);
        let names = store.listing(folder).distinct(folder, is_yarn_script);
        names.iter().map(|name| folder.join(name)).collect()
    };
    Project::find(&[path], store).map_or_else(scripts_below, |project| project.paths())
}

/// The folder that the names of these `.yarn` files are relative to.
pub fn yarn_folder_of(scripts: &[PathBuf], store: &Files) -> Result<PathBuf> {
    let folder = Project::find(scripts, store)?.folder;
    Ok(if folder.as_os_str().is_empty() {
        ".".into()
    } else {
        folder
    })
}

/// From one path of any kind, or several `.yarn` files. `functions` are those of the game's code.
pub fn load(
    paths: &[PathBuf],
    settings: &Settings,
    functions: Vec<Definition>,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<Story> {
    let path = paths.first().context("no Yarn files were given")?;
    let (compiled, compiler) = if has_extension(path, "yarnc") {
        (yarn::load(path, &settings.store)?, "none")
    } else {
        compile(paths, settings, functions, environment, should_stop)?
    };
    Story::of_yarn(compiled, compiler).with_context(|| format!("can't play {}", path.slashed()))
}

fn compile(
    paths: &[PathBuf],
    settings: &Settings,
    functions: Vec<Definition>,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<(Compiled, &'static str)> {
    let compiler = settings.compiler;
    let project = Project {
        functions,
        ..Project::find(paths, &settings.store)?
    };
    let builtin = yarn::compile_project(&project)?;
    let official = match compiler {
        Compiler::Builtin => None,
        _ if builtin.is_version_1 => None,
        _ => ysc::find(compiler == Compiler::Official, environment)?,
    };
    Ok(match official {
        Some(program) => (
            ysc::compile(&program, &project, builtin, should_stop)?,
            "ysc",
        ),
        None => (builtin, "builtin"),
    })
}

impl Story {
    pub fn of_yarn(compiled: Compiled, compiler: &'static str) -> Result<Self> {
        let lowered = (compiled.program.as_ref())
            .map(|program| yarn::lower(program, &[]))
            .transpose()?;
        Ok(Self {
            language: Language::Yarn,
            compiler,
            sources: compiled.sources,
            diagnostics: compiled.diagnostics,
            counts: compiled.counts,
            outline: compiled.outline,
            program: lowered.map(|lowered| lowered.program),
            tree: None,
            yarn: compiled.program,
            undriven: None,
            reading: None,
            game: Default::default(),
            assertions: Vec::new(),
            is_released: false,
        })
    }
}
