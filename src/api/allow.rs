//! `// inkcheck: allow RULE`, which silences a rule for the next line or knot.

use std::ops::RangeInclusive;

use crate::project::settings::{Level, Rule};
use crate::project::story::{Language, Story};
use crate::rules::Finding;
use crate::source::{FileId, Place, SourceFile, closest_name, did_you_mean, directive};

/// One rule that one comment names.
pub struct Allow {
    pub place: Place,
    pub name: String,
    pub is_used: bool,
    lines: RangeInclusive<u32>,
}

/// Removes what the story's comments silence, and gives those comments.
pub fn apply(story: &Story, findings: &mut Vec<Finding>) -> Vec<Allow> {
    let files = story.sources.with_game_files();
    let mut allows: Vec<Allow> = files
        .filter(|(_, file)| file.text.contains("inkcheck"))
        .flat_map(|(id, file)| in_file(story, id, file))
        .collect();
    findings.retain_mut(|finding| {
        let is_fatal = story.program.is_none() && finding.level == Level::Error;
        is_fatal || survives(finding, &mut allows)
    });
    allows
}

fn survives(finding: &mut Finding, allows: &mut [Allow]) -> bool {
    let rules = [finding.rule, finding.alias.unwrap_or(finding.rule)];
    let mut is_allowed = |place: Place| {
        let covering = allows
            .iter_mut()
            .filter(|allow| rules.iter().any(|&rule| allow.covers(rule, place)));
        covering.map(|allow| allow.is_used = true).count() > 0
    };
    let before = finding.lines.len();
    finding.lines.retain(|&line| !is_allowed(line));
    if finding.place.is_some_and(is_allowed) || before > 0 && finding.lines.is_empty() {
        return false;
    }
    if finding.lines.len() < before {
        let allowed = before - finding.lines.len();
        finding.message += &format!(" (comments allow {allowed} of these lines)");
    }
    true
}

impl Allow {
    pub fn unused(&self) -> Finding {
        let name = &self.name;
        let message = if name.is_empty() {
            "`inkcheck: allow` needs the name of a rule, such as `dead-content`".into()
        } else if Rule::ALL.iter().any(|&rule| self.names(rule)) {
            format!("`inkcheck: allow {name}` silences nothing here, so it can go")
        } else {
            let rules = || Rule::ALL.iter().map(|rule| rule.name());
            let meant = closest_name(name, rules())
                .or_else(|| rules().find(|rule| rule.split('-').any(|word| word == name)));
            format!("there is no rule `{name}` to allow{}", did_you_mean(meant))
        };
        Finding::new(Rule::UnusedAllow, Level::Note, Some(self.place), message).about(name)
    }

    fn names(&self, rule: Rule) -> bool {
        let family = self.name.strip_suffix('*');
        family.map_or(rule.name() == self.name, |start| {
            rule.name().starts_with(start)
        })
    }

    fn covers(&self, rule: Rule, place: Place) -> bool {
        place.file == self.place.file && self.lines.contains(&place.line) && self.names(rule)
    }
}

fn in_file(story: &Story, id: FileId, file: &SourceFile) -> Vec<Allow> {
    let mut allows: Vec<Allow> = Vec::new();
    let mut scanner = Scanner {
        has_blocks: story.language == Language::Ink,
        is_in_block: false,
    };
    let mut settled = 0;
    for (line, text) in file.lines() {
        let place = Place::new(id, line);
        let (has_content, comment) = scanner.line(text);
        allows.extend(rule_names(comment).into_iter().map(|name| Allow {
            place,
            name: name.to_owned(),
            is_used: false,
            lines: line..=line,
        }));
        if has_content {
            for allow in &mut allows[settled..] {
                allow.lines = allow.place.line..=last_line(story, place);
            }
            settled = allows.len();
        }
    }
    allows
}

/// A heading stands for its whole section, with any stitches.
fn last_line(story: &Story, place: Place) -> u32 {
    let sections = &story.outline.sections;
    let Some(headed) = sections.iter().find(|s| s.place == Some(place)) else {
        return place.line;
    };
    let parts = sections.iter().filter(|section| {
        let rest = section.name.strip_prefix(&headed.name);
        section.place == Some(place) || rest.is_some_and(|rest| rest.starts_with('.'))
    });
    parts.map(|part| part.last_line).fold(place.line, u32::max)
}

/// Words after the names are the writer's reason.
fn rule_names(comment: &str) -> Vec<&str> {
    let Some(rest) = directive(comment, "allow") else {
        return Vec::new();
    };
    let words = rest
        .split_inclusive([',', ' ', '\t'])
        .map(str::trim)
        .filter(|word| !word.is_empty());
    let (mut names, mut expects_name) = (Vec::new(), true);
    for word in words {
        let name = word.trim_end_matches([',', ':', '.', ';']);
        if !name.is_empty() {
            if !expects_name && Rule::from_name(name).is_none() {
                break;
            }
            names.push(name);
        }
        expects_name = word.ends_with(',');
    }
    if names.is_empty() { vec![""] } else { names }
}

struct Scanner {
    has_blocks: bool,
    is_in_block: bool,
}

impl Scanner {
    /// Whether a line has anything but comments, and what follows its `//`.
    fn line<'a>(&mut self, mut rest: &'a str) -> (bool, &'a str) {
        let mut has_content = false;
        while let Some(first) = rest.chars().next() {
            let (opens, closes) = (rest.starts_with("/*"), rest.starts_with("*/"));
            if self.has_blocks && if self.is_in_block { closes } else { opens } {
                self.is_in_block = !self.is_in_block;
                rest = &rest[2..];
            } else if !self.is_in_block && rest.starts_with("//") {
                return (has_content, rest);
            } else {
                has_content |= !self.is_in_block && !first.is_whitespace();
                rest = &rest[first.len_utf8()..];
            }
        }
        (has_content, "")
    }
}
