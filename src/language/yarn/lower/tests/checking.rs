//! What the search and the proofs make of a story.

use std::path::Path;

use super::node;
use crate::api::Loaded;
use crate::project::settings::{Compiler, Flags};
use crate::report::{Report, Verdict};

fn report_on(path: &Path) -> Report {
    let flags = Flags {
        compiler: Some(Compiler::Builtin),
        ..Flags::default()
    };
    let loaded = Loaded::open(path, &flags, &()).unwrap();
    loaded.search(&()).unwrap().judge().report
}

/// The lines that end in `// dead` and `// fault` must be just those, with nothing undecided.
#[track_caller]
fn decides(source: &str) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("story.yarn");
    std::fs::write(&path, source).unwrap();
    let report = report_on(&path);
    let explore = report
        .explore
        .as_ref()
        .unwrap_or_else(|| panic!("{report:#?}"));
    let marked = |mark| -> Vec<u32> {
        let lines = (1..).zip(source.lines());
        lines
            .filter(|(_, text)| text.ends_with(mark))
            .map(|(line, _)| line)
            .collect()
    };
    let lines = &explore.lines["story.yarn"];
    assert_eq!(
        (&lines.dead, &lines.undecided),
        (&marked("// dead"), &vec![]),
        "{source}"
    );
    let faults = explore
        .runtime_errors
        .iter()
        .filter_map(|error| error.at.line);
    assert_eq!(faults.collect::<Vec<_>>(), marked("// fault"), "{source}");
    assert!(
        explore.verdict == Verdict::Proven,
        "{source}{:?}",
        explore.undecided_faults
    );
    report
}

#[track_caller]
fn start(body: &str) -> Report {
    decides(&node("Start", body))
}

#[test]
fn any_eligible_member_can_be_picked_and_no_other() {
    start(
        "<<set $wind = dice(3)>>
=> Calm <<if $wind == 1>>
    Not calm <<if $wind != 1>> // dead
    <<stop>>
=> Breeze <<if $wind > 1>>
    <<stop>>
=> Gale <<if $wind > 3>> // dead
Nothing // dead",
    );
}

#[test]
fn a_group_may_have_hundreds_of_members() {
    let members: String = (0..300)
        .map(|number| format!("=> Wave {number} <<if {number} >= 0>>\n"))
        .collect();
    start(&(members + "=> Never <<if false>> // dead"));
}

#[test]
fn a_fraction_stays_below_one() {
    start(
        "<<set $luck = random()>>
Narrow <<if $luck > 0.31 and $luck < 0.32>>
Top <<if floor($luck * 3) == 2>>
Over <<if floor($luck * 3) == 3>> // dead",
    );
}

#[test]
fn the_game_returns_any_value_of_the_inferred_type() {
    start(
        "<<declare $is_wet = false>>
<<declare $depth = 0>>
<<set $is_wet = raining()>>
<<set $depth = sounding()>>
Both <<if $is_wet and not $is_wet>> // dead
Shallow <<if $depth > 1 and $depth < 1.5>>
Upside down <<if $depth > 5 and $depth < 3>> // dead
Named <<if captain() != \"\" and captain() != \"0\">>
Nameless <<if captain() == \"\">>",
    );
}

/// The range is too wide for a proof to list, so this goes through the rules for ranges.
#[test]
fn proofs_allow_the_extremes_of_each_function() {
    for (expression, least, greatest) in [
        ("round($x)", "-10", "10"),
        ("floor($x)", "-11", "10"),
        ("ceil($x)", "-10", "11"),
        ("inc($x)", "-10", "11"),
        ("dec($x)", "-11", "10"),
        ("int($x)", "-10", "10"),
        ("decimal($x)", "-0.75", "0.75"),
        ("$x % 4", "-3", "3"),
        ("round_places($x, 0)", "-10", "10"),
        ("string($x)", "\"-10.5\"", "\"10.5\""),
        ("random_range($x, 11)", "-10.5", "11.75"),
        ("dice($x + 10.5)", "1", "21"),
    ] {
        start(&format!(
            "<<set $x = random_range(-42, 42) / 4>>\n<<set $y = {expression}>>\n\
             Least <<if $y == {least}>>\nGreatest <<if $y == {greatest}>>"
        ));
    }
}

#[test]
fn a_function_that_refuses_one_drawn_value_is_found() {
    start("A {round_places(1, random_range(-1, 15))} // fault");
    start("A {10 % (random_range(-50, 50) / 100 + 1)} // fault");
    start("A {(1 / random_range(-50, 50)) % 2} // fault");
}

#[test]
fn a_counter_without_end_is_decided() {
    start(
        "<<declare $laps = 0>>
<<set $laps += 1>>
Odd <<if $laps % 2 == 1>>
Never <<if $laps % 2 == 2>> // dead
Third <<if visited_count(\"Start\") % 3 == 2>>
-> Again
    <<jump Start>>
-> Rest",
    );
}

#[test]
fn a_computed_jump_goes_where_its_value_can() {
    let body = "<<set $to = \"Pier\" + string(dice(2))>>\nOff\nWe\nGo\n<<jump {$to}>> // fault";
    decides(&(node("Start", body) + &node("Pier1", "Here") + &node("Pier3", "Not here // dead")));
}

#[test]
fn what_follows_unavailable_options_is_not_dead() {
    start("-> Pay <<if dice(2) == 1>>\n    <<stop>>\nSkipped");
}

#[test]
fn a_detour_that_always_jumps_never_returns() {
    decides(
        &(node("Start", "<<detour Quay>>\nBack // dead")
            + &node("Quay", "<<jump Sea>>")
            + &node("Sea", "Waves")),
    );
}

#[test]
fn a_dead_line_in_a_detour_is_blamed_on_its_condition() {
    let report = decides(
        &(node("Start", "<<detour Quay>>\nBack")
            + &node("Quay", "Gulls\nFog <<if $is_late>> // dead")),
    );
    let message = &report.findings.last().unwrap().message;
    assert!(
        message.contains("`$is_late` is only ever false"),
        "{message}"
    );
}

#[test]
fn a_guessed_entry_is_a_group_and_never_its_member() {
    decides(
        &(node("Gull\nwhen: false", "Never // dead\n<<jump Gull>>")
            + &node("Gull\nwhen: once", "Squawk\n<<jump Gull>>")),
    );
}

#[test]
fn the_example_shows_its_two_slips() {
    let report = report_on(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ferry"));
    let findings = serde_json::to_value(&report.findings).unwrap();
    let rules = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["rule"]);
    assert_eq!(rules.collect::<Vec<_>>(), ["assumed-fault", "dead-content"]);
    let message = &report.findings[1].message;
    assert!(
        message.contains("`$knows_captain` is only ever false"),
        "{message}"
    );
}

fn messages(report: &Report) -> Vec<&str> {
    report
        .findings
        .iter()
        .map(|found| &*found.message)
        .collect()
}

#[test]
fn a_computed_jump_hides_no_entry() {
    let source = node(
        "Start",
        "<<set $day = dice(2)>>\n<<jump {\"Day\" + string($day)}>>",
    ) + &node("Day1", "Monday")
        + &node("Day2", "Tuesday")
        + &node("Shop", "Bread\nCheese\nWine");
    let report = decides(&source);
    assert!(
        messages(&report)
            .concat()
            .contains("nothing else leads: `Shop`."),
        "{report:#?}"
    );
}

#[test]
fn a_fault_that_any_result_leads_to_is_no_guess() {
    start("<<if is_raining()>>\nWet\n<<endif>>\n<<jump Nowhere>> // fault");
    start("Hi {\"dear \" + name()}\n<<jump Nowhere>> // fault");
}

#[test]
fn messages_use_the_words_of_yarn() {
    let source = node(
        "Start",
        "<<once>>\nOne\n<<else>>\nTwo // dead\n<<endonce>>\n-> Pay <<if false>> // dead\n-> Go\n<<detour Cell>>\nBack // dead",
    ) + &node("Cell", "Bars\n<<stop>>")
        + &node("Attic", "Dust // dead");
    assert_eq!(
        messages(&decides(&source)),
        [
            "1 line can never be seen: no path comes to the `once` at line 3 a second time",
            "1 line can never be seen: the option at line 8 is never offered",
            "1 line can never be seen: the detour at line 10 never returns",
            "the node `Attic` (1 line) can never be seen: nothing jumps here",
        ]
    );
}

#[test]
fn a_dead_member_is_blamed_on_what_would_have_made_it_eligible() {
    let member = |condition: &str, body: &str| {
        format!("title: Start\nwhen: {condition}\n---\n{body}\n===\n")
    };
    let source = member("always", "One\nTwo\nThree")
        + &member("$is_open", "Come in // dead\n<<set $is_met = true>>")
        + &member("$is_met", "Again // dead");
    let report = decides(&source);
    let dead = report
        .findings
        .iter()
        .filter(|found| found.rule == "dead-content");
    let [only] = dead.collect::<Vec<_>>()[..] else {
        panic!("{report:#?}")
    };
    assert!(
        only.message.contains("`$is_open` is only ever false"),
        "{only:?}"
    );
}
