//! `no-start`: the top leads to little or none of the story, so the entries had to be guessed.

use super::{Finding, View, words};
use crate::settings::{Level, Rule};
use crate::source::{FileId, Place};

pub fn findings(view: &View) -> Option<Finding> {
    let (program, start) = (view.program, view.story.start?);
    let entries: Vec<_> = program
        .game
        .entries
        .iter()
        .map(|entry| &program.sections[entry.section as usize])
        .collect();
    let reach = match start.lines_from_top {
        0 => "the top of the story leads to none of its lines".into(),
        some => format!(
            "the top of the story leads to only {some} of its {} lines",
            start.lines
        ),
    };
    let message = format!(
        "{reach}, so the game is taken to jump in wherever nothing else leads: {}. \
         Name the real entries with --entry or in inkcheck.toml, or start the story with a divert",
        words::names(entries.iter().map(|section| &section.name)),
    );
    let place = view.story.sources.iter().next().map(|_| Place {
        file: FileId(0),
        line: 1,
    });
    Some(Finding::new(Rule::NoStart, Level::Warning, place, message))
}
