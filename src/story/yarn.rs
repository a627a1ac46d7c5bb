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

pub fn load(
    path: &Path,
    compiler: Compiler,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<Story> {
    let (compiled, compiler) = if has_extension(path, "yarnc") {
        (yarn::load(path)?, "none")
    } else {
        compile(path, compiler, environment, should_stop)?
    };
    lowered(compiled, compiler).with_context(|| format!("can't play {}", path.display()))
}

fn compile(
    path: &Path,
    compiler: Compiler,
    environment: &Environment,
    should_stop: &dyn Fn() -> bool,
) -> Result<(Compiled, &'static str)> {
    let project = Project::find(&[path])?;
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

pub fn lowered(compiled: Compiled, compiler: &'static str) -> Result<Story> {
    let lowered = (compiled.program.as_ref())
        .map(|program| yarn::lower(program, &[]))
        .transpose()?;
    Ok(Story {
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
