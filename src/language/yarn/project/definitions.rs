//! The game's functions, from the `.ysls.json` files that a project names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::patterns;
use crate::language::yarn::program::Type;
use crate::source::{Files, Slashed, repository_of};

/// Stands for the folder that is open in the editor.
const WORKSPACE: &str = "${workspaceRoot}";

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// The `.ysls.json`, as messages name it.
    pub file: String,
    /// A type is `None` if it isn't a plain one.
    pub returns: Option<Type>,
    pub parameters: Vec<Option<Type>>,
    /// False if a call may give more values, or fewer.
    pub has_fixed_count: bool,
}

/// The aliases are the form before version 2.
#[derive(Deserialize)]
struct File {
    #[serde(default, alias = "Functions")]
    functions: Vec<Function>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    #[serde(alias = "YarnName")]
    yarn_name: String,
    #[serde(alias = "Parameters")]
    parameters: Option<Vec<Typed>>,
    r#return: Option<Typed>,
    #[serde(alias = "ReturnType")]
    return_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typed {
    #[serde(alias = "Type")]
    r#type: Option<String>,
    #[serde(alias = "DefaultValue")]
    default_value: Option<serde_json::Value>,
    #[serde(alias = "IsParamsArray")]
    is_params_array: Option<bool>,
}

/// As in Yarn Spinner, a pattern that matches nothing is no mistake.
pub fn find(folder: &Path, written: &[&str], store: &Files) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for pattern in written {
        let Some(rest) = pattern.strip_prefix(WORKSPACE) else {
            let names = patterns::matching(folder, &[pattern], &[], store)?;
            files.extend(names.iter().map(|name| folder.join(name)));
            continue;
        };
        // No editor is at hand, so take the nearest folder in the repository that fits.
        let project = std::path::absolute(Path::new(".").join(folder))?;
        let top = repository_of(&project);
        let top = top.map_or_else(|| std::path::absolute("."), Ok)?;
        let above = project.ancestors().skip(1);
        let above = above.take_while(|it| it.starts_with(&top));
        for workspace in std::iter::once(&*project).chain(above) {
            let names = patterns::matching(
                workspace,
                &[rest.trim_start_matches(['/', '\\'])],
                &[],
                store,
            )?;
            files.extend(names.iter().map(|name| workspace.join(name)));
            if !names.is_empty() {
                break;
            }
        }
    }
    Ok(files)
}

pub fn read(path: &Path, store: &Files) -> Result<Vec<Definition>> {
    let parse = || -> Result<File> { Ok(serde_json::from_str(&store.read_text(path)?.text)?) };
    let file = parse().with_context(|| format!("can't read the definitions {}", path.slashed()))?;
    let definitions = file.functions.into_iter().map(|function| {
        let is_plain = |it: &Typed| it.default_value.is_none() && it.is_params_array != Some(true);
        let returns = (function.r#return.and_then(|it| it.r#type)).or(function.return_type);
        let parameters = function.parameters.as_deref();
        Definition {
            name: function.yarn_name,
            file: path.file_name().unwrap_or_default().display().to_string(),
            returns: plain_type(returns.as_deref()),
            has_fixed_count: parameters.is_some_and(|all| all.iter().all(is_plain)),
            parameters: (parameters.unwrap_or_default().iter())
                .take_while(|it| it.is_params_array != Some(true))
                .map(|it| plain_type(it.r#type.as_deref()))
                .collect(),
        }
    });
    Ok(definitions.collect())
}

fn plain_type(name: Option<&str>) -> Option<Type> {
    match &*name?.to_ascii_lowercase() {
        "number" => Some(Type::Number),
        "string" | "node" => Some(Type::String),
        "bool" => Some(Type::Bool),
        _ => None,
    }
}
