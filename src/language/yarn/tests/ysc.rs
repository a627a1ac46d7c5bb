//! Talking to the official compiler.

use std::path::Path;

use super::start;
use crate::language::yarn::program::Op;
use crate::language::yarn::project::Project;
use crate::language::yarn::{Compiled, compile_text, ysc};
use crate::source::{Files, Severity, Sources};

#[test]
fn arguments_name_the_files_and_the_output() {
    let project = Project::find(&["-o.yarn"], &Files::disk()).unwrap();
    let arguments = ysc::arguments(&project, Path::new("out"));
    assert_eq!(Path::new(&arguments[1]), Path::new("./-o.yarn"));
    assert_eq!(arguments[2..], ["-o", "out", "-n", "Program"]);
    assert_eq!(
        ysc::output_file(Path::new("out")),
        Path::new("out/Program.yarnc")
    );
}

#[test]
fn printed_lines_count_from_zero() {
    let mut sources = Sources::default();
    sources.add("a.yarn", String::new());
    sources.add("town/a.yarn", String::new());
    let printed = "💥 ERROR: C:\\game\\town\\a.yarn: 4:2 Bad: 1:2 here\r\n\
        ⚠️ WARNING: /game/extra.yarn: 0:0 Odd\n💁 INFO: Wrote it\n💥 ERROR: (unknown): -1:-1 Lost\n💥 ERROR: Gave up\n";
    let diagnostics = ysc::diagnostics(printed, &mut sources);
    let describe = |place: Option<_>| {
        place
            .map(|place| sources.describe(place))
            .unwrap_or_default()
    };
    let found: Vec<_> = diagnostics
        .iter()
        .map(|found| (found.severity, describe(found.place), &*found.message))
        .collect();
    let expected = [
        (Severity::Error, "town/a.yarn:5".to_owned(), "Bad: 1:2 here"),
        (Severity::Warning, "/game/extra.yarn:1".to_owned(), "Odd"),
        (Severity::Error, String::new(), "Lost"),
        (Severity::Error, String::new(), "Gave up"),
    ];
    assert_eq!(found, expected);
}

/// With only the places that a `.yarnc` has.
fn as_loaded(source: &str) -> Compiled {
    let mut compiled = compile_text("/game/story.yarn", source);
    let nodes = compiled
        .program
        .iter_mut()
        .flat_map(|program| &mut program.nodes);
    for instruction in nodes.flat_map(|node| &mut node.instructions) {
        instruction.place = instruction.op.line().and(instruction.place);
    }
    compiled
}

#[test]
fn places_go_only_to_nodes_that_are_alike() {
    let story = |oil| {
        start("Hi\n<<jump Lamp>>") + &format!("title: Lamp\n---\n<<set $oil = {oil}>>\n===\n")
    };
    let merged = ysc::with_places(as_loaded(&story(1)), compile_text("story.yarn", &story(2)));
    let nodes = merged.program.unwrap().nodes;
    let jump = &nodes[0].instructions[1];
    assert!(matches!(jump.op, Op::Jump(_)));
    assert_eq!(merged.sources.describe(jump.place.unwrap()), "story.yarn:4");
    assert!(
        nodes[1]
            .instructions
            .iter()
            .all(|instruction| instruction.place.is_none())
    );
}
