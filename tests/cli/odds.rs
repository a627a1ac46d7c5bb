use serde_json::Value;

use crate::Project;

const FORK: &str = "\
VAR oil = 1
Begin.
* [Left]
    {RANDOM(1, 10) == 1:
        Lucky.
    }
    Left end.
    -> END
* [Right]
    ~ oil = RANDOM(0, 1)
    Right end {1 / oil}.
    -> END
== attic
Dust.
-> END
";

fn odds(files: &[(&str, &str)], flags: &str) -> Value {
    let command = format!("{} --json --odds {flags}", files[0].0);
    Project::new(files).json(&command)["explore"]["odds"].take()
}

#[track_caller]
fn assert_near(share: &Value, expected: f64) {
    let share = share.as_f64().unwrap();
    assert!((share - expected).abs() < 0.015, "{share}, not {expected}");
}

#[test]
fn shares_follow_from_the_choices_and_draws() {
    let odds = odds(&[("s.ink", FORK)], "20000");
    assert_eq!(
        (&odds["playthroughs"], &odds["unfinished"]),
        (&20000.into(), &0.into())
    );
    let lines = &odds["lines"]["s.ink"];
    assert_eq!((&lines["2"], &lines["14"]), (&1.0.into(), &0.0.into()));
    assert_near(&lines["5"], 0.05);
    for (entry, line, share) in [
        (&odds["endings"][0], 7, 0.5),
        (&odds["endings"][1], 11, 0.25),
        (&odds["faults"][0], 11, 0.25),
    ] {
        assert_eq!(entry["line"], line);
        assert_near(&entry["share"], share);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_figures() {
    let with = |jobs| odds(&[("s.ink", FORK)], &format!("3001 --jobs {jobs}"));
    assert_eq!(with(1)["playthroughs"], 3001);
    assert_eq!(with(1), with(5));
}

#[test]
fn a_loop_is_a_fault_and_endless_play_is_given_up() {
    let story =
        "* [Spin] -> spin\n* [Stay] -> hub\n== spin\nRound.\n-> spin\n== hub\n+ [Wait] -> hub\n";
    let odds = odds(&[("s.ink", story)], "200");
    let looped = odds["faults"][0]["share"].as_f64().unwrap();
    assert_eq!(odds["faults"][0]["line"], 5);
    assert!((0.3..0.7).contains(&looped));
    assert_eq!(odds["unfinished"], (200.0 * (1.0 - looped)).round() as u64);
}

#[test]
fn the_game_jumps_and_answers_as_its_config_says() {
    let story = "title: Shop\n---\n<<if is_rich()>>\nRich.\n<<endif>>\nBye.\n===\n";
    let config = "entries = ['Shop']\n[game.externals]\nis_rich = [true, false]\n";
    let odds = odds(&[("s.yarn", story), ("inkcheck.toml", config)], "20000");
    assert_eq!(odds["lines"]["s.yarn"]["6"], 1.0);
    // After each visit the game comes back half the time: p = 1/2 + p/4.
    assert_near(&odds["lines"]["s.yarn"]["4"], 2.0 / 3.0);
}

#[test]
fn the_terminal_and_the_spreadsheet_show_them_only_when_asked() {
    let project = Project::new(&[("s.ink", &FORK.replace("1, 10", "1, 200"))]);
    let out = project.run("s.ink --odds 4000").out;
    for said in [
        "%  crash: division",
        "%  ending: Left end.",
        "1 line(s): Lucky.",
        "aren't random",
    ] {
        assert!(out.contains(said), "{said} in {out}");
    }
    let sheet = project.run("s.ink --odds 10 --format csv").out;
    assert!(sheet.contains("words,share\r\n") && sheet.contains("Begin.,,1,1\r\n"));
    assert!(project.run("s.ink --format csv").out.contains("words\r\n"));
    assert!(
        project.json("s.ink --json")["explore"]
            .get("odds")
            .is_none()
    );
}

#[test]
fn a_report_with_odds_serves_as_a_baseline() {
    let project = Project::new(&[("s.ink", FORK)]);
    project.write("base.json", &project.run("s.ink --odds 10 --json").out);
    assert_eq!(project.run("s.ink --baseline base.json").code, 0);
}

#[test]
fn a_story_in_place_of_the_number_is_explained() {
    let ran = Project::new(&[("s.ink", FORK)]).run("--odds s.ink");
    assert!(ran.code == 2 && ran.err.contains("put the story before --odds"));
}
