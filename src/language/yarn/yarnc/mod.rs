//! Loads what `ysc compile` writes.

mod code;
mod offers;
mod stack;
mod tables;
#[cfg(test)]
pub(super) mod tests;
mod wire;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use code::Decoder;
use prost::Message;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{
    GENERATED_PREFIX, Instruction, Line, Node, NodeKind, Op, Program, SmartVariable, Type, Value,
    Variable,
};
use crate::source::{Files, Slashed, Sources};

pub fn load(path: &Path, store: &Files) -> Result<(Sources, Program)> {
    let cannot_load = || format!("can't load {}", path.slashed());
    let wire = read(path, store).with_context(cannot_load)?;
    let mut sources = Sources::new(path.parent().unwrap_or(Path::new("")), store);
    let lines = tables::read(path, &mut sources).with_context(cannot_load)?;
    let program = program(&wire, lines)
        .context("it is damaged, or doesn't belong with its CSV files, so compile the story again")
        .with_context(cannot_load)?;
    Ok((sources, program))
}

fn read(path: &Path, store: &Files) -> Result<wire::Program> {
    let Ok(wire) = wire::Program::decode(store.read_bytes(path)?.as_slice()) else {
        bail!("it is cut short, or isn't a compiled Yarn program");
    };
    ensure!(
        wire.nodes
            .iter()
            .all(|entry| entry.node.version_2_instructions.is_empty()),
        "it was compiled by Yarn Spinner 2 or older, and only the format of version 3 can be loaded. \
         Check its .yarnproject or .yarn files instead"
    );
    ensure!(!wire.nodes.is_empty(), "it has no nodes");
    Ok(wire)
}

fn program(wire: &wire::Program, lines: Vec<Line>) -> Result<Program> {
    let variables: Vec<_> = wire
        .initial_values
        .iter()
        .map(variable)
        .collect::<Result<_>>()?;
    require_unique(
        "variable",
        variables.iter().map(|variable| variable.name.as_str()),
    )?;
    require_unique("node", wire.nodes.iter().map(|entry| entry.name.as_str()))?;
    let (formulas, nodes): (Vec<_>, Vec<_>) = wire
        .nodes
        .iter()
        .partition(|entry| entry.name.starts_with('$'));
    let mut decoder = Decoder::new(&lines, &variables);
    let mut smart_variables = Vec::new();
    let mut conditions = FxHashMap::default();
    for entry in formulas {
        let name = entry.name.clone();
        let is_condition = name.starts_with(GENERATED_PREFIX);
        let (instructions, holds) = decoder
            .formula(&entry.node, is_condition.then_some(Type::Bool))
            .with_context(|| format!("in `{name}`"))?;
        if is_condition {
            conditions.insert(name, instructions);
        } else {
            smart_variables.push(SmartVariable {
                name,
                holds,
                instructions,
                place: None,
            });
        }
    }
    let decode = |entry: &wire::NodeEntry| {
        node(entry, &mut decoder, &mut conditions)
            .with_context(|| format!("in the node `{}`", entry.name))
    };
    let nodes: Vec<_> = nodes.into_iter().map(decode).collect::<Result<_>>()?;
    let externals = decoder.externals();
    require_every_line(&nodes, &lines)?;
    require_groups(&nodes)?;
    Ok(Program {
        nodes,
        lines,
        variables,
        smart_variables,
        externals,
        ..Program::default()
    })
}

fn variable(entry: &wire::ValueEntry) -> Result<Variable> {
    let initial = match entry.operand.value.clone() {
        Some(wire::Value::Number(number)) => Value::Number(number),
        Some(wire::Value::String(text)) => Value::String(text),
        Some(wire::Value::Bool(truth)) => Value::Bool(truth),
        None => bail!("`{}` has no initial value", entry.name),
    };
    Ok(Variable {
        name: entry.name.clone(),
        holds: initial.plain_type(),
        initial,
        place: None,
    })
}

type Conditions = FxHashMap<String, Vec<Instruction>>;

fn node(
    entry: &wire::NodeEntry,
    decoder: &mut Decoder,
    conditions: &mut Conditions,
) -> Result<Node> {
    let visit_counter = generated_header(&entry.node, "TrackingVariable");
    if let Some(counter) = visit_counter {
        decoder.variable(counter)?;
    }
    Ok(Node {
        name: entry.name.clone(),
        kind: kind(&entry.node, conditions)?,
        instructions: decoder.body(&entry.node)?,
        visit_counter: visit_counter.map(str::to_owned),
        place: None,
        last_line: 0,
    })
}

fn kind(node: &wire::Node, conditions: &mut Conditions) -> Result<NodeKind> {
    if generated_header(node, "NodeGroupHub").is_some() {
        return Ok(NodeKind::Group);
    }
    let Some(group) = generated_header(node, "NodeGroup") else {
        return Ok(NodeKind::Plain);
    };
    let names =
        generated_header(node, "ContentSaliencyVariables").context("its conditions are missing")?;
    let condition = |name| {
        conditions
            .remove(name)
            .with_context(|| format!("the condition `{name}` is missing"))
    };
    let complexity =
        generated_header(node, "ContentSaliencyComplexity").and_then(|score| score.parse().ok());
    Ok(NodeKind::Member {
        group: group.to_owned(),
        conditions: names
            .split_terminator(';')
            .map(condition)
            .collect::<Result<_>>()?,
        complexity: complexity.context("its complexity is missing")?,
    })
}

fn generated_header<'a>(node: &'a wire::Node, name: &str) -> Option<&'a str> {
    let header = node
        .headers
        .iter()
        .find(|header| header.key.strip_prefix(GENERATED_PREFIX) == Some(name))?;
    Some(&header.value)
}

fn require_unique<'a>(kind: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = FxHashSet::default();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => bail!("the {kind} `{name}` is there twice"),
        None => Ok(()),
    }
}

/// A file that is cut between two nodes still decodes, but leaves lines over.
fn require_every_line(nodes: &[Node], lines: &[Line]) -> Result<()> {
    let instructions = nodes.iter().flat_map(|node| &node.instructions);
    let used: FxHashSet<_> = instructions
        .filter_map(|instruction| instruction.op.line())
        .collect();
    match (0..lines.len()).find(|line| !used.contains(line)) {
        Some(line) => bail!(
            "no node shows the line `{}`",
            lines[line].id.as_deref().unwrap_or_default()
        ),
        None => Ok(()),
    }
}

fn require_groups(nodes: &[Node]) -> Result<()> {
    let kinds: FxHashMap<_, _> = nodes
        .iter()
        .map(|node| (node.name.as_str(), &node.kind))
        .collect();
    for node in nodes {
        if let NodeKind::Member { group, .. } = &node.kind {
            ensure!(
                matches!(kinds.get(group.as_str()), Some(NodeKind::Group)),
                "the node group `{group}` is missing"
            );
        }
        for instruction in &node.instructions {
            if let Op::AddNodeCandidate { node: member, .. } = &instruction.op {
                let kind = kinds.get(member.as_str());
                ensure!(
                    matches!(kind, None | Some(NodeKind::Member { .. })),
                    "`{member}` is offered by a group, but isn't in one"
                );
            }
        }
    }
    Ok(())
}
