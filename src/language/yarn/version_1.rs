//! Recognises Yarn Spinner 1 by its links, which later versions read as text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::syntax::tree::Script;
use crate::source::{Diagnostic, Edit, Fix, Place, Severity, Sources};

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let link = r"(?:^\s*|[^\\])\[\[(?<text>[^\[\]|]*\|)?(?<node>[^\[\]|]+)\]\]";
    Regex::new(link).expect("the pattern is fixed")
});

const ADVICE: &str = "A link in `[[…]]` is the syntax of Yarn Spinner 1. Later versions, and \
    inkcheck, don't follow it. Write `[[text|Node]]` as `-> text` with `<<jump Node>>` indented \
    below it, and `[[Node]]` as `<<jump Node>>`.";

/// One error for all the links, at the first. Its fix rewrites each that has a line to itself.
pub fn refusal(script: &Script, sources: &Sources) -> Option<Diagnostic> {
    // Brackets in prose are no link: one names a node, or is an option on a line of its own.
    let is_link = |link: &Captures| {
        let is_option = link.name("text").is_some() && link.get_match().start() == 0;
        is_option || (script.nodes.iter()).any(|node| node.title == link["node"].trim())
    };
    let links = script.lines.iter().filter_map(|line| {
        let written = sources.line(line.place).split("//").next()?.trim_end();
        let link = LINK.captures_iter(written).find(is_link)?;
        Some((line.place, rewritten(line.place, written, &link)))
    });
    let (places, edits): (Vec<Place>, Vec<Option<Edit>>) = links.unzip();
    let edits: Vec<Edit> = edits.into_iter().flatten().collect();
    // Yarn Spinner 1 offered a node's links together at its end, wherever they stood.
    let is_safe = false;
    Some(Diagnostic {
        fix: (!edits.is_empty()).then_some(Fix { edits, is_safe }),
        ..Diagnostic::compile(Severity::Error, Some(*places.first()?), ADVICE)
    })
}

fn rewritten(line: Place, written: &str, link: &Captures) -> Option<Edit> {
    let (margin, own) = written.split_at(written.len() - written.trim_start().len());
    let jump = format!("<<jump {}>>", link["node"].trim());
    let text = match link.name("text") {
        Some(text) => format!(
            "-> {}\n{margin}    {jump}",
            text.as_str().trim_end_matches('|').trim()
        ),
        None => jump,
    };
    let bytes = margin.len()..written.len();
    (own.starts_with("[[") && link[0].len() == written.len()).then_some(Edit { line, bytes, text })
}
