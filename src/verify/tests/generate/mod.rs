//! Writes small random stories, each with its `inkcheck.toml`.
//!
//! A story switches on only a few features, so that what they write meets often.

mod grammar;
mod ink;
mod lists;
mod yarn;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;

use crate::project::settings::Settings;
use crate::project::story::{Language, Story};

#[derive(Clone)]
pub struct Case {
    pub language: Language,
    pub features: Vec<&'static str>,
    /// Each line for the player has a number of its own: `Line 7.`
    pub source: String,
    pub config: String,
    /// `bladeink` plays it as the official runtime does.
    pub is_portable: bool,
    /// What the story does, where the generator has worked that out.
    pub known: Option<Known>,
}

/// Source lines.
#[derive(Clone, Default)]
pub struct Known {
    pub shown: BTreeSet<u32>,
    pub failed: BTreeSet<u32>,
}

pub fn case(seed: u64) -> Case {
    let random = fastrand::Rng::with_seed(seed);
    match seed % 10 {
        0 => lists::case(random),
        1 | 2 => yarn::case(random),
        _ => ink::case(random),
    }
}

impl Case {
    /// Its program is `None` if it doesn't compile.
    pub fn load(&self) -> Result<(Story, Settings)> {
        let settings = Settings::from_toml(&self.config)?;
        let mut story = match self.language {
            Language::Ink => Story::from_ink(&self.source),
            Language::Yarn => Story::from_yarn(&self.source),
        };
        story.meet_game(&settings)?;
        Ok((story, settings))
    }

    pub fn line(&self, number: u32) -> &str {
        self.source.lines().nth(number as usize - 1).unwrap()
    }

    /// The source line that says `words`.
    pub fn line_of(&self, words: &str) -> u32 {
        let index = self.source.lines().position(|line| line.contains(words));
        index.unwrap() as u32 + 1
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}--- inkcheck.toml\n{}", self.source, self.config)
    }
}

/// Each `Line 7.` in a text.
pub fn numbered(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("Line ")
        .filter_map(|(at, _)| text[at..].split_inclusive('.').next())
}
