//! The map of knots, in Graphviz's DOT language and as a Mermaid flowchart.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Map, NodeId, Running, livelier};
use crate::report::human::plain;
use crate::report::{LineStatus, Run};

/// One story, with each stitch folded into its knot.
struct Chart {
    story: String,
    knots: Vec<Knot>,
    arrows: Vec<(String, String, LineStatus)>,
}

struct Knot {
    id: String,
    name: String,
    /// What its shape and colour say, in words.
    notes: Vec<&'static str>,
    status: LineStatus,
    has_crash: bool,
}

pub fn dot(run: &Run) -> String {
    let escaped = |text: &str| {
        let text = plain(text).replace('\\', r"\\").replace('"', "\\\"");
        text.replace('&', "&amp;")
    };
    let line = |status| match status {
        LineStatus::Reached => "solid",
        LineStatus::Dead => "dashed",
        LineStatus::Undecided => "dotted",
    };
    let mut text = String::from("digraph story {\n  node [shape=box, fontname=\"Helvetica\"];\n");
    for (index, chart) in charts(run).iter().enumerate() {
        _ = writeln!(text, "  subgraph cluster_{index} {{");
        _ = writeln!(text, "    label=\"{}\";", escaped(&chart.story));
        for knot in &chart.knots {
            let (id, label) = (&knot.id, knot.label(escaped, r"\n"));
            let colour = if knot.has_crash { ", color=red" } else { "" };
            let style = line(knot.status);
            _ = writeln!(
                text,
                "    {id} [label=\"{label}\", style=\"rounded,{style}\"{colour}];"
            );
        }
        for (from, to, status) in &chart.arrows {
            _ = writeln!(text, "    {from} -> {to} [style={}];", line(*status));
        }
        text += "  }\n";
    }
    text + "}\n"
}

pub fn mermaid(run: &Run) -> String {
    // A label may hold HTML and Markdown, so every other sign is written as its number.
    let escaped = |text: &str| {
        let signs = plain(text);
        let signs = signs.chars().map(|sign| match sign {
            ' ' | '_' | '.' | ',' | '/' | '(' | ')' | '-' => sign.to_string(),
            _ if sign.is_ascii_punctuation() => format!("#{};", u32::from(sign)),
            _ => sign.to_string(),
        });
        let text: String = signs.collect();
        // Only at the start of a word can `_` open Markdown's emphasis.
        let words = text.split_inclusive(|sign: char| !sign.is_alphanumeric() && sign != '_');
        words
            .map(|word| match word.starts_with('_') {
                true => word.replace('_', "#95;"),
                false => word.to_owned(),
            })
            .collect::<String>()
    };
    let mut text = String::from("flowchart TD\n");
    for (index, chart) in charts(run).iter().enumerate() {
        _ = writeln!(
            text,
            "  subgraph story{index}[\"{}\"]",
            escaped(&chart.story)
        );
        for knot in &chart.knots {
            let class = match knot.status {
                LineStatus::Dead => ":::dead",
                _ if knot.has_crash => ":::crash",
                _ => "",
            };
            let label = knot.label(escaped, "<br>");
            _ = writeln!(text, "    {}(\"{label}\"){class}", knot.id);
        }
        for (from, to, status) in &chart.arrows {
            let arrow = match status {
                LineStatus::Reached => "-->",
                LineStatus::Dead => "-. never .->",
                LineStatus::Undecided => "-. perhaps .->",
            };
            _ = writeln!(text, "    {from} {arrow} {to}");
        }
        text += "  end\n";
    }
    text + "  classDef dead stroke-dasharray: 5 5\n  classDef crash stroke: red\n"
}

impl Knot {
    fn label(&self, escaped: impl Fn(&str) -> String, line_break: &str) -> String {
        match self.notes.join(", ") {
            notes if notes.is_empty() => escaped(&self.name),
            notes => format!("{}{line_break}({notes})", escaped(&self.name)),
        }
    }
}

/// A story that doesn't compile has none.
fn charts(run: &Run) -> Vec<Chart> {
    let charts = run
        .stories
        .iter()
        .enumerate()
        .filter_map(|(index, checked)| {
            let view = checked.view()?;
            let map = Map::of(checked, &view, &Running::of(&view));
            let name = |knot: NodeId| format!("s{index}k{knot}");
            let mut parts: BTreeMap<NodeId, Vec<_>> = BTreeMap::new();
            for id in (0..map.nodes.len()).filter(|&id| map.is_drawn(id)) {
                (parts.entry(map.knot_of(id)).or_default()).push(&map.nodes[id]);
            }
            let knots = parts.into_iter().map(|(id, parts)| {
                let status = map.nodes[id].status;
                let has_crash = parts.iter().any(|part| part.crashes > 0);
                let notes = [
                    (parts.iter().any(|part| part.is_entry), "entry"),
                    (parts.iter().any(|part| part.endings > 0), "ending"),
                    (has_crash, "crash"),
                    (status == LineStatus::Dead, "dead"),
                    (status == LineStatus::Undecided, "undecided"),
                ];
                Knot {
                    id: name(id),
                    name: map.nodes[id].name.clone(),
                    notes: notes.iter().filter(|it| it.0).map(|it| it.1).collect(),
                    status,
                    has_crash,
                }
            });
            let mut arrows = BTreeMap::new();
            for divert in &map.diverts {
                let ends = (map.knot_of(divert.from), map.knot_of(divert.to));
                let status = arrows.entry(ends).or_insert(divert.status);
                *status = livelier(*status, divert.status);
            }
            let arrows = arrows.into_iter().filter(|((from, to), _)| from != to);
            Some(Chart {
                story: checked.report.story.clone(),
                knots: knots.collect(),
                arrows: (arrows.map(|((from, to), status)| (name(from), name(to), status)))
                    .collect(),
            })
        });
    charts.collect()
}
