mod assertions;
mod code;
mod mistakes;
mod projects;
mod robustness;
mod text;
mod ysc;

use super::program::{Destination, GENERATED_PREFIX, Instruction, Node, Op};
use super::text::show;
use super::{Program, compile_text};
use crate::source::Severity;

/// A node called `Start`, whose text begins on line 3.
pub(super) fn start(body: &str) -> String {
    format!("title: Start\n---\n{body}\n===\n")
}

pub(super) fn program(source: &str) -> Program {
    let compiled = compile_text("story.yarn", source);
    compiled
        .program
        .unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics))
}

fn node<'a>(program: &'a Program, name: &str) -> &'a Node {
    program.nodes.iter().find(|node| node.name == name).unwrap()
}

/// Instructions in few words, parted by `; `.
pub(super) fn listing(program: &Program, instructions: &[Instruction]) -> String {
    let text = |line: &usize| &program.lines[*line].text;
    let variable = |name: &str| {
        if name.starts_with(GENERATED_PREFIX) {
            "flag"
        } else {
            name
        }
        .to_owned()
    };
    let describe = |instruction: &Instruction| match &instruction.op {
        Op::Push(value) => show(value),
        Op::Load(name) => variable(name),
        Op::Store(name) => format!("set {}", variable(name)),
        Op::Apply(family, operator) => format!("{family:?}.{operator:?}"),
        Op::CallStandard(function) => format!("{}()", function.name()),
        Op::CallGame { name, arguments } => format!("{name}/{arguments}"),
        Op::ShowLine { line, .. } => format!("say {}", text(line)),
        Op::RunCommand { text, .. } => format!("<<{text}>>"),
        Op::AddOption { line, target, .. } => format!("-> {} @{target}", text(line)),
        Op::AddLineCandidate {
            line,
            complexity,
            target,
        } => format!("=> {} ({complexity}) @{target}", text(line)),
        Op::AddNodeCandidate { node, target } => format!("=> {node} @{target}"),
        Op::ShowOptions { .. } => "choose".into(),
        Op::SelectCandidate { otherwise } => format!("pick or @{otherwise}"),
        Op::Jump(Destination::Named(name)) => format!("jump {name}"),
        Op::Detour(Destination::Named(name)) => format!("detour {name}"),
        other => format!("{other:?}"),
    };
    instructions
        .iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join("; ")
}

/// The story must give just the diagnostics that its comments ask for, such as `// error: WORDS`.
#[track_caller]
fn check(source: &str) {
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        for (marker, severity) in [
            ("// error: ", Severity::Error),
            ("// warning: ", Severity::Warning),
        ] {
            expected.extend(
                text.split_once(marker)
                    .map(|(_, words)| (line, severity, words)),
            );
        }
    }
    let compiled = compile_text("story.yarn", source);
    let found = &compiled.diagnostics;
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (diagnostic, (line, severity, words)) in found.iter().zip(&expected) {
        assert_eq!(
            (diagnostic.place.unwrap().line, diagnostic.severity),
            (*line, *severity),
            "{found:#?}"
        );
        assert!(
            diagnostic.message.contains(words),
            "line {line}: {}",
            diagnostic.message
        );
    }
    let has_errors = expected
        .iter()
        .any(|(_, severity, _)| *severity == Severity::Error);
    assert_eq!(compiled.program.is_none(), has_errors);
}
