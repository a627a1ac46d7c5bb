//! One small ink story, and what each kind of patch does to its saves.

use super::verdict;
use crate::project::story::Story;

const MILL: &str = "\
CONST FLOUR = 1
CONST MEAL = 2
LIST weather = (calm), breezy, stormy
VAR sacks = 2
VAR load = 0
VAR road = -> home
-> yard
=== yard ===
The sails turn.
* [Grind flour]
  ~ load = FLOUR
  ~ weather++
* [Grind meal]
  ~ load = MEAL
  ~ road = -> market
  -> rest
* I walk away.
- The miller nods.
-> haggle(sacks) ->
The cart is ready.
-> gate
=== rest ===
You sit down.
-> gate
=== haggle(ref stock) ===
~ temp offer = 3
+ [Sell a sack] He pays {offer}.
  ~ stock--
+ [Keep them all] He shrugs.
- ->->
=== gate ===
{The gate creaks.|The gate is open.}
+ [Look back] -> gate
+ [Drive on]
- {load == FLOUR: White dust trails behind.|The load is coarse.}
{weather > calm: The wind is up.} {rest: You are rested.} You have {sacks} sacks.
-> road
=== market ===
You reach the market.
-> END
=== home ===
You reach home after {yard} day.
-> END
";

/// No search gets through this one, so only comparing the two stories can call a patch safe.
const LEDGER: &str = "\
VAR owed = 1
VAR fee = 2
-> desk
=== desk ===
You owe {owed}.
+ [Borrow]
  ~ owed = owed * 3 + fee
  -> desk
+ {owed > 40} [Run] -> END
* [Complain] Nobody listens.
  -> desk
";

fn mill(edits: &[(&str, &str)]) -> String {
    verdict(Story::from_ink, MILL, edits, "")
}

fn ledger(edits: &[(&str, &str)]) -> String {
    verdict(Story::from_ink, LEDGER, edits, "")
}

#[test]
fn each_harm_stands_at_its_edit() {
    let patches: &[(&[(&str, &str)], &str)] = &[
        (
            &[("gate ===", "arch ==="), ("-> gate", "-> arch")],
            "no-load at 31",
        ),
        (&[("market", "fair")], "crash at 38"),
        (&[("+ [Keep them all] He shrugs.\n", "")], "crash at 27"),
        (
            &[("+ [Sell", "+ [Ask the price] He frowns.\n+ [Sell")],
            "wrong-place at 27",
        ),
        (
            &[("The miller nods.", "The miller nods.\nHe spits.")],
            "crash at 19",
        ),
        (
            &[("MEAL = 2", "MEAL = 1"), ("FLOUR = 1", "FLOUR = 2")],
            "wrong-state at 1",
        ),
        (
            &[("(calm), breezy", "still, foggy, (calm), breezy")],
            "wrong-state at 3",
        ),
        (
            &[
                ("sacks)", "bags)"),
                ("{sacks}", "{bags}"),
                ("VAR sacks", "VAR bags"),
            ],
            "crash at 4",
        ),
        (&[("load =", "cargo =")], "wrong-state at 5"),
        (&[("offer", "bid")], "wrong-state at 26"),
        (
            &[
                ("=== rest", "=== nap"),
                ("-> rest", "-> nap"),
                ("{rest:", "{nap:"),
            ],
            "wrong-state at 22",
        ),
        (
            &[("{The gate creaks", "A dog barks.\n{The gate creaks")],
            "wrong-state at 32",
        ),
        (
            &[("The sails turn.", "The sails turn.\nIt is dawn.")],
            "wrong-state at 10",
        ),
        (
            &[("{rest:", "{TURNS_SINCE(-> rest) > 0:")],
            "wrong-state at 36",
        ),
        (
            &[
                ("~ temp offer = 3", "~ offer = 3"),
                ("VAR load = 0", "VAR load = 0\nVAR offer = 0"),
            ],
            "wrong-state at 6",
        ),
    ];
    for (edits, wanted) in patches {
        assert_eq!(mill(edits), *wanted, "{edits:?}");
    }
}

#[test]
fn a_choice_in_an_old_place_is_the_old_one_unless_it_does_something_else() {
    assert_eq!(
        mill(&[("[Keep them all] He shrugs.", "[Refuse] \"Pity.\"")]),
        "safe"
    );
    assert_eq!(
        mill(&[("[Keep them all] He shrugs.", "[Bolt] -> home")]),
        "wrong-place at 27"
    );
}

#[test]
fn a_constant_may_be_compared_in_a_function() {
    let story = "CONST RED = 1\nVAR worn = 0\n* [Dress]\n~ worn = RED\n- Ready.\n* [Go] {wears(RED): Red!}\n- -> END\n=== function wears(x) ===\n~ return worn == x\n";
    assert_eq!(
        verdict(Story::from_ink, story, &[("RED = 1", "RED = 5")], ""),
        "wrong-state at 1"
    );
}

#[test]
fn a_crash_on_what_old_saves_have_missed_is_a_harm() {
    let edits = [
        ("VAR load = 0", "VAR load = 0\nVAR crew = 0"),
        ("-> yard\n=== yard", "~ crew = 2\n-> yard\n=== yard"),
        (
            "You reach the market.",
            "You reach the market, with {sacks / crew} each.",
        ),
    ];
    assert_eq!(mill(&edits), "crash at 41");
    assert_eq!(mill(&edits[..2]), "safe");
    // Without the line at the top, a new game crashes too.
    assert_eq!(mill(&[edits[0], edits[2]]), "safe");
}

#[test]
fn the_advice_mends_the_patch() {
    let mended: &[&[(&str, &str)]] = &[
        &[
            ("-> market", "-> fair"),
            ("=== market ===", "=== market ===\n-> fair\n=== fair ==="),
        ],
        &[("+ [Keep them all]", "+ {false} [Keep them all]")],
        &[("He shrugs.\n", "He shrugs.\n+ [Ask the price] He frowns.\n")],
        &[("The miller nods.", "The miller nods. He spits.")],
        &[("breezy, stormy", "breezy, stormy, foggy")],
        &[
            ("=== rest ===", "=== nap ===\n-> rest\n=== rest ==="),
            ("  -> rest", "  -> nap"),
        ],
        &[("-> yard\n=== yard", "~ sacks = 5\n-> yard\n=== yard")],
    ];
    for edits in mended {
        assert_eq!(mill(edits), "safe", "{edits:?}");
    }
}

#[test]
fn endless_stories_are_proven_safe_by_comparing_them() {
    let patches: &[&[(&str, &str)]] = &[
        &[(
            "You owe {owed}.",
            "The clerk coughs.\nYou owe {owed} marks{owed > 9:, alas}. #ledger",
        )],
        &[(
            "Nobody listens.\n  -> desk",
            "Nobody listens.\n  -> desk\n* [Weep] -> rain\n=== rain ===\nIt rains.\n-> desk",
        )],
        &[
            ("VAR fee = 2", "VAR fee = 2\nVAR warned = false"),
            ("Nobody listens.", "Nobody listens.\n~ warned = true"),
            ("You owe", "{warned: Again:} You owe"),
        ],
        &[("owed > 40", "owed > 50"), ("fee = 2", "fee = 4")],
    ];
    for edits in patches {
        assert_eq!(ledger(edits), "safe", "{edits:?}");
    }
}

#[test]
fn a_flag_that_is_set_otherwise_is_safe_unless_a_fault_hangs_on_it() {
    let story = format!("VAR rude = false\n{LEDGER}")
        .replace("Nobody listens.", "Nobody listens.\n~ rude = true");
    let tested = story.replace("+ [Borrow]", "+ {rude} [Apologise] -> END\n+ [Borrow]");
    assert_eq!(
        verdict(Story::from_ink, &tested, &[("~ rude = true\n", "")], ""),
        "safe"
    );
    let trapped = story.replace(
        "+ [Borrow]",
        "+ [Pay]\n{rude: {owed / 0}}\n-> END\n+ [Borrow]",
    );
    assert_eq!(
        verdict(Story::from_ink, &trapped, &[("~ rude = true\n", "")], ""),
        "undecided"
    );
}

#[test]
fn what_can_be_neither_shown_nor_ruled_out_is_undecided() {
    assert_eq!(
        ledger(&[("owed * 3 + fee", "owed + owed + fee")]),
        "undecided"
    );
    let unlike = [(
        "* [Complain] Nobody listens.",
        "* [Sing] Doors slam.\n-> desk\n* [Jump] A mug falls.",
    )];
    assert_eq!(ledger(&unlike), "undecided");
}

#[test]
fn saves_are_made_wherever_the_game_jumps() {
    let story = "Hello.\n-> DONE\n=== shop ===\n* [Buy] Sold.\n* [Browse] Dust.\n- -> DONE\n=== inn ===\nFull.\nGo.\nNow.\nOut.\n-> DONE\n";
    let swapped = [(
        "* [Buy] Sold.\n* [Browse] Dust.",
        "* [Browse] Dust.\n* [Buy] Sold.",
    )];
    let with = |config| verdict(Story::from_ink, story, &swapped, config);
    assert_eq!(with("entries = [\"shop\"]"), "wrong-place at 4");
    assert_eq!(with("entries = [\"inn\"]"), "safe");
    let renamed = verdict(
        Story::from_ink,
        story,
        &[("inn", "pub")],
        "entries = [\"*\"]",
    );
    assert_eq!(renamed, "no-load at 7");
}
