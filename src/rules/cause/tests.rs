//! Each cause names what the writer has to look at.

use crate::api::check_text;
use crate::project::settings::{Flags, Rule, Settings};

fn cause_of(story: &str, line: u32) -> String {
    let checked = check_text(story, &Settings::from_flags(&Flags::default()));
    let mut dead = checked
        .findings
        .iter()
        .filter(|it| it.rule == Rule::DeadContent);
    let found = dead.find(|it| it.lines.iter().any(|it| it.line == line));
    let message = &found
        .unwrap_or_else(|| panic!("{:?}", checked.findings))
        .message;
    message.split_once("seen: ").unwrap().1.to_owned()
}

#[test]
fn a_value_that_comes_too_late_has_both_places() {
    let story = "VAR key = false\nDoor.\n{key:\nOpen.\n}\n~ key = true\n-> END\n";
    assert_eq!(
        cause_of(story, 4),
        "the condition at line 3 never holds: by then, `key` is always false. \
         `key` is only set at line 6, which comes after this"
    );
}

#[test]
fn a_value_that_is_lost_on_the_way_has_both_places() {
    let story = "VAR lit = true\nWind.\n~ lit = false\n{lit:\nLight.\n}\n-> END\n";
    assert!(cause_of(story, 5).ends_with("`lit` is changed before this, at line 3"));
}

#[test]
fn a_value_from_another_branch_or_a_tunnel_is_not_said_to_come_after() {
    let branch = "VAR key = false\n* A\n~ key = true\n-> END\n* B\n{key:\nOpen.\n}\n-> END\n";
    assert!(cause_of(branch, 7).ends_with("line 3, which never comes before this"));
    let tunnel = "VAR key = false\n-> find ->\n~ key = false\n{key:\nOpen.\n}\n-> END\n\
                  == find\n~ key = true\n->->\n";
    assert!(cause_of(tunnel, 5).ends_with("no path brings the value from there to here"));
}

#[test]
fn an_assignment_that_cannot_run_is_named_in_place_of_the_game() {
    let story = "VAR key = false\n* A\n- -> door\n* B\n~ key = true\n-> door\n\
                 == door\n{key:\nOpen.\n}\n-> END\n";
    let cause = cause_of(story, 9);
    assert!(
        cause.contains("`key` is only set at line 5, which no player gets to"),
        "{cause}"
    );
    assert!(cause.contains("after the divert at line 3") && !cause.contains("game"));
    assert!(cause_of(story, 4).ends_with("give it more dashes"));
}

#[test]
fn only_the_variable_that_stands_in_the_way_is_blamed() {
    let story = "VAR sun = false\nVAR key = false\n* A\n~ sun = true\n* B\n\
                 - {sun and key:\nOpen.\n}\n~ key = true\n-> END\n";
    let cause = cause_of(story, 7);
    assert!(
        cause.contains("`key` is always false") && !cause.contains("sun"),
        "{cause}"
    );
}

#[test]
fn choices_are_called_by_their_labels() {
    let story =
        "-> fireside\n== fireside\n* (sit) A\n* (stand) B\n- {sit and stand:\nBoth.\n}\n-> END\n";
    let cause = cause_of(story, 6);
    assert!(
        cause.contains("`sit` visited and `stand` visited together"),
        "{cause}"
    );
}

#[test]
fn a_case_has_the_value_of_its_subject() {
    let story = "~ temp n = 0\n{n:\n- 0: None.\n- 1: One.\n}\n-> END\n";
    assert!(cause_of(story, 4).ends_with("by then, `n` is always 0"));
}

#[test]
fn a_variable_that_changes_is_told_what_it_falls_short_of() {
    let story = "VAR gold = 1\n* A\n~ gold = 2\n* B\n- {gold > 5:\nRich.\n}\n-> END\n";
    assert!(cause_of(story, 6).ends_with("1 or 2, where it would have to be more than 5"));
    let list =
        "LIST bag = (map), rope, lamp\n* A\n~ bag += rope\n* B\n- {bag ? lamp:\nLit.\n}\n-> END\n";
    assert!(cause_of(list, 6).ends_with("`bag` never holds `lamp`"));
}

#[test]
fn of_several_knots_the_one_without_a_way_in_is_named() {
    let story = "A\nB\nC\n-> END\n== attic\nD\n-> roof\n== roof\nE\n-> END\n";
    assert_eq!(
        cause_of(story, 9),
        "the only way in is `attic`, and nothing diverts to that"
    );
}
