use serde_json::Value;

use crate::Project;

const FORK: &str = "-> dock\n== dock\nThe ferry waits.\n+ [Board] -> sea\n+ [Stay] -> land\n";

fn check(name: &str, story: &str) -> Value {
    let ran = Project::new(&[(name, story)]).run(&format!("{name} --json"));
    ran.reports().remove(0)
}

/// Two branches that each go on with `tail`.
fn forked(tail: &str, rest: &str) -> Value {
    let story = format!("{FORK}== sea\nYou sail.\n{tail}\n== land\nYou stay.\n{tail}\n{rest}");
    check("s.ink", &story)
}

fn endings(report: &Value) -> Vec<&str> {
    let found = report["explore"]["endingsFound"].as_array().unwrap().iter();
    let mut texts: Vec<_> = found
        .map(|one| one["finalText"].as_str().unwrap())
        .collect();
    texts.sort_unstable();
    texts
}

#[test]
fn a_shared_line_of_tags_does_not_merge_endings() {
    for tags in [
        "# FADE",
        "# FADE\n# MUSIC: {1 + 1}",
        "# {true:a|b}",
        "{true: # FADE}",
    ] {
        let report = forked("-> out", &format!("== out\n{tags}\n-> END\n"));
        assert_eq!(endings(&report), ["You sail.", "You stay."], "{tags}");
        assert_eq!(report["explore"]["endingsFound"][0]["line"], 7);
    }
}

#[test]
fn tags_of_their_own_keep_endings_apart() {
    let story = "VAR won = false\n* [A]\n  ~ won = true\n* [B]\n- Curtain.\n\
        {won: -> good | -> bad}\n== good\n# GOOD\n-> END\n== bad\n# BAD\n-> END\n";
    assert_eq!(endings(&check("s.ink", story)).len(), 2);
}

#[test]
fn a_choice_that_only_turns_the_page_does_not_merge_endings() {
    let report = forked("+ [Close the book] -> out", "== out\n-> END\n");
    assert_eq!(endings(&report).len(), 2);
    let silent = check("s.ink", "Well?\n* [Yes]\n* [No]\n- -> END\n");
    assert_eq!(endings(&silent).len(), 1);
}

#[test]
fn an_offer_to_play_again_is_an_ending_and_no_softlock() {
    for (tail, rest) in [
        ("+ [Play again] -> dock", ""),
        ("+ Try again? -> dock", ""),
        ("-> over", "== over\n+ [Restart] -> dock\n"),
        ("+ [Rejouer] -> dock", "== unused\n-> END\n"),
    ] {
        let report = forked(tail, rest);
        assert_eq!(endings(&report), ["You sail.", "You stay."], "{tail}");
        assert!(
            !report["findings"].to_string().contains("softlock"),
            "{tail}"
        );
    }
    assert_eq!(endings(&forked("THE END\n+ [Wake] -> dock", "")).len(), 2);
}

#[test]
fn declining_to_play_again_is_no_further_ending() {
    let over = "== over\n+ [Play again] -> dock\n+ [Quit] Goodbye. -> END\n";
    let report = forked("-> over", over);
    assert_eq!(endings(&report), ["You sail.", "You stay."]);
    assert_eq!(report["explore"]["endingsFound"][0]["path"][1], "Quit");
}

#[test]
fn a_way_back_to_a_hub_is_no_ending() {
    for tail in [
        "+ [Back] -> dock",
        "This is not the end of the pier.\n+ [Look again] -> dock",
        "+ [Wait] -> sea\n+ [Restart] -> dock",
    ] {
        assert_eq!(endings(&forked(tail, "")), [""; 0], "{tail}");
    }
}

#[test]
fn yarn_stories_can_be_played_again_too() {
    let node = |title: &str| {
        format!("title: {title}\n---\nAt {title}.\n-> Play again\n    <<jump Start>>\n===\n")
    };
    let start = "title: Start\n---\n-> Board\n    <<jump Sea>>\n-> Stay\n    <<jump Land>>\n===\n";
    let report = check("s.yarn", &format!("{start}{}{}", node("Sea"), node("Land")));
    assert_eq!(endings(&report), ["At Land.", "At Sea."]);
}

#[test]
fn a_restart_by_the_web_player_is_no_ending_of_its_own() {
    let over = "== over\n+ [Play again]\n  Once more, then.\n  # RESTART\n  -> END\n";
    assert_eq!(
        endings(&forked("-> over", over)),
        ["You sail.", "You stay."]
    );
    let plain = "== over\n+ [Restart the engine] It coughs. -> END\n+ [Row] You row. -> END\n";
    assert_eq!(
        endings(&forked("-> over", plain)),
        ["It coughs.", "You row."]
    );
}

#[test]
fn an_assertion_at_endings_is_checked_before_playing_again() {
    let story = "VAR wet = false\n-> dock\n== dock\n~ wet = false\n\
        + [Swim]\n  ~ wet = true\n+ [Stay]\n- Night falls.\n+ [Play again] -> dock\n";
    let judged = |rule| {
        let config = format!("assertions = ['at endings: {rule}']\n");
        let project = Project::new(&[("inkcheck.toml", &config), ("s.ink", story)]);
        project.run("s.ink --json").reports()[0]["explore"]["assertions"][0].clone()
    };
    assert_eq!(judged("not wet")["path"], serde_json::json!(["Swim"]));
    assert_eq!(judged("wet or not wet")["status"], "proven");
}
