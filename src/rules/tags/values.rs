//! `tag-value` and `tag-duplicate`: what tags say. A value that `{…}` makes is left alone.

use std::collections::BTreeMap;

use super::{Survey, Tag, localisation, warning};
use crate::project::settings::{Rule, TagRules};
use crate::rules::{Finding, View, words};
use crate::source::{closest_name, did_you_mean};

/// The keys that usually hold a line's id.
const ID_KEYS: [&str; 6] = ["id", "line", "lineid", "line_id", "loc", "locid"];

pub fn findings(survey: &Survey, view: &View, rules: &TagRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (key, tags) in survey.by_key() {
        let is_id = localisation::id_key(survey, rules) == Some(key);
        if is_id || rules.unique.iter().any(|unique| unique == key) || looks_like_ids(key, &tags) {
            findings.extend(duplicates(key, &tags, view));
        }
        for tag in tags {
            let problem = tag
                .value
                .as_deref()
                .and_then(|value| problem(key, value, rules));
            findings
                .extend(problem.map(|message| warning(Rule::TagValue, tag.place, key, message)));
        }
    }
    findings
}

fn problem(key: &str, value: &str, rules: &TagRules) -> Option<String> {
    if let Some(allowed) = rules
        .values
        .get(key)
        .filter(|allowed| allowed.iter().all(|known| known != value))
    {
        let hint = match closest_name(value, allowed.iter().map(String::as_str)) {
            None => format!("; the values are {}", words::names(allowed)),
            meant => did_you_mean(meant),
        };
        return Some(format!("`{key}` can't be `{value}`{hint}"));
    }
    let (written, _) = rules
        .patterns
        .get(key)
        .filter(|(_, pattern)| !pattern.is_match(value))?;
    Some(format!(
        "`{key}` is `{value}`, which doesn't match the pattern `{written}`"
    ))
}

/// `id` may also name a speaker, and `loc` a location, but then its values repeat as a rule.
pub fn looks_like_ids(key: &str, tags: &[&Tag]) -> bool {
    let (key, distinct) = (key.to_lowercase(), by_value(tags).len());
    let tenths = if key == "loc" { 9 } else { 5 };
    ID_KEYS.contains(&&*key) && 10 * distinct >= tenths * tags.len()
}

fn by_value<'a>(tags: &[&'a Tag]) -> BTreeMap<&'a str, Vec<&'a Tag>> {
    let mut by_value: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &tag in tags {
        if let Some(value) = tag.value.as_deref().filter(|value| !value.is_empty()) {
            by_value.entry(value).or_default().push(tag);
        }
    }
    by_value
}

fn duplicates(key: &str, tags: &[&Tag], view: &View) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (value, tags) in by_value(tags) {
        let first = tags[0].place.map_or("elsewhere".into(), |place| {
            format!("at {}", view.story.sources.describe(place))
        });
        for tag in &tags[1..] {
            let message = format!("`{key}:{value}` is already used {first}; give this one its own");
            findings.push(warning(Rule::TagDuplicate, tag.place, value, message));
        }
    }
    findings
}
