//! `tag-untranslatable` and `tag-table`: whether ids and string tables can carry a translation.

use std::collections::{BTreeMap, BTreeSet};

use super::{Survey, gathered, noun, warning};
use crate::project::settings::{Rule, Settings, StringTable, TagRules};
use crate::project::story::Neighbours;
use crate::rules::{Finding, View, words};
use crate::verify::Status;

/// The key of line ids, if the story is to be translated.
pub fn id_key<'a>(survey: &Survey, rules: &'a TagRules) -> Option<&'a str> {
    let usual = if survey.program.verbatim.is_some() {
        "line"
    } else {
        "id"
    };
    Some(rules.localisation.as_ref()?.key.as_deref().unwrap_or(usual))
}

pub fn findings(survey: &Survey, view: &View, settings: &Settings) -> Vec<Finding> {
    let (Some(key), Some(localisation)) =
        (id_key(survey, &settings.tags), &settings.tags.localisation)
    else {
        return Vec::new();
    };
    let neighbours = Neighbours::new(settings.project.as_deref(), &view.story.sources);
    let mut findings = untranslatable(survey, view, key);
    for table in &localisation.tables {
        findings.extend(lacking_from(table, survey, view, key));
        findings.extend(only_in(table, survey, &neighbours, key));
    }
    findings
}

fn untranslatable(survey: &Survey, view: &View, key: &str) -> Vec<Finding> {
    let mut texts_by_id: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for form in survey.carriers.values().flatten() {
        for &id in form
            .tags
            .iter()
            .filter(|pc| survey.tags[pc].has_key(key) && survey.tags[pc].value.is_some())
        {
            texts_by_id.entry(id).or_default().insert(form.text);
        }
    }
    let mut findings = BTreeMap::new();
    for (&(is_choice, at), forms) in &survey.carriers {
        for form in forms {
            let ids = survey.tags_of(form).filter(|tag| tag.has_key(key));
            let shares_id = form
                .tags
                .iter()
                .any(|id| texts_by_id.get(id).is_some_and(|texts| texts.len() > 1));
            let problem = match (form.is_glued, form.has_alternatives || shares_id) {
                // A computed id can name each form of the line.
                _ if ids.clone().any(|tag| tag.value.is_none()) => continue,
                (true, _) => "is glued together from several",
                (_, true) => "has alternatives in its text",
                _ if ids.count() > 1 => "comes with more than one id",
                _ => continue,
            };
            let pc = form.text.unwrap_or_default();
            let message = format!(
                "this {} {problem}, so no one `{key}` can stand for it; write each form as a whole line with its own",
                noun(view, is_choice)
            );
            findings.entry(at).or_insert_with(|| {
                warning(
                    Rule::TagUntranslatable,
                    at.ok(),
                    key,
                    view.placed(pc, &message),
                )
            });
        }
    }
    gathered(findings.into_values().collect(), |count| {
        format!(
            "{count} lines in this file are built from glue or alternatives, so no one `{key}` can stand for each"
        )
    })
}

/// A table may have its ids with the key or without.
fn bare<'a>(id: &'a str, key: &str) -> &'a str {
    let id = id.trim_start_matches('#');
    id.strip_prefix(key)
        .and_then(|rest| rest.strip_prefix(':'))
        .unwrap_or(id)
        .trim()
}

fn lacking_from(table: &StringTable, survey: &Survey, view: &View, key: &str) -> Vec<Finding> {
    let listed: BTreeSet<&str> = table.ids.iter().map(|(id, _)| bare(id, key)).collect();
    let shown = survey
        .carriers
        .values()
        .flatten()
        .flat_map(|form| survey.tags_of(form));
    let live = shown.filter(|tag| {
        tag.has_key(key)
            && tag
                .line
                .is_none_or(|line| view.line_status(line) != Status::Dead)
    });
    let ids: BTreeMap<&str, _> = live
        .filter_map(|tag| Some((tag.value.as_deref()?, tag.place)))
        .collect();
    let name = &table.name;
    let findings = (ids.into_iter().filter(|(id, _)| !listed.contains(id))).map(|(id, place)| {
        warning(
            Rule::TagTable,
            place,
            name,
            format!("{name} has no row for `{id}`"),
        )
    });
    gathered(findings.collect(), |count| {
        format!("{name} has no row for {count} ids in this file")
    })
}

fn only_in(
    table: &StringTable,
    survey: &Survey,
    neighbours: &Neighbours,
    key: &str,
) -> Option<Finding> {
    let tags = survey.tags.values().filter(|tag| tag.has_key(key));
    let used: BTreeSet<&str> = tags.filter_map(|tag| tag.value.as_deref()).collect();
    let mut stale: Vec<_> = table
        .ids
        .iter()
        .filter(|(id, _)| !used.contains(bare(id, key)))
        .collect();
    if !stale.is_empty() {
        // One table often serves all the stories of a project.
        let tags = neighbours
            .files()
            .iter()
            .flat_map(|(_, text)| text.split('#').skip(1));
        let values = tags
            .filter_map(|tag| tag.trim_start().strip_prefix(key))
            .filter_map(|rest| {
                let mut words = rest
                    .trim_start_matches([':', '=', ' '])
                    .split(|letter: char| letter.is_whitespace() || "]|}".contains(letter));
                words.next()
            });
        let elsewhere: BTreeSet<&str> = values.collect();
        stale.retain(|(id, _)| !elsewhere.contains(bare(id, key)));
    }
    let message = format!(
        "{} has {} that no line has, from its line {} on: {}",
        table.name,
        words::count(stale.len(), "id"),
        stale.first()?.1,
        words::names(stale.iter().map(|(id, _)| id))
    );
    Some(warning(Rule::TagTable, None, &table.name, message))
}
