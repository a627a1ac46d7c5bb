//! Recognises Yarn Spinner 1 by its links, which later versions read as text.

use std::sync::LazyLock;

use regex::Regex;

use super::syntax::tree::Script;
use crate::source::{Place, Sources};

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let link = r"(?:^\s*|[^\\])\[\[(?<text>[^\[\]|]*\|)?(?<node>[^\[\]|]+)\]\]";
    Regex::new(link).expect("the pattern is fixed")
});

pub const ADVICE: &str = "A link in `[[…]]` is the syntax of Yarn Spinner 1. Later versions, and \
    inkcheck, don't follow it. Write `[[text|Node]]` as `-> text` with `<<jump Node>>` indented \
    below it, and `[[Node]]` as `<<jump Node>>`.";

/// Brackets in prose are no link: one names a node, or is an option on a line of its own.
pub fn first_link(script: &Script, sources: &Sources) -> Option<Place> {
    let is_link = |link: regex::Captures| {
        let is_option = link.name("text").is_some() && link.get_match().start() == 0;
        is_option || (script.nodes.iter()).any(|node| node.title == link["node"].trim())
    };
    let mut places = script.lines.iter().map(|line| line.place);
    places.find(|&place| {
        let written = sources.line(place).split("//").next().unwrap_or_default();
        LINK.captures_iter(written).any(is_link)
    })
}
