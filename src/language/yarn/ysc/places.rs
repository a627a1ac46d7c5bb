//! Gives an officially compiled program the places that a `.yarnc` lacks.

use rustc_hash::FxHashMap;

use super::file_named;
use crate::language::yarn::Compiled;
use crate::language::yarn::program::{GENERATED_PREFIX, Instruction, Node, NodeKind, Op, Program};
use crate::source::{DiagnosticKind, Place, Severity};

/// The program that `ysc` compiled, with the built-in compiler's sources, and its places wherever
/// the two compiled a node alike. The diagnostics are `official`'s.
pub fn with_places(official: Compiled, builtin: Compiled) -> Compiled {
    let mut sources = builtin.sources;
    let files: Vec<_> = official
        .sources
        .iter()
        .map(|(_, file)| file_named(&file.name, &mut sources))
        .collect();
    let (mut diagnostics, mut program) = (official.diagnostics, official.program);
    let places = diagnostics
        .iter_mut()
        .map(|diagnostic| &mut diagnostic.place);
    for place in places
        .chain(program.iter_mut().flat_map(loaded_places))
        .flatten()
    {
        place.file = files[place.file.0 as usize];
    }
    let false_alarms =
        (builtin.diagnostics.iter()).filter(|ours| ours.kind == DiagnosticKind::FalseAlarm);
    for ours in false_alarms {
        // Of several warnings on one line, it can't be told which is the false one.
        let mut theirs = (diagnostics.iter_mut())
            .filter(|said| said.place == ours.place && said.severity == Severity::Warning);
        if let (Some(only), None) = (theirs.next(), theirs.next()) {
            only.kind = DiagnosticKind::FalseAlarm;
        }
    }
    if let (Some(official), Some(builtin)) = (&mut program, &builtin.program) {
        copy_node_places(official, builtin);
        copy_declarations(official, builtin);
    }
    Compiled::new(sources, diagnostics, program)
}

/// All the places that a `.yarnc` gives.
fn loaded_places(program: &mut Program) -> impl Iterator<Item = &mut Option<Place>> {
    let instructions = program
        .nodes
        .iter_mut()
        .flat_map(|node| &mut node.instructions);
    let lines = program.lines.iter_mut().map(|line| &mut line.place);
    lines.chain(instructions.map(|instruction| &mut instruction.place))
}

/// Tells nodes apart without the names that are generated for the members of a group.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Name(String),
    /// The group, the member's first line if it has one, and how many members had the same before.
    Member(String, Option<Place>, usize),
}

fn identities(program: &Program) -> Vec<Identity> {
    let mut counts = FxHashMap::default();
    let mut identities = Vec::new();
    for node in &program.nodes {
        let NodeKind::Member { group, .. } = &node.kind else {
            identities.push(Identity::Name(node.name.clone()));
            continue;
        };
        let first_line = node
            .instructions
            .iter()
            .find_map(|instruction| instruction.op.line().and(instruction.place));
        let count = counts.entry((group, first_line)).or_insert(0);
        identities.push(Identity::Member(group.clone(), first_line, *count));
        *count += 1;
    }
    identities
}

fn copy_node_places(official: &mut Program, builtin: &Program) {
    let twins: FxHashMap<_, _> = identities(builtin)
        .into_iter()
        .zip(&builtin.nodes)
        .collect();
    for (identity, node) in identities(official).iter().zip(&mut official.nodes) {
        if let Some(twin) = twins.get(identity) {
            copy_places(node, twin);
        }
    }
}

fn copy_places(node: &mut Node, twin: &Node) {
    (node.place, node.last_line) = (twin.place, twin.last_line);
    let is_group = matches!(node.kind, NodeKind::Group);
    copy_if_alike(&mut node.instructions, &twin.instructions, is_group);
    if let (
        NodeKind::Member { conditions, .. },
        NodeKind::Member {
            conditions: twins, ..
        },
    ) = (&mut node.kind, &twin.kind)
    {
        for (condition, twin) in conditions.iter_mut().zip(twins) {
            copy_if_alike(condition, twin, false);
        }
    }
}

fn copy_if_alike(official: &mut [Instruction], builtin: &[Instruction], is_group: bool) {
    if official.len() == builtin.len()
        && official
            .iter()
            .zip(builtin)
            .all(|(a, b)| is_alike(a, b, is_group))
    {
        for (instruction, twin) in official.iter_mut().zip(builtin) {
            instruction.place = twin.place;
        }
    }
}

fn is_alike(official: &Instruction, builtin: &Instruction, is_group: bool) -> bool {
    match (&official.op, &builtin.op) {
        (Op::Load(a), Op::Load(b)) | (Op::Store(a), Op::Store(b)) => {
            a == b || (a.starts_with(GENERATED_PREFIX) && b.starts_with(GENERATED_PREFIX))
        }
        (Op::ShowOptions { .. }, Op::ShowOptions { .. }) => true,
        (Op::AddNodeCandidate { target: a, .. }, Op::AddNodeCandidate { target: b, .. }) => a == b,
        (Op::Detour(_), Op::Detour(_)) if is_group => true,
        (a, b) if a.line().is_some() => {
            std::mem::discriminant(a) == std::mem::discriminant(b)
                && a.target() == b.target()
                && official.place == builtin.place
        }
        (a, b) => a == b,
    }
}

/// What a `.yarnc` doesn't record: places, enums, empty nodes, and which ids the writer gave.
fn copy_declarations(official: &mut Program, builtin: &Program) {
    official.enums.clone_from(&builtin.enums);
    official.empty_nodes.clone_from(&builtin.empty_nodes);
    let variables: FxHashMap<_, _> = builtin
        .variables
        .iter()
        .map(|variable| (&variable.name, variable))
        .collect();
    for variable in &mut official.variables {
        if let Some(twin) = variables
            .get(&variable.name)
            .filter(|twin| twin.initial == variable.initial)
        {
            (variable.place, variable.holds) = (twin.place, twin.holds);
        }
    }
    let smart: FxHashMap<_, _> = builtin
        .smart_variables
        .iter()
        .map(|smart| (&smart.name, smart))
        .collect();
    for variable in &mut official.smart_variables {
        if let Some(twin) = smart.get(&variable.name) {
            (variable.place, variable.holds) = (twin.place, twin.holds);
        }
    }
    let externals: FxHashMap<_, _> = builtin
        .externals
        .iter()
        .map(|external| (&external.name, external))
        .collect();
    for external in &mut official.externals {
        if let Some(twin) = externals.get(&external.name) {
            external.clone_from(twin);
        }
    }
    let lines: FxHashMap<_, _> = builtin
        .lines
        .iter()
        .map(|line| (line.place, line))
        .collect();
    for line in &mut official.lines {
        if lines.get(&line.place).is_some_and(|twin| twin.id.is_none()) {
            line.id = None;
        }
    }
}
