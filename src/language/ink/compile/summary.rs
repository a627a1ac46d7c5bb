//! The counts and the outline of a script.

use rustc_hash::FxHashSet;

use crate::language::ink::syntax::ast::{Flow, Part, PartKind, Script};
use crate::language::ink::syntax::walk::{Visit, each_part, walk};
use crate::source::{Counts, Declaration, Outline, Section, SectionKind};

/// As in inklecate, functions count among the knots, and calls among the diverts.
pub fn counts(script: &Script) -> Counts {
    let mut counts = Counts::default();
    for heading in flows(script).map(|flow| &flow.heading) {
        counts.knots += usize::from(heading.is_knot);
        counts.functions += usize::from(heading.is_knot && heading.is_function);
        counts.stitches += usize::from(!heading.is_knot);
    }
    for content in contents(script) {
        walk(content, &mut |visited| match visited {
            Visit::FunctionCall | Visit::DivertTarget => counts.diverts += 1,
            Visit::Part(part) => match &part.kind {
                PartKind::Text(text) => counts.words += text.split_ascii_whitespace().count(),
                PartKind::Choice(_) => counts.choices += 1,
                PartKind::Gather { .. } => counts.gathers += 1,
                PartKind::Divert(..) | PartKind::TunnelReturn(Some(_)) => counts.diverts += 1,
                _ => {}
            },
        });
    }
    counts
}

pub fn outline(script: &Script) -> Outline {
    let mut outline = Outline::default();
    for knot in &script.flows {
        let name = &knot.heading.name;
        outline.sections.push(section(knot, name.clone()));
        for stitch in &knot.stitches {
            let name = format!("{name}.{}", stitch.heading.name);
            outline.sections.push(section(stitch, name));
        }
    }
    for content in contents(script) {
        each_part(content, |part| {
            let (declarations, name) = match &part.kind {
                PartKind::Variable { name, .. } => (&mut outline.variables, name),
                PartKind::List(list) => (&mut outline.variables, &list.name),
                PartKind::External { name, .. } => (&mut outline.externals, name),
                _ => return,
            };
            declarations.push(Declaration {
                name: name.clone(),
                place: Some(part.place),
            });
        });
    }
    outline
}

fn section(flow: &Flow, name: String) -> Section {
    let heading = &flow.heading;
    Section {
        name,
        kind: match (heading.is_function, heading.is_knot) {
            (true, _) => SectionKind::Function,
            (false, true) => SectionKind::Knot,
            (false, false) => SectionKind::Stitch,
        },
        place: Some(heading.place),
        last_line: flow.last_line,
    }
}

/// The names of knots and stitches, and the two targets that every story has.
pub fn target_names(script: &Script) -> FxHashSet<&str> {
    let names = flows(script).map(|flow| flow.heading.name.as_str());
    names.chain(["END", "DONE"]).collect()
}

fn flows(script: &Script) -> impl Iterator<Item = &Flow> {
    script.flows.iter().flat_map(Flow::with_stitches)
}

pub fn contents(script: &Script) -> impl Iterator<Item = &Vec<Part>> {
    std::iter::once(&script.content).chain(flows(script).map(|flow| &flow.content))
}
