//! `no-start`: the top leads to little or none of the story, so the entries had to be guessed.

use super::{Finding, View, words};
use crate::project::settings::{Level, Rule};
use crate::source::{FileId, Place};

pub fn findings(view: &View) -> Option<Finding> {
    let (program, start) = (view.program, view.story.game.start?);
    let entries: Vec<_> = program
        .game
        .jumps
        .iter()
        .map(|entry| &program.sections[entry.section as usize])
        .collect();
    let (top, divert) = (view.story.language.top(), view.story.language.divert());
    let (reach, cure) = match (program.start, start.lines_from_top) {
        (None, _) => (format!("{top} is missing"), "add it".into()),
        (_, count) => {
            let lines = match count {
                0 => "no text".into(),
                some => format!("only {some} of the {} lines", start.lines),
            };
            (
                format!("{top} leads to {lines}"),
                format!("start the story with a {divert}"),
            )
        }
    };
    let message = format!(
        "{reach}, so the game is taken to jump in wherever nothing else leads: {}. \
         Name the real entries with --entry or in inkcheck.toml, or {cure}",
        words::names(entries.iter().map(|section| &section.name)),
    );
    let place = view
        .story
        .sources
        .iter()
        .next()
        .map(|_| Place::new(FileId(0), 1));
    Some(Finding::new(Rule::NoStart, Level::Warning, place, message))
}
