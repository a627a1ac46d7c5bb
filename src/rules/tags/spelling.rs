//! `tag-typo`, `tag-unknown` and `tag-separator`: how keys are written.

use std::collections::BTreeMap;

use super::{Survey, Tag, gathered, warning};
use crate::project::settings::{Rule, TagRules};
use crate::rules::{Finding, words};
use crate::source::{closest_name, did_you_mean};

/// For each key that looks like a slip, the one that was meant.
pub type Slips<'a> = BTreeMap<&'a str, &'a str>;

/// No key that is used less often is taken as the right spelling of another word.
const MIN_COMMON_USES: usize = 4;

pub fn slips<'a>(survey: &'a Survey, rules: &TagRules) -> Slips<'a> {
    let (by_key, named) = (survey.by_key(), rules.named_keys());
    let repeated: Vec<_> = by_key.iter().filter(|(_, tags)| tags.len() > 1).collect();
    let unnamed = by_key.iter().filter(|(key, _)| !named.contains(*key));
    let slips = unnamed.filter_map(|(&key, rare)| {
        let meant = repeated
            .iter()
            .filter(|(other, common)| is_slip(key, rare, other, common));
        Some((key, *meant.max_by_key(|(_, common)| common.len())?.0))
    });
    slips.collect()
}

fn is_slip(key: &str, rare: &[&Tag], other: &str, common: &[&Tag]) -> bool {
    if common.len() < 2 * rare.len() {
        return false;
    }
    let (key, other) = (key.to_lowercase(), other.to_lowercase());
    let letters = |key: &str| key.replace(|letter: char| letter.is_numeric(), "");
    let has_value = |tags: &[&Tag]| tags[0].separator.is_some();
    let length = other.chars().count();
    // Short words are often one letter from each other, and bare tags are often names.
    let (allowed, ratio) = match length {
        ..=3 => (0, 0),
        4 => (usize::from(has_value(common)), 10),
        5..=8 => (1, 4),
        _ => (2, 4),
    };
    key == other
        || (common.len() >= MIN_COMMON_USES.max(ratio * rare.len())
            && has_value(rare) == has_value(common)
            && key.chars().count().abs_diff(length) <= allowed
            && letters(&key) != letters(&other)
            && strsim::osa_distance(&key, &other) <= allowed)
}

pub fn findings(survey: &Survey, slips: &Slips, rules: &TagRules) -> Vec<Finding> {
    let (by_key, named) = (survey.by_key(), rules.named_keys());
    let mut findings = Vec::new();
    for (&key, tags) in &by_key {
        let each = |rule, message: String| {
            let found = tags
                .iter()
                .map(|tag| warning(rule, tag.place, key, message.clone()));
            gathered(found.collect(), |count| {
                format!("{message} ({count} times in this file)")
            })
        };
        if rules.allowed.is_some() && !named.contains(key) && !is_built_in(survey, key) {
            let hint = did_you_mean(closest_name(key, named.iter().copied()));
            findings.extend(each(
                Rule::TagUnknown,
                format!("the tag key `{key}` isn't among those that inkcheck.toml allows{hint}"),
            ));
        } else if let Some(meant) = slips.get(key) {
            let (rare, common) = (words::count(tags.len(), "time"), by_key[meant].len());
            findings.extend(each(Rule::TagTypo, format!("the tag key `{key}` is used {rare}, and `{meant}` {common} times; did you mean `{meant}`?")));
        }
        findings.extend(separators(key, tags));
    }
    findings
}

/// Yarn Spinner gives these a meaning of its own.
fn is_built_in(survey: &Survey, key: &str) -> bool {
    survey.program.verbatim.is_some() && ["line", "lastline", "shadow"].contains(&key)
}

fn separators(key: &str, tags: &[&Tag]) -> Vec<Finding> {
    let uses = |separator| {
        tags.iter()
            .filter(|tag| tag.separator == Some(separator))
            .count()
    };
    let counts = [' ', '=', ':'].map(|separator| (separator, uses(separator)));
    let Some((usual, count)) = counts.into_iter().max_by_key(|counted| counted.1) else {
        return Vec::new();
    };
    let is_rare = |separator| {
        counts
            .iter()
            .any(|&(other, uses)| other == separator && 2 * uses <= count)
    };
    let spelled = |separator| match separator {
        ' ' => format!("`{key} …`"),
        _ => format!("`{key}{separator}…`"),
    };
    let odd = tags.iter().filter_map(|tag| {
        let separator = tag.separator.filter(|&separator| is_rare(separator))?;
        let message = format!(
            "this tag is written {}, but {count} others are written {}; the game may not recognise it",
            spelled(separator),
            spelled(usual)
        );
        Some(warning(Rule::TagSeparator, tag.place, key, message))
    });
    gathered(odd.collect(), |odd| {
        format!(
            "{odd} `{key}` tags in this file aren't written {}, as {count} others are",
            spelled(usual)
        )
    })
}
