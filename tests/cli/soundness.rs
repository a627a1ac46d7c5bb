//! Stories on which a careless reduction or proof would call a line dead, or miss a fault.

use serde_json::Value;

use crate::Project;

fn check(story: &str, config: &str) -> Value {
    let ran = Project::new(&[("s.ink", story), ("inkcheck.toml", config)]).run("s.ink --json");
    ran.reports().pop().expect(&ran.err)
}

/// Of the line that holds `HERE`.
fn status(story: &str) -> &'static str {
    let line = story
        .lines()
        .position(|line| line.contains("HERE"))
        .unwrap()
        + 1;
    let report = check(story, "");
    let has = |status: &&str| {
        let lines = report["explore"]["lines"]["s.ink"][*status]
            .as_array()
            .unwrap();
        lines.contains(&line.into())
    };
    ["reached", "dead", "undecided"]
        .into_iter()
        .find(has)
        .unwrap()
}

/// As `rule line`.
fn faults(story: &str, config: &str) -> Vec<String> {
    let report = check(story, config);
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|found| found["inputs"].is_array())
        .map(|found| format!("{} {}", found["rule"].as_str().unwrap(), found["line"]))
        .collect()
}

#[test]
fn a_counter_that_wraps_is_not_capped() {
    for step in ["debt - 900000000", "debt * 40000"] {
        let story = format!(
            "VAR debt = -1\n- (top)\n+ [Borrow]\n  ~ debt = {step}\n  {{debt > 0: HERE}}\n  -> top\n+ [Stop] -> END"
        );
        assert_eq!(status(&story), "reached", "{step}");
    }
}

#[test]
fn a_float_keeps_its_fraction() {
    for (first, second) in [("4.0", "4.25"), ("4.25", "4.0")] {
        let story = format!(
            "VAR miles = 0.0\n* [Ride]\n  ~ miles = {first}\n* [Walk]\n  ~ miles = {second}\n- Dusk.\n* [Rest]\n- {{miles % 2 != 0: HERE}}\n-> END"
        );
        assert_eq!(status(&story), "reached");
    }
}

#[test]
fn an_empty_list_has_the_origins_of_every_holder() {
    let lists = "LIST birds = (wren), owl\nLIST fish = (cod), eel\n";
    let by_literal = "~ drop(birds)\n~ drop(fish)\n{LIST_ALL(birds) ? eel: HERE}\n-> END\n== function drop(ref all)\n~ all = ()";
    let by_alias = "~ temp none = fish - cod\n~ birds = none\n{LIST_ALL(none) ? owl: HERE}\n-> END";
    for story in [by_literal, by_alias] {
        assert_eq!(status(&format!("{lists}{story}")), "reached", "{story}");
    }
}

#[test]
fn only_a_new_seed_lets_a_shuffle_repeat() {
    let story = |between| {
        format!(
            "~ temp a = face()\n{between}\n{{a == face(): HERE}}\n-> END\n== function face\n~ return \"{{~up|down}}\""
        )
    };
    assert_eq!(status(&story("~ SEED_RANDOM(9)")), "reached");
    assert_eq!(status(&story("")), "dead");
}

#[test]
fn a_choice_that_the_end_drops_is_dead() {
    let story = |last| format!("<- aside\nCurtain.\n-> {last}\n== aside\n+ [HERE] -> END");
    assert_eq!(status(&story("END")), "dead");
    assert_eq!(status(&story("DONE")), "reached");
}

#[test]
fn a_choice_of_a_turn_that_never_finishes_is_not_dead() {
    let story = |again| {
        format!("-> top\n== top\n<- aside\n- (wait) Tick.\n-> {again}\n== aside\n+ [HERE] -> END")
    };
    assert_eq!(status(&story("top")), "reached");
    assert_eq!(status(&story("wait")), "reached");
}

/// The fault needs one answer, and comes two choices later.
fn late_fault(head: &str, change: &str, logic: &str) -> Vec<String> {
    let story = format!(
        "{head}\n* [Keep]\n* [Change]\n  ~ {change}\n- Later.\n* [On]\n- ~ {logic}\n-> END"
    );
    faults(&story, "")
}

#[test]
fn faults_that_depend_on_a_value_are_found() {
    let line = |head: &str| head.lines().count() + 6;
    for (head, change, logic) in [
        ("VAR seed = 1", "seed = \"one\"", "SEED_RANDOM(seed)"),
        ("VAR seed = 1", "seed = 1.5", "SEED_RANDOM(seed)"),
        (
            "VAR low = -2147483647",
            "low -= 1",
            "temp x = low / RANDOM(-50, -1)",
        ),
        (
            "VAR low = -2147483647",
            "low -= 1",
            "temp x = low % RANDOM(-50, -1)",
        ),
        (
            "LIST size = tiny = 1, small = 1, big = 2\nVAR has = (tiny)",
            "has += small",
            "has++",
        ),
    ] {
        assert_eq!(
            late_fault(head, change, logic),
            [format!("runtime-error {}", line(head))],
            "{logic}"
        );
    }
}

#[test]
fn an_external_hides_no_fault_of_the_other_operand() {
    let found = late_fault(
        "EXTERNAL luck()\nVAR odds = 2",
        "odds = \"even\"",
        "temp x = luck() / odds",
    );
    assert!(found.iter().any(|fault| fault.ends_with(" 8")), "{found:?}");
}

#[test]
fn done_excuses_running_out_for_one_line_only() {
    let story = |lines| format!("<- wait\n-> DONE\n== wait\n* ->\n{lines}== function drip\nDrip.");
    assert_eq!(
        faults(&story("~ drip()\n~ drip()\n~ drip()\n"), "").len(),
        1
    );
    assert_eq!(faults(&story("~ drip()\n"), "").len(), 0);
}

#[test]
fn the_game_sets_nothing_where_the_runtime_has_looked_ahead() {
    let story = |more| {
        format!(
            "VAR oars = 2\n~ oars = 2\nThe boat is ready.\n{more}~ temp pull = 8 / oars\n* [Row] -> END"
        )
    };
    let config = "[game.variables]\noars = [0, 2]";
    assert_eq!(faults(&story(""), config), [""; 0]);
    assert_eq!(
        faults(&story("The tide turns.\n"), config),
        ["runtime-error 5"]
    );
    let story = "VAR oars = 2\n~ oars = 2\nThe boat is ready.\nEach pulls {8 / oars}.\n-> END";
    assert_eq!(faults(story, config), ["runtime-error 4"]);
}

#[test]
fn assertions_see_the_choices_on_offer() {
    let story = "* [Tea] -> END\n* [Milk] -> END\n* {false} [Gin] -> END";
    let of = |most| {
        faults(
            story,
            &format!("assertions = ['at choices: CHOICE_COUNT() <= {most}']"),
        )
    };
    assert_eq!((of(1).len(), of(2).len()), (1, 0));
}

#[test]
fn an_assertion_sees_a_change_through_a_ref() {
    let story = "VAR fuel = 1\n{burn(fuel)}\n-> END\n== function burn(ref tank)\n~ tank -= 2\n~ return fuel";
    let report = check(
        story,
        "assertions = ['possible at endings: burn(fuel) == -3']",
    );
    assert_eq!(report["explore"]["assertions"][0]["status"], "proven");
}

#[test]
fn a_loop_of_the_story_is_not_an_assertions_fault() {
    let story = "VAR steps = 0\n- (top)\n~ steps++\n-> top";
    let found = faults(story, "assertions = ['steps > -1']");
    assert!(found[0].starts_with("infinite-loop"), "{found:?}");
}

#[test]
fn a_shared_empty_list_changes_on_each_of_the_paths_that_meet() {
    let story = "LIST cups = (tin)\nLIST keys = (brass), iron\nVAR spare = ()\n\
        * [A]\n~ drop(cups)\n* [B]\n~ spare = keys + iron\n~ drop(keys)\n-\n\
        * [C]\n~ spare = keys\n~ drop(cups)\n{LIST_INVERT(keys) ? tin: HERE}\n-> END\n\
        == function drop(ref things)\n~ things = ()";
    assert_eq!(status(story), "reached");
}

#[test]
fn a_second_done_excuses_running_out_again() {
    let story = "<- quiet\n* ->\n<- idle\n== idle\n* ->\nLast.\n== quiet\n{true: -> DONE}";
    assert!(faults(story, "").is_empty());
}

#[test]
fn the_game_is_too_late_to_mend_a_division_that_lookahead_meets() {
    let story = "VAR n = 1\n~ n = 0\nFirst.\n~ n = 6 / n\nSecond.";
    let report = check(story, "[game.variables]\nn = [1]");
    assert!(
        report["explore"]["endingsFound"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn the_bound_of_a_list_range_is_not_tried_as_a_list() {
    let story = "VAR top = 1\nLIST keys = (brass), iron\n{top < 3: Low.}\n{LIST_RANGE(keys, 1, top) ? iron: Iron.}";
    assert!(faults(story, "[game.variables]\ntop = 'any'").is_empty());
}

#[test]
fn a_product_that_leaps_past_the_integers_is_not_taken_for_counting() {
    let story = "title: Grow\n---\n<<declare $size = 1000000>>\n\
        -> More <<if $size % 2 == 0>>\n    <<set $size *= 1000000000000>>\n===";
    let ran = Project::new(&[("s.yarn", story)]).run("s.yarn --entry Grow --json --max-states 1");
    let explore = &ran.reports()[0]["explore"];
    let errors = explore["runtimeErrors"].to_string();
    assert!(errors.contains("fits in a 32-bit integer"), "{explore}");
}

#[test]
fn the_game_keeps_a_list_a_list_and_its_values_hold_in_every_task() {
    let story = "LIST bag = fig, plum, pear\n- (top)\n{bag and LIST_COUNT(bag) > 2: Full.}\n\
        ~ bag += LIST_RANDOM(LIST_ALL(bag))\nA fruit.\n{bag ? fig: Fig.}\n+ [On] -> top\n+ [Off] -> END";
    assert!(faults(story, "[game.variables]\nbag = 'any'").is_empty());
}
