use Standing::{Broken, NeverEvaluated, Proven};

use crate::api::{Checked, check_text};
use crate::machine::play::{Literal, Session};
use crate::project::settings::{Flags, Rule, Settings};
use crate::project::story::Story;
use crate::rules::{Judged, Standing, Verdict, View};

const MARKET: &str = "\
VAR gold = 5
VAR calls = 0
CONST PRICE = 3
LIST bag = rope, lamp
-> market
=== market
The stalls are open.
* (bought) [Rope]
  ~ pay(gold, PRICE)
  ~ bag += rope
  -> market
* [Lamp]
  ~ gold -= 4
  ~ gold = MAX(gold, 0)
  ~ bag += lamp
  -> market
+ [Leave] -> road
=== road
{bag ? lamp: You find the way. -> END}
You are lost.
-> END
=== cave
Nobody comes here.
-> END
=== function pay(ref purse, sum)
~ purse -= sum
=== function worth()
Counting.
~ calls++
~ pay(gold, -1)
~ return gold + calls
";

fn asserting(assertions: &[&str]) -> Settings {
    Settings::from_flags(&Flags {
        assertions: assertions.iter().map(|&text| text.into()).collect(),
        ..Flags::default()
    })
}

fn results(checked: &Checked) -> Vec<Judged> {
    let (program, outcome) = (checked.story.program.as_ref(), checked.outcome.as_ref());
    Verdict::of(&View::new(
        &checked.story,
        program.unwrap(),
        outcome.unwrap(),
    ))
    .assertions
}

fn judged(story: &str, assertion: &str) -> Judged {
    results(&check_text(story, &asserting(&[assertion]))).remove(0)
}

fn standings(story: &str) -> Vec<Standing> {
    let results = results(&check_text(story, &asserting(&[])));
    results.iter().map(|judged| judged.standing).collect()
}

#[test]
fn each_kind_is_decided() {
    for (assertion, expected) in [
        ("gold <= 5", Proven),
        ("gold != 1", Broken),
        ("gold != -2", Broken),
        ("gold != 5", Broken),
        ("at choices: gold != 4", Proven),
        ("at choices: gold >= 0", Broken),
        ("at market: gold == 5", Broken),
        ("at market.bought: bag !? rope", Proven),
        ("at road: market.bought == (bag ? rope)", Proven),
        ("at cave: false", NeverEvaluated),
        ("at endings: road == 1 && TURNS_SINCE(-> road) == 0", Proven),
        ("at endings: LIST_COUNT(bag) < 2", Broken),
        ("road == 0", Broken),
        ("TURNS() <= 3", Proven),
        ("possible: gold == 5 - PRICE", Proven),
        ("possible at road: bag == (rope, lamp)", Proven),
        ("possible at endings: gold == 4", Broken),
        ("possible at cave: true", Broken),
        ("endings: 2", Proven),
        ("endings: at least 3", Broken),
        ("endings: at most 1", Broken),
    ] {
        assert_eq!(judged(MARKET, assertion).standing, expected, "{assertion}");
    }
}

#[test]
fn a_broken_one_has_its_line_its_values_and_a_path_that_plays_without_it() {
    let broken = judged(MARKET, "gold != 2");
    let repro = broken.repro.unwrap();
    assert_eq!(
        (broken.place.unwrap().line, &repro.path[..]),
        (26, &["Rope".to_owned()][..])
    );
    assert_eq!(broken.message, "`gold != 2` is broken: `gold` is 2");
    let plain = Story::from_ink(MARKET).program.unwrap();
    let mut session = Session::new(&plain, 0);
    session.feed(repro.inputs).unwrap();
    assert_eq!(session.variables().next(), Some(("gold", Literal::Int(2))));
    assert_eq!(
        judged(MARKET, "at choices: gold != 1").repro.unwrap().path,
        ["Lamp"]
    );
}

#[test]
fn evaluating_changes_nothing() {
    let explored = |assertions| {
        let checked = check_text(MARKET, &asserting(assertions));
        assert!(
            results(&checked)
                .iter()
                .all(|judged| judged.standing == Proven)
        );
        let report = serde_json::to_value(&checked.report).unwrap();
        ["lines", "endingsFound", "visitedKnots"].map(|key| report["explore"][key].clone())
    };
    assert_eq!(
        explored(&["worth() <= 7", "at endings: calls == 0 && worth == 0"]),
        explored(&[])
    );
}

#[test]
fn a_comment_holds_at_its_spot() {
    let story = "VAR x = 0\n-> top(2)\n== top(n)\n// inkcheck: assert n == 2 && x == 0\n\
        * A\n  ~ x = 1\n  // inkcheck: assert x == 1\n\
        * B -> last // inkcheck: assert x == 0\n\
        * C\n  ~ x = 2 // inkcheck: assert x == 2\n\
        - {x == 1:\n  // inkcheck: assert x == 1\n  One.\n- else:\n  Two.\n  // inkcheck: assert x == 2\n}\n\
        // inkcheck: assert x == 1\n-> last\n// inkcheck: assert false\n\
        /*\n// inkcheck: assert nonsense\n*/\n\
        == last\n// inkcheck: assert possible: x == 2\n= only\nDone.\n-> END\n// inkcheck: assert always: x < 3\n";
    assert_eq!(
        standings(story),
        [
            Proven,
            Proven,
            Proven,
            Proven,
            Proven,
            Proven,
            Broken,
            NeverEvaluated,
            Proven,
            Proven
        ]
    );
}

#[test]
fn the_end_of_a_thread_is_no_ending() {
    let story = "VAR x = 0\n<- aside\n~ x = 1\n* Go\n  ~ x = 2\n  <- aside\n  ~ x = 3\n  -> DONE\n== aside\nPsst.\n-> DONE";
    assert_eq!(judged(story, "at endings: x == 3").standing, Proven);
    assert_eq!(judged(story, "at endings: x != 3").standing, Broken);
}

#[test]
fn what_the_game_sets_is_checked_after_every_line() {
    let config = "assertions = ['a + b < 2']\n[game.variables]\nb = [0, 1]";
    let story = "VAR a = 0\nVAR b = 0\n~ b = 0\n~ a = 1\nLine.\n~ a = 0\nMore.\n";
    let checked = check_text(story, &Settings::from_toml(config).unwrap());
    assert_eq!(results(&checked)[0].standing, Broken);
    assert!(
        checked
            .findings
            .iter()
            .any(|finding| finding.rule == Rule::Assertion)
    );
}

#[test]
fn mistakes_say_what_to_write() {
    for (assertion, advice) in [
        ("glod > 0", "did you mean `gold`?"),
        ("gold = 0", "did you mean `==`?"),
        ("gold >", "a value after `>`"),
        ("at raod: true", "did you mean `road`?"),
        ("bought", "did you mean `market.bought`?"),
        ("posible: gold", "did you mean `possible`?"),
        ("RANDOM(1, 2) > 0", "draws at random"),
        ("pay(1)", "takes 2"),
        ("endings: gold", "`endings: 5`"),
        (" ", "no condition"),
    ] {
        let said = Story::from_ink(MARKET)
            .meet_game(&asserting(&[assertion]))
            .unwrap_err();
        assert!(said.to_string().contains(advice), "{said}");
    }
}
