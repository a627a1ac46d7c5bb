//! What correct stories compile to.

use super::{listing, node, program, start};
use crate::language::yarn::compile_text;
use crate::language::yarn::program::{NodeKind, Type, Value};

#[track_caller]
fn compiles_to(body: &str, expected: &str) {
    let program = program(&start(body));
    assert_eq!(
        listing(&program, &program.nodes[0].instructions),
        format!("{expected}; Return")
    );
}

#[test]
fn operators_bind_as_in_yarn() {
    compiles_to(
        "{1 + 2 * -3}",
        "1; 2; -3; Number.Multiply; Number.Add; say {0}",
    );
    compiles_to(
        "{max(1, 2)-1 lt 4}",
        "1; 2; max(); 1; Number.Minus; 4; Number.LessThan; say {0}",
    );
    compiles_to(
        "{true or false and not true}",
        "True; False; Bool.Or; True; Bool.Not; Bool.And; say {0}",
    );
}

#[test]
fn an_operator_follows_a_type_that_is_learnt_later() {
    compiles_to(
        "<<set $name += $title>>\n<<set $title to \"Dr\">>",
        "$name; $title; String.Add; set $name; Dr; set $title",
    );
}

#[test]
fn if_tries_each_clause_in_turn() {
    compiles_to(
        "<<if $wet>>\nRain\n<<elseif $cold>>\nSnow\n<<else>>\nSun\n<<endif>>",
        "$wet; GotoIfFalse(4); say Rain; Goto(10); $cold; GotoIfFalse(8); say Snow; Goto(10); say Sun; Goto(10)",
    );
}

#[test]
fn an_option_holds_what_is_indented_under_it() {
    compiles_to(
        "-> Row <<once>>\n\tSplash\n-> Wait\nDusk",
        "flag; Bool.Not; -> Row @5; -> Wait @9; choose; True; set flag; say Splash; Goto(10); Goto(10); say Dusk",
    );
}

#[test]
fn a_blank_line_parts_options_but_a_comment_does_not() {
    compiles_to(
        "-> A\n\n-> B",
        "-> A @2; choose; Goto(3); -> B @5; choose; Goto(6)",
    );
    compiles_to(
        "-> A\n// or\n-> B",
        "-> A @3; -> B @4; choose; Goto(5); Goto(5)",
    );
}

#[test]
fn a_line_group_scores_its_conditions() {
    compiles_to(
        "=> Hi\n=> Yo <<if $a and $b>>",
        "True; => Hi (0) @7; $a; $b; Bool.And; => Yo (2) @9; pick or @11; say Hi; Goto(11); say Yo; Goto(11)",
    );
}

#[test]
fn once_sets_its_flag_before_it_runs() {
    compiles_to(
        "<<once>>\nNew\n<<else>>\nOld\n<<endonce>>",
        "flag; Bool.Not; GotoIfFalse(7); True; set flag; say New; Goto(8); say Old",
    );
}

#[test]
fn commands_and_flow() {
    compiles_to(
        "<<settle {1} in>>\n<<call ring(2)>>\n<<detour Start>>\n<<jump {\"Start\"}>>\n<<stop>>",
        "1; <<settle {0} in>>; 2; ring/1; Discard; detour Start; Start; Jump(Computed); Stop",
    );
}

#[test]
fn smart_variables_are_written_out() {
    compiles_to(
        "{$rich}\n<<declare $rich = $worth > 9>>\n<<declare $worth = $gold * 2>>\n<<declare $gold = -1>>",
        "$gold; 2; Number.Multiply; 9; Number.GreaterThan; say {0}",
    );
}

#[test]
fn a_short_case_takes_its_enum_from_the_other_side() {
    compiles_to(
        "<<enum Tide>>\n<<case Low>>\n<<case High>>\n<<endenum>>\n\
         <<enum Mood>>\n<<case High = \"glad\">>\n<<endenum>>\n\
         <<declare $tide = .Low>>\n<<declare $mood = .High as Mood>>\n{$tide == .High} {.High == $mood}",
        "$tide; 1; Enum.EqualTo; glad; $mood; Enum.EqualTo; say {0} {1}",
    );
}

#[test]
fn a_node_group_detours_to_the_member_picked() {
    let program = program(
        "title: Gull\nwhen: always\n---\nCaw\n===\n\
         title: Gull\nsubtitle: Fed\nwhen: once if $fed\n---\nCoo\n===\n",
    );
    assert_eq!(
        listing(&program, &node(&program, "Gull").instructions),
        "=> Gull.1 @4; => Gull.Fed @6; pick or @3; Return; detour Gull.1; Return; True; set flag; detour Gull.Fed; Return"
    );
    let NodeKind::Member {
        conditions,
        complexity: 2,
        ..
    } = &node(&program, "Gull.Fed").kind
    else {
        panic!("not a member of complexity 2");
    };
    assert_eq!(
        listing(&program, &conditions[0]),
        "$fed; flag; Bool.Not; Bool.And"
    );
}

#[test]
fn only_some_nodes_count_their_visits() {
    let mut source =
        start(r#"{visited("Asked")} {visited_count("Never")} {string(visited("Nested"))}"#);
    for headers in [
        "Asked",
        "Never\ntracking: never",
        "Always\ntracking: always",
        "Nested",
        "When\nwhen: visited(\"Start\")",
    ] {
        source += &format!("title: {headers}\n---\nText\n===\n");
    }
    let program = program(&source);
    let counted = program
        .nodes
        .iter()
        .filter(|node| node.visit_counter.is_some());
    assert_eq!(
        counted.map(|node| &*node.name).collect::<Vec<_>>(),
        ["Asked", "Always"]
    );
}

#[test]
fn lines_keep_their_text_id_and_tags() {
    let program = program(&start(
        "Ana: \\#1 \\[sic\\] a/b <i>  #line:a #calm // note\n-> Go",
    ));
    let line = &program.lines[0];
    assert_eq!(line.text, "Ana: #1 \\[sic\\] a/b <i>");
    assert_eq!(line.id.as_deref(), Some("line:a"));
    assert_eq!(line.tags, ["calm"]);
}

#[test]
fn every_instruction_has_its_line() {
    let program = program(&start("<<if $lit>>\n<<set $oil = 1>>\n<<endif>>"));
    let instructions = program.nodes[0].instructions.iter();
    let lines: Vec<_> = instructions
        .map(|instruction| instruction.place.unwrap().line)
        .collect();
    assert_eq!(lines, [3, 3, 4, 4, 3, 6]);
}

#[test]
fn undeclared_variables_and_game_functions_get_their_types_from_use() {
    let program = program(&start(
        "<<if has(\"key\", $count + 1)>>\n{weather()}\n<<endif>>",
    ));
    assert_eq!(program.variables[0].initial, Value::Number(0.0));
    assert_eq!(
        program.externals[0].parameters,
        [Some(Type::String), Some(Type::Number)]
    );
    assert_eq!(program.externals[0].returns, Some(Type::Bool));
    assert_eq!(program.externals[1].returns, None);
}

#[test]
fn a_game_function_may_take_both_a_case_and_a_string() {
    let program = program(&start(
        "<<enum Quest>>\n<<case Net = \"net\">>\n<<endenum>>\n<<call done(.Net)>>\n<<call done(\"oar\")>>",
    ));
    assert_eq!(program.externals[0].parameters, [Some(Type::String)]);
}

#[test]
fn counts_and_outline() {
    let source =
        start("<<declare $oil = 1>>\nTwo words <<once>>\n-> Ring {bell()}\n    <<jump Start>>");
    let compiled = compile_text("story.yarn", &source);
    let (counts, outline) = (compiled.counts, compiled.outline);
    assert_eq!(
        (counts.words, counts.knots, counts.choices, counts.diverts),
        (4, 1, 1, 1)
    );
    assert_eq!(
        (&*outline.sections[0].name, outline.sections[0].last_line),
        ("Start", 7)
    );
    assert_eq!(
        outline
            .variables
            .iter()
            .map(|variable| &*variable.name)
            .collect::<Vec<_>>(),
        ["$oil"]
    );
    assert_eq!(outline.externals[0].name, "bell");
}
