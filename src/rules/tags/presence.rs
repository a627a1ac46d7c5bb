//! `tag-missing`: lines and choices without a key that they need.

use std::collections::{BTreeMap, BTreeSet};

use super::delivery::Delivery;
use super::spelling::Slips;
use super::{MAX_SEPARATE_FINDINGS, Survey, gathered, localisation, noun, warning};
use crate::project::settings::{Carriers, Requirement, Rule, Settings};
use crate::rules::{Finding, View};
use crate::source::FileId;

/// With no config, a key is expected where at most one in so many lacks it.
const EXPECTED_UNLESS_ONE_IN: usize = 20;

pub fn findings(survey: &Survey, slips: &Slips, view: &View, settings: &Settings) -> Vec<Finding> {
    let rules = &settings.tags;
    let id = localisation::id_key(survey, rules).map(|key| Requirement {
        keys: vec![key.to_owned()],
        on: Carriers::Both,
        files: Vec::new(),
        knots: Vec::new(),
    });
    let mut lacking: BTreeMap<(&str, bool), BTreeMap<_, Finding>> = BTreeMap::new();
    for required in rules.required.iter().chain(&id) {
        let files = files_of(required, view, settings);
        for (&(is_choice, at), forms) in &survey.carriers {
            if !applies(required, &files, &forms[0], view) {
                continue;
            }
            for key in &required.keys {
                // A Yarn line that shadows another shares its id.
                let has = |form: &&Delivery| {
                    survey.may_have(form, key) || (key == "line" && survey.may_have(form, "shadow"))
                };
                let when = match forms.iter().filter(has).count() {
                    0 => "",
                    some if some < forms.len() => " on some paths",
                    _ => continue,
                };
                let message = format!("this {} has no `{key}` tag{when}", noun(view, is_choice));
                lacking
                    .entry((key, is_choice))
                    .or_default()
                    .insert(at, missing(view, &forms[0], key, &message));
            }
        }
    }
    let mut findings = Vec::new();
    for ((key, is_choice), found) in lacking {
        let summary = |count| {
            format!(
                "{count} {}s in this file have no `{key}` tag",
                noun(view, is_choice)
            )
        };
        findings.extend(gathered(found.into_values().collect(), summary));
    }
    let required: BTreeSet<&String> = rules
        .required
        .iter()
        .chain(&id)
        .flat_map(|required| &required.keys)
        .collect();
    for (key, tags) in survey.by_key() {
        if tags.len() >= EXPECTED_UNLESS_ONE_IN - 1 && !required.contains(&key.to_owned()) {
            findings.extend(
                [false, true]
                    .into_iter()
                    .flat_map(|of_choices| exceptions(survey, slips, view, key, of_choices)),
            );
        }
    }
    findings
}

fn files_of(required: &Requirement, view: &View, settings: &Settings) -> BTreeSet<FileId> {
    let sources = &view.story.sources;
    let matches = |&file: &FileId| {
        (required.files.iter()).any(|pattern| settings.file_matches(&pattern.value, sources, file))
    };
    sources
        .iter()
        .map(|(file, _)| file)
        .filter(matches)
        .collect()
}

fn applies(required: &Requirement, files: &BTreeSet<FileId>, form: &Delivery, view: &View) -> bool {
    let (program, pc) = (view.program, form.text.unwrap_or_default());
    let section = program.section_at(pc);
    let knot = section
        .and_then(|section| section.parent)
        .map(|id| &program.sections[id as usize]);
    let is_named = |name: &str| {
        required
            .knots
            .iter()
            .any(|pattern| pattern.value.is_match(name))
    };
    required.on
        != if form.is_choice {
            Carriers::Lines
        } else {
            Carriers::Choices
        }
        && (required.files.is_empty()
            || program
                .place(pc)
                .is_some_and(|place| files.contains(&place.file)))
        && (required.knots.is_empty()
            || section
                .into_iter()
                .chain(knot)
                .any(|section| is_named(&section.name)))
}

/// The few that lack a key which nearly all others have.
fn exceptions(
    survey: &Survey,
    slips: &Slips,
    view: &View,
    key: &str,
    of_choices: bool,
) -> Vec<Finding> {
    let (having, all) = survey.coverage(key, of_choices);
    if (all - having) * EXPECTED_UNLESS_ONE_IN > all {
        return Vec::new();
    }
    let is_misspelt = |form| {
        survey
            .tags_of(form)
            .any(|tag| tag.key.as_deref().and_then(|written| slips.get(written)) == Some(&key))
    };
    let has =
        |form| survey.may_have(form, key) || survey.may_have(form, "shadow") || is_misspelt(form);
    let lacking = survey
        .carriers
        .iter()
        .filter(|(at, forms)| at.0 == of_choices && !forms.iter().any(has));
    let noun = noun(view, of_choices);
    let message = format!(
        "this {noun} has no `{key}` tag, though {having} of the story's {all} {noun}s have one"
    );
    let findings: Vec<_> = lacking
        .map(|(_, forms)| missing(view, &forms[0], key, &message))
        .collect();
    // More than a few are a habit, such as a speaker who stays until the next is named.
    if findings.len() > MAX_SEPARATE_FINDINGS {
        Vec::new()
    } else {
        findings
    }
}

fn missing(view: &View, form: &Delivery, key: &str, message: &str) -> Finding {
    let pc = form.text.unwrap_or_default();
    warning(
        Rule::TagMissing,
        view.program.place(pc),
        key,
        view.placed(pc, message),
    )
}
