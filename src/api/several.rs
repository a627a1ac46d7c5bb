//! Checks several stories as one project.

use std::time::Instant;

use anyhow::Result;

use super::judge::judge;
use super::loaded::{Loaded, Searched};
use crate::monitor::Monitor;
use crate::project::game::Games;
use crate::project::roots::Root;
use crate::project::settings::{Flags, Settings};
use crate::project::story::Story;
use crate::report::Checked;
use crate::source::{Diagnostic, Severity, Sources};

/// A story that can't be checked gets a report that says why, unless it is the only one. Those
/// that an interruption comes before get none.
pub fn check_all(roots: &[Root], flags: &Flags, monitor: &dyn Monitor) -> Result<Vec<Checked>> {
    let mut stories = Vec::new();
    let mut finished = 0;
    let started = Instant::now();
    let mut games = Games::default();
    for root in roots {
        if !stories.is_empty() && monitor.should_stop() {
            stories.push(unchecked(root, flags, "interrupted".into()));
            continue;
        }
        let searched =
            Loaded::of_root(root, flags, Some(&mut games), started, monitor).and_then(|loaded| {
                Loaded {
                    is_among_others: roots.len() > 1,
                    ..loaded
                }
                .search(monitor)
            });
        stories.push(match searched {
            Ok(searched) => searched,
            Err(error) if roots.len() == 1 => return Err(error),
            Err(error) => unchecked(root, flags, format!("{error:#}")),
        });
        finished += 1;
    }
    let mut checked = judge(stories);
    checked.truncate(finished);
    let is_whole = finished == roots.len() && checked.iter().all(|it| it.outcome.is_some());
    for release in flags.released.iter().filter(|_| is_whole) {
        let mut saves = checked.iter().flat_map(|it| &it.report.saves);
        anyhow::ensure!(
            saves.any(|it| it.released == *release),
            "the released {release} has none of these stories"
        );
    }
    Ok(checked)
}

/// It keeps the names of its files, so that no line in them is called dead.
fn unchecked(root: &Root, flags: &Flags, error: String) -> Searched {
    let mut sources = Sources::default();
    for file in root.files(&flags.store) {
        sources.add(&file.to_string_lossy(), String::new());
    }
    let diagnostic = Diagnostic::compile(Severity::Error, None, &error);
    let story = Story::unreadable(sources, diagnostic);
    let loaded = Loaded::new(&root.path, story, Settings::from_flags(flags));
    Searched {
        error: Some(error),
        ..loaded.unsearched()
    }
}
