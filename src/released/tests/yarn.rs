//! What patches do to a Yarn game's stored variables and visits.

use super::verdict;
use crate::project::story::Story;

const WELL: &str = "\
title: Start
---
<<declare $rope = false>>
<<declare $mood = \"glum\">>
<<declare $next = \"Field\">>
<<if $rope>>
You have a rope.
<<endif>>
<<if visited(\"Well\") and $mood == \"glad\">>
You whistle.
<<endif>>
-> Look round
    <<jump {$next}>>
-> Take the rope
    <<set $rope to true>>
    <<set $next to \"Well\">>
===
title: Field
---
Grass, and more grass.
===
title: Well
---
The water is far below.
<<set $mood to \"glad\">>
===
";

fn well(edits: &[(&str, &str)]) -> String {
    verdict(Story::from_yarn, WELL, edits, "")
}

#[test]
fn stored_values_that_mislead_are_found() {
    assert_eq!(well(&[("$rope", "$has_rope")]), "wrong-state at 3");
    assert_eq!(well(&[("glad", "merry")]), "wrong-state at 4");
    assert_eq!(well(&[("Well", "Shaft")]), "crash at 22");
    assert_eq!(
        well(&[("visited(\"Well\")", "visited(\"Field\")")]),
        "wrong-state at 18"
    );
    assert_eq!(well(&[("\"glum\"", "0"), ("\"glad\"", "2")]), "crash at 4");
}

#[test]
fn new_lines_and_variables_are_safe() {
    assert_eq!(well(&[("Grass, and", "Thistles.\nGrass, and")]), "safe");
    assert_eq!(
        well(&[(
            "You whistle.",
            "You whistle.\n<<set $tunes to 1>>\nThat makes {$tunes}."
        )]),
        "safe"
    );
}

#[test]
fn a_once_that_has_moved_is_undecided() {
    let story = "title: Start\n---\nHello.\n<<once>>\nWelcome.\n<<endonce>>\n===\n";
    let patched = |edit| verdict(Story::from_yarn, story, &[edit], "");
    assert_eq!(patched(("Hello.", "Hello.\nSit down.")), "undecided");
    assert_eq!(patched(("Hello.", "Good day.")), "safe");
}
