//! What a game gets from a story.

use anyhow::Result;
use serde_json::json;

use super::{Delivery, deliveries, node};
use crate::language::yarn::tests::program;
use crate::language::yarn::{compile_expression, lower};
use crate::machine::play::{Literal, Session};
use crate::machine::{FrameKind, Machine, Op, Quiet, Value};
use crate::project::story::Story;
use crate::report::{human, parse_inputs, played};

/// All that is delivered, and then any fault, parted by ` | `.
fn try_play(source: &str, inputs: serde_json::Value) -> Result<String> {
    let story = Story::from_yarn(source);
    let program = story.program.as_ref();
    let mut session = Session::new(
        program.unwrap_or_else(|| panic!("{:?}", story.diagnostics)),
        0,
    );
    session.feed(parse_inputs(inputs.as_array().unwrap())?)?;
    let all = (0..session.turns.len()).flat_map(|turn| deliveries(&session, turn));
    let words = all.map(|delivery| match delivery {
        Delivery::Line(line) => line.text.trim_end().to_owned(),
        Delivery::Command(command) => format!("<<{}>>", command.text),
        Delivery::Option(option) => format!("-> {}", option.text),
        Delivery::Unavailable(option) => format!("-x {}", option.text),
    });
    let fault = session
        .failure
        .iter()
        .map(|it| format!("fault: {}", it.message));
    Ok(words.chain(fault).collect::<Vec<_>>().join(" | "))
}

fn play(source: &str, inputs: serde_json::Value) -> String {
    try_play(source, inputs).unwrap()
}

fn start(body: &str, inputs: serde_json::Value) -> String {
    play(&node("Start", body), inputs)
}

#[test]
fn lines_keep_their_blanks_and_take_their_values_in_order() {
    let body = "Ada:  {1 / 4} and {\"[b]\" + \"x[/b]\"}  are {1 < 2}\n<<ring {2} {\"[b]\"}>>";
    assert_eq!(
        start(body, json!([])),
        "Ada:  0.25 and x  are True | <<ring 2 [b]>>"
    );
}

#[test]
fn functions_give_what_the_official_ones_do() {
    for (expression, expected) in [
        ("round(2.5)", "2"),
        ("round(-0.4)", "0"),
        ("round_places(1.256, 2)", "1.26"),
        ("floor(-1.5) * 10 + ceil(1.5)", "-18"),
        ("inc(2) * 10 + inc(2.5)", "33"),
        ("dec(2) * 10 + dec(2.5)", "12"),
        ("int(-2.75) + decimal(-2.75) * 10", "-9.5"),
        ("min(1, 2) + max(10, 20)", "21"),
        ("7.5 % 3", "2"),
        ("(7 % 4) / 2", "1.5"),
        ("1 / 0", "Infinity"),
        ("true xor true", "False"),
        ("string(true) + string(1.5)", "True1.5"),
        ("number(\" 1,200.5 \") + number(true)", "1201.5"),
        ("bool(\"TRUE\") and bool(2)", "True"),
        ("dice(0) + random_range(3, 2)", "4"),
    ] {
        let shown = start(&format!("{{{expression}}}"), json!([]));
        assert_eq!(shown, expected, "{expression}");
    }
}

#[test]
fn faults_name_their_cause() {
    for (body, words) in [
        ("{1 % 0.4}", "division by zero"),
        ("{(1 / 0) % 2}", "32-bit integer, not Infinity"),
        ("{number(\"ten\")}", "is a number, not \"ten\""),
        ("{bool(\"yes\")}", "\"false\", not \"yes\""),
        ("{round_places(1, 16)}", "15 places, not 16"),
        ("{format(\"{1}\", 2)}", "`format` needs a pattern"),
        ("{dice(-2)}", "from 1 to -2"),
        ("{random_range(5, 1)}", "from 5 to 1"),
        ("<<jump Stort>>", "`Stort` to go to; did you mean `Start`?"),
        ("<<detour {\"Sta\" + \"r\"}>>", "no node called \"Star\""),
    ] {
        let shown = start(body, json!([]));
        assert!(
            shown.starts_with("fault: ") && shown.contains(words),
            "{shown}"
        );
    }
}

#[test]
fn draws_and_results_are_inputs() {
    let body = "{dice(6)} {random_range(0.5, 3)} {random()} {coins() / 2}";
    let inputs = json!([{"random": 4}, {"random": 2}, {"random": 0.25}, {"external": 3}]);
    assert_eq!(start(body, inputs), "4 2.5 0.25 1.5");
}

#[test]
fn inputs_that_do_not_fit_are_refused() {
    for (body, input, words) in [
        ("=> A <<if false>>\n=> B", json!({"pick": 0}), "members 1"),
        ("{random()}", json!({"random": 1}), "less than 1"),
        (
            "{coins() + 1}",
            json!({"external": "x"}),
            "returns a number",
        ),
        (
            "<<set $oil = 1>>",
            json!({"set": {"$oil": true}}),
            "holds a number",
        ),
    ] {
        let error = try_play(&node("Start", body), json!([input])).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn choices_are_numbered_without_the_unavailable_ones() {
    let body = "-> Pay <<if false>>\n-> Run\n    Ran\n-> Hide";
    assert_eq!(start(body, json!([0])), "-x Pay | -> Run | -> Hide | Ran");
}

#[test]
fn no_available_option_is_a_fault_unless_the_game_skips() {
    let body = "-> Pay <<if false>>\nLater";
    assert!(start(body, json!([])).starts_with("-x Pay | fault: none of these options"));
    assert_eq!(start(body, json!([{"skip": true}])), "-x Pay | Later");
}

#[test]
fn leaving_detours_counts_a_visit_to_each_open_node() {
    let story = |way_out| {
        let counts =
            "{visited_count(\"Start\")}{visited_count(\"Hall\")}{visited_count(\"Cellar\")}";
        node("Start", "<<detour Hall>>\nOutside")
            + &node("Hall", "<<detour Cellar>>\nUpstairs")
            + &node("Cellar", &format!("{counts}\n{way_out}"))
            + &node("Tally", counts)
    };
    let tally = || json!([{"enter": "Start"}, {"enter": "Tally"}]);
    assert_eq!(
        play(&story("<<return>>"), tally()),
        "000 | Upstairs | Outside | 111"
    );
    assert_eq!(play(&story("<<stop>>"), tally()), "000 | 111");
    assert_eq!(play(&story("<<jump Tally>>"), tally()), "000 | 111 | 111");
}

#[test]
fn a_group_runs_the_member_that_is_picked_and_returns() {
    let story = node(
        "Start",
        "<<detour Gull>>\n{has_any_content(\"Gu\" + \"ll\")}",
    ) + &node("Gull\nwhen: once", "Squawk")
        + &node("Gull\nwhen: once", "Flap");
    let again = json!({"enter": "Start"});
    let inputs = json!([again, {"pick": 1}, again, {"pick": 0}, again]);
    assert_eq!(play(&story, inputs), "Flap | True | Squawk | False | False");
}

#[test]
fn the_transcript_shows_commands_and_unavailable_options_in_place() {
    let body = "<<fade>>\nHi #line:hi #calm\n<<wait 1>>\n-> Pay <<if false>>\n-> Run";
    let story = Story::from_yarn(&node("Start", body));
    let mut session = Session::new(story.program.as_ref().unwrap(), 0);
    session.feed([]).unwrap();
    let text = human::turn(&played(&story, &session).steps[0]);
    assert_eq!(
        anstream::adapter::strip_str(&text).to_string(),
        "<<fade>>\nHi # line:hi # calm\n<<wait 1>>\n  -: Pay (unavailable)\n  0: Run\n"
    );
}

#[test]
fn an_expression_sees_visits_that_the_story_does_not_count() {
    let source = program(&node("Start", "<<set $saw = visited(\"Sta\" + \"rt\")>>"));
    let expression = compile_expression(&source, "visited_count(\"Start\") == 2").unwrap();
    let mut lowered = lower(&source, &[expression]).unwrap();
    let program = &mut lowered.program;
    let call = program.ops.len() as u32;
    (program.ops).extend([
        Op::Call(FrameKind::Function, lowered.expressions[0]),
        Op::End,
    ]);
    let mut machine = Machine::new(program);
    for pc in [program.start.unwrap(), program.start.unwrap(), call] {
        machine.enter(pc);
        machine.run(&mut Quiet, 1000);
    }
    assert_eq!(machine.control.stack, [Value::Bool(true)]);
    let saw = machine.slots.get(program.find_variable("$saw").unwrap());
    assert_eq!(
        Literal::of(saw, program, &machine.heap),
        Literal::Bool(false)
    );
}
