//! Stories with too many states to play, which only sets of states decide.

use crate::api::check_text;
use crate::project::settings::{Flags, Settings};
use crate::report::{Explore, Report, Verdict};

fn check(source: &str) -> Report {
    let flags = Flags {
        max_states: Some(300_000),
        ..Flags::default()
    };
    check_text(source, &Settings::from_flags(&flags)).report
}

fn proven(source: &str) -> Explore {
    let explore = check(source).explore.unwrap();
    assert_eq!(explore.verdict, Verdict::Proven, "{explore:#?}");
    assert!(!explore.exhaustive);
    explore
}

fn dead(explore: &Explore) -> &[u32] {
    &explore.lines["story.ink"].dead
}

fn hub(topics: usize, rest: &str) -> String {
    let choices = (0..topics).map(|topic| format!("* (t{topic}) [Topic {topic}] -> hub\n"));
    format!("-> hub\n=== hub ===\n{}{rest}", String::from_iter(choices))
}

#[test]
fn two_numbers_that_move_together_stay_related() {
    let explore = proven(
        "VAR sown = 0\nVAR reaped = 0\n- (field)\n{reaped > sown: Weeds.}\n{reaped == sown + 0 and sown > 3: Bare.}\n\
         + [Sow]\n  ~ sown += 2\n+ {reaped < sown} [Reap]\n  ~ reaped++\n+ [Rest] -> END\n- -> field\n",
    );
    assert_eq!(dead(&explore), [4]);
    assert!(explore.complete.endings && explore.complete.softlocks);
}

#[test]
fn one_of_two_opposite_guards_always_holds() {
    proven(
        "VAR tide = 0\nVAR wall = 9\n- (day)\n+ {tide > wall} [Build]\n  ~ wall += 5\n\
         + {tide <= wall} [Wait]\n  ~ tide += RANDOM(1, 400)\n- \n+ [Stay] -> day\n+ [Go] -> END\n",
    );
}

#[test]
fn a_recursion_on_a_shrinking_number_ends() {
    proven(
        "VAR bees = 1\n- (hive)\n{count(bees)}\n+ [Swarm]\n  ~ bees += RANDOM(1, 700)\n  -> hive\n+ [Go] -> END\n\
         === function count(n)\n{n >= 1000: {count(n / 1000)} thousand {count(n mod 1000)}|some}\n",
    );
}

#[test]
fn a_recursion_that_only_sometimes_shrinks_is_not_proven_to_end() {
    let source = "VAR bees = 1\n- (hive)\n{count(bees)}\n+ [Swarm]\n  ~ bees += 3\n  -> hive\n+ [Go] -> END\n\
         === function count(n)\n{n == 900000001: {count(n)}|some}\n";
    assert!(!check(source).explore.unwrap().complete.faults);
}

#[test]
fn a_shuffle_leads_out_of_a_loop_that_redraws() {
    proven(
        "VAR hat = \"red\"\nVAR days = 0\n- (day)\n~ hat = other(hat)\n~ days++\n{days == TURNS() + 7: Odd.}\n+ [Stay] -> day\n+ [Go] -> END\n\
         === function other(old)\n~ temp new = any()\n{new == old:\n~ return other(old)\n}\n~ return new\n\
         === function any\n{shuffle:\n- ~ return \"red\"\n- ~ return \"green\"\n- ~ return \"grey\"\n}\n",
    );
}

#[test]
fn each_level_of_a_short_recursion_has_its_own_result() {
    let explore = proven(
        "VAR days = 0\n- (day)\n~ days++\n{stack(4) != 4: Toppled.}\n{days == TURNS() + 7: Odd.}\n+ [Stay] -> day\n+ [Go] -> END\n\
         === function stack(n)\n{n == 0:\n~ return 0\n}\n~ return stack(n - 1) + 1\n",
    );
    assert_eq!(dead(&explore), [4, 5]);
}

#[test]
fn an_item_is_only_taken_from_a_list_that_has_one() {
    let explore = proven(
        "LIST post = card, bill, parcel\nVAR days = 0\n- (day)\n~ days++\n~ temp had = LIST_COUNT(post)\n~ temp got = take(post)\n\
         {got:\n{had == 0: From nowhere.}\n}\n{days == TURNS() + 7: Odd.}\n\
         + [Wait]\n  ~ post += (card, parcel)\n  -> day\n+ [Stay] -> day\n+ [Go] -> END\n\
         === function take(ref items)\n~ temp least = LIST_MIN(items)\n{least:\n~ items -= least\n~ return least\n}\n",
    );
    assert_eq!(dead(&explore), [8, 10]);
}

#[test]
fn a_long_chain_that_is_written_in_order_is_played_to_its_end() {
    let scenes = (0..150).map(|scene| {
        format!(
            "+ [Press on]\n  ~ nerve = nerve * 3 mod 1009\n+ [Waver]\n  ~ nerve = RANDOM(0, 99) * 1009\n\
             + [Rest]\n  ~ nerve = 0\n- Scene {scene}.\n"
        )
    });
    let scenes = String::from_iter(scenes);
    let source = format!("VAR nerve = 1\n{scenes}{{nerve mod 1009 > 0: Unbroken.}}\n-> END\n");
    let explore = check(&source).explore.unwrap();
    assert_eq!(dead(&explore), [0; 0]);
    assert!(explore.complete.lines);
}

#[test]
fn choices_that_must_each_be_repeated_are_played_to_their_end() {
    let lamps = 0..300;
    let names = lamps.clone().map(|n| format!("VAR oil{n} = 0\n"));
    let rooms = lamps.clone().map(|n| {
        format!("- (lamp{n})\n+ {{oil{n} < 9}} [Pour]\n~ oil{n}++\n-> lamp{n}\n+ [Next]\n")
    });
    let all = lamps.map(|n| format!("{{oil{n} < 9: -> END}}\n"));
    let [names, rooms, all] = [
        String::from_iter(names),
        String::from_iter(rooms),
        String::from_iter(all),
    ];
    let explore = check(&format!("{names}{rooms}-\n{all}All burn.\n-> END\n"))
        .explore
        .unwrap();
    assert_eq!(dead(&explore), [0; 0]);
    assert!(explore.complete.lines);
}

#[test]
fn a_softlock_behind_one_set_of_choices_is_found() {
    let wanted =
        (0..30).map(|topic| format!("{}t{topic}", if topic % 2 == 0 { "not " } else { "" }));
    let lock = wanted.collect::<Vec<_>>().join(" and ");
    let report = check(&hub(
        30,
        &format!(
            "+ [Leave]\n  {{{lock}: -> cell}}\n  Home.\n  -> END\n=== cell ===\n+ [Wait] -> cell\n"
        ),
    ));
    let softlocks = report
        .findings
        .iter()
        .filter(|found| found.rule == "softlock");
    assert_eq!(softlocks.count(), 1);
    let complete = report.explore.unwrap().complete;
    assert!(complete.softlocks && complete.endings);
}

#[test]
fn an_ending_that_only_the_order_of_lines_makes_is_found() {
    let all = (0..24).map(|topic| format!("t{topic}")).collect::<Vec<_>>();
    let (most, last) = (all[..23].join(" and "), &all[23]);
    let explore = proven(&hub(
        24,
        &format!("+ [Leave]\n  Dusk.\n  {{not ({most} and not {last}): Night.}}\n  -> END\n"),
    ));
    assert_eq!(explore.endings_found.len(), 2);
    assert!(explore.complete.endings);
}

#[test]
fn a_side_of_a_line_that_nobody_sees_is_named_at_its_span() {
    let report = check(
        "VAR oar = false\n- (bank)\n* [Take the oar]\n  ~ oar = true\n  -> bank\n+ {oar} [Row]\n\
         - You {oar:row|drift} on, {first|second} of all.\n{RANDOM(1, 90) == 7:Fog|Sun}.\n-> END\n",
    );
    let [found] = &report.findings[..] else {
        panic!("{:#?}", report.findings);
    };
    assert_eq!((&*found.rule, found.at.line), ("dead-branch", Some(7)));
    assert!(
        found.message.contains(r#""drift" or "second""#),
        "{}",
        found.message
    );
    assert_eq!(serde_json::to_value(found).unwrap()["column"], 16);
}

#[test]
fn conditions_that_contradict_each_other_need_no_more_than_themselves() {
    let moves = ["a", "b", "c"].map(|name| {
        format!("+ [Edge]\n~ {name} += RANDOM(-7, 9)\n+ [Leap]\n~ {name} += RANDOM(-7, 9) * 3\n")
    });
    let explore = proven(&format!(
        "VAR a = 0\nVAR b = 0\nVAR c = 0\n- (day)\n{{(a > 1 or b > 1 or c > 1) and a < -90:\n\
         {{b < -90 and c < -90:\nAll three.\n}}\n}}\n{}+ [Go] -> END\n- -> day\n",
        moves.concat()
    ));
    assert_eq!(dead(&explore), [7]);
}

#[test]
fn a_cycle_keeps_its_step_however_often_it_has_run() {
    let explore = proven(
        "VAR days = 0\nVAR lit = 0\n- (day)\n\
         ~ days++\n{days == TURNS() + 7: Odd.}\n{cycle:\n- ~ lit = 1\n- ~ lit += 2\n- {lit != 3: Out of step.}\n}\n+ [Stay] -> day\n\
         + [Go] -> END\n",
    );
    assert_eq!(dead(&explore), [5, 9]);
}

#[test]
fn a_shuffle_repeats_no_branch_in_its_first_round() {
    let explore = proven(
        "VAR days = 0\nVAR aces = 0\nVAR others = 0\n- (day)\n\
         ~ days++\n{days == TURNS() + 7: Odd.}\n{shuffle:\n- ~ aces++\n- ~ others = 1\n- ~ others = 1\n}\n{aces > 1 and others == 0: Two aces running.}\n+ [Draw] -> day\n\
         + [Go] -> END\n",
    );
    assert_eq!(dead(&explore), [6, 12]);
}

#[test]
fn a_placeholder_equals_no_number_unless_it_spells_one() {
    let story = |placeholder| {
        format!(
            "VAR door = \"{placeholder}\"\nVAR step = 0\nVAR days = 0\nVAR is_built = false\n- (day)\n~ days++\n\
             {{days == TURNS() + 7: Odd.}}\n{{step == door and not is_built: A door from nowhere.}}\n\
             + [Walk]\n~ step = RANDOM(0, 5)\n+ [Build]\n~ door = step\n~ is_built = true\n+ [Go] -> END\n- -> day\n"
        )
    };
    assert_eq!(dead(&proven(&story("none"))), [7, 8]);
    assert_eq!(dead(&proven(&story("4"))), [7]);
}

#[test]
fn a_counter_that_can_go_on_for_ever_does_not_keep_a_proof_from_ending() {
    let explore = proven(
        "VAR temper = 9\nVAR days = 0\n- (day)\n~ days++\n{days == TURNS() + 7: Odd.}\n\
         {temper > 12 and fed and not met: Fed by a stranger.}\n{temper < -3: Calm.}\n\
         + [Tease]\n~ temper++\n+ [Soothe]\n~ temper--\n* (met) [Meet]\n* (fed) {met} [Feed]\n+ [Go] -> END\n- -> day\n",
    );
    assert_eq!(dead(&explore), [5, 6]);
}

#[test]
fn a_counter_that_starts_far_from_its_limit_does_not_get_there_in_a_few_steps() {
    let explore = proven(
        "VAR oil = 60\nVAR days = 0\n- (day)\n~ days++\n{days == TURNS() + 7: Odd.}\n{oil <= 0 and not spilt: Dark.}\n\
         + [Fill]\n~ oil++\n* [Read]\n~ oil--\n* [Sew]\n~ oil--\n+ (spilt) [Spill]\n~ oil--\n+ [Go] -> END\n- -> day\n",
    );
    assert_eq!(dead(&explore), [5, 6]);
}

#[test]
fn a_condition_that_only_changes_the_text_stands_in_no_path_s_way() {
    let asides = String::from_iter((0..30).map(|topic| format!("{{t{topic}: Told.|Untold.}}\n")));
    let odd = Vec::from_iter((0..30).map(|topic| format!("{} t{topic}", ["not", ""][topic % 2])));
    let rest = format!(
        "+ [Sum up]\n{asides}{{{}: Every other one.}}\n{{t3 and not t3: Neither.}}\n-> END\n",
        odd.join(" and ")
    );
    assert_eq!(dead(&proven(&hub(30, &rest))), [65]);
}
