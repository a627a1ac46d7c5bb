//! The JSON that inkcheck prints. Fields may be added; none may change or go.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::game::Game;
pub use crate::project::settings::Level;

pub const SCHEMA_VERSION: u32 = 1;

/// All that is known about one story.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    pub compile: Compile,
    /// Absent after a failed compile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stats: Option<Stats>,
    /// Absent after a failed compile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explore: Option<Explore>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The story's path, as it was given.
    pub story: String,
    pub schema_version: u32,
    /// Why the story could not be checked, in a run with others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// How many findings in shared files are listed under an earlier story instead.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reported_elsewhere: usize,
    /// Only with `--baseline`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<super::Changes>,
    /// By file, a hash of each line, by which `--baseline` follows lines that move.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub line_keys: BTreeMap<String, String>,
    /// Absent for a story that is checked alone, with nothing said of its game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<Game>,
    /// Which rules this version has, by which `--baseline` tells those that came later.
    #[serde(default = "first_rule_set")]
    pub rule_set: u32,
    /// One for each released version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) saves: Vec<super::saves::Saves>,
}

fn first_rule_set() -> u32 {
    1
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A source line. Both are null where it is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Location {
    /// Relative to the folder of the story's root file, with `/`.
    pub file: Option<String>,
    /// Counts from 1.
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Compile {
    pub success: bool,
    /// `builtin`, `inklecate`, `ysc`, or `none` for a story that came compiled.
    pub compiler: String,
    pub errors: usize,
    pub warnings: usize,
    pub todos: usize,
    /// Only what the official compiler reports too.
    pub issues: Vec<Issue>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Issue {
    pub severity: IssueSeverity,
    #[serde(flatten)]
    pub at: Location,
    pub message: String,
    /// The issue on one line, laid out as inklecate does.
    pub raw: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum IssueSeverity {
    Error,
    Warning,
    Todo,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stats {
    pub words: usize,
    /// Functions count as knots too.
    pub knots: usize,
    pub stitches: usize,
    pub functions: usize,
    pub choices: usize,
    pub gathers: usize,
    pub diverts: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explore {
    pub verdict: Verdict,
    pub states_explored: u64,
    /// A limit ended the search while something was undecided.
    pub truncated: bool,
    /// Which limit that was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<StopReason>,
    /// Every state that matters was played, so there are no endings or softlocks but those listed.
    #[serde(default)]
    pub exhaustive: bool,
    /// Which lists are known to be all there is.
    #[serde(default)]
    pub complete: Complete,
    pub limits: Limits,
    /// What the verdict takes for granted.
    pub assumptions: Vec<String>,
    /// Shortest first.
    pub endings_found: Vec<Ending>,
    /// How many more were found, whose paths would make the report too large.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub endings_omitted: usize,
    /// One for each faulty place, infinite loops included.
    pub runtime_errors: Vec<RuntimeError>,
    pub runtime_warnings: Vec<String>,
    pub visited_knots: Vec<String>,
    pub unvisited_knots: Vec<UnvisitedKnot>,
    /// By file, each line with text, a tag or a visible choice.
    pub lines: BTreeMap<String, Lines>,
    /// Faults that were neither met nor ruled out.
    pub undecided_faults: Vec<UndecidedFault>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assertions: Vec<Assertion>,
    /// Only with `--odds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub(crate) odds: Option<super::Odds>,
}

/// Each is true when that list is known to be all there is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Complete {
    /// Every line is reached or dead.
    pub lines: bool,
    /// Every possible fault is shown or ruled out.
    pub faults: bool,
    pub endings: bool,
    pub softlocks: bool,
}

/// One of the writer's own rules, and how it fared.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Assertion {
    pub assertion: String,
    /// `proven`, `broken`, `undecided` or `never-evaluated`.
    pub status: String,
    pub message: String,
    #[serde(flatten)]
    pub at: Location,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Value>>,
    /// Its variables at the end of that path.
    pub values: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// No line and no possible fault is undecided, under the assumptions.
    Proven,
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StopReason {
    MaxStates,
    MaxDepth,
    MaxTime,
    MaxMemory,
    Interrupted,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Limits {
    /// Null when there is no limit.
    pub max_depth: Option<u32>,
    pub max_states: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ending {
    /// The text of each choice taken.
    pub path: Vec<String>,
    /// Replays with `play --inputs`.
    pub inputs: Vec<Value>,
    pub final_text: String,
    pub variables: Map<String, Value>,
    #[serde(flatten)]
    pub at: Location,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuntimeError {
    pub path: Vec<String>,
    pub inputs: Vec<Value>,
    pub message: String,
    #[serde(flatten)]
    pub at: Location,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UnvisitedKnot {
    pub name: String,
    #[serde(flatten)]
    pub at: Location,
    /// It is proven that no path leads there.
    pub proven: bool,
    /// Why none does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lines {
    pub reached: Vec<u32>,
    pub dead: Vec<u32>,
    pub undecided: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UndecidedFault {
    #[serde(flatten)]
    pub at: Location,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    pub rule: String,
    pub severity: Level,
    pub message: String,
    #[serde(flatten)]
    pub at: Location,
    /// Where its span begins, in characters from 1. Absent without the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// Just past its span.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
    /// Survives edits elsewhere in the story.
    pub id: String,
    /// The text of each choice that leads to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<String>>,
    /// Replays with `play --inputs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Value>>,
    /// By file, the dead or undecided lines that it is about.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<String, Vec<u32>>,
    /// The edits that cure it, where that is certain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) fix: Vec<super::fixes::Edit>,
    /// Its `fix` can't be wrong, so `--fix` makes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) fix_is_safe: bool,
    /// Only with `--baseline`: whether the baseline lacks it.
    #[serde(default, rename = "new", skip_serializing_if = "Option::is_none")]
    pub is_new: Option<bool>,
    /// Only with `--baseline`: the baseline lacks it only because an older inkcheck wrote that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub since_upgrade: bool,
    #[serde(flatten)]
    pub(crate) broken: Option<super::saves::BrokenSave>,
}

/// One playthrough.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Played {
    /// One for each turn.
    pub steps: Vec<PlayedTurn>,
    pub ended: bool,
    pub pending_choices: Vec<String>,
    pub variables: Map<String, Value>,
    pub runtime_errors: Vec<String>,
    pub runtime_warnings: Vec<String>,
    /// By file, the source lines that were reached.
    pub shown: BTreeMap<String, Vec<u32>>,
    /// Where the story failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Location>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlayedTurn {
    pub text: String,
    pub tags: Vec<String>,
    pub lines: Vec<PlayedLine>,
    pub choices_offered: Vec<String>,
    pub choice_tags: Vec<Vec<String>>,
    /// Yarn's commands to the game. `after` counts the `lines` before each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<PlayedAside>,
    /// Yarn's options that show but can't be taken. `after` counts the `choicesOffered` before each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices_unavailable: Vec<PlayedAside>,
    /// Yarn's options that the game passed over, since none was available. `after` counts the `lines` before each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices_skipped: Vec<PlayedAside>,
    /// The text of the choice that was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice_taken: Option<String>,
    /// Its index in `choicesOffered`, since two choices can read alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice_index: Option<usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayedLine {
    /// As the official runtime returns it, with its line end.
    pub text: String,
    pub tags: Vec<String>,
    #[serde(flatten)]
    pub at: Location,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlayedAside {
    pub text: String,
    pub tags: Vec<String>,
    pub after: usize,
}

/// The answer to `why`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Explained {
    pub status: LineStatus,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Value>>,
    /// Only with `--save`: the inputs that lead there from the save.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) then: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LineStatus {
    Reached,
    Dead,
    Undecided,
}

impl Location {
    /// `story.ink:12`, or nothing.
    pub(crate) fn describe(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }

    /// ` (story.ink:12)` to end a sentence with, or nothing.
    pub(crate) fn suffix(&self) -> String {
        self.describe()
            .map(|place| format!(" ({place})"))
            .unwrap_or_default()
    }
}

impl Explore {
    /// How many lines are reached, dead and undecided.
    pub(crate) fn line_counts(&self) -> [usize; 3] {
        let count =
            |of: fn(&Lines) -> &Vec<u32>| self.lines.values().map(|lines| of(lines).len()).sum();
        [
            count(|lines| &lines.reached),
            count(|lines| &lines.dead),
            count(|lines| &lines.undecided),
        ]
    }
}
