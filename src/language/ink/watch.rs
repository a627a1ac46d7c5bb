//! Lowers a story together with expressions that watch it, and that the story knows nothing of.

use anyhow::{Context, Result};

use super::compile;
use super::json::tree::Story;
use super::json::{self};
use super::lower::{self, Anchor, Watch, Watched};
use crate::machine::Program;
use crate::source::{Outline, Place, Sources};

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
    let mut script = compile::reload(sources);
    let Some(marking) = script.as_mut().filter(|_| !spots.is_empty()) else {
        return lower::lower_with(story, outline, watches, script);
    };
    // Only our own compiler can mark a spot, and its story stands in only if it is the same one.
    let marked = compile::with_spots(marking, sources, &spots);
    let marked = marked.filter(|(plain, _)| json::write(plain) == json::write(story));
    let (_, marked) = marked.with_context(|| format!(
        "the `inkcheck: assert` comment at {} can't be placed, since the official compiler reads \
         this story differently from the built-in one; use `--compiler builtin`, or write \
         `assert at KNOT: …`",
        sources.describe(spots[0])
    ))?;
    lower::lower_with(&marked, outline, watches, script)
}
