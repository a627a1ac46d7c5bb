//! Spotting where the flow seems to run out, by inklecate's rule of thumb: a stretch of content is
//! finished if there is a divert anywhere in it, even one under a condition.

use std::slice;

use crate::language::ink::syntax::ast::{DivertStyle, Part, PartKind};
use crate::language::ink::syntax::walk::each_part;
use crate::source::Place;

/// The last part of each stretch that runs dry. `open_points` are the choices and gathers of
/// `content` that no gather collects, each with the rest of its weave.
pub fn find<'a>(content: &'a [Part], open_points: &[&'a [Part]]) -> Vec<&'a Part> {
    let mut significant = content
        .iter()
        .filter(|part| !matches!(part.kind, PartKind::LineEnd { .. }) && !is_declaration(part));
    if significant.next_back().is_some_and(is_todo) {
        return Vec::new();
    }
    if open_points.is_empty() {
        return dry_end(content.iter()).into_iter().collect();
    }
    let stretch = |&from_point: &&'a [Part]| {
        let (point, after) = from_point.split_first()?;
        let below = after.iter().take_while(|part| part.weave_depth().is_none());
        dry_end(
            [point]
                .into_iter()
                .chain(below.filter(|part| !is_declaration(part))),
        )
    };
    open_points.iter().filter_map(stretch).collect()
}

fn dry_end<'a>(stretch: impl Iterator<Item = &'a Part>) -> Option<&'a Part> {
    let mut last = None;
    for part in stretch {
        if leads_away(part) {
            return None;
        }
        last = Some(part);
    }
    last.filter(|last| !is_todo(last))
}

/// The line on which inklecate reports a stretch that ends with this part.
pub fn place_of(last: &Part) -> Place {
    match &last.kind {
        &PartKind::LineEnd { began } => Place::new(last.place.file, began),
        PartKind::Choice(choice) => choice
            .conditions
            .first()
            .map_or(last.place, |first| first.1),
        _ => last.place,
    }
}

fn leads_away(part: &Part) -> bool {
    let mut found = false;
    each_part(slice::from_ref(part), |part| {
        found |= matches!(
            part.kind,
            PartKind::Divert(DivertStyle::Plain, _) | PartKind::TunnelReturn(_)
        );
    });
    found
}

fn is_todo(part: &Part) -> bool {
    matches!(part.kind, PartKind::Todo(_))
}

fn is_declaration(part: &Part) -> bool {
    matches!(
        part.kind,
        PartKind::Variable { .. } | PartKind::Constant { .. } | PartKind::List(_)
    )
}
