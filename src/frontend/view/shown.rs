//! What the page shows now: the last good report of each story, and what stands in the way of a newer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::Checked;
use crate::project::roots::Root;
use crate::project::settings::Flags;
use crate::report::{Baseline, Level, Report, html};
use crate::source::Place;

pub struct Shown {
    pub flags: Flags,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    status: Status,
    stories: Vec<Arc<Story>>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Differs whenever the stories do, even from those of an earlier server on the same port.
    revision: Option<u32>,
    is_checking: bool,
    problems: Vec<Problem>,
}

#[derive(Clone, Default, Serialize)]
struct Problem {
    message: String,
    place: Option<String>,
    source: Option<String>,
}

pub struct Story {
    pub root: Root,
    pub checked: Arc<Checked>,
    data: String,
}

impl Shown {
    pub fn new(flags: Flags) -> Self {
        let state = Mutex::default();
        Self { flags, state }
    }

    pub fn begin_check(&self) {
        self.state().status.is_checking = true;
    }

    pub fn fail(&self, error: &anyhow::Error) {
        let status = &mut self.state().status;
        status.is_checking = false;
        status.problems = vec![Problem {
            message: format!("{error:#}"),
            ..Problem::default()
        }];
    }

    pub fn publish(&self, roots: &[Root], stories: &[Arc<Checked>]) -> Result<()> {
        let before = self.state().stories.clone();
        let (mut shown, mut problems) = (Vec::new(), Vec::new());
        for (root, checked) in roots.iter().zip(stories) {
            let mut good = before.iter().filter(|it| it.checked.outcome.is_some());
            let last = good.find(|it| it.checked.report.story == checked.report.story);
            shown.push(match last {
                Some(last) if checked.outcome.is_none() => {
                    problems.extend(errors(checked));
                    last.clone()
                }
                _ => {
                    let mut data = html::story(checked)?;
                    data["edit"] = last
                        .map(|it| edit(&it.checked.report, &checked.report))
                        .into();
                    Arc::new(Story {
                        root: root.clone(),
                        checked: checked.clone(),
                        data: data.to_string(),
                    })
                }
            });
        }
        let mut state = self.state();
        let is_same = before.len() == shown.len()
            && before.iter().zip(&shown).all(|(a, b)| Arc::ptr_eq(a, b));
        state.status = Status {
            revision: (state.status.revision.filter(|_| is_same)).or(Some(fastrand::u32(..))),
            is_checking: false,
            problems,
        };
        state.stories = shown;
        Ok(())
    }

    pub fn status(&self) -> Status {
        self.state().status.clone()
    }

    /// The stories as a JSON array.
    pub fn data(&self) -> String {
        let stories = self.state().stories.clone();
        let data: Vec<&str> = stories.iter().map(|story| &*story.data).collect();
        format!("[{}]", data.join(","))
    }

    pub fn story(&self, name: &str) -> Result<Arc<Story>> {
        let state = self.state();
        let found = (state.stories.iter()).find(|it| it.checked.report.story == name);
        (found.cloned()).with_context(|| format!("there is no story `{name}`"))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn errors(checked: &Checked) -> impl Iterator<Item = Problem> {
    let sources = &checked.story.sources;
    let findings = checked.report.findings.iter();
    findings.filter(|it| it.severity == Level::Error).map(|it| {
        let file = it.at.file.as_ref().and_then(|name| sources.find(name));
        let place = file.zip(it.at.line).map(|(id, line)| Place::new(id, line));
        Problem {
            message: it.message.clone(),
            place: it.at.describe(),
            source: place.map(|place| sources.line(place).trim().to_owned()),
        }
    })
}

/// What an edit changed is what it would against a baseline, taken both ways.
fn edit(old: &Report, new: &Report) -> Value {
    let against = |baseline: &Report, report: &Report| {
        let mut report = report.clone();
        let run = [report.story.clone().into()];
        Baseline::of(baseline.clone()).compare(&mut report, &run, None);
        report
    };
    let (forwards, backwards) = (against(old, new), against(new, old));
    let added = forwards.counted_findings().map(|it| &it.id);
    let mended = backwards.counted_findings().map(|it| &it.message);
    json!({
        "changes": forwards.baseline,
        "added": added.collect::<Vec<_>>(),
        "mended": mended.collect::<Vec<_>>(),
    })
}
