//! Tests of the comparison as a whole.

mod patches;
mod property;
mod yarn;

use super::{Harm, NewGame, Survival};
use crate::project::settings::Settings;
use crate::project::story::Story;
use crate::verify::{self, Methods, Outcome, Request};

const MAX_STATES: u64 = 200_000;

fn request(proofs: bool) -> Request {
    Request {
        max_depth: None,
        max_states: MAX_STATES,
        shortens: false,
        jobs: 1,
        only: None,
        methods: Methods {
            proofs,
            ..Methods::default()
        },
    }
}

/// `None` if it doesn't compile, or the config doesn't fit it.
fn met(mut story: Story, config: &str) -> Option<Story> {
    story.meet_game(&Settings::from_toml(config).ok()?).ok()?;
    story.program.is_some().then_some(story)
}

fn explored(story: &Story) -> Outcome {
    verify::explore(story.program.as_ref().unwrap(), &request(true), &())
}

fn compared(old: &Story, new: &Story, outcome: &Outcome, proofs: bool) -> Survival {
    let request = &request(proofs);
    super::compare(old, new, &NewGame { request, outcome }, &()).unwrap()
}

/// `safe`, `undecided`, or each harm with the line of its edit.
fn summary(survival: &Survival) -> String {
    let line = |it: &super::Broken| {
        format!(
            "{} at {}",
            Harm::name(it.harm),
            it.edit.place.map_or(0, |it| it.line)
        )
    };
    match (&survival.broken[..], &survival.doubt) {
        ([], None) => "safe".into(),
        ([], Some(_)) => "undecided".into(),
        (broken, _) => broken.iter().map(line).collect::<Vec<_>>().join(", "),
    }
}

/// The verdict on a story after each `from` is replaced by its `to`.
fn verdict(load: fn(&str) -> Story, source: &str, edits: &[(&str, &str)], config: &str) -> String {
    let edited = edits.iter().fold(source.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no {from:?}");
        text.replace(from, to)
    });
    let [old, new] = [source, &edited].map(|text| met(load(text), config).expect(text));
    summary(&compared(&old, &new, &explored(&new), true))
}
