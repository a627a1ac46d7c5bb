//! The `tag-*` rules: tags and localisation.

mod delivery;
mod localisation;
mod presence;
mod spelling;

#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use self::delivery::Delivery;
pub use self::values::looks_like_ids;
use super::{Finding, View};
use crate::machine::tag::{self, Tag};
use crate::machine::{Event, Pc, Program};
use crate::project::settings::{Level, Rule, Settings, TagRules};
use crate::source::Place;
use crate::verify::Status;

/// More lines than this with one problem in one file are told as one finding.
const MAX_SEPARATE_FINDINGS: usize = 10;

pub fn findings(view: &View, settings: &Settings) -> Vec<Finding> {
    let rules = &settings.tags;
    let program = view.story.undriven.as_ref().unwrap_or(view.program);
    let tags = tag::all(program);
    if tags.is_empty() && rules.required.is_empty() && rules.localisation.is_none() {
        return Vec::new();
    }
    let targets = program.targets.iter().map(|target| target.pc);
    let roots: Vec<Pc> = program
        .start
        .into_iter()
        .chain(
            program
                .game
                .jumps
                .iter()
                .map(|jump| program.sections[jump.section as usize].entry),
        )
        .chain(targets)
        .collect();
    let mut deliveries = delivery::deliveries(program, &tags, &roots, &|event| {
        view.outcome.possible.contains(event)
    });
    deliveries.retain(|delivery| {
        delivery
            .line
            .is_some_and(|line| view.line_status(line) != Status::Dead)
    });
    let survey = Survey::new(program, tags, deliveries);

    let slips = spelling::slips(&survey, rules);
    let mut findings = spelling::findings(&survey, &slips, rules);
    findings.extend(values::findings(&survey, view, rules));
    findings.extend(presence::findings(&survey, &slips, view, settings));
    findings.extend(localisation::findings(&survey, view, settings));
    findings
}

/// The tags of a story, and the lines and choices that they come with.
pub struct Survey<'a> {
    program: &'a Program,
    tags: BTreeMap<Pc, Tag>,
    /// The forms of each choice, and of each line, by where its text starts.
    carriers: BTreeMap<(bool, Result<Place, Pc>), Vec<Delivery>>,
}

impl<'a> Survey<'a> {
    /// Without a search, so every branch counts.
    pub fn of(program: &'a Program) -> Self {
        let tags = tag::all(program);
        let sections = program
            .sections
            .iter()
            .filter(|section| section.can_be_entered());
        let roots: Vec<Pc> = program
            .start
            .into_iter()
            .chain(sections.map(|section| section.entry))
            .collect();
        let deliveries = delivery::deliveries(program, &tags, &roots, &|_: Event| true);
        Self::new(program, tags, deliveries)
    }

    fn new(program: &'a Program, tags: BTreeMap<Pc, Tag>, deliveries: BTreeSet<Delivery>) -> Self {
        let mut carriers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for delivery in deliveries {
            let pc = delivery.text.unwrap_or_default();
            carriers
                .entry((delivery.is_choice, program.place(pc).ok_or(pc)))
                .or_default()
                .push(delivery);
        }
        Self {
            program,
            tags,
            carriers,
        }
    }

    /// The tags of each key in source order. One that the program holds twice counts once.
    pub fn by_key(&self) -> BTreeMap<&str, Vec<&Tag>> {
        let mut by_key: BTreeMap<&str, Vec<&Tag>> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for (&pc, tag) in &self.tags {
            // Without places, the two copies of a choice's text can't be told from two tags.
            let is_counted =
                tag.place.is_some() || tag.line.is_some() || self.program.verbatim.is_some();
            if let Some(key) = tag
                .key
                .as_deref()
                .filter(|key| !key.is_empty() && is_counted)
                && seen.insert((tag.place.ok_or(pc), key, &tag.value))
            {
                by_key.entry(key).or_default().push(tag);
            }
        }
        by_key
            .values_mut()
            .for_each(|tags| tags.sort_by_key(|tag| tag.place));
        by_key
    }

    /// The keys that look like slips for others.
    pub fn slips(&self) -> BTreeSet<&str> {
        spelling::slips(self, &TagRules::default())
            .into_keys()
            .collect()
    }

    /// How many lines, or choices, may come with this key, and how many there are.
    pub fn coverage(&self, key: &str, of_choices: bool) -> (usize, usize) {
        let carriers = self.carriers.iter().filter(|(at, _)| at.0 == of_choices);
        let has = |forms: &[Delivery]| {
            forms
                .iter()
                .any(|form| self.tags_of(form).any(|tag| tag.has_key(key)))
        };
        (
            carriers.clone().filter(|(_, forms)| has(forms)).count(),
            carriers.count(),
        )
    }

    fn tags_of(&self, delivery: &Delivery) -> impl Iterator<Item = &Tag> + Clone {
        delivery.tags.iter().map(|pc| &self.tags[pc])
    }

    /// A tag whose key is computed may be any.
    fn may_have(&self, delivery: &Delivery, key: &str) -> bool {
        self.tags_of(delivery)
            .any(|tag| tag.key.is_none() || tag.has_key(key))
    }
}

fn warning(rule: Rule, place: Option<Place>, subject: &str, message: String) -> Finding {
    Finding::new(rule, Level::Warning, place, message).about(subject)
}

/// Folds the findings of each file into one where they are many. `summary` words it for a count.
fn gathered(findings: Vec<Finding>, summary: impl Fn(usize) -> String) -> Vec<Finding> {
    let mut by_file: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        by_file
            .entry(finding.place.map(|place| place.file))
            .or_default()
            .push(finding);
    }
    for findings in by_file
        .values_mut()
        .filter(|findings| findings.len() > MAX_SEPARATE_FINDINGS)
    {
        findings.sort_by_key(|finding| finding.place);
        findings[0].message = summary(findings.len());
        findings[0].lines = findings
            .iter()
            .filter_map(|finding| finding.place)
            .collect();
        findings.truncate(1);
    }
    by_file.into_values().flatten().collect()
}

fn noun(view: &View, is_choice: bool) -> &'static str {
    if is_choice {
        view.story.language.choice()
    } else {
        "line"
    }
}
