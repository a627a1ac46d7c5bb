//! `broken-save`: an edit harms the saves of a released story.

use super::{Finding, Repro};
use crate::project::settings::{Level, Rule};
use crate::project::story::Story;
use crate::released::{Broken, Harm, Survival};

/// One for each edit, however many saves and releases it harms.
pub fn findings(story: &Story, releases: &[(String, Survival)]) -> Vec<Finding> {
    let all = releases
        .iter()
        .flat_map(|(name, survival)| survival.broken.iter().map(move |it| (name, it)));
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|(_, it)| (it.edit.place, &it.edit.change, it.harm));
    all.dedup_by_key(|(_, it)| (it.edit.place, &it.edit.change));
    all.into_iter()
        .map(|(name, broken)| finding(story, name, broken))
        .collect()
}

fn finding(story: &Story, released: &str, broken: &Broken) -> Finding {
    let (level, outcome) = match (broken.harm, &broken.failure) {
        (Harm::NoLoad, _) => (Level::Error, "doesn't load".into()),
        (Harm::Crash, None) => (Level::Error, "crashes".into()),
        (Harm::Crash, Some((message, place))) => {
            let at = place.filter(|&it| Some(it) != broken.edit.place);
            let at = at.map(|it| format!(" at {}", story.sources.describe(it)));
            (
                Level::Error,
                format!("crashes{} ({message})", at.unwrap_or_default()),
            )
        }
        (Harm::WrongPlace, _) => (Level::Warning, "goes on in the wrong place".into()),
        (Harm::WrongState, _) => (Level::Warning, "shows the wrong text or choices".into()),
    };
    let edit = &broken.edit;
    let message = format!("{}. A save then {outcome}. {}", edit.change, edit.advice);
    let repro = Repro {
        inputs: broken.inputs.clone(),
        path: broken.path.clone(),
        places: Vec::new(),
    };
    Finding {
        broken: Some(Box::new((released.to_owned(), broken.clone()))),
        ..Finding::new(Rule::BrokenSave, level, edit.place, message)
            .about(&edit.change)
            .shown_by(repro)
    }
}
