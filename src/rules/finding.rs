//! One thing to tell a writer.

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use crate::machine::play::Input;
use crate::project::settings::{Level, Rule};
use crate::project::story::Story;
use crate::source::Place;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// Another rule by which baselines, configs and allow comments know it. Its id is made from that.
    pub alias: Option<Rule>,
    pub level: Level,
    pub message: String,
    pub place: Option<Place>,
    /// Every line that it is about, where that is more than its place.
    pub lines: Vec<Place>,
    pub repro: Option<Repro>,
    /// What it is about, in words that edits elsewhere don't change. Its id is made from this, its
    /// section and the text of its line.
    pub subject: String,
    pub id: String,
    /// For `broken-save`, the release and one of its saves.
    pub broken: Option<Box<(String, crate::released::Broken)>>,
}

/// A playthrough that shows something. It has been replayed.
#[derive(Clone, Debug, Default)]
pub struct Repro {
    pub inputs: Vec<Input>,
    /// The text of each choice taken.
    pub path: Vec<String>,
    /// The line of each choice taken.
    pub places: Vec<Option<Place>>,
}

impl Finding {
    pub fn new(rule: Rule, level: Level, place: Option<Place>, message: impl Into<String>) -> Self {
        Self {
            rule,
            alias: None,
            level,
            message: message.into(),
            place,
            lines: Vec::new(),
            repro: None,
            subject: String::new(),
            id: String::new(),
            broken: None,
        }
    }

    pub fn about(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    pub fn shown_by(self, repro: Repro) -> Self {
        Self {
            repro: Some(repro),
            ..self
        }
    }
}

/// No line number goes into an id, so that it survives edits elsewhere.
pub fn assign_ids(findings: &mut [Finding], story: &Story) {
    let mut headings: Vec<_> = story
        .outline
        .sections
        .iter()
        .filter_map(|s| Some((s.place?, &*s.name)))
        .collect();
    headings.sort_unstable();
    let mut repeats: FxHashMap<String, u32> = FxHashMap::default();
    for finding in findings {
        let (file, section, text) = finding.place.map_or(("", "", ""), |place| {
            let heading = headings[..headings.partition_point(|heading| heading.0 <= place)].last();
            let section = heading
                .filter(|heading| heading.0.file == place.file)
                .map_or("", |heading| heading.1);
            (
                &story.sources.file(place.file).name,
                section,
                story.sources.line(place).trim(),
            )
        });
        let rule = finding.alias.unwrap_or(finding.rule);
        let key = [rule.name(), file, section, text, &finding.subject].join("\n");
        let hash =
            XxHash3_64::oneshot(format!("{key}\n{}", repeats.get(&key).unwrap_or(&0)).as_bytes());
        *repeats.entry(key).or_default() += 1;
        finding.id = format!("{hash:016x}");
    }
}
