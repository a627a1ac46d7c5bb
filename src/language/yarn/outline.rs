//! A program's counts and outline, in the terms that ink and Yarn share.

use super::program::{Node, NodeKind, Op, Program};
use crate::source::{Counts, Declaration, Outline, Place, Section, SectionKind};

/// Counts what the writer wrote, so a node group adds only its members.
pub fn counts(program: &Program) -> Counts {
    let words = program
        .lines
        .iter()
        .map(|line| line.text.split_whitespace().count());
    let mut counts = Counts {
        words: words.sum(),
        ..Counts::default()
    };
    for node in program
        .nodes
        .iter()
        .filter(|node| !matches!(node.kind, NodeKind::Group))
    {
        counts.knots += 1;
        for instruction in &node.instructions {
            match instruction.op {
                Op::AddOption { .. } => counts.choices += 1,
                Op::Jump(_) | Op::Detour(_) => counts.diverts += 1,
                _ => {}
            }
        }
    }
    counts
}

/// A node group is a section, and so is each of its members, under its dotted name.
pub fn outline(program: &Program) -> Outline {
    let mut sections: Vec<_> = program.nodes.iter().map(section).collect();
    sections.sort_by_key(|section| (section.place, section.last_line));
    let variables = program
        .variables
        .iter()
        .filter(|variable| !variable.is_generated());
    let externals = program.externals.iter();
    Outline {
        sections,
        variables: variables
            .map(|variable| declaration(&variable.name, variable.place))
            .collect(),
        externals: externals
            .map(|external| declaration(&external.name, external.place))
            .collect(),
    }
}

fn section(node: &Node) -> Section {
    Section {
        name: node.name.clone(),
        kind: SectionKind::Knot,
        place: node.place,
        last_line: node.last_line,
    }
}

fn declaration(name: &str, place: Option<Place>) -> Declaration {
    let name = name.to_owned();
    Declaration { name, place }
}
