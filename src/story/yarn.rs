//! Loads a Yarn story from its source or its `.yarnc`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Language, Story};
use crate::settings::Compiler;
use crate::source::has_extension;
use crate::toolchain::Environment;
use crate::yarn::project::Project;
use crate::yarn::{self, Compiled, ysc};

/// Whether a file's name says that it is Yarn.
pub fn is_yarn(path: &Path) -> bool {
    ["yarn", "yarnproject", "yarnc"]
        .iter()
        .any(|extension| has_extension(path, extension))
}

/// What to give to [`Story::load`] for the folder's Yarn project, if it holds one.
pub fn yarn_project_in(folder: &Path) -> Result<Option<PathBuf>> {
    Ok(Project::in_folder(folder)?.map(|project| project.path()))
}

/// The folder that the names of these `.yarn` files are relative to.
pub fn yarn_folder_of(scripts: &[PathBuf]) -> Result<PathBuf> {
    let folder = Project::find(scripts)?.folder;
    Ok(if folder.as_os_str().is_empty() {
        ".".into()
    } else {
        folder
    })
}

/// From one path of any kind, or several `.yarn` files.
pub fn load(
    paths: &[PathBuf],
    compiler: Compiler,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<Story> {
    let path = paths.first().context("no Yarn files were given")?;
    let (compiled, compiler) = if has_extension(path, "yarnc") {
        (yarn::load(path)?, "none")
    } else {
        compile(paths, compiler, environment, should_stop)?
    };
    Story::of_yarn(compiled, compiler).with_context(|| format!("can't play {}", path.display()))
}

fn compile(
    paths: &[PathBuf],
    compiler: Compiler,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<(Compiled, &'static str)> {
    let project = Project::find(paths)?;
    let builtin = yarn::compile_project(&project)?;
    let official = match compiler {
        Compiler::Builtin => None,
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
            start: None,
            assertions: Vec::new(),
        })
    }
}
