//! The names of nodes, and what jumps to them.

use rustc_hash::FxHashMap;

use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::{Node, Script};
use crate::source::Sources;

pub struct Names<'a> {
    /// The name that each node has in the program.
    pub nodes: Vec<String>,
    /// Each node group's title, with the indices of its members.
    pub groups: Vec<(&'a str, Vec<usize>)>,
}

pub fn names<'a>(script: &'a Script, sources: &Sources, report: &mut Report) -> Names<'a> {
    let mut by_title: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, node) in script.nodes.iter().enumerate() {
        by_title.entry(&node.title).or_default().push(index);
        check_node(node, report);
    }
    for (title, place) in &script.destinations {
        if !by_title.contains_key(title.as_str()) {
            let hint = report.hint(title, by_title.keys().copied());
            report.warning(
                *place,
                format!("There is no node called `{title}`, so the game will fail here.{hint}"),
            );
        }
    }
    let mut namesakes: Vec<_> = by_title.into_iter().collect();
    namesakes.sort_by_key(|(_, indices)| indices[0]);
    let mut names = Names {
        nodes: script.nodes.iter().map(|node| node.title.clone()).collect(),
        groups: Vec::new(),
    };
    for (title, indices) in namesakes {
        let nodes: Vec<_> = indices.iter().map(|&index| &script.nodes[index]).collect();
        if nodes.iter().all(|node| node.when.is_empty()) {
            report_duplicates(&nodes, sources, report);
            continue;
        }
        check_group(&nodes, sources, report);
        // A subtitle can't start with a digit, so the two kinds of name never clash.
        for (number, (&index, node)) in (1..).zip(indices.iter().zip(nodes)) {
            names.nodes[index] = match node.subtitle() {
                Some((subtitle, _)) => format!("{title}.{subtitle}"),
                None => format!("{title}.{number}"),
            };
        }
        names.groups.push((title, indices));
    }
    names
}

fn check_node(node: &Node, report: &mut Report) {
    if node.body.is_empty() {
        let message = format!(
            "The node `{}` is empty, so it is left out, and the game can't run it.",
            node.title
        );
        report.warning(node.place, message);
    }
    if let Some((subtitle, place)) = node.subtitle()
        && (subtitle.starts_with(|c: char| c.is_ascii_digit())
            || subtitle.contains(|c: char| c.is_whitespace() || ".[]<>{}|:#$".contains(c)))
    {
        let message = format!(
            "`{subtitle}` can't be a subtitle. Use letters, digits and `_`, and don't start with a digit."
        );
        report.error(place, message);
    }
}

fn report_duplicates(nodes: &[&Node], sources: &Sources, report: &mut Report) {
    for node in &nodes[1..] {
        let message = format!(
            "There is already a node called `{}`, at {}. Rename one, or make them a group by giving each a `when:` header.",
            node.title,
            sources.describe(nodes[0].place)
        );
        report.error(node.place, message);
    }
}

fn check_group(members: &[&Node], sources: &Sources, report: &mut Report) {
    let mut subtitles = FxHashMap::default();
    for node in members {
        if node.when.is_empty() {
            let message = format!(
                "Other nodes called `{}` have a `when:` header, so this one needs one too, such as `when: always`.",
                node.title
            );
            report.error(node.place, message);
        }
        if let Some((subtitle, place)) = node.subtitle()
            && let Some(other) = subtitles.insert(subtitle, place)
        {
            let other = sources.describe(other);
            report.error(
                place,
                format!("This group already has the subtitle `{subtitle}`, at {other}."),
            );
        }
    }
}
