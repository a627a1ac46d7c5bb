//! Fills in templates. `@name` stands for one of that rule's alternatives, `@words` for a new
//! numbered line, and `` `a;b` `` for `a` or `b`. A rule that no feature switches on is empty.

use std::collections::BTreeMap;

use super::Case;
use crate::project::story::Language;

pub type Rules = &'static [(&'static str, &'static [&'static str])];

/// Adds alternatives to the rules of its language. The rules `entry`, `assertion`, `setting`,
/// `result`, `call` and `jump` go into the config.
pub struct Feature {
    pub name: &'static str,
    pub rules: Rules,
}

pub struct Writer {
    pub random: fastrand::Rng,
    /// What `@ahead` stands for: a way on from the section being written.
    pub ahead: String,
    features: Vec<&'static Feature>,
    basics: Rules,
    lines: usize,
}

impl Writer {
    pub fn new(mut random: fastrand::Rng, basics: Rules, features: &'static [Feature]) -> Self {
        let count = random.usize(1..=4);
        Self {
            features: random.choose_multiple(features, count),
            random,
            ahead: String::new(),
            basics,
            lines: 0,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.features.iter().any(|feature| feature.name == name)
    }

    pub fn fill(&mut self, template: &str) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['@', '`']) {
            text += &rest[..at];
            let after = &rest[at + 1..];
            let chosen = if rest[at..].starts_with('`') {
                let options;
                (options, rest) = after.split_once('`').unwrap();
                let options: Vec<_> = options.split(';').collect();
                options[self.random.usize(..options.len())].to_owned()
            } else {
                let name;
                let end = after.find(|letter: char| !letter.is_ascii_lowercase());
                (name, rest) = after.split_at(end.unwrap_or(after.len()));
                self.draw(name).unwrap_or_default()
            };
            text += &self.fill(&chosen);
        }
        text + rest
    }

    /// A feature that adds to a rule weighs as much as all its basic alternatives.
    fn draw(&mut self, name: &str) -> Option<String> {
        match name {
            "ahead" => return Some(self.ahead.clone()),
            "words" => {
                self.lines += 1;
                return Some(format!("Line {}.", self.lines));
            }
            _ => {}
        }
        let added = self.features.iter().flat_map(|feature| feature.rules);
        let rules = added.chain(self.basics).filter(|rule| rule.0 == name);
        let (_, alternatives) = self.random.choice(rules.collect::<Vec<_>>())?;
        Some(alternatives[self.random.usize(..alternatives.len())].to_owned())
    }

    /// Up to two of a rule, with different first words.
    fn several(&mut self, name: &str) -> Vec<String> {
        let mut drawn = BTreeMap::new();
        for _ in 0..self.random.usize(1..=2) {
            if let Some(template) = self.draw(name) {
                let text = self.fill(&template);
                drawn.insert(text.split(' ').next().map(str::to_owned), text);
            }
        }
        drawn.into_values().collect()
    }

    /// Leaves out the results of functions that the story doesn't call.
    pub fn config(&mut self, source: &str) -> String {
        let (entries, assertions) = (self.several("entry"), self.several("assertion"));
        let mut config = format!("entries = {entries:?}\nassertions = {assertions:?}\n");
        let mut results = self.several("result");
        results.retain(|result| result.split(' ').take(1).all(|name| mentions(source, name)));
        for (table, rows) in [
            ("variables", self.several("setting")),
            ("externals", results),
            ("functions", self.several("call")),
        ] {
            if !rows.is_empty() {
                config += &format!("[game.{table}]\n{}\n", rows.join("\n"));
            }
        }
        for jump in self.several("jump") {
            config += &format!("[[game.jumps]]\n{jump}\n");
        }
        config
    }

    /// Those of the named parts that `text` or an earlier part mentions.
    pub fn needed(&mut self, text: &str, parts: &[(&str, &str)]) -> String {
        let mut added = String::new();
        for (name, template) in parts {
            if mentions(text, name) || mentions(&added, name) {
                added += &(self.fill(template) + "\n");
            }
        }
        added
    }

    pub fn finish(self, language: Language, source: &str, config: String) -> Case {
        let lines = source.lines().filter(|line| !line.trim().is_empty());
        Case {
            language,
            features: self.features.iter().map(|feature| feature.name).collect(),
            source: lines.flat_map(|line| [line, "\n"]).collect(),
            config,
            is_portable: false,
            known: None,
        }
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let is_edge = |letter: Option<char>| !letter.is_some_and(char::is_alphanumeric);
    text.match_indices(name).any(|(at, _)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next())
    })
}
