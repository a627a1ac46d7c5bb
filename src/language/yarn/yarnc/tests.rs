use std::fs;

use anyhow::Result;
use prost::Message;
use tempfile::TempDir;

use super::wire::{self, Op};
use crate::language::yarn::program::{NodeKind, Type};
use crate::language::yarn::tests::{listing, program, start};
use crate::language::yarn::{Compiled, load};
use crate::source::Files;

const LINES: &str = "id,text,file,node,lineNumber\nline:a,\"Row, row\",sea\\boat.yarn,Start,3\n";
const TAGS: &str = "id,node,lineNumber,tags\nline:a,Start,3,calm slow\n";

/// Official instructions in few words, parted by `; `.
pub fn assemble(name: &str, headers: &[(&str, &str)], code: &str) -> wire::NodeEntry {
    let instruction = |words: &str| {
        let (word, operand) = words.split_once(' ').unwrap_or((words, ""));
        let text = wire::Text {
            text: operand.into(),
        };
        let (target, none) = (operand.parse().unwrap_or_default(), wire::Empty {});
        let op = match word {
            "number" => Op::PushNumber(wire::Number {
                number: operand.parse().unwrap(),
            }),
            "call" => Op::Call(text),
            "load" => Op::Load(text),
            "store" => Op::Store(text),
            "detour" => Op::Detour(text),
            "goto" => Op::Goto(wire::Target { target }),
            "unless" => Op::GotoIfFalse(wire::Target { target }),
            "say" => Op::ShowLine(wire::Counted {
                text: operand.into(),
                substitutions: 0,
            }),
            "option" => Op::AddOption(wire::OptionOffer {
                line: "line:a".into(),
                target,
                ..Default::default()
            }),
            "member" => Op::AddNodeCandidate(wire::NodeOffer {
                node: "Gull.x".into(),
                target,
            }),
            "choose" => Op::ShowOptions(none),
            "pick" => Op::SelectCandidate(none),
            "follow" => Op::GotoPeeked(none),
            "pop" => Op::Pop(none),
            "return" => Op::Return(none),
            _ => return wire::Instruction { op: None },
        };
        wire::Instruction { op: Some(op) }
    };
    let header = |&(key, value): &(&str, &str)| wire::Header {
        key: format!("$Yarn.Internal.{key}"),
        value: value.into(),
    };
    let node = wire::Node {
        headers: headers.iter().map(header).collect(),
        instructions: code.split("; ").map(instruction).collect(),
        ..Default::default()
    };
    wire::NodeEntry {
        name: name.into(),
        node,
    }
}

pub fn encode(nodes: Vec<wire::NodeEntry>) -> Vec<u8> {
    let operand = wire::Operand {
        value: Some(wire::Value::Number(2.0)),
    };
    let initial_values = vec![wire::ValueEntry {
        name: "$oil".into(),
        operand,
    }];
    wire::Program {
        nodes,
        initial_values,
    }
    .encode_to_vec()
}

fn load_files(yarnc: &[u8], lines: &str, tags: &str) -> Result<Compiled> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("My.Game.yarnc"), yarnc)?;
    fs::write(folder.path().join("My.Game-Lines.csv"), lines)?;
    fs::write(folder.path().join("My.Game-Metadata.csv"), tags)?;
    load(&folder.path().join("My.Game.yarnc"), &Files::disk())
}

fn load_code(code: &str) -> Result<Compiled> {
    load_files(&encode(vec![assemble("Start", &[], code)]), LINES, TAGS)
}

#[track_caller]
fn loads_as(code: &str, body: &str) {
    let (loaded, built) = (
        load_code(code).unwrap().program.unwrap(),
        program(&start(body)),
    );
    assert_eq!(
        listing(&loaded, &loaded.nodes[0].instructions),
        listing(&built, &built.nodes[0].instructions)
    );
}

#[track_caller]
fn refuses(loaded: Result<Compiled>, words: &str) {
    let message = format!("{:#}", loaded.unwrap_err());
    assert!(message.contains(words), "{message}");
}

fn group() -> Vec<u8> {
    let member = [
        ("NodeGroup", "Gull"),
        ("ContentSaliencyVariables", "$Yarn.Internal.c"),
        ("ContentSaliencyComplexity", "1"),
    ];
    encode(vec![
        assemble("Gull.x", &member, "say line:a; return"),
        assemble("$Yarn.Internal.c", &[], "load $oil; number 1; call fed"),
        assemble(
            "Gull",
            &[("NodeGroupHub", "1")],
            "member 6; pick; unless 5; pop; follow; return; detour Gull.x; return",
        ),
    ])
}

#[test]
fn stack_bookkeeping_is_folded_away() {
    loads_as(
        "number 7; number 0; call lit; unless 12; say line:a; number 1; number 1; call Number.UnaryMinus; \
         store $oil; pop; goto 13; pop; pop; number 0; call ring; return",
        "<<if lit()>>\nRow, row\n<<set $oil = -1>>\n<<endif>>\n<<call ring()>>",
    );
}

#[test]
fn options_load_from_either_layout() {
    loads_as(
        "option 3; choose; follow; goto 4; pop; return",
        "-> Row, row",
    );
    loads_as(
        "option 5; choose; unless 7; pop; follow; pop; goto 7; return",
        "-> Row, row",
    );
}

#[test]
fn lines_have_their_places_tags_and_shadows() {
    let yarnc = encode(vec![assemble(
        "Start",
        &[],
        "say line:a; say line:b; return",
    )]);
    let lines = format!("{LINES}line:b,,b.yarn,Start,9\n");
    let compiled = load_files(&yarnc, &lines, &format!("{TAGS}line:b,Start,9,shadow:a\n")).unwrap();
    let program = compiled.program.unwrap();
    assert_eq!(
        compiled
            .sources
            .describe(program.nodes[0].instructions[0].place.unwrap()),
        "sea/boat.yarn:3"
    );
    assert_eq!(program.lines[0].tags, ["calm", "slow"]);
    assert_eq!(program.lines[1].text, "Row, row");
}

#[test]
fn a_member_gets_its_conditions() {
    let program = load_files(&group(), LINES, TAGS).unwrap().program.unwrap();
    let NodeKind::Member { conditions, .. } = &program.nodes[0].kind else {
        panic!("not a member");
    };
    assert_eq!(listing(&program, &conditions[0]), "$oil; fed/1");
    assert_eq!(program.externals[0].parameters, [Some(Type::Number)]);
    assert_eq!(program.externals[0].returns, Some(Type::Bool));
}

#[test]
fn version_2_is_refused_by_name() {
    let mut node = assemble("Start", &[], "return");
    node.node.instructions.clear();
    node.node.version_2_instructions.push(vec![8, 15]);
    refuses(
        load_files(&encode(vec![node]), LINES, TAGS),
        "Yarn Spinner 2",
    );
}

#[test]
fn damaged_code_is_refused() {
    for (code, words) in [
        ("say line:a; goto 9; return", "out of range"),
        ("say line:a; goto 0; return", "out of range"),
        ("say line:z; return", "`line:z` is missing"),
        ("return", "no node shows the line `line:a`"),
        ("say line:a", "cut short"),
        ("load $gold; return", "`$gold` is missing"),
        ("store $oil; return", "a value that isn't there"),
        (
            "number 4000000000; call f; return",
            "a value that isn't there",
        ),
        ("goto 2; number 0; call f; return", "lands inside"),
        ("option 1; return", "incomplete"),
        ("choose; follow; return", "incomplete"),
        ("dance; return", "unknown instruction"),
    ] {
        refuses(load_code(code), words);
    }
}

#[test]
fn damaged_tables_are_refused() {
    refuses(load_files(&group(), "id,text\n", TAGS), "no column `file`");
    refuses(
        load_files(&group(), &LINES[..40], TAGS),
        "row 2 is cut short",
    );
    refuses(
        load_files(&group(), LINES, "id,tags\nline:z,calm\n"),
        "`line:z` has tags but no text",
    );
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let yarnc = group();
    for length in 0..yarnc.len() {
        assert!(
            load_files(&yarnc[..length], LINES, TAGS).is_err(),
            "cut at {length}"
        );
    }
}
