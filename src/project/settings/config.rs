//! Finds and reads `inkcheck.toml`, and says where in it a mistake is.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};

use super::file::{File, Spanned};
use crate::source::{Files, Slashed, closest_name, did_you_mean, with_line_feeds};

pub const FILE_NAME: &str = "inkcheck.toml";

#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    pub file: File,
    text: String,
    pub store: Files,
}

/// A setting, and where it was given.
#[derive(Clone, Debug, PartialEq)]
pub struct Given<T> {
    pub value: T,
    /// The config's `file:line`. A flag has none.
    pub origin: Option<String>,
}

impl<T> Given<T> {
    pub fn by_flag(value: T) -> Self {
        Self {
            value,
            origin: None,
        }
    }

    pub fn mistake(&self, problem: impl Display) -> Error {
        match &self.origin {
            Some(origin) => anyhow!("{origin}: {problem}"),
            None => anyhow!("{problem}"),
        }
    }
}

impl Config {
    /// The nearest config in `folder` or above it.
    pub fn find(folder: &Path, store: &Files) -> Result<Option<Self>> {
        let working = std::path::absolute(".").unwrap_or_default();
        // By name, so that going up from a story doesn't pass through the working folder.
        let absolute = path_clean::clean(working.join(folder));
        let mut paths = absolute.ancestors().map(|folder| folder.join(FILE_NAME));
        let Some(path) = paths.find(|path| store.exists(path)) else {
            return Ok(None);
        };
        let path = path.strip_prefix(&working).unwrap_or(&path);
        let read = store
            .read_text(path)
            .with_context(|| format!("can't read {}", path.slashed()))?;
        Ok(Some(Self {
            store: store.clone(),
            ..Self::parse(path, &read.text)?
        }))
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let mut config = Self {
            path: path.to_owned(),
            file: File::default(),
            text: with_line_feeds(text),
            store: Files::memory(),
        };
        config.file = toml::from_str(&config.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = config.text.lines().nth(config.line_at(offset) - 1);
            let problem = reword(error.message(), line.unwrap_or_default().trim());
            anyhow!("{}: {problem}", config.origin(offset))
        })?;
        Ok(config)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn given<T: Clone>(&self, spanned: &Spanned<T>) -> Given<T> {
        Given {
            value: spanned.value.clone(),
            origin: Some(self.origin(spanned.offset)),
        }
    }

    fn origin(&self, offset: usize) -> String {
        format!("{}:{}", self.path.slashed(), self.line_at(offset))
    }

    fn line_at(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        1 + before.filter(|&byte| byte == b'\n').count()
    }
}

pub fn toml_string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// A name from a story, as it is written before a `=`.
pub fn toml_key(name: &str) -> String {
    let is_bare = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_bare {
        name.to_owned()
    } else {
        toml_string(name)
    }
}

/// Puts the TOML reader's complaint in a writer's terms.
fn reword(message: &str, line: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let is_key = message.starts_with("unknown field");
    if (is_key || message.starts_with("unknown variant"))
        && let Some(name) = quoted.next()
    {
        let known: Vec<&str> = quoted.collect();
        let hint = match (closest_name(name, known.iter().copied()), home_of(name)) {
            (Some(meant), _) => did_you_mean(Some(meant)),
            (None, Some(home)) if is_key => format!("; it belongs {home}"),
            _ => format!("; use one of `{}`", known.join("`, `")),
        };
        let noun = if is_key { "setting" } else { "option" };
        return format!("there is no {noun} `{name}` here{hint}");
    }
    let hint = if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\"), not curly ones"
    } else if line.contains('\u{a0}') {
        "; this line has a non-breaking space, so type its spaces again"
    } else if message.contains("escape") {
        "; write paths with `/`, and text with `\\` in 'single quotes'"
    } else if message.contains("expected a sequence") {
        "; put it in [square brackets]"
    } else if line.starts_with('$') {
        "; leave out the `$`, or put the name in quotes"
    } else {
        ""
    };
    let message = (message.trim_end().replace("a sequence", "a list"))
        .replace("a nonzero u64", "a whole number above 0")
        .replace("u32", "a whole number")
        .replace("f64", "a number");
    let shown: String = line.chars().take(80).collect();
    format!("can't read `{shown}`: {message}{hint}")
}

/// Where a key that is in the wrong table should go.
fn home_of(key: &str) -> Option<&'static str> {
    Some(match &*key.replace('_', "-") {
        "stories" | "exclude" | "entries" | "assertions" | "assert-at" | "compiler" | "strict"
        | "require-proof" => "at the top, above the first [heading]",
        "max-depth" | "max-states" | "max-time" | "max-memory" => "under [budget]",
        "folder" | "top" | "flows" | "carries" => "under [game]",
        "jumps" => "in the heading [[game.jumps]]",
        "functions" => "in the heading [game.functions]",
        "variables" => "in the heading [game.variables]",
        "externals" => "in the heading [game.externals]",
        _ => return None,
    })
}
