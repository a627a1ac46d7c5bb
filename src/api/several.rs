//! Checks several stories as one project.

use std::time::Instant;

use anyhow::Result;

use super::judge::judge;
use super::{Checked, Monitor, Searched, load_and_search};
use crate::project::roots::Root;
use crate::project::settings::{Flags, Settings};
use crate::project::story::Story;
use crate::source::{Diagnostic, Severity, Sources};

/// A story that can't be checked gets a report that says why, unless it is the only one. Those
/// that an interruption comes before get none.
pub fn check_all(roots: &[Root], flags: &Flags, monitor: &dyn Monitor) -> Result<Vec<Checked>> {
    let mut stories = Vec::new();
    let mut finished = 0;
    let started = Instant::now();
    for root in roots {
        if !stories.is_empty() && monitor.should_stop() {
            stories.push(unchecked(root, flags, "interrupted".into()));
            continue;
        }
        let searched = Settings::load(&root.path, flags)
            .and_then(|settings| load_and_search(root, &settings, started, monitor));
        stories.push(match searched {
            Ok(searched) => searched,
            Err(error) if roots.len() == 1 => return Err(error),
            Err(error) => unchecked(root, flags, format!("{error:#}")),
        });
        finished += 1;
    }
    let mut checked = judge(stories);
    checked.truncate(finished);
    Ok(checked)
}

/// It keeps the names of its files, so that no line in them is called dead.
fn unchecked(root: &Root, flags: &Flags, error: String) -> Searched {
    let mut sources = Sources::default();
    for file in root.files() {
        sources.add(&file.to_string_lossy(), String::new());
    }
    let diagnostic = Diagnostic::compile(Severity::Error, None, &error);
    Searched {
        path: root.path.clone(),
        settings: Settings::from_flags(flags),
        story: Story::unreadable(sources, diagnostic),
        search: None,
        error: Some(error),
    }
}
