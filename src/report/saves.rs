//! What a report says of the saves of released stories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::build::location;
use super::human::Tone;
use super::inputs::write_inputs;
use super::wire::Location;
use crate::project::story::Story;
use crate::released::{Broken, Survival};

/// Whether the saves of one released story survive.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Saves {
    /// As it was given.
    pub released: String,
    pub verdict: SavesVerdict,
    /// Why it is undecided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SavesVerdict {
    /// It is proven that no save comes to harm.
    Safe,
    Broken,
    Undecided,
}

/// What a `broken-save` finding has besides. Its `inputs` are those of the released story.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrokenSave {
    /// `no-load`, `crash`, `wrong-place` or `wrong-state`.
    pub harm: String,
    pub released: String,
    /// The save after `inputs`.
    pub save: serde_json::Map<String, Value>,
    /// The inputs after loading it in the new story, up to the harm.
    pub then: Vec<Value>,
    /// The text of each choice among those.
    pub then_path: Vec<String>,
}

impl Saves {
    pub fn new(story: &Story, released: &str, survival: &Survival) -> Self {
        let doubt = survival
            .doubt
            .as_ref()
            .filter(|_| survival.broken.is_empty());
        let suffix = |place| Location::suffix(&location(story, place));
        Self {
            released: released.to_owned(),
            verdict: match doubt {
                Some(_) => SavesVerdict::Undecided,
                None if survival.broken.is_empty() => SavesVerdict::Safe,
                None => SavesVerdict::Broken,
            },
            reason: doubt.map(|it| format!("{}{}", it.reason, suffix(it.place))),
        }
    }

    pub fn tone(&self) -> Tone {
        match self.verdict {
            SavesVerdict::Safe => Tone::Good,
            SavesVerdict::Broken => Tone::Bad,
            SavesVerdict::Undecided => Tone::Warning,
        }
    }

    pub fn summary(&self) -> String {
        let released = &self.released;
        match (self.verdict, &self.reason) {
            (SavesVerdict::Safe, _) => format!("saves of {released} are safe"),
            (SavesVerdict::Broken, _) => format!("saves of {released} are broken"),
            (_, reason) => format!(
                "saves of {released} are undecided: {}",
                reason.as_deref().unwrap_or_default()
            ),
        }
    }
}

impl BrokenSave {
    pub fn new(released: &str, broken: &Broken) -> Self {
        Self {
            harm: broken.harm.name().into(),
            released: released.to_owned(),
            save: broken.save.as_object().cloned().unwrap_or_default(),
            then: write_inputs(&broken.then),
            then_path: broken.then_path.clone(),
        }
    }

    /// Both halves of the way to the harm. `path` and `inputs` lead to the save.
    pub fn repro(&self, path: &[String], inputs: &[Value], shows_all: bool) -> String {
        let before = match inputs.is_empty() {
            true => "before any choice".into(),
            false => format!("after {}", super::human::path(path, inputs, shows_all)),
        };
        let after = match self.then.is_empty() {
            true => String::new(),
            false => format!(
                ", then {}",
                super::human::path(&self.then_path, &self.then, shows_all)
            ),
        };
        format!("in {}, save {before}; load it here{after}", self.released)
    }
}
