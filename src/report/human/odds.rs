//! The odds of random play, for a terminal.

use super::page::{Page, Tone, thousands};
use crate::project::story::Story;
use crate::report::odds::{Odds, Share};
use crate::report::{Explore, Location};
use crate::source::Place;

/// A line that fewer see is listed.
const RARE: f64 = 0.01;

pub fn show(page: &mut Page, story: &Story, explore: &Explore) {
    let Some(odds) = &explore.odds else { return };
    if odds.playthroughs == 0 {
        return page.heading(Tone::Note, "no odds, since the run was stopped before them");
    }
    let playthroughs = thousands(odds.playthroughs);
    page.heading(
        Tone::Note,
        &format!("odds in {playthroughs} random playthrough(s):"),
    );
    let source = |at: &Location| {
        let file = story.sources.find(at.file.as_ref()?)?;
        Some(story.sources.line(Place::new(file, at.line?)).trim())
    };
    let row = |page: &mut Page, it: &Share, what: &str, text: Option<&str>| {
        let text = page.clip(text.or(source(&it.at)).unwrap_or(""), 70);
        let (share, place) = (percent(it.share), it.at.suffix());
        page.item(&format!("{share:>8}  {what}: {text}{place}"));
    };
    page.list(&odds.faults, |page, fault| {
        let known = explore.runtime_errors.iter().find(|it| it.at == fault.at);
        row(page, fault, "crash", known.map(|it| &*it.message));
    });
    page.list(&odds.endings, |page, ending| {
        let known = explore.endings_found.iter().find(|it| it.at == ending.at);
        let text = known.and_then(|it| it.final_text.lines().last());
        row(page, ending, "ending", text);
    });
    if odds.unfinished > 0 {
        let share = percent(odds.unfinished as f64 / odds.playthroughs as f64);
        page.item(&format!(
            "{share:>8}  given up, after long play with nothing new"
        ));
    }
    let rare = rare_passages(odds, explore);
    if !rare.is_empty() {
        let count: usize = rare.iter().map(|passage| passage.1).sum();
        page.item(&format!(
            "{} line(s) can be reached, but fewer than 1 in 100 see them:",
            thousands(count as u64)
        ));
        page.list(&rare, |page, (first, length)| {
            row(page, first, &format!("{length} line(s)"), None);
        });
    }
    page.aside("real players aren't random: they read, and choose with a purpose");
}

/// The first line and the length of each run of rare lines with one share, rarest first.
fn rare_passages(odds: &Odds, explore: &Explore) -> Vec<(Share, usize)> {
    let mut passages = Vec::new();
    for (file, lines) in &explore.lines {
        let shares = lines.reached.iter();
        let shares = shares.filter_map(|&line| Some((line, odds.of_line(file, line)?)));
        let shares: Vec<(u32, f64)> = shares.collect();
        let runs = shares.chunk_by(|a, b| a.1 == b.1);
        passages.extend(runs.filter(|run| run[0].1 < RARE).map(|run| {
            let at = Location {
                file: Some(file.clone()),
                line: Some(run[0].0),
            };
            let share = run[0].1;
            (Share { at, share }, run.len())
        }));
    }
    passages.sort_by(|a, b| a.0.share.total_cmp(&b.0.share).then(b.1.cmp(&a.1)));
    passages
}

/// Never rounds to 0% or 100% what isn't.
fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        100.0 => "100%".into(),
        ..0.001 => "<0.001%".into(),
        small @ ..0.1 => format!("{small:.3}%"),
        99.95.. => ">99.9%".into(),
        other => format!("{other:.1}%"),
    }
}
