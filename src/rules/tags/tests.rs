use crate::api::check_text;
use crate::project::settings::Settings;

/// Each tag finding as "rule line".
fn lint(story: &str, config: &str) -> Vec<String> {
    let findings = check_text(story, &Settings::from_toml(config).unwrap()).findings;
    let of_tags = findings.iter().filter_map(|finding| {
        let rule = finding.rule.name().strip_prefix("tag-")?;
        Some(format!(
            "{rule} {}",
            finding.place.map_or(0, |place| place.line)
        ))
    });
    of_tags.collect()
}

#[test]
fn slips_are_found_without_a_config() {
    let healthy = "Hello. # speaker: Amy\n".repeat(40);
    for (line, expected) in [
        ("Hi. # speker: Amy", &["typo 41"][..]),
        ("Hi. # Speaker: Amy", &["typo 41"]),
        ("Hi. # speaker Amy", &["separator 41"]),
        ("Hi.", &["missing 41"]),
        ("Hi. # speaker: Amy # speaker2: Bo # sfx: a # vfx: b", &[]),
        (
            "A. #speaker:A #id:a\nB. #speaker:A #id:b\nC. #speaker:A #id:a",
            &["duplicate 43"],
        ),
        ("* Go #speaker:A #id:a\n-> END", &[]),
    ] {
        assert_eq!(lint(&format!("{healthy}{line}"), ""), expected, "{line}");
    }
}

#[test]
fn tags_are_judged_as_the_player_gets_them() {
    let required = "[[tags.require]]\nkeys = ['who']\non = 'both'";
    for (story, expected) in [
        ("# who: A\nAbove.\nNone.", &["missing 3"][..]),
        ("Glued <>\non. # who: A", &[]),
        ("Glued\n<> on. # who: A", &[]),
        ("VAR x = 1\nOne. # who: {x}\nTwo. # {x}", &[]),
        ("~ say()\nCalled.\n== function say\n# who: A", &[]),
        ("-> say ->\nTunnelled.\n-> END\n== say\n# who: A\n->->", &[]),
        ("{false: Dead.}\n-> END\n== unused\nDead.\n-> END", &[]),
        (
            "* [Go # who: A]\n* [Stay] # who: A\n- -> END",
            &["missing 2"],
        ),
        ("{RANDOM(0, 1):\n# who: A\n}\nSometimes.", &["missing 4"]),
    ] {
        assert_eq!(lint(story, required), expected, "{story}");
    }
}

#[test]
fn the_config_limits_keys_values_and_scope() {
    let story = "Top. #mood:sad\n-> shop\n== shop\nA. #who:Amy #vo:a1\n-> back\n= back\nB. #who:Amt #vo:a1\nC. #vo:x\n-> END";
    let config = "[tags]\nallowed = []\nunique = ['vo']\nvalues.who = ['Amy']\npatterns.vo = 'a\\d'\n\
        [[tags.require]]\nkeys = ['who']\nknots = ['shop']\nfiles = ['*.ink']";
    assert_eq!(
        lint(story, config),
        [
            "duplicate 7",
            "missing 8",
            "unknown 1",
            "value 7",
            "value 8"
        ]
    );
}

#[test]
fn one_id_must_cover_each_line() {
    let story = "VAR n = 0\n~ n = RANDOM(0, 1)\nYou have {n} coins. #id:a\nIt is {n: hot|cold}. #id:b\n{n: Yes|No}. #id:c\n\
        {n: Up. #id:d|Down. #id:e}\nAnd <>\nso on. #id:f\nBare.";
    assert_eq!(
        lint(story, "[localisation]"),
        [
            "missing 9",
            "untranslatable 4",
            "untranslatable 5",
            "untranslatable 7"
        ]
    );
}
