//! The shape of `inkcheck.toml`. Its JSON Schema is made from these types and their comments.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU64;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::supply::Single;
use super::{Compiler, Level, Rule, Supply};

/// Settings for inkcheck. Paths start from this file's folder, and flags override it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "inkcheck.toml")]
pub struct File {
    /// What to check when no story is named: files, folders, or patterns such as `npcs/*.ink`.
    pub stories: Vec<Spanned<String>>,
    /// What a folder holds that is no story of yours, as gitignore patterns such as `drafts/**`.
    pub exclude: Vec<Spanned<String>>,
    /// Where the game may jump in: a knot, `*` for every knot, `shop.*` for the stitches of one.
    pub entries: Vec<Spanned<String>>,
    /// Your own rules, such as `gold >= 0` or `at endings: has_map`.
    pub assertions: Vec<Spanned<String>>,
    /// The shipped versions whose saves must survive: a file, a folder, or `git:REVISION`.
    pub released: Vec<String>,
    /// When an assertion that names no place is checked.
    pub assert_at: AssertAt,
    /// Which compiler to use.
    pub compiler: Option<Compiler>,
    /// Fail on warnings too.
    pub strict: bool,
    /// Fail if any line, possible fault or assertion is undecided.
    pub require_proof: bool,
    pub budget: Budget,
    pub game: Game,
    /// The severity of each rule's findings, or "off". `tag-*` stands for every tag rule.
    #[schemars(schema_with = "rules_schema")]
    pub rules: BTreeMap<Spanned<String>, Severity>,
    pub tags: Tags,
    pub localisation: Option<Localisation>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AssertAt {
    /// Whenever something that it reads changes.
    #[default]
    Changes,
    /// Only where the player is asked to choose.
    Choices,
}

/// How much work a check may do.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Budget {
    /// Follow no path for more than this many choices.
    pub max_depth: Option<u32>,
    /// Play at most this many states.
    pub max_states: Option<NonZeroU64>,
    /// Stop after this many seconds, and report what is known.
    pub max_time: Option<Spanned<f64>>,
    /// Stop at this many megabytes of memory, and report what is known.
    pub max_memory: Option<NonZeroU64>,
}

/// What the game around the story does.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Game {
    /// Where its code and scenes are. `false` reads none.
    pub folder: Option<Spanned<Folder>>,
    /// `false` if it never runs the top of the story.
    pub top: Option<bool>,
    /// `true` if it plays several flows side by side.
    pub flows: Option<bool>,
    /// The variables that it copies from one story to the next, such as `met_*`.
    pub carries: Vec<Spanned<String>>,
    pub jumps: Vec<Jump>,
    /// The story's functions that it calls, with the values of each parameter.
    pub functions: BTreeMap<Spanned<String>, Vec<Supply>>,
    /// The variables that the game sets, and to what.
    pub variables: BTreeMap<Spanned<String>, Supply>,
    /// Every function that the game provides, and what it returns.
    pub externals: Option<BTreeMap<Spanned<String>, Supply>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a path in quotes, or false")]
pub enum Folder {
    Path(String),
    Switch(bool),
}

/// A way in which the game jumps into the story.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Jump {
    /// A knot, `*` for every knot, or `shop.*` for the stitches of one.
    pub to: Spanned<String>,
    /// Only in the stories that this pattern matches.
    pub story: Option<Spanned<String>>,
    /// Only while the story stands here, with choices on offer or not.
    pub from: Option<Spanned<String>>,
    /// Only straight after a line with this tag.
    pub on_tag: Option<Spanned<String>>,
    /// At most once in a playthrough, for each place that `to` matches.
    #[serde(default)]
    pub once: bool,
    /// In a new story, with nothing kept but `carries`.
    #[serde(default)]
    pub fresh: bool,
    /// The values of each parameter.
    #[serde(default)]
    pub with: Vec<Supply>,
    /// One of these tables of variables is set just before.
    #[serde(default)]
    pub set: Vec<BTreeMap<Spanned<String>, Single>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
    Off,
}

/// What tags must look like. The key of `# speaker: Amy` is `speaker`, and its value `Amy`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tags {
    /// The only keys that may be used, besides those that other settings name.
    pub allowed: Option<Vec<String>>,
    /// Keys whose values may each be used only once.
    pub unique: Vec<String>,
    /// The values that a key may have.
    pub values: BTreeMap<String, Vec<String>>,
    /// A regular expression that each value of a key must match in full.
    pub patterns: BTreeMap<String, Spanned<String>>,
    /// Keys that lines or choices must have.
    pub require: Vec<Require>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Require {
    /// Each of these keys is needed.
    pub keys: Vec<String>,
    /// What needs them.
    #[serde(default)]
    pub on: Carriers,
    /// Only in files that match one of these patterns.
    #[serde(default)]
    pub files: Vec<Spanned<String>>,
    /// Only in knots, stitches or nodes that match one of these patterns.
    #[serde(default)]
    pub knots: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Carriers {
    #[default]
    Lines,
    Choices,
    Both,
}

/// Checks that every line and choice has an id that a translation can use.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Localisation {
    /// The key of the tag that holds a line's id: `id` in ink and `line` in Yarn, unless given.
    pub key: Option<String>,
    /// CSV string tables, each of which must have exactly the story's ids.
    pub tables: Vec<Spanned<String>>,
    /// The heading of the column of ids, if it isn't one of the usual ones.
    pub id_column: Option<String>,
}

impl Severity {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Error => Some(Level::Error),
            Self::Warning => Some(Level::Warning),
            Self::Note => Some(Level::Note),
            Self::Off => None,
        }
    }
}

pub const EVERY_TAG_RULE: &str = "tag-*";

fn rules_schema(generator: &mut SchemaGenerator) -> Schema {
    let severity = generator.subschema_for::<Severity>();
    let rules = Rule::ALL.iter().map(|rule| (rule.name(), rule.summary()));
    let properties: serde_json::Map<_, _> = rules
        .chain([(EVERY_TAG_RULE, "Every tag rule")])
        .map(|(name, summary)| {
            let mut schema = severity.clone();
            schema.insert("description".into(), summary.into());
            (name.to_owned(), schema.to_value())
        })
        .collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// A value, and the byte of the file where it starts.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spanned<T> {
    pub offset: usize,
    pub value: T,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::deserialize(deserializer)?;
        Ok(Self {
            offset: spanned.span().start,
            value: spanned.into_inner(),
        })
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
