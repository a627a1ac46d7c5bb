//! The page's requests to play.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::shown::{Shown, Story};
use crate::api::Loaded;
use crate::machine::{Event, Program};
use crate::project::game::Games;
use crate::project::settings::Flags;
use crate::report::html::playthrough::{self, Move};
use crate::report::write_inputs;
use crate::rules::Causes;
use crate::source::{FileId, Place};
use crate::verify::{Find, Status};

#[derive(Deserialize)]
pub struct Request {
    story: String,
    #[serde(default)]
    moves: Vec<Move>,
    /// A file's index and a line. A way there takes the place of the moves.
    from: Option<(u32, u32)>,
    #[serde(default)]
    seed: u64,
}

pub fn play(shown: &Shown, request: Request) -> Result<Value> {
    let story = shown.story(&request.story)?;
    let moves = match request.from {
        Some((file, line)) => {
            let inputs = way_to(shown, &story, Place::new(FileId(file), line))?;
            inputs.into_iter().map(Move::from).collect()
        }
        None => request.moves,
    };
    playthrough::play(program(&story)?, &moves, request.seed)
}

/// What the official runtime would save after the moves.
pub fn save(shown: &Shown, request: &Request) -> Result<Value> {
    let inputs = playthrough::inputs_of(&request.moves)?;
    shown
        .story(&request.story)?
        .checked
        .story
        .save_after(&inputs)
}

fn program(story: &Story) -> Result<&Program> {
    (story.checked.story.program.as_ref()).context("the story doesn't compile")
}

fn way_to(shown: &Shown, story: &Story, place: Place) -> Result<Vec<Value>> {
    let view = story.checked.view().context("the story doesn't compile")?;
    let marks = (0..).zip(&view.program.marks);
    let headings = view.program.sections.iter().map(|it| (it.mark, it.place));
    let mut marks = (marks
        .filter(|it| it.1.is_line)
        .map(|(id, it)| (id, it.place)))
    .chain(headings);
    let mark = marks.find(|it| it.1 == Some(place)).map(|it| it.0);
    let mark = mark.context("that line has no text, tag or choice")?;
    let event = Event::Reached(mark);
    let cursor = view.outcome.paths.get(&Find::Event(event));
    if let Some((repro, _)) = cursor.and_then(|&cursor| view.replay(cursor)) {
        return Ok(write_inputs(&repro.inputs));
    }
    match (view.outcome.status(event), view.line_status(mark)) {
        (_, Status::Dead) => {
            let cause = Causes::new(&view).explain_mark(mark, None);
            bail!("no player can get there: {cause}")
        }
        (Status::Dead, _) => bail!("only another story that includes this file leads there"),
        _ => {}
    }
    // The whole budget may find a way that the check's share of it didn't.
    let games = Games::default();
    let flags = Flags {
        store: story.checked.settings.store.clone(),
        ..shown.flags.clone()
    };
    let loaded = Loaded::of_root(&story.root, &flags, Some(&games), Instant::now(), &())?;
    let explained = loaded.why(&view.story.sources.describe(place), &())?;
    explained.inputs.context(explained.reason)
}
