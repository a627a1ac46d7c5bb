//! The two forms of `.yarnproject`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::{Dialect, Project, ProjectFile, definitions, name_in, patterns};
use crate::source::{Slashed, read_text};

const ALL_SCRIPTS: &str = "**/*.yarn";

/// The latest `projectFileVersion`, that of Yarn Spinner 3.2.
const NEWEST_VERSION: i64 = 4;

pub fn read(path: &Path) -> Result<Project> {
    let project = parse(path).with_context(|| format!("can't read {}", path.slashed()))?;
    ensure!(
        !project.files.is_empty(),
        "{} includes no .yarn files",
        path.slashed()
    );
    Ok(project)
}

fn parse(path: &Path) -> Result<Project> {
    let text = read_text(path)?.text;
    let folder = path.parent().unwrap_or(Path::new("")).to_owned();
    let name = name_in(&folder, path);
    let json = strict_json(&text);
    let is_script =
        text.trim().is_empty() || (text.contains("---") && !json.trim_start().starts_with('{'));
    if is_script {
        return Ok(Project {
            files: listed_by_unity(&folder, path)
                .map_or_else(|| patterns::matching(&folder, &[ALL_SCRIPTS], &[]), Ok)?,
            folder,
            project_file: Some(ProjectFile::Script(name)),
            definitions: Vec::new(),
            dialect: Dialect::Yarn2,
        });
    }
    let settings: Map<String, Value> =
        serde_json::from_str(&json).context("it isn't valid JSON")?;
    let included = pattern_list(&settings, "sourceFiles")?.unwrap_or(vec![ALL_SCRIPTS]);
    let excluded = pattern_list(&settings, "excludeFiles")?.unwrap_or_default();
    let is_yarn_2 = version(&settings)? == 2;
    ensure!(
        setting(&settings, "baseLanguage").is_some(),
        "Yarn Spinner refuses a project without `baseLanguage`. Add one, such as \"baseLanguage\": \"en\""
    );
    let defined = match setting(&settings, "definitions") {
        Some(Value::String(only)) => vec![only.as_str()],
        _ => pattern_list(&settings, "definitions")?.unwrap_or_default(),
    };
    Ok(Project {
        files: patterns::matching(&folder, &included, &excluded)?,
        definitions: definitions::find(&folder, &defined)?,
        folder,
        project_file: Some(ProjectFile::Json(name)),
        dialect: if is_yarn_2 {
            Dialect::Yarn2
        } else {
            Dialect::Yarn3
        },
    })
}

fn version(settings: &Map<String, Value>) -> Result<i64> {
    let version = setting(settings, "projectFileVersion").and_then(Value::as_i64);
    let version = version.context(
        "Yarn Spinner refuses a project without a whole number as its `projectFileVersion`. \
         Write \"projectFileVersion\": 3, or 2 for Yarn Spinner 2",
    )?;
    ensure!(
        version <= NEWEST_VERSION,
        "its `projectFileVersion` is {version}, and the newest version that inkcheck knows is {NEWEST_VERSION}"
    );
    Ok(version)
}

fn setting<'a>(settings: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    settings
        .iter()
        .find_map(|(name, value)| name.eq_ignore_ascii_case(key).then_some(value))
}

fn pattern_list<'a>(settings: &'a Map<String, Value>, key: &str) -> Result<Option<Vec<&'a str>>> {
    let Some(value) = setting(settings, key).filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    match value
        .as_array()
        .and_then(|items| items.iter().map(Value::as_str).collect())
    {
        Some(patterns) => Ok(Some(patterns)),
        None => bail!("`{key}` must be a list of patterns, such as [\"{ALL_SCRIPTS}\"]"),
    }
}

/// Removes the comments and trailing commas that Yarn Spinner allows, and keeps the line numbers.
fn strict_json(mut rest: &str) -> String {
    let mut json = String::new();
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            let length = rest.find("*/").map_or(rest.len(), |end| end + 2);
            json.extend(rest[..length].matches('\n'));
            length
        } else {
            if matches!(first, ']' | '}') && json.trim_end().ends_with(',') {
                json.remove(json.trim_end().len() - 1);
            }
            let length = if first == '"' {
                string_length(rest)
            } else {
                first.len_utf8()
            };
            json += &rest[..length];
            length
        };
        rest = &rest[length..];
    }
    json
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let closing = text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 1)
}

/// The older form doesn't list its scripts. Unity does, by their ids, in the `.meta` file beside it.
fn listed_by_unity(folder: &Path, project: &Path) -> Option<Vec<String>> {
    let meta = unity_meta(project)?;
    let list = meta.split_once("sourceScripts:")?.1.lines().skip(1);
    let ids: FxHashSet<_> = list
        .take_while(|line| line.trim_start().starts_with('-'))
        .filter_map(unity_id)
        .collect();
    let folder = std::path::absolute(folder.join(".")).ok()?;
    let assets = folder
        .ancestors()
        .find(|folder| folder.ends_with("Assets"))
        .unwrap_or(&folder);
    let is_listed = |path: &Path| {
        unity_meta(path).is_some_and(|meta| unity_id(&meta).is_some_and(|id| ids.contains(id)))
    };
    let scripts = patterns::matching(assets, &[ALL_SCRIPTS], &[])
        .ok()?
        .into_iter()
        .map(|name| assets.join(name));
    let files: Vec<_> = scripts
        .filter(|path| is_listed(path))
        .map(|path| name_in(&folder, &path))
        .collect();
    (!files.is_empty()).then_some(files)
}

fn unity_meta(asset: &Path) -> Option<String> {
    Some(read_text(&asset.with_added_extension("meta")).ok()?.text)
}

fn unity_id(text: &str) -> Option<&str> {
    text.split_once("guid: ")?
        .1
        .split(|c: char| !c.is_ascii_hexdigit())
        .next()
}
