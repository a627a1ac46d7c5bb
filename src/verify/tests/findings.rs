//! Stories with one planted problem each, and what a check must say about them.

use serde_json::json;

use crate::api::check_text;
use crate::project::settings::{Flags, Settings};
use crate::report::{Finding, Report, Verdict};

fn check_with(source: &str, flags: Flags) -> Report {
    check_text(
        source,
        &Settings::from_flags(&Flags {
            max_states: flags.max_states.or(Some(300_000)),
            ..flags
        }),
    )
    .report
}

fn check(source: &str) -> Report {
    check_with(source, Flags::default())
}

/// Rule, line and number of choices of each finding that the compiler didn't make.
fn summary(report: &Report) -> Vec<(&str, u32, Option<usize>)> {
    let found = report
        .findings
        .iter()
        .filter(|finding| finding.rule != "compile");
    found
        .map(|finding| {
            (
                &*finding.rule,
                finding.at.line.unwrap(),
                finding.path.as_ref().map(Vec::len),
            )
        })
        .collect()
}

fn only<'a>(report: &'a Report, rule: &str) -> &'a Finding {
    let found: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| finding.rule == rule)
        .collect();
    assert_eq!(found.len(), 1, "{:#?}", report.findings);
    found[0]
}

fn dead_and_undecided(report: &Report) -> (&[u32], &[u32]) {
    let lines = &report.explore.as_ref().unwrap().lines["story.ink"];
    (&lines.dead, &lines.undecided)
}

fn hub(topics: usize, ending: &str) -> String {
    let choices: String = (0..topics)
        .map(|topic| format!("* (t{topic}) [Topic {topic}] -> hub\n"))
        .collect();
    format!("-> hub\n=== hub ===\n{choices}{ending}")
}

#[test]
fn a_fault_that_needs_one_roll_names_it() {
    let report = check("* [Roll]\n- Share: {60 / (RANDOM(1, 20) - 13)}\n-> END\n");
    assert_eq!(summary(&report), [("runtime-error", 2, Some(1))]);
    assert_eq!(
        report.findings[0].inputs,
        Some(vec![json!(0), json!({ "random": 13 })])
    );
}

#[test]
fn running_dry_points_at_the_choices_and_takes_them_all() {
    let report = check(&hub(30, ""));
    assert_eq!(summary(&report), [("runtime-error", 3, Some(30))]);
}

#[test]
fn a_loop_is_infinite_only_if_no_draw_leads_out() {
    let redraw = |condition| {
        check(&format!(
            "* [Go]\n- (again)\n~ temp roll = RANDOM(1, 3)\n{{{condition}: -> again}}\n-> END\n"
        ))
    };
    assert_eq!(summary(&redraw("roll != 2")), []);
    assert_eq!(
        summary(&redraw("roll != 4")),
        [("infinite-loop", 4, Some(1))]
    );
}

#[test]
fn runaway_recursion_and_growing_text_are_findings() {
    let recursion = check(
        "{down(3)}\n-> END\n=== function down(n) ===\n{n == 0:\n~ return 0\n}\n~ return down(n - 2)\n",
    );
    assert_eq!(only(&recursion, "infinite-loop").at.line, Some(7));
    let text = check("VAR s = \"ab\"\n- (top)\n~ s = s + s\n{s != \"\": -> top}\n-> END\n");
    assert!(
        only(&text, "infinite-loop")
            .message
            .contains("text keeps growing")
    );
}

#[test]
fn a_loop_that_keeps_offering_choices_is_a_finding() {
    let report = check("- (top)\n<- menu\n-> top\n=== menu ===\n+ [Tea] -> END\n");
    only(&report, "infinite-loop");
}

#[test]
fn a_softlock_is_found_where_it_begins() {
    let source = "VAR key = false\n* [Take]\n~ key = true\n* [Leave]\n- (cell)\n+ [Shout] -> cell\n+ {key} [Unlock] -> END\n";
    let report = check(source);
    assert_eq!(summary(&report), [("softlock", 6, Some(1))]);
    assert_eq!(report.findings[0].path, Some(vec!["Leave".into()]));
}

#[test]
fn a_softlock_is_proven_among_too_many_states_to_play() {
    let toggles: String = (0..30)
        .map(|n| format!("+ [Lever {n}]\n~ l{n} = not l{n}\n-> room\n"))
        .collect();
    let variables: String = (0..30).map(|n| format!("VAR l{n} = false\n")).collect();
    let all_up: Vec<String> = (0..30).map(|n| format!("l{n}")).collect();
    let source = format!(
        "VAR key = false\n{variables}* [Take]\n~ key = true\n* [Leave]\n- -> room\n=== room ===\n{toggles}+ {{{}}} [Hum] -> room\n+ {{key}} [Out] -> END\n",
        all_up.join(" && ")
    );
    let report = check(&source);
    assert_eq!(only(&report, "softlock").path, Some(vec!["Leave".into()]));
}

#[test]
fn a_story_without_an_end_is_endless_by_design() {
    let report = check("- (top)\n+ [Again] -> top\n");
    assert_eq!(
        only(&report, "softlock").severity,
        crate::report::Level::Note
    );
}

#[test]
fn a_hub_is_decided_without_playing_its_states() {
    let all: Vec<String> = (0..30).map(|topic| format!("t{topic}")).collect();
    let ending = format!(
        "* (late) {{t7}} [Late] -> hub\n+ [Leave]\n{{{}:\nAll of them.\n}}\n{{late && not t7:\nSkipped.\n}}\n-> END\n",
        all.join(" && ")
    );
    let report = check(&hub(30, &ending));
    assert_eq!(dead_and_undecided(&report), (&[39][..], &[][..]));
    assert_eq!(report.explore.unwrap().verdict, Verdict::Proven);
}

#[test]
fn guards_keep_a_counter_in_range() {
    let source = "VAR gold = 0\n- (top)\n{gold < 0:\nDebt.\n}\n{gold > 300:\nRich.\n-> END\n}\n+ [Work]\n~ gold += RANDOM(1, 9)\n+ {gold >= 4} [Eat]\n~ gold -= 4\n- -> top\n";
    assert_eq!(dead_and_undecided(&check(source)), (&[4][..], &[][..]));
}

#[test]
fn what_lies_beyond_a_limit_is_undecided_and_never_dead() {
    let wide = check(
        "~ temp n = RANDOM(1, 900000000)\n{((n % 9973) * 7) % 9967 == 8641 && n % 9949 == 17:\nWin.\n}\n-> END\n",
    );
    assert_eq!(dead_and_undecided(&wide), (&[][..], &[3][..]));
    let shallow = check_with(
        "* [A]\n- B\n* [C]\n- D\n-> END\n",
        Flags {
            max_depth: Some(1),
            ..Flags::default()
        },
    );
    assert_eq!(dead_and_undecided(&shallow), (&[][..], &[4][..]));
    assert!(shallow.explore.unwrap().truncated);
}

#[test]
fn dead_lines_name_their_cause() {
    let cause = |source: &str| only(&check(source), "dead-content").message.clone();
    assert!(cause("A\nB\n-> END\nC\n").contains("after the story has stopped at line 3"));
    assert!(cause("A\nB\n-> END\n=== lost ===\nC\n-> END\n").contains("nothing diverts here"));
    assert!(
        cause("A\n-> t ->\nB\n-> END\n=== t ===\nC\n-> END\n")
            .contains("tunnel at line 2 never returns")
    );
    assert!(cause("VAR x = 1\nA\n~ x = 2\n{x == 1:\nB\n}\n-> END\n").contains("`x` is always 2"));
}

#[test]
fn lines_behind_one_variable_are_one_finding() {
    let source = "VAR code = 0\nVAR key = false\nA\nB\nC\n{code == 7:\nOpen.\n~ key = true\n}\n{code == 8:\nAjar.\n}\n{key:\nIn.\n}\n-> END\n";
    let report = check(source);
    let finding = only(&report, "dead-content");
    assert!(
        finding
            .message
            .contains("add `code = \"any\"` under [game.variables]"),
        "{}",
        finding.message
    );
    assert_eq!(finding.lines["story.ink"], [7, 11, 14]);
}

#[test]
fn entries_are_guessed_when_the_top_leads_nowhere() {
    let source = "VAR met = false\n=== hello ===\nHi.\n~ met = true\n-> DONE\n=== again ===\n{met:\nBack. {1 / 0}\n}\n-> DONE\n";
    let report = check(source);
    assert_eq!(
        summary(&report),
        [("assumed-fault", 8, Some(0)), ("no-start", 1, None)]
    );
    let given = check_with(
        source,
        Flags {
            entries: vec!["*".into()],
            ..Flags::default()
        },
    );
    assert_eq!(summary(&given), [("runtime-error", 8, Some(0))]);
}

#[test]
fn a_path_says_when_the_top_runs_before_a_jump() {
    let source = "VAR ready = false\n~ ready = true\n=== shop ===\n{ready: {1 / 0}}\n-> DONE\n";
    let report = check_with(
        source,
        Flags {
            entries: vec!["shop".into()],
            ..Flags::default()
        },
    );
    assert_eq!(
        only(&report, "runtime-error").inputs,
        Some(vec![json!({ "enter": "" }), json!({ "enter": "shop" })])
    );
}

#[test]
fn a_fault_is_assumed_only_if_it_needs_a_made_up_result() {
    let needs = check("EXTERNAL luck()\n{luck() == 3: {1 / 0}}\n-> END\n");
    assert_eq!(summary(&needs), [("assumed-fault", 2, Some(0))]);
    let regardless = check("EXTERNAL luck()\n{luck() == 3: Lucky.}\n{1 / 0}\n-> END\n");
    assert_eq!(summary(&regardless), [("runtime-error", 3, Some(0))]);
}

#[test]
fn an_empty_list_passed_by_value_changes_origin_with_its_copy() {
    let source = "LIST flags = (red)\nLIST ports = east\n-> show(flags) ->\n-> END\n=== show(list) ===\n-> again(ports)\n= again(list)\n{LIST_ALL(ports) ? red:\nMixed up.\n}\n->->\n";
    assert_eq!(dead_and_undecided(&check(source)), (&[][..], &[][..]));
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let source = include_str!("../../../examples/night-market.ink");
    let [one, four] = [1, 4].map(|jobs| {
        check_with(
            source,
            Flags {
                jobs: Some(jobs),
                max_states: Some(30_000),
                ..Flags::default()
            },
        )
    });
    assert_eq!(json!(one), json!(four));
}

#[test]
fn dead_content_of_one_kind_is_one_finding() {
    let helper = |name| format!("== function {name}(size)\n{{size > 9:\nHuge.\n}}\nFine.\n");
    let helpers: String = ["a", "b", "c", "d", "e", "f"].map(helper).concat();
    let report = check(&format!("{{a(1)}}{{b(2)}}{{c(3)}}\n-> END\n{helpers}"));
    let messages: Vec<_> = report.findings.iter().map(|found| &found.message).collect();
    assert_eq!(
        messages,
        [
            "3 lines can never be seen: the condition at line 4 never holds: by then, `size` is always 1. The same goes for 2 like it",
            "6 lines can never be seen: nothing calls the functions `d`, `e` and `f`"
        ]
    );
}

#[test]
fn a_path_through_many_entries_keeps_only_those_that_it_needs() {
    let bark = |number| format!("== bark{number}\n* [One]\n* [Two]\n- -> DONE\n");
    let report = check(&(0..60).map(bark).collect::<String>());
    let faults = report
        .findings
        .iter()
        .filter(|found| found.rule == "assumed-fault");
    assert_eq!(
        faults
            .map(|found| found.inputs.as_ref().unwrap().len())
            .collect::<Vec<_>>(),
        [5; 60]
    );
}

#[test]
fn each_loop_is_one_finding_however_many_searches_meet_it() {
    let choices: String = (0..40).map(|n| format!("* [Go] -> room{n}\n")).collect();
    let rooms: String = (0..40)
        .map(|n| format!("== room{n}\nRound.\n-> room{n}\n"))
        .collect();
    let report = check(&(choices + &rooms));
    let expected: Vec<_> = (0..40)
        .map(|n| ("infinite-loop", 43 + 3 * n, Some(1)))
        .collect();
    assert_eq!(summary(&report), expected);
}

#[test]
fn a_condition_that_waits_for_two_variables_names_the_first() {
    let report = check("VAR key = 0\nVAR lamp = 0\nA door.\n{key && lamp:\nOpen.\n}\n");
    let message = &only(&report, "dead-content").message;
    assert!(
        message.contains("`key` is only ever 0. If the game sets it"),
        "{message}"
    );
}

#[test]
fn alternatives_in_a_label_are_not_reached_unless_the_choice_is_offered() {
    let report = check(
        "VAR x = 1\n* {x > 5} [Go {x: now}]\n* {x > 6} Run {&fast|slow}\n* {x > 7} Hop {x: high}[!] on\n* ->\n- -> next\n\
         == next\n* Stay {x: here}\n- -> END\n",
    );
    assert_eq!(dead_and_undecided(&report), (&[2, 3, 4][..], &[][..]));
}
