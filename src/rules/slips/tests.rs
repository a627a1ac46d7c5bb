//! Each slip beside what looks like it and is right.

use crate::api::{Checked, Loaded};
use crate::project::settings::{Flags, Settings};
use crate::project::story::Story;
use crate::source::edited;

/// What the ink cases may use. Each variable changes, so that no condition is idle.
const INK_HEAD: &str = "VAR gold = 3\nVAR has_key = false\nVAR name = \"Ivo\"\nVAR mood = \"calm\"\n\
    LIST Door = (shut), ajar\nLIST Sky = fog, rain\n\
    * Rich\n~ gold = 9\n~ has_key = true\n~ mood = \"happy\"\n~ Door = ajar\n* Poor\n- {gold}\n";
const INK_TAIL: &str = "\n- -> hall\n== hall\nHall.\n-> END\n== function pay(n)\n~ return n\n";
const YARN_HEAD: &str =
    "title: Start\n---\n<<declare $gold = 3>>\n<<declare $key = false>>\nA: Hi.\n";
const YARN_TAIL: &str = "\n===\ntitle: Cellar\n---\nDark.\n===\n";

fn check(text: &str) -> Checked {
    let story = match text.starts_with("title:") {
        true => Story::from_yarn(text),
        false => Story::from_ink(text),
    };
    let loaded = Loaded::new(
        "story".as_ref(),
        story,
        Settings::from_flags(&Flags::default()),
    );
    loaded.search(&()).unwrap().judge()
}

fn slips(checked: &Checked) -> Vec<&'static str> {
    let rules = checked.findings.iter().map(|found| found.rule.name());
    rules
        .filter_map(|rule| rule.strip_prefix("slip-"))
        .collect()
}

/// The story after every fix that its findings carry.
fn mended(text: &str, checked: &Checked) -> String {
    let fixes = checked.findings.iter().filter_map(|it| it.fix.as_ref());
    edited(text, fixes.flat_map(|fix| &fix.edits))
}

/// Each case is a rule, a slip, and what its fix makes of it, or nothing.
fn assert_slips(head: &str, tail: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|&(rule, slip, cure)| {
        let story = |middle| format!("{head}{middle}{tail}");
        let checked = check(&story(slip));
        let (found, after) = (slips(&checked), mended(&story(slip), &checked));
        let is_right = checked.report.compile.success
            && found == [rule]
            && after == story(if cure.is_empty() { slip } else { cure })
            && (cure.is_empty() || slips(&check(&after)).is_empty());
        (!is_right).then(|| format!("{slip:?}: {found:?}, {:?}", &after[head.len()..]))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn assert_quiet(head: &str, tail: &str, cases: &[&str]) {
    let wrong = cases.iter().filter_map(|case| {
        let checked = check(&format!("{head}{case}{tail}"));
        let (found, issues) = (slips(&checked), &checked.report.compile.issues);
        (!checked.report.compile.success || !found.is_empty())
            .then(|| format!("{case:?}: {found:?} {issues:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

/// Each case is a slip, its fix, and a word of the one error that it gives.
fn assert_errors(head: &str, tail: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|&(slip, cure, says)| {
        let story = |middle| format!("{head}{middle}{tail}");
        let checked = check(&story(slip));
        let issues = &checked.report.compile.issues;
        let is_right = checked.report.compile.errors == 1
            && issues.iter().any(|it| it.message.contains(says))
            && mended(&story(slip), &checked) == story(cure)
            && check(&story(cure)).report.compile.success;
        (!is_right).then(|| {
            format!(
                "{slip:?}: {:?}",
                Vec::from_iter(issues.iter().map(|it| &it.raw))
            )
        })
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[rustfmt::skip]
fn text_that_ink_reads_as_something_else() {
    assert_slips(INK_HEAD, INK_TAIL, &[
        ("comment", "See http://a.org/b#c now.", r"See http:/\/a.org/b\#c now."),
        ("comment", "Hi. # link: res://art/a.png", r"Hi. # link: res:/\/art/a.png"),
        ("hash", "<color=#f20>a</color> <#00ff00>b", r"<color=\#f20>a</color> <\#00ff00>b"),
        ("hash", "It&#39;s late.", r"It&\#39;s late."),
        ("hash", "You are my #1 fan!", r"You are my \#1 fan!"),
        ("hash", "She plays a C# and stops.", r"She plays a C\# and stops."),
        ("hash", "Press # to go on.", r"Press \# to go on."),
        ("hash", "Hi. # colour: #ff0000", r"Hi. # colour: \#ff0000"),
        ("backslash", r"Open D:\old\maps.", r"Open D:\\old\\maps."),
        ("backslash", r"One.\nTwo.", ""),
        ("backslash", r"<b>Late<\b>", "<b>Late</b>"),
        ("bullet", "*sigh* Fine.", r"\*sigh* Fine."),
        ("bullet", "**Boom**", r"\**Boom**"),
        ("bullet", "* *laughs* No.\n* Yes.", "* \\*laughs* No.\n* Yes."),
        ("bullet", "+5 gold", r"\+5 gold"),
        ("bullet", "-5 degrees.", r"\-5 degrees."),
        ("bullet", "* A\n* + B", ""),
        ("bullet", "* (sighs) Fine.", r"* \(sighs) Fine."),
        ("arrow", "Off you go. - > hall", "Off you go. -> hall"),
        ("arrow", "=> hall", "-> hall"),
        ("arrow", "* [Go] - > hall", "* [Go] -> hall"),
        ("arrow", "Bye.\n-END", "Bye.\n->END"),
        ("braces", "Hello, $name.", "Hello, {name}."),
        ("glue", "I saw <>\n* a comet.\n* a smudge.", ""),
        ("keyword", "var torch = 1", "VAR torch = 1"),
        ("keyword", "List Fruit = fig, (pear)", "LIST Fruit = fig, (pear)"),
        ("keyword", "if gold > 3:", ""),
        ("keyword", "<<set $gold to 1>>", ""),
        ("tilde", "gold += 5", "~ gold += 5"),
        ("tilde", "gold++ // tip", "~ gold++ // tip"),
        ("tilde", "pay(gold)", "~ pay(gold)"),
        ("tilde", "temp left = gold - 1", "~ temp left = gold - 1"),
        ("tilde", "name = \"Una\"", "~ name = \"Una\""),
        ("tilde", "  You pay. ~ gold = 0", "  You pay.\n  ~ gold = 0"),
        ("tilde", "{has_key: gold = 0}", ""),
        ("tilde", "{~ gold = 0}", ""),
        ("tilde", "* [Pay] gold = 0", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn logic_that_ink_reads_as_something_else() {
    assert_slips(INK_HEAD, INK_TAIL, &[
        ("printed-condition", "{has_key} It opens.", "{has_key: It opens.}"),
        ("printed-condition", "{gold > 3}: Rich.", "{gold > 3: Rich.}"),
        ("printed-condition", "{hall} Again.", "{hall: Again.}"),
        ("printed-condition", "{gold > 3}\n  Rich.", ""),
        ("printed-condition", "{rich()} Yes.\n-> on\n== function rich\n~ return gold > 3\n== on", "{rich(): Yes.}\n-> on\n== function rich\n~ return gold > 3\n== on"),
        ("choice-condition", "{name}\n* {name} Ash, sir.", "{name}\n* \\ {name} Ash, sir."),
        ("arithmetic", "{gold * (gold + 1) / 7}", ""),
        ("visits", "-> yard\n== yard\n+ A -> yard\n+ B -> on\n== on\nYou rang {yard} times.", ""),
        ("glue", "I saw <>\n* Mars.", ""),
        ("printed-condition", "Well. {has_key} -> hall", ""),
        ("printed-condition", "* Open it {has_key}\n* Go", ""),
        ("printed-condition", "* [Open] {has_key} -> hall\n* Go", ""),
        ("choice-condition", "* {name} is my name.", r"* \ {name} is my name."),
        ("choice-condition", "* {has_key} {name}'s key", r"* {has_key} \ {name}'s key"),
        ("sequence", "{!hall and has_key: New.}", "{not hall and has_key: New.}"),
        ("sequence", "{has_key | gold > 3: In.}", "{has_key || gold > 3: In.}"),
        ("sequence", "{gold > 3|Rich.|Poor.}", "{gold > 3:Rich.|Poor.}"),
        ("branch", "{gold:\n- 3: Few.\n9: Many.\n}", "{gold:\n- 3: Few.\n- 9: Many.\n}"),
        ("branch", "{\n- has_key: In.\n- else\nOut.\n}", "{\n- has_key: In.\n- else:\nOut.\n}"),
        ("branch", "{\n- has_key: In.\n- else if gold > 3: Pay.\n}", "{\n- has_key: In.\n- gold > 3: Pay.\n}"),
        ("branch", "{\n- has_key: In.\n- gold = 3: Pay.\n}", "{\n- has_key: In.\n- gold == 3: Pay.\n}"),
        ("branch", "{\n- has_key: In.\n- gold > 3\nPay.\n}", "{\n- has_key: In.\n- gold > 3:\nPay.\n}"),
        ("branch", "{gold:\n- gold > 3: Rich.\n- else: Poor.\n}", ""),
        ("branch", "{ - gold > 3:\nRich.\n}", "{\n- gold > 3:\nRich.\n}"),
        ("branch", "{has_key: In.|gold > 3: Pay.}", ""),
        ("menu", "{has_key:\n* A -> hall\n}\nAnd then?\n* B", ""),
        ("indent", "* A\n    Then?\n    * B\n* C", ""),
        ("declaration", "{has_key:\nVAR ally = \"Bo\"\n}\n{ally} waves.", ""),
        ("precedence", "{not gold > 3: Poor.}", ""),
        ("precedence", "{gold == 3 or 9: Some.}", ""),
        ("precedence", "{1 < gold < 5: Some.}", ""),
        ("precedence", "{has_key or hall and gold: Some.}", ""),
        ("arithmetic", "{gold * 100 / gold}", ""),
        ("arithmetic", "{1 / 2}", ""),
        ("arithmetic", "~ temp most = 10\n{gold / most * 100}", ""),
        ("arithmetic", "~ gold =- 1", "~ gold -= 1"),
        ("spelling", "{mood == \"hapy\": Good.}", "{mood == \"happy\": Good.}"),
        ("spelling", "{mood:\n- \"Calm\": Good.\n}", "{mood:\n- \"calm\": Good.\n}"),
        ("quotes", "VAR lit = \"false\"\n{lit: Light.}", "VAR lit = false\n{lit: Light.}"),
        ("quotes", "VAR age = \"5\"\n~ age += 1", "VAR age = 5\n~ age += 1"),
        ("list", "{Door ? fog: Wet.}", ""),
        ("list", "LIST Rank = low = 1, (top = 5)\n~ Rank = Rank - 1", ""),
        ("list", "{LIST_RANDOM(Sky)}", "{LIST_RANDOM(LIST_ALL(Sky))}"),
        ("visits", "-> yard\n== yard\n{not yard: New.}", ""),
        ("visits", "-> yard\n== yard\n= well\n{well > 2: Deep.}\n+ A -> well\n+ B", ""),
        ("visits", "{luck > 1: Yes.}\n-> on\n== function luck\n~ return 2\n== on", "{luck() > 1: Yes.}\n-> on\n== function luck\n~ return 2\n== on"),
        ("ref", "~ add(gold)\n-> on\n== function add(n)\n~ n++\n== on", "~ add(gold)\n-> on\n== function add(ref n)\n~ n++\n== on"),
    ]);
}

#[test]
#[rustfmt::skip]
fn ink_that_only_looks_like_a_slip() {
    assert_quiet(INK_HEAD, INK_TAIL, &[
        "Note://a remark", "TODO: see http://a.org", "Hi. /* http://a.org */",
        "Go #2", "Hi. #1 #a b c.", "Hi #note: say it slowly, please.", "Plan A #calm",
        r"\VAR is a word. \- \{ \#", r"{\Name: hi|there}", "a \\ b",
        "*Stay *very* still\n*Go", "* 2 * 3 *is* six", "*[*Boom*]", "- 5 men.", "+ 5 men.",
        "* (sighs) Fine.\n- {sighs: Oh.}", "> hall", "- > open hall", "THE END", "END\n-> END",
        "That is $5, ${gold} or $golden.", "* A <>\n* b", "Var is a town.", "List them = all of it",
        "if gold is heavy: drop it", "gold = {gold}", "name = destiny", "gold - the curse",
        "About ~ 5 miles.", "* [gold = 5]", "Key: {has_key}", "{has_key} is the state.",
        "{gold} Gold", "* Key: {has_key}", "* {has_key} open it", "* {gold} Pay.", "* {gold} pay\n* run\n* hide\n* beg",
        "{!Stop: wet paint.}", "{gold|silver}", "{has_key:\nGuard: Halt.\nname: unknown\n}",
        "{gold:\n- 3: At\n10:30 sharp.\n}", "{true:\n- gold > 3: Rich.\n}", "{-gold > 3:\nNo.\n}",
        "Well?\n{has_key:\n* A -> hall\n}\n* B", "* A -> hall\n    * B",
        "  * A\n        So.\n    * B\n        Well.",
        "* A\nVAR met = false\n~ met = true\n- {met: Hi.}", "* A\nVAR cost = 5\n{cost}",
        "{not (gold > 3): A} {not has_key == true: B} {not gold == 0: C}",
        "{(has_key or hall) and gold: A} {has_key and hall or gold: B}",
        "{gold * 4 / 2} {gold * (gold / 2)} {gold * 1.0 / 3} {7 / 2}", "~ gold = -1",
        "{mood == \"angry\": A} {mood == \"unhappy\": B}", "~ mood = \"day1\"\n{mood == \"day2\": A}",
        "~ Door++", "-> yard\n== yard\n{yard == 1: New.}",
        "{add(1)}\n-> on\n== function add(n)\n~ n++\n~ return n\n== on",
    ]);
}

#[test]
#[rustfmt::skip]
fn an_ink_error_names_its_cause_once() {
    assert_errors(INK_HEAD, INK_TAIL, &[
        ("{gold = 3:\nA\n- else:\nB\n}", "{gold == 3:\nA\n- else:\nB\n}", "`==`"),
        ("{gold = 3: 1 = one}", "{gold == 3: 1 = one}", "`==`"),
        ("* {gold = 3} A", "* {gold == 3} A", "`==`"),
        ("{\n- gold = 3: A\n- else: B\n}", "{\n- gold == 3: A\n- else: B\n}", "`==`"),
        ("{gold = 3}", "~ gold = 3", "can't set"),
        ("{gold => 3: A}", "{gold >= 3: A}", "`>=`"),
        ("{gold === 3: A}", "{gold == 3: A}", "`==`"),
        ("{gold & has_key: A}", "{gold && has_key: A}", "`&&`"),
        ("{gold AND has_key: A}", "{gold and has_key: A}", "small letters"),
        ("{if gold > 3:\nA\n}", "{gold > 3:\nA\n}", "no `if`"),
        ("{!has_key:\nA\n}", "{not has_key:\nA\n}", "`{not"),
        ("{ - gold == 1:\nA\n- gold == 2:\nB\n- gold == 3:\nC\n}", "{\n- gold == 1:\nA\n- gold == 2:\nB\n- gold == 3:\nC\n}", "minus"),
        ("{gold == 1:\nA\n- gold == 2:\nB\n}", "{\n- gold == 1:\nA\n- gold == 2:\nB\n}", "several conditions"),
        ("~ gold == 1", "~ gold = 1", "one `=`"),
        ("~ gold *= 2", "~ gold = gold * 2", "no `*=`"),
        ("~ gold = 1;", "~ gold = 1", "`;`"),
        ("~ gold = {pay(1)}", "~ gold = pay(1)", "Braces"),
        ("~ name = 'Una'", "~ name = \"Una\"", "straight quotes"),
        ("~ name = \"http://a.org\"", r#"~ name = "http:/\/a.org""#, "comment"),
        ("A #a|b|c", r"A #a\|b\|c", "ink 1.1"),
        ("A #face:}", r"A #face:\}", "ink 1.1"),
        ("{has_key:\nA\n- else\nB\n}", "{has_key:\nA\n- else:\nB\n}", "colon"),
    ]);
}

#[test]
#[rustfmt::skip]
fn text_that_yarn_reads_as_something_else() {
    assert_slips(YARN_HEAD, YARN_TAIL, &[
        ("comment", "-> A: See https://a.org", r"-> A: See https:\/\/a.org"),
        ("hash", "A: I am number #1!", r"A: I am number \#1!"),
        ("arrow", "- > Go", "-> Go"),
        ("arrow", "-> Cellar", "<<jump Cellar>>"),
        ("braces", "-> Pay $gold coins", "-> Pay {$gold} coins"),
        ("braces", "<<give $gold>>", "<<give {$gold}>>"),
        ("braces", "<<set $say to \"Got {$gold}\">>", ""),
        ("keyword", "<<Jump Cellar>>", "<<jump Cellar>>"),
        ("keyword", "<<goto Cellar>>", "<<jump Cellar>>"),
        ("keyword", "<<ste $gold to 1>>", "<<set $gold to 1>>"),
        ("keyword", "<<$gold = 1>>", "<<set $gold = 1>>"),
        ("keyword", "<<set$gold = 1>>", "<<set $gold = 1>>"),
        ("keyword", "<<if $key>>\nA\n<<Else>>\nB\n<<endif>>", "<<if $key>>\nA\n<<else>>\nB\n<<endif>>"),
        ("keyword", "<<if $key>>\nA\n<<elif $key>>\nB\n<<endif>>", "<<if $key>>\nA\n<<elseif $key>>\nB\n<<endif>>"),
        ("speaker", "It is 10:30.", r"It is 10\:30."),
        ("printed-condition", "-> {$key} Open it\n-> Go", ""),
        ("menu", "-> A\n-> B\n<<if $key>>\n-> C\n<<endif>>", ""),
        ("indent", "-> A\n    B\n  C\n-> D", "-> A\n    B\n    C\n-> D"),
        ("indent", "-> A\n    B\n\n    C\n-> D", ""),
        ("indent", "-> A\n -> B", "-> A\n-> B"),
        ("declaration", "-> A\n    <<declare $met = true>>\n-> B", ""),
        ("precedence", "<<if $key or $key and $gold > 1>>\nA\n<<endif>>", ""),
        ("spelling", "A {visited_count(\"cellar\")}", "A {visited_count(\"Cellar\")}"),
        ("spelling", "<<set $glod to 1>>\nA {$gold}", "<<set $gold to 1>>\nA {$gold}"),
    ]);
}

#[test]
#[rustfmt::skip]
fn yarn_that_only_looks_like_a_slip() {
    assert_quiet(YARN_HEAD, YARN_TAIL, &[
        "<<open https://a.org>>", "A: {\"http://a.org\"}", "A: Hi #line:1 #2", "A: $gold is {$gold}",
        "<<shop>>", "<<sit A>>", "<<camera Cellar>>", "A: It is 10:30.", "A: Key? {$key}",
        "-> Cellar\n    <<jump Cellar>>", "-> A\n    B\n    -> C\n    -> D\nE",
        "<<if ($key or $key) and $gold > 1>>\nA\n<<endif>>",
        "<<set $door1 to true>>\n<<if $door2>>\nA\n<<endif>>",
    ]);
}

#[test]
#[rustfmt::skip]
fn a_yarn_error_names_its_cause_once() {
    assert_errors(YARN_HEAD, YARN_TAIL, &[
        ("<<if $gold = 1>>\nA\n<<endif>>", "<<if $gold == 1>>\nA\n<<endif>>", "`==`"),
        ("<<if $gold => 1>>\nA\n<<endif>>", "<<if $gold >= 1>>\nA\n<<endif>>", "`>=`"),
        ("<<If $key>>\nA\n<<else>>\nB\n<<endif>>", "<<if $key>>\nA\n<<else>>\nB\n<<endif>>", "small letters"),
        ("<<if($key)>>\nA\n<<endif>>", "<<if ($key)>>\nA\n<<endif>>", "space"),
        ("<<if $key>>\nA\n<<else if $key>>\nB\n<<endif>>", "<<if $key>>\nA\n<<elseif $key>>\nB\n<<endif>>", "one word"),
        ("<<set $gold == 1>>", "<<set $gold = 1>>", "compares"),
        ("<<set $gold++>>", "<<set $gold += 1>>", "`+= 1`"),
        ("<<set gold to 1>>", "<<set $gold to 1>>", "`$gold`"),
        ("A {gold}", "A {$gold}", "`$gold`"),
        ("<<set $name to 'A'>>", "<<set $name to \"A\">>", "double quotes"),
        ("<<jump \"Cellar\">>", "<<jump Cellar>>", "without quotes"),
        ("<<jump Cellar>", "<<jump Cellar>>", "`>>`"),
        ("A: Room #12 is free.", r"A: Room \#12 is free.", "hashtag"),
        ("  [[Go down|Cellar]]", "  -> Go down\n      <<jump Cellar>>", "Yarn Spinner 1"),
    ]);
}
