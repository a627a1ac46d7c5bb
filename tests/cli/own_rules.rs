//! The config, assertions and tag rules, through the binary.

use std::fs;

use serde_json::Value;

use crate::{Project, Ran};

impl Project {
    fn run_with(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command("").args(arguments))
    }

    fn report(&self, arguments: &[&str]) -> Value {
        let ran = self.run_with(&[arguments, &["--json"]].concat());
        ran.reports().pop().expect(&ran.err)
    }

    /// The findings whose rule starts so, each as "line: message".
    fn findings(&self, rule: &str, arguments: &[&str]) -> Vec<String> {
        let report = self.report(arguments);
        let findings = report["findings"].as_array().unwrap().iter();
        findings
            .filter(|found| found["rule"].as_str().unwrap().starts_with(rule))
            .map(|found| format!("{}: {}", found["line"], found["message"].as_str().unwrap()))
            .collect()
    }

    fn refusal(&self, arguments: &[&str]) -> String {
        let ran = self.run_with(arguments);
        assert_eq!(ran.code, 2, "{}", ran.out);
        ran.err
    }
}

const PURSE: &str = "VAR gold = 2\n- (top)\n+ [Spend]\n  ~ gold--\n  {gold >= 0: -> top}\n+ [Stop]\n- Bye.\n-> END\n";

#[test]
fn a_name_need_only_be_in_one_story_of_the_project() {
    let config = "entries = ['greet']\nassertions = ['mood < 9']\n[game.variables]\nmood = [1]\n";
    let amy = "VAR mood = 0\n== greet\n{mood: Hello.}\n-> END";
    let project = Project::new(&[
        ("inkcheck.toml", config),
        ("amy.ink", amy),
        ("purse.ink", PURSE),
    ]);
    for story in ["amy.ink", "purse.ink"] {
        assert_eq!(project.findings("", &[story]), [""; 0]);
    }
    fs::remove_file(project.0.path().join("amy.ink")).unwrap();
    assert!(
        project
            .refusal(&["purse.ink"])
            .contains("inkcheck.toml:2: ")
    );
}

#[test]
fn assertions_work_on_compiled_json() {
    let project = Project::new(&[("purse.ink", PURSE)]);
    project.run("compile purse.ink -o purse.json");
    let found = project.findings(
        "assertion",
        &[
            "purse.json",
            "--assert",
            "gold >= 0",
            "--assert",
            "top <= 3",
        ],
    );
    assert_eq!(
        found,
        ["null: `gold >= 0` is broken at the top of the story: `gold` is -1"]
    );
}

#[test]
fn assertions_work_in_yarn() {
    let story = "title: Start\n---\n<<declare $gold = 2>>\n// inkcheck: assert $gold == 2\nHi.\n\
        -> Spend\n    <<set $gold to $gold - 3>>\n    // inkcheck: assert $gold == -1\n\
        -> Keep\n    // inkcheck: assert $gold == 2\n<<jump Shop>> // inkcheck: assert $gold == 2\n===\n\
        title: Shop\n---\nBye.\n===\n";
    let project = Project::new(&[("story.yarn", story)]);
    let mut arguments = vec!["story.yarn"];
    for assertion in [
        "$gold >= 0",
        "at Shop: visited(\"Start\")",
        "at endings: $gold <= 2",
        "at choices: $gold == 2",
    ] {
        arguments.extend(["--assert", assertion]);
    }
    let expected = [
        "7: `$gold >= 0` is broken: `$gold` is -1",
        "11: `$gold == 2` is broken: `$gold` is -1",
    ];
    assert_eq!(project.findings("assertion", &arguments), expected);
}

#[test]
fn a_string_table_must_have_the_ids_of_the_project() {
    let project = Project::new(&[
        ("inkcheck.toml", "[localisation]\ntables = ['fr.csv']"),
        (
            "fr.csv",
            "\u{feff}French;\r\nID;Text\r\nline:a;Un\r\n;\r\nline:c;Trois\r\nline:old;Vieux\r\n",
        ),
        (
            "one.yarn",
            "title: Start\n---\nOne. #line:a\n<<wave>>\n-> Two. #line:b\n-> Bare.\n===\n",
        ),
        ("two.yarn", "title: Other\n---\nThree. #line:c\n===\n"),
    ]);
    let expected = [
        "6: this option has no `line` tag",
        "null: fr.csv has 1 id that no line has, from its line 6 on: `line:old`",
        "5: fr.csv has no row for `b`",
    ];
    assert_eq!(project.findings("tag-", &["one.yarn"]), expected);
}

#[test]
fn init_changes_no_result_and_its_suggestions_load() {
    let story = "VAR code = 0\nVAR seen = false\nEXTERNAL roll()\n== safe\n~ seen = true\n\
        Dial. #who: Amy #id:a\n{code == 7 && seen: Open. #who: Amy #id:b}\nA {roll()}. #who: Amy #id:c\n-> END\n";
    let project = Project::new(&[("safe.ink", story)]);
    let before = project.report(&["safe.ink"]);
    assert_eq!(project.run("init safe.ink").code, 0);
    assert_eq!(project.report(&[]), before);

    let path = project.0.path().join("inkcheck.toml");
    let written = fs::read_to_string(&path).unwrap();
    assert!(
        project
            .refusal(&["init", "safe.ink"])
            .contains("already exists")
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), written);
    for suggestion in [
        "entries = [\"safe\"]",
        "code = \"any\"",
        "roll = \"any\"",
        "unique = [\"id\"]",
        "values.who = [\"Amy\"]",
    ] {
        assert!(written.contains(&format!("# {suggestion}\n")), "{written}");
    }
    assert!(!written.contains("seen"));
    fs::write(&path, written.replace("\n# ", "\n")).unwrap();
    assert_eq!(project.findings("", &[]), [""; 0]);
}

#[test]
fn an_assertion_that_fails_to_evaluate_gives_no_verdict() {
    let project = Project::new(&[("purse.ink", PURSE)]);
    let said = project.refusal(&["purse.ink", "--assert", "4 / gold > -9"]);
    assert!(
        said.contains("after [Spend → Spend]: division by zero"),
        "{said}"
    );
}

#[test]
fn an_undecided_assertion_makes_the_verdict_partial() {
    let story =
        "VAR n = 1\n- (top)\n+ [On]\n  ~ n = (n * 7 + 3) % 100003\n  -> top\n+ [Stop] -> END\n";
    let project = Project::new(&[("s.ink", story)]);
    let explored =
        &project.report(&["s.ink", "--max-states", "50", "--assert", "n != 5000"])["explore"];
    assert_eq!(
        (&explored["verdict"], &explored["assertions"][0]["status"]),
        (&"partial".into(), &"undecided".into())
    );
}
