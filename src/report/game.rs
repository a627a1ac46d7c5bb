//! What was learned of the game, as JSON and in words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::game::{self, Engine, Named, Side};
use crate::source::Slashed;

/// What the game does with the story.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Game {
    /// Where its code and scenes were read. Null if only the config speaks of it.
    pub folder: Option<String>,
    /// `unity`, `godot`, `unreal`, `web`, `bevy` or `unknown`.
    pub engine: String,
    /// Where it jumps.
    pub entries: Vec<GameName>,
    /// Those that it sets.
    pub variables: Vec<GameName>,
    /// Those that it calls.
    pub functions: Vec<GameName>,
    /// Those that it binds.
    pub externals: Vec<GameName>,
    /// Where it names the story's own file.
    #[serde(default)]
    pub played: Vec<Evidence>,
    /// The folders of plugins and builds, which weren't read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Each file that couldn't be read or parsed, with the cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GameName {
    pub name: String,
    pub evidence: Vec<Evidence>,
    /// The game's use of it couldn't be traced, only not ruled out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// From the game's folder, or the config.
    pub file: String,
    /// Null in a binary file.
    pub line: Option<u32>,
}

impl Game {
    pub(super) fn of(side: &Side) -> Option<Self> {
        let evidence = |found: &game::Evidence| Evidence {
            file: found.file.clone(),
            line: found.line,
        };
        let names = |named: &Named| {
            let each = named.iter().map(|(name, found)| GameName {
                name: name.clone(),
                evidence: found.evidence.iter().map(evidence).collect(),
                assumed: found.is_assumed,
            });
            each.collect()
        };
        (!side.is_empty()).then(|| Self {
            folder: side.home.as_ref().map(|home| home.0.slashed()),
            engine: side
                .home
                .as_ref()
                .map_or(Engine::Unknown, |home| home.1)
                .name()
                .into(),
            entries: names(&side.entries),
            variables: names(&side.variables),
            functions: names(&side.functions),
            externals: names(&side.externals),
            played: side.played.iter().map(evidence).collect(),
            left_out: side.left_out.clone(),
            unread: side.unread.clone(),
        })
    }

    /// Each list, after what one and several of its names are.
    pub(super) fn lists(&self) -> [([&'static str; 2], &[GameName]); 4] {
        [
            (["entry", "entries"], &self.entries),
            (
                ["variable set by the game", "variables set by the game"],
                &self.variables,
            ),
            (["function called", "functions called"], &self.functions),
            (["external bound", "externals bound"], &self.externals),
        ]
    }

    /// "Unity project: 41 entries, 12 variables set by the game"
    pub(crate) fn summary(&self) -> String {
        let lists = self.lists().into_iter().filter(|list| !list.1.is_empty());
        let counts = lists.map(|(nouns, names)| {
            let assumed = match names.iter().filter(|name| name.assumed).count() {
                0 => String::new(),
                count => format!(" ({count} assumed)"),
            };
            format!(
                "{} {}{assumed}",
                names.len(),
                nouns[usize::from(names.len() > 1)]
            )
        });
        let counts = match counts.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "it names no knot or variable of this story".into(),
            some => some,
        };
        match (&self.folder, self.engine.split_at_checked(1)) {
            (None, _) => format!("From the config: {counts}"),
            (_, Some((first, rest))) if self.engine != Engine::Unknown.name() => {
                format!("{}{rest} project: {counts}", first.to_uppercase())
            }
            _ => format!("The game's code: {counts}"),
        }
    }

    /// Small enough for an agent's reply.
    pub(crate) fn abridged(mut self) -> Self {
        const MAX_NAMES: usize = 40;
        for names in [
            &mut self.entries,
            &mut self.variables,
            &mut self.functions,
            &mut self.externals,
        ] {
            names
                .iter_mut()
                .enumerate()
                .for_each(|(index, name)| name.evidence.truncate(usize::from(index < MAX_NAMES)));
        }
        self.played.truncate(1);
        self
    }
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
