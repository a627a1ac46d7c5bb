//! Checks several stories as one project.

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::judge::judge;
use super::loaded::{Loaded, Searched};
use crate::language::ink::Includes;
use crate::monitor::Monitor;
use crate::project::game::Games;
use crate::project::roots::Root;
use crate::project::settings::{Flags, Settings};
use crate::project::story::Story;
use crate::report::Checked;
use crate::source::{Diagnostic, Severity, Sources};

/// Each has threads of its own, and the limit on memory is for them all.
const MAX_SIDE_BY_SIDE: usize = 4;

/// A story that can't be checked gets a report that says why, unless it is the only one. Those
/// that an interruption comes before get none.
pub fn check_all(roots: &[Root], flags: &Flags, monitor: &dyn Monitor) -> Result<Vec<Checked>> {
    let mut searched = search_side_by_side(roots, flags, monitor);
    if roots.len() == 1
        && let Some(Err(error)) = searched.pop_if(|it| it.is_err())
    {
        return Err(error);
    }
    let (finished, mut searched) = (searched.len(), searched.into_iter());
    let stories = roots.iter().map(|root| match searched.next() {
        Some(Ok(searched)) => searched,
        Some(Err(error)) => unchecked(root, flags, format!("{error:#}")),
        None => unchecked(root, flags, "interrupted".into()),
    });
    let mut checked = judge(stories.collect());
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

/// In the order of the roots, up to the last that was begun.
fn search_side_by_side(
    roots: &[Root],
    flags: &Flags,
    monitor: &dyn Monitor,
) -> Vec<Result<Searched>> {
    let (started, games) = (Instant::now(), Games::default());
    let flags = &Flags {
        includes: Includes::shared(),
        ..flags.clone()
    };
    let waiting = Mutex::new(roots.iter().enumerate());
    // One loads at a time, since that may download a compiler.
    let load_next = || {
        let mut waiting = waiting.lock().ok()?;
        let (index, root) = waiting
            .next()
            .filter(|it| it.0 == 0 || !monitor.should_stop())?;
        Some((
            index,
            Loaded::of_root(root, flags, Some(&games), started, monitor),
        ))
    };
    let search = |loaded| {
        Loaded {
            is_among_others: roots.len() > 1,
            ..loaded
        }
        .search(monitor)
    };
    let work = || -> Vec<_> {
        let loaded = std::iter::from_fn(load_next);
        loaded
            .map(|(index, it)| (index, it.and_then(search)))
            .collect()
    };
    let first = roots.first().filter(|_| roots.len() > 1);
    let jobs = first
        .and_then(|it| Settings::load(&it.path, flags).ok())
        .map_or(1, |it| it.jobs);
    let mut done = std::thread::scope(|scope| {
        let others = (1..jobs.min(roots.len()).min(MAX_SIDE_BY_SIDE)).flat_map(|_| {
            let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
            thread.spawn_scoped(scope, work)
        });
        let (others, mut done) = (others.collect::<Vec<_>>(), work());
        for other in others {
            done.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        done
    });
    done.sort_by_key(|it| it.0);
    done.into_iter().map(|it| it.1).collect()
}

/// The first half of [`check_all`], for an editor: what can be said without a search.
pub fn compile_all(roots: &[Root], flags: &Flags, games: &Games) -> Vec<Checked> {
    let stories = roots.iter().map(|root| {
        // Only Yarn needs the game to compile, for the types of its functions.
        let games = root.is_yarn(&flags.store).then_some(games);
        match Loaded::of_root(root, flags, games, Instant::now(), &()) {
            Ok(loaded) => loaded.unsearched(),
            Err(error) => unchecked(root, flags, format!("{error:#}")),
        }
    });
    judge(stories.collect())
}

/// The second half, for what [`compile_all`] gave.
pub fn search_all(
    roots: &[Root],
    compiled: Vec<Checked>,
    flags: &Flags,
    games: &Games,
    monitor: &dyn Monitor,
) -> Vec<Checked> {
    let started = Instant::now();
    let search = |root: &Root, mut compiled: Checked| {
        anyhow::ensure!(!monitor.should_stop(), "interrupted");
        if let Some(error) = compiled.report.error {
            anyhow::bail!(error);
        }
        compiled.story.reading = root.game(&compiled.settings, games, &())?;
        let loaded = Loaded {
            started,
            is_among_others: roots.len() > 1,
            ..Loaded::new(&root.path, compiled.story, compiled.settings)
        };
        loaded.search(monitor)
    };
    let stories = roots.iter().zip(compiled).map(|(root, compiled)| {
        search(root, compiled).unwrap_or_else(|error| unchecked(root, flags, format!("{error:#}")))
    });
    judge(stories.collect())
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
