//! What the config can say of a game.

use serde_json::{Value, json};

use crate::Project;

fn dead_lines(story: &str, config: &str) -> Value {
    let project = Project::new(&[("story.ink", story), ("inkcheck.toml", config)]);
    let report = project.json("story.ink --json");
    assert_eq!(report["explore"]["verdict"], "proven");
    report["explore"]["lines"]["story.ink"]["dead"].clone()
}

const BELL: &str = "VAR rung = 0\n-> DONE\n=== bell ===\n~ rung++\n{bell > 1: Again.}\n{rung > 1: Twice.}\n-> DONE\n";

#[test]
fn once_and_fresh_limit_what_a_jump_remembers() {
    let jump = |more: &str| {
        dead_lines(
            BELL,
            &format!("{more}[[game.jumps]]\nto = 'bell'\nfresh = true"),
        )
    };
    assert_eq!(dead_lines(BELL, "entries = ['bell']"), json!([]));
    assert_eq!(
        dead_lines(BELL, "[[game.jumps]]\nto = 'bell'\nonce = true"),
        json!([5, 6])
    );
    assert_eq!(jump(""), json!([5, 6]));
    let capped = BELL.replace("rung++", "rung = MIN(rung + 1, 2)");
    let carried = "[game]\ncarries = ['r*']\n[[game.jumps]]\nto = 'bell'\nfresh = true";
    assert_eq!(dead_lines(&capped, carried), json!([5]));
}

const ALARM: &str = "VAR step = 0\n-> hall\n=== hall ===\n~ step = 1\nA click. # trip\nQuiet.\n~ step = 2\n\
    + [Leave]\n- ~ step = 3\n-> yard\n=== yard ===\nAir.\n-> END\n=== alarm ===\n\
    {step == 1: One.}\n{step == 2: Two.}\n{step == 3: Three.}\n{step == 1: {6 / (step - 1)}}\n-> END\n";

#[test]
fn the_game_breaks_in_only_where_it_is_said_to() {
    let jump = |when: &str| dead_lines(ALARM, &format!("[[game.jumps]]\nto = 'alarm'\n{when}"));
    assert_eq!(jump("on-tag = 'trip'"), json!([16, 17]));
    assert_eq!(jump("from = 'hall'"), json!([17]));
    assert_eq!(jump("from = 'yard'"), json!([15, 16]));
}

#[test]
fn a_jump_in_the_middle_of_a_turn_replays() {
    let config = "[[game.jumps]]\nto = 'alarm'\non-tag = 'trip'";
    let project = Project::new(&[("story.ink", ALARM), ("inkcheck.toml", config)]);
    let inputs = &project.json("story.ink --json")["explore"]["runtimeErrors"][0]["inputs"];
    assert_eq!(
        *inputs,
        json!([{"enter": ""}, {"enter": "alarm", "after": 1}])
    );
    let played = project.json(&format!("play story.ink --json --inputs {inputs}"));
    assert_eq!(played["steps"][0]["text"], "A click.\n");
    assert_eq!(played["fault"]["line"], 18);
}

#[test]
fn arguments_settings_and_calls_have_only_the_given_values() {
    let story = "VAR wet = false\nVAR coins = 0\nThe top.\n-> DONE\n=== stall(size) ===\n{size == 2: Large.}\n\
        {size == 3: Huge.}\n{not wet: Dry.}\n{coins == 5: Paid.}\n{coins == 6: Tipped.}\n-> DONE\n\
        === function pay(sum) ===\n~ coins = sum\n";
    let config = "[game]\ntop = false\n[game.functions]\npay = [[5]]\n\
        [[game.jumps]]\nto = 'stall'\nwith = [[1, 2]]\nset = [{ wet = true }]";
    assert_eq!(dead_lines(story, config), json!([3, 7, 8, 10]));
}

#[test]
fn a_line_that_another_flow_can_open_is_not_dead() {
    let story = "VAR told = false\nCONST OFF = false\nVAR never = false\n~ told = false\nWait.\n+ [On]\n\
        - {told: News.}\n{never: No.}\n-> END\n=== radio ===\n~ told = true\n-> DONE\n";
    let project = Project::new(&[
        ("story.ink", story),
        ("inkcheck.toml", "entries = ['radio']\n[game]\nflows = true"),
    ]);
    let lines = &project.json("story.ink --json")["explore"]["lines"]["story.ink"];
    assert_eq!(
        (&lines["undecided"], &lines["dead"]),
        (&json!([7]), &json!([8]))
    );
    let inputs = r#"[{"enter":""},{"flow":"air"},{"enter":"radio"},{"flow":""},0]"#;
    assert!(
        project
            .run(&format!("play story.ink --inputs {inputs}"))
            .out
            .contains("News.")
    );
}

#[test]
fn a_mistake_in_the_games_side_names_its_cause() {
    for (config, said) in [
        (
            "[[game.jumps]]\nto = 'bell'\nwith = [[1]]",
            "`bell` takes 0 argument(s)",
        ),
        (
            "[[game.jumps]]\nto = 'bell'\nfrom = 'bel'",
            "did you mean `bell`?",
        ),
        (
            "[[game.jumps]]\nto = 'bell'\non-tag = 'ring'",
            "no line has the tag `ring`",
        ),
        (
            "[[game.jumps]]\nto = 'bell'\nstory = 'npcs/*'",
            "matches no story",
        ),
        ("[game]\ncarries = ['rang']", "did you mean `rung`?"),
        ("[game.functions]\nbell = []", "has no function `bell`"),
        ("[game]\nfolder = 'code'", "there is no folder"),
    ] {
        let ran = Project::new(&[("story.ink", BELL), ("inkcheck.toml", config)]).run("story.ink");
        assert!(ran.code == 2 && ran.err.contains(said), "{}", ran.err);
    }
}

#[test]
fn drafts_can_be_excluded() {
    let project = Project::new(&[
        ("main.ink", "Hello.\n"),
        ("drafts/next.ink", "INCLUDE ../main.ink\n-> nowhere\n"),
        ("inkcheck.toml", "exclude = ['drafts/']"),
    ]);
    assert_eq!(project.json(". --json")["story"], "main.ink");
}

#[test]
fn why_finds_a_line_by_its_text() {
    let project = Project::new(&[("story.ink", "It’s dark.\n{false: A dark lamp.}\n")]);
    assert_eq!(
        project.json("why story.ink it's --json")["status"],
        "reached"
    );
    assert_eq!(project.json("why story.ink lamp --json")["status"], "dead");
    assert!(
        project
            .run("why story.ink dark")
            .err
            .contains("2 lines have the text")
    );
}

#[test]
fn a_softlock_is_shown_without_the_jumps_that_it_does_not_need() {
    let chats: String = (0..30)
        .map(|n| {
            format!(
                "=== chat{n} ===\n{{chat{n} mod 2 == chat{} mod 3: Hm.}}\n+ [Bye] -> DONE\n",
                (n + 1) % 30
            )
        })
        .collect();
    let story = format!("-> DONE\n{chats}=== well ===\n+ [Climb] -> well\n");
    let config = "entries = ['chat*', 'well']\n[game]\nflows = true";
    let report = Project::new(&[("story.ink", &story), ("inkcheck.toml", config)])
        .json("story.ink --json --max-states 300000");
    let mut findings = report["findings"].as_array().unwrap().iter();
    let softlock = findings.find(|it| it["rule"] == "softlock").unwrap();
    assert_eq!(softlock["inputs"], json!([{"enter": "well"}]));
}
