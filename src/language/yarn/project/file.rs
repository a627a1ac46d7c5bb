//! The two forms of `.yarnproject`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::{ParseOptions, parse_to_serde_value};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::{Dialect, Project, ProjectFile, definitions, name_in, patterns};
use crate::source::{Files, Slashed};

const ALL_SCRIPTS: &str = "**/*.yarn";

/// The latest `projectFileVersion`, that of Yarn Spinner 3.2.
const NEWEST_VERSION: i64 = 4;

pub fn read(path: &Path, store: &Files) -> Result<Project> {
    let project = parse(path, store).with_context(|| format!("can't read {}", path.slashed()))?;
    ensure!(
        !project.files.is_empty(),
        "{} includes no .yarn files",
        path.slashed()
    );
    Ok(project)
}

fn parse(path: &Path, store: &Files) -> Result<Project> {
    let text = store.read_text(path)?.text;
    let folder = path.parent().unwrap_or(Path::new("")).to_owned();
    let name = name_in(&folder, path);
    let json = parse_to_serde_value::<Map<String, Value>>(&text, &JSON);
    let is_script = text.trim().is_empty()
        || (text.contains("---") && json.is_err() && !text.trim_start().starts_with('{'));
    if is_script {
        return Ok(Project {
            functions: Vec::new(),
            store: store.clone(),
            files: listed_by_unity(&folder, path, store).map_or_else(
                || patterns::matching(&folder, &[ALL_SCRIPTS], &[], store),
                Ok,
            )?,
            folder,
            project_file: Some(ProjectFile::Script(name)),
            definitions: Vec::new(),
            dialect: Dialect::Yarn2,
        });
    }
    let settings = json.context("it isn't valid JSON")?;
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
        functions: Vec::new(),
        store: store.clone(),
        files: patterns::matching(&folder, &included, &excluded, store)?,
        definitions: definitions::find(&folder, &defined, store)?,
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

/// Yarn Spinner allows comments and trailing commas, and is strict otherwise.
const JSON: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_non_finite_numbers: false,
};

/// The older form doesn't list its scripts. Unity does, by their ids, in the `.meta` file beside it.
fn listed_by_unity(folder: &Path, project: &Path, store: &Files) -> Option<Vec<String>> {
    let meta = unity_meta(project, store)?;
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
        unity_meta(path, store)
            .is_some_and(|meta| unity_id(&meta).is_some_and(|id| ids.contains(id)))
    };
    let scripts = patterns::matching(assets, &[ALL_SCRIPTS], &[], store)
        .ok()?
        .into_iter()
        .map(|name| assets.join(name));
    let files: Vec<_> = scripts
        .filter(|path| is_listed(path))
        .map(|path| name_in(&folder, &path))
        .collect();
    (!files.is_empty()).then_some(files)
}

fn unity_meta(asset: &Path, store: &Files) -> Option<String> {
    Some(
        store
            .read_text(&asset.with_added_extension("meta"))
            .ok()?
            .text,
    )
}

fn unity_id(text: &str) -> Option<&str> {
    text.split_once("guid: ")?
        .1
        .split(|c: char| !c.is_ascii_hexdigit())
        .next()
}
