//! What an edit has cut off or brought back.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moves::{Moves, spot, statuses};
use crate::report::{Ending, Level, LineStatus, Location, Report};

/// How a story differs from its baseline. Lines are numbered as they are now.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub new_findings: usize,
    pub known_findings: usize,
    /// Were reached, and are dead.
    pub lines_cut_off: BTreeMap<String, Vec<u32>>,
    /// Were reached, and are undecided.
    pub lines_now_undecided: BTreeMap<String, Vec<u32>>,
    /// Were dead, and are reached.
    pub lines_brought_back: BTreeMap<String, Vec<u32>>,
    /// Were found, and no longer are.
    pub endings_cut_off: Vec<ChangedEnding>,
    /// Are found, and weren't.
    pub endings_brought_back: Vec<ChangedEnding>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangedEnding {
    pub final_text: String,
    /// Null if its line is gone.
    #[serde(flatten)]
    pub at: Location,
    /// False where a search may only have missed it.
    pub proven: bool,
}

/// Changes of one kind, in words.
pub struct Group {
    pub title: String,
    pub level: Level,
    pub items: Vec<String>,
}

impl Changes {
    pub fn between(old: &Report, new: &Report, moves: &Moves) -> Self {
        let mut changes = Self::default();
        let (Some(old_search), Some(new_search)) = (&old.explore, &new.explore) else {
            return changes;
        };
        let (before, after) = (statuses(old), statuses(new));
        let mut destinations = BTreeMap::new();
        for (&line, &status) in &after {
            let Some(origin) = moves.origin(line) else {
                continue;
            };
            destinations.insert(origin, line);
            let list = match (before.get(&origin), status) {
                (Some(LineStatus::Reached), LineStatus::Dead) => &mut changes.lines_cut_off,
                (Some(LineStatus::Reached), LineStatus::Undecided) => {
                    &mut changes.lines_now_undecided
                }
                (Some(LineStatus::Dead), LineStatus::Reached) => &mut changes.lines_brought_back,
                _ => continue,
            };
            list.entry(line.0.to_owned()).or_default().push(line.1);
        }
        let (mut lost, mut gained) = (Vec::from_iter(&old_search.endings_found), Vec::new());
        let mut pair = |ending, is_same: &dyn Fn(&Ending) -> bool| {
            let index = lost.iter().position(|old| is_same(old));
            index
                .map(|index| lost.remove(index))
                .is_none()
                .then_some(ending)
        };
        for ending in &new_search.endings_found {
            let origin = spot(&ending.at).and_then(|line| moves.origin(line));
            gained.extend(pair(ending, &|old| {
                origin.is_some() && spot(&old.at) == origin
            }));
        }
        gained.retain(|ending| {
            pair(ending, &|old| {
                last_line(&old.final_text) == last_line(&ending.final_text)
            })
            .is_some()
        });
        // An ending that one list lacks may only have been left out of it.
        lost.retain(|_| new_search.endings_omitted == 0);
        gained.retain(|_| old_search.endings_omitted == 0);
        let lost = lost.into_iter().map(|ending| {
            let line = spot(&ending.at).and_then(|line| destinations.get(&line));
            ChangedEnding {
                final_text: ending.final_text.clone(),
                at: Location {
                    file: line.map(|line| line.0.to_owned()),
                    line: line.map(|line| line.1),
                },
                proven: new_search.exhaustive
                    || line.is_some_and(|line| after[line] == LineStatus::Dead),
            }
        });
        changes.endings_cut_off = lost.collect();
        let gained = gained.into_iter().map(|ending| {
            let origin = spot(&ending.at).and_then(|line| moves.origin(line));
            let status = origin.and_then(|line| before.get(&line));
            ChangedEnding {
                final_text: ending.final_text.clone(),
                at: ending.at.clone(),
                proven: old_search.exhaustive || status.is_none_or(|&was| was == LineStatus::Dead),
            }
        });
        changes.endings_brought_back = gained.collect();
        changes
    }

    pub fn summary(&self) -> String {
        format!(
            "{} new finding(s), {} already known",
            self.new_findings, self.known_findings
        )
    }

    pub fn groups(&self) -> Vec<Group> {
        let groups = [
            lines(&self.lines_cut_off, "cut off", Level::Warning),
            endings(&self.endings_cut_off, "cut off", Level::Warning),
            lines(
                &self.lines_now_undecided,
                "no longer reached, but not proven dead",
                Level::Warning,
            ),
            lines(&self.lines_brought_back, "brought back", Level::Note),
            endings(
                &self.endings_brought_back,
                "added or brought back",
                Level::Note,
            ),
        ];
        groups
            .into_iter()
            .filter(|group| !group.items.is_empty())
            .collect()
    }
}

fn last_line(text: &str) -> &str {
    text.lines().last().unwrap_or("")
}

fn lines(by_file: &BTreeMap<String, Vec<u32>>, what: &str, level: Level) -> Group {
    let items = by_file.iter().map(|(file, lines)| {
        let ranges = lines.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
            [first, .., last] => format!("{first}–{last}"),
            _ => range[0].to_string(),
        });
        format!("in {file}: {}", ranges.collect::<Vec<_>>().join(", "))
    });
    Group {
        title: format!(
            "{} line(s) {what}",
            by_file.values().map(Vec::len).sum::<usize>()
        ),
        level,
        items: items.collect(),
    }
}

fn endings(endings: &[ChangedEnding], what: &str, level: Level) -> Group {
    let items = endings.iter().map(|ending| {
        let doubt = if ending.proven {
            ""
        } else {
            " — or a search missed it"
        };
        format!(
            "\"{}\"{}{doubt}",
            last_line(&ending.final_text),
            ending.at.suffix()
        )
    });
    Group {
        title: format!("{} ending(s) {what}", endings.len()),
        level,
        items: items.collect(),
    }
}
