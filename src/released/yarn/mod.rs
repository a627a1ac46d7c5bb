//! Decides whether what a Yarn game has stored still means the same in a new version.
//!
//! Yarn Spinner saves no position, only variables and visit counts, by name. `cells` lists those
//! that would mislead. With none the patch is safe, and otherwise `search` looks for one that shows.

mod cells;
mod search;

use anyhow::{Context, Result};

use super::{Doubt, NewGame, Survival};
use crate::language::yarn::program::{Program, Variable};
use crate::monitor::Monitor;
use crate::project::story::Story;
use crate::source::Place;

pub fn compare(
    old: &Story,
    new: &Story,
    known: &NewGame,
    monitor: &dyn Monitor,
) -> Result<Survival> {
    let [old, new] = [old, new].map(|story| {
        let (source, program) = story.yarn.as_ref().zip(story.program.as_ref())?;
        Some(cells::Version {
            story,
            source,
            program,
        })
    });
    let (old, new) = old.zip(new).context("it doesn't compile")?;
    let cells = cells::Cells::of(&old, &new);
    let broken = search::harms(&old, &new, &cells, known, monitor);
    let unshown = cells.suspects.first().map(|suspect| Doubt {
        reason: format!(
            "{}; no save was found that this harms, but not all were tried",
            suspect.edit.change
        ),
        place: suspect.edit.place,
    });
    let doubt = unshown.or_else(|| {
        Some(Doubt {
            reason: "this `once` has moved and has no `#line:` id, so Yarn Spinner may store it under another name".into(),
            place: moved_once(&old, &new)?,
        })
    });
    Ok(Survival { broken, doubt })
}

/// Yarn Spinner names the flag of a `once` after its line's id, or else after where it stands.
fn moved_once(old: &cells::Version, new: &cells::Version) -> Option<Option<Place>> {
    fn flags(source: &Program) -> impl Iterator<Item = &Variable> {
        source
            .variables
            .iter()
            .filter(|it| it.is_generated() && it.name.contains(".Once."))
    }
    let name = |version: &cells::Version, flag: &Variable| {
        let Some(place) = flag.place else {
            return flag.name.clone();
        };
        let sources = &version.story.sources;
        let node = version
            .source
            .nodes
            .iter()
            .filter(|it| {
                it.place
                    .is_some_and(|it| it.file == place.file && it <= place)
            })
            .max_by_key(|it| it.place);
        match sources.line(place).split_once("#line:") {
            Some((_, id)) => id.split_whitespace().next().unwrap_or_default().to_owned(),
            None => format!("{} {:?}", sources.describe(place), node.map(|it| &it.name)),
        }
    };
    let kept: Vec<_> = flags(new.source).map(|it| name(new, it)).collect();
    let lost = flags(old.source).find(|it| !kept.contains(&name(old, it)))?;
    let text = lost.place.map(|place| old.story.sources.line(place));
    let known: Vec<_> = flags(old.source).map(|it| name(old, it)).collect();
    let added = flags(new.source).filter(|it| !known.contains(&name(new, it)));
    added
        .min_by_key(|it| it.place.map(|place| new.story.sources.line(place)) != text)
        .map(|it| it.place)
}
