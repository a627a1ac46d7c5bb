//! Lowers a story together with expressions that watch it, and that the story knows nothing of.

use anyhow::{Context, Result};

use super::compile::{self, SourceNames};
use super::json::{self, tree::Story};
use super::lower;
use crate::machine::{Pc, Program};
use crate::source::{Outline, Place, Sources};

pub struct Watch<'a> {
    pub expression: &'a str,
    pub anchor: Anchor<'a>,
}

/// Where an expression is worked out, which decides what its names mean.
#[derive(Clone, Copy)]
pub enum Anchor<'a> {
    Anywhere,
    /// On entering this knot, stitch or label.
    Target(&'a str),
    /// Where a `~` line would run, in place of this comment.
    Comment(Place),
}

pub struct Watched {
    /// Pushes the value and returns. It reads temps of the frame that it runs in.
    pub routine: Pc,
    /// It passes a copy of a temp to a `ref` parameter.
    pub lends_temp: bool,
    /// The instructions after which flow is at the anchor.
    pub after: Vec<Pc>,
}

/// Gives the program, and for each watch its code or a message for the writer.
pub fn lower_watched(
    story: &Story,
    sources: &Sources,
    outline: &Outline,
    watches: &[Watch],
) -> Result<(Program, Vec<Result<Watched, String>>)> {
    let comment = |watch: &Watch| match watch.anchor {
        Anchor::Comment(place) => Some(place),
        _ => None,
    };
    let spots: Vec<Place> = watches.iter().filter_map(comment).collect();
    let script = compile::reload(sources);
    let names = script.as_ref().map(SourceNames::of).unwrap_or_default();
    let Some(script) = script.filter(|_| !spots.is_empty()) else {
        return lower::lower_with(story, outline, watches, &names);
    };
    // Only our own compiler can mark a spot, and its story stands in only if it is the same one.
    let marked = compile::with_spots(script, sources, &spots);
    let marked = marked.filter(|(plain, _)| json::write(plain) == json::write(story));
    let (_, marked) = marked.with_context(|| format!(
        "the `inkcheck: assert` comment at {} can't be placed, since the official compiler reads \
         this story differently from the built-in one; use `--compiler builtin`, or write \
         `assert at KNOT: …`",
        sources.describe(spots[0])
    ))?;
    lower::lower_with(&marked, outline, watches, &names)
}
