//! Looks for a tool that is already on this computer.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};

use super::{Environment, Tool};
use crate::source::Slashed;

pub(super) fn discover(tool: &Tool, environment: &Environment) -> Result<Option<PathBuf>> {
    let found = match environment.variable(tool.path_variable) {
        Some(named) => Some(named_program(tool, Path::new(named))?),
        None => (environment.variable("PATH").into_iter())
            .flat_map(env::split_paths)
            // A shell reads an empty entry as the current folder, which may be a stranger's story.
            .filter(|folder| !folder.as_os_str().is_empty())
            .chain(tool.cache_folder(environment))
            .map(|folder| folder.join(tool.file_name()))
            .find(|program| is_program(program) && namesake_at(tool, program).is_none()),
    };
    Ok(found.map(path::absolute).transpose()?)
}

fn named_program(tool: &Tool, named: &Path) -> Result<PathBuf> {
    let program = if named.is_dir() {
        named.join(tool.file_name())
    } else {
        named.to_owned()
    };
    let problem = if let Some(namesake) = namesake_at(tool, &program) {
        format!("that is {namesake}")
    } else if is_program(&program) {
        return Ok(program);
    } else if program.exists() {
        format!("{} is not an executable file", program.slashed())
    } else if named.is_dir() {
        format!("that folder holds no {}", tool.file_name())
    } else {
        "there is no such file".to_owned()
    };
    bail!(
        "{} is set to {}, but {problem}. Correct the variable or unset it.",
        tool.path_variable,
        named.slashed()
    )
}

fn namesake_at<'a>(tool: &Tool<'a>, program: &Path) -> Option<&'a str> {
    let namesake = tool.namesake?;
    (program.is_file() && (namesake.is_at)(program)).then_some(namesake.description)
}

pub(super) fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && may_execute(&metadata))
}

#[cfg(unix)]
fn may_execute(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
fn may_execute(_: &fs::Metadata) -> bool {
    true
}
