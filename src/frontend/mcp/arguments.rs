//! What the tools take. Doc comments on fields are what an agent reads.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::page::Paging;
use crate::api::{Loaded, Monitor};
use crate::machine::play::Input;
use crate::project::settings::{Flags, Rule, Supply};
use crate::project::story::SaveFile;
use crate::report::parse_inputs;
use crate::source::{Slashed, closest_name, did_you_mean};

#[derive(Deserialize, JsonSchema)]
pub struct StoryFile {
    /// The story's root file, or a folder with one story, such as a Yarn project. A relative path starts at the server's working folder.
    pub file: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    #[serde(flatten)]
    pub story: StoryFile,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Playtest {
    #[serde(flatten)]
    pub story: StoryFile,
    /// The choices to take, counted from 0.
    choices: Option<Vec<usize>>,
    /// In place of `choices`: the `inputs` of a finding, an ending or `explain_line`, unchanged.
    /// An item is a choice's index or text, or an object such as {"random": 4}, {"external": true},
    /// {"enter": "knot"} or {"set": {"gold": 3}}.
    #[serde(default)]
    #[schemars(schema_with = "super::schema::inputs")]
    inputs: Option<Vec<Value>>,
    /// Seeds the draws that the inputs don't give. After a save, the default is its own seed.
    pub seed: Option<u64>,
    /// An ink save to go on from: the `save` of a finding of check_saves, unchanged.
    #[serde(default)]
    #[schemars(schema_with = "super::schema::object")]
    save: Option<Map<String, Value>>,
    /// In place of `save`: the file of a player's save.
    load: Option<PathBuf>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Explore {
    #[serde(flatten)]
    pub story: StoryFile,
    #[serde(flatten)]
    pub search: Search,
    /// What must always hold, such as "gold >= 0". Start one with "at KNOT:", "at endings:",
    /// "at choices:" or "possible at KNOT:" for the other kinds.
    #[serde(default)]
    assertions: Vec<String>,
    /// The file of a player's ink save. The search begins there, and tells whether they can finish.
    load: Option<PathBuf>,
    /// Keep only the findings of this rule, such as "runtime-error" or "dead-content".
    rule: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Patch {
    #[serde(flatten)]
    pub story: StoryFile,
    /// The shipped versions: each a source file, a compiled story, a folder, or "git:REVISION".
    /// The default is `released` in inkcheck.toml.
    #[serde(default)]
    pub released: Vec<String>,
    #[serde(flatten)]
    pub search: Search,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Explain {
    #[serde(flatten)]
    pub story: StoryFile,
    /// FILE:LINE, a line number of the root file, KNOT[.STITCH], or a piece of a line's text.
    pub target: String,
    #[serde(flatten)]
    pub search: Search,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    /// Follow no path for more than this many choices. By default there is no limit.
    max_depth: Option<u32>,
    /// Play at most this many states. The default is enough for a few seconds.
    max_states: Option<NonZeroU64>,
    /// False skips the search for the shortest paths.
    min_repro: Option<bool>,
    /// Where the game may jump in: a knot, "*" for every knot, "shop.*" for the stitches of one.
    #[serde(default)]
    entries: Vec<String>,
    /// Variables that the game sets, besides those that its code shows. Each is "any", an array of
    /// values, or a range such as {"min": 0, "max": 9}.
    #[serde(default)]
    #[schemars(schema_with = "super::schema::object")]
    variables: BTreeMap<String, Supply>,
    /// True checks the story alone, without reading the game's code and scenes.
    #[serde(default)]
    no_game: bool,
}

impl StoryFile {
    pub fn load(&self, flags: &Flags, monitor: &dyn Monitor) -> Result<Loaded> {
        Loaded::open(self.path()?, flags, monitor)
    }

    pub fn load_alone(&self, flags: &Flags, monitor: &dyn Monitor) -> Result<Loaded> {
        Loaded::open_alone(self.path()?, flags, monitor)
    }

    fn path(&self) -> Result<&Path> {
        // Reading a pipe could wait for ever, or eat the protocol.
        ensure!(
            self.file.is_file() || self.file.is_dir(),
            "`{}` is not a file; give the path of the story's root file, either absolute or from {}",
            self.file.slashed(),
            std::env::current_dir().unwrap_or_default().slashed()
        );
        Ok(&self.file)
    }
}

/// Reading a pipe could wait for ever, or eat the protocol.
pub fn vet_file(path: &Path) -> Result<()> {
    ensure!(
        !path.exists() || path.is_file() || path.is_dir(),
        "`{}` is not a file",
        path.slashed()
    );
    Ok(())
}

impl Playtest {
    pub fn save(&self) -> Result<Option<SaveFile>> {
        match (self.save.clone().filter(|it| !it.is_empty()), &self.load) {
            (Some(_), Some(_)) => bail!("give either `save` or `load`, not both"),
            (_, Some(path)) => vet_file(path).and_then(|()| SaveFile::read(path)).map(Some),
            (save, None) => Ok(save.map(|save| SaveFile {
                name: "`save`".into(),
                json: save.into(),
            })),
        }
    }

    pub fn inputs(&self) -> Result<Vec<Input>> {
        match (&self.choices, &self.inputs) {
            (Some(choices), Some(inputs)) if !choices.is_empty() && !inputs.is_empty() => {
                bail!("give either `choices` or `inputs`, not both")
            }
            (_, Some(inputs)) if !inputs.is_empty() => parse_inputs(inputs),
            (choices, _) => Ok(choices
                .iter()
                .flatten()
                .copied()
                .map(Input::Choice)
                .collect()),
        }
    }
}

impl Explore {
    pub fn flags(&self, base: Flags) -> Flags {
        Flags {
            assertions: self.assertions.clone(),
            load: self.load.clone(),
            ..self.search.flags(base)
        }
    }

    pub fn rule(&self) -> Result<Option<Rule>> {
        let Some(name) = &self.rule else {
            return Ok(None);
        };
        let names: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
        let rule = Rule::from_name(name);
        ensure!(
            rule.is_some(),
            "there is no rule `{name}`; the rules are {}",
            names.join(", ")
        );
        Ok(rule)
    }
}

impl Search {
    pub fn flags(&self, base: Flags) -> Flags {
        Flags {
            entries: self.entries.clone(),
            variables: self.variables.clone().into_iter().collect(),
            no_game: self.no_game,
            max_depth: self.max_depth,
            max_states: self.max_states.map(u64::from),
            no_min_repro: self.min_repro == Some(false),
            ..base
        }
    }
}

/// Arguments whose errors name the argument at fault. A misspelt one is an error too.
pub struct Strict<T>(pub T);

impl<T: JsonSchema> JsonSchema for Strict<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        // Without `additionalProperties: false`, which Gemini's clients refuse.
        T::json_schema(generator)
    }
}

impl<'de, T: DeserializeOwned + JsonSchema> Deserialize<'de> for Strict<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Map::deserialize(deserializer)?;
        reject_unknown::<T>(&given).map_err(D::Error::custom)?;
        parse(&given).map(Self).map_err(|error| {
            D::Error::custom(match at_fault::<T>(&given, &error) {
                Some(name) => format!("`{name}`: {error}"),
                None => error,
            })
        })
    }
}

/// serde doesn't say which value it rejects, but that one gives the same error when it stands alone.
fn at_fault<'a, T: DeserializeOwned>(
    given: &'a Map<String, Value>,
    error: &str,
) -> Option<&'a str> {
    if error.starts_with("missing field") {
        return None;
    }
    given.keys().map(String::as_str).find(|&name| {
        let mut alone = Map::from_iter(["file", "target"].map(|needed| (needed.into(), "".into())));
        alone.insert(name.into(), given[name].clone());
        parse::<T>(&alone).is_err_and(|other| other == error)
    })
}

fn parse<T: DeserializeOwned>(given: &Map<String, Value>) -> Result<T, String> {
    T::deserialize(given).map_err(|error| error.to_string())
}

fn reject_unknown<T: JsonSchema>(given: &Map<String, Value>) -> Result<()> {
    let schema = schemars::schema_for!(T);
    let properties = schema.get("properties").and_then(Value::as_object);
    let known: Vec<&str> = (properties.into_iter().flat_map(Map::keys))
        .map(String::as_str)
        .collect();
    match given.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => bail!(
            "this tool takes {}, but no `{name}`{}",
            known.join(", "),
            did_you_mean(closest_name(name, known.iter().copied()))
        ),
        None => Ok(()),
    }
}
