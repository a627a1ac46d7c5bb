//! What an expression from outside the story needs of the source: the names that compiling leaves
//! out, and a mark in the story where a comment stands.

use rustc_hash::FxHashMap;

use super::report::Report;
use super::{check_and_generate, load, summary};
use crate::language::ink::json::tree::Story;
use crate::language::ink::syntax::ast::{Flow, Part, PartKind, Script};
use crate::language::ink::syntax::walk::each_part;
use crate::source::{Decoded, Place, Sources};

/// The label of the choice on each line that has one.
pub fn choice_labels(script: &Script) -> FxHashMap<Place, String> {
    let mut labels = FxHashMap::default();
    for content in summary::contents(script) {
        each_part(content, |part| {
            if let (PartKind::Choice(_), Some(label)) = (&part.kind, part.label()) {
                labels.insert(part.place, label.to_owned());
            }
        });
    }
    labels
}

/// The script of a story that has been compiled from source.
pub fn reload(sources: &Sources) -> Option<Script> {
    let (_, root) = sources.iter().next()?;
    let decoded = Decoded {
        text: root.text.clone(),
        legacy_encoding: None,
    };
    Some(
        load::load(
            &sources.folder,
            &root.name,
            decoded,
            &sources.store,
            &super::Includes::default(),
        )
        .script,
    )
}

/// The story as it is, and with each spot marked.
pub fn with_spots(
    script: &mut Script,
    sources: &Sources,
    spots: &[Place],
) -> Option<(Story, Story)> {
    let generate =
        |script: &Script| check_and_generate(script, &mut Report::new(sources, Vec::new()));
    let plain = generate(script)?;
    for &spot in spots {
        let is_above =
            |flow: &&mut Flow| flow.heading.place.file == spot.file && flow.heading.place <= spot;
        match script.flows.iter_mut().rfind(is_above) {
            Some(knot) => match knot.stitches.iter_mut().rfind(is_above) {
                Some(stitch) => mark(&mut stitch.content, spot),
                None => mark(&mut knot.content, spot),
            },
            None if spot.file.0 == 0 => mark(&mut script.content, spot),
            None => mark_included(&mut script.content, spot),
        }
    }
    Some((plain, generate(script)?))
}

fn mark_included(parts: &mut [Part], spot: Place) {
    for part in parts {
        match &mut part.kind {
            PartKind::Included(top) if top[0].place.file == spot.file => mark(top, spot),
            PartKind::Included(top) => mark_included(top, spot),
            _ => {}
        }
    }
}

fn mark(parts: &mut Vec<Part>, spot: Place) {
    let leaves =
        |part: &Part| matches!(part.kind, PartKind::Divert(..) | PartKind::TunnelReturn(_));
    // At the end of a line with a divert, a comment is about the moment before it.
    let at = (parts
        .iter()
        .position(|part| part.place > spot || (part.place == spot && leaves(part))))
    .unwrap_or(parts.len());
    let is_in_block = parts[at..].iter().find_map(|part| match part.kind {
        PartKind::LineEnd { began } => Some(began <= spot.line && spot < part.place),
        _ => None,
    });
    let inner = parts[..at]
        .last_mut()
        .and_then(|last| match &mut last.kind {
            PartKind::Choice(choice) if last.place == spot && choice.rest.iter().any(leaves) => {
                Some(&mut choice.rest)
            }
            PartKind::Conditional(block) if is_in_block == Some(true) => {
                let above = block
                    .branches
                    .iter_mut()
                    .rfind(|branch| branch.place <= spot);
                above.map(|branch| &mut branch.content)
            }
            PartKind::Sequence(block) if is_in_block == Some(true) => {
                let above = block.elements.iter_mut().rfind(|element| element.1 <= spot);
                above.map(|element| &mut element.0)
            }
            _ => None,
        });
    match inner {
        Some(inner) => mark(inner, spot),
        None => parts.insert(
            at,
            Part {
                kind: PartKind::Spot,
                place: spot,
            },
        ),
    }
}
