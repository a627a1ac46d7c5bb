//! Fixes in each format, and `--fix`.

use serde_json::json;

use crate::Project;

const SLIPPED: &str = "VAR gold = 0\nCafé: https://a.org\ngold = 5\n{gold = 5: Rich.}\n-> END\n";
const MENDED: &str =
    "VAR gold = 0\nCafé: https:/\\/a.org\n~ gold = 5\n{gold == 5: Rich.}\n-> END\n";

#[test]
fn each_format_carries_the_fix() {
    let project = Project::new(&[("a.ink", "Café: https://a.org\n-> END\n")]);
    let finding = &project.json("a.ink --json")["findings"][0];
    let text = "/\\/a.org";
    let edit = json!({ "file": "a.ink", "line": 1, "column": 13, "endLine": 1, "endColumn": 20, "text": text });
    assert_eq!(
        (&finding["fix"], &finding["fixIsSafe"]),
        (&json!([edit]), &json!(true))
    );
    let sarif = project.json("a.ink --format sarif");
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "a.ink");
    assert_eq!(change["replacements"][0]["deletedRegion"]["endColumn"], 20);
    assert_eq!(change["replacements"][0]["insertedContent"]["text"], text);
    assert!(
        project
            .run("a.ink")
            .out
            .contains("--fix writes: Café: https:/\\/a.org")
    );
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| {
            format!("\u{FEFF}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.chars().map(|it| it as u8).collect(),
    ];
    for save in savers {
        let project = Project::new(&[]);
        let path = project.0.path().join("a.ink");
        std::fs::write(&path, save(SLIPPED)).unwrap();
        let ran = project.run("a.ink --fix");
        assert_eq!((ran.code, ran.err.trim()), (0, "mended 3 slip(s) in a.ink"));
        assert_eq!(std::fs::read(path).unwrap(), save(MENDED));
    }
}

#[test]
fn a_dry_run_prints_the_diff_and_changes_nothing() {
    let project = Project::new(&[("a.ink", SLIPPED)]);
    let ran = project.run("a.ink --fix --dry-run");
    assert!(
        ran.out
            .starts_with("--- a.ink\n+++ a.ink\n@@ -1,5 +1,5 @@\n VAR gold = 0\n-Café")
    );
    assert!(ran.out.contains("\n+~ gold = 5\n"));
    assert_eq!(
        project.json("a.ink --fix --dry-run --json")["compile"]["errors"],
        1
    );
    assert_eq!(project.read("a.ink"), SLIPPED);
    assert_eq!(project.run("a.ink --dry-run").code, 2);
}

#[test]
fn what_is_unsure_or_silenced_or_would_not_compile_is_left() {
    let story =
        "VAR gold = 0\nI am #1 here.\n// inkcheck: allow slip-tilde\ngold = 5\nvar gold = 1\n";
    let project = Project::new(&[("a.ink", &format!("{story}{{!gold: No.}}\n-> END\n"))]);
    project.run("a.ink --fix");
    assert_eq!(
        project.read("a.ink"),
        format!("{story}{{not gold: No.}}\n-> END\n")
    );
    project.write("a.ink", "https://a.org\n-> END\n");
    project.write("inkcheck.toml", "[rules]\n\"slip-*\" = \"off\"\n");
    assert!(project.run("a.ink --fix").err.contains("nothing"));
}

#[test]
fn a_file_that_two_stories_share_is_mended_once() {
    let root = "INCLUDE shared.ink\n-> END\n";
    let yarn = "title: Start\n---\n<<Set $a to 1>>\nA: {$a}\n===\n";
    let project = Project::new(&[
        ("a.ink", root),
        ("b.ink", root),
        ("shared.ink", "VAR n = 0\nn++\n"),
        ("c.yarn", yarn),
    ]);
    project.run(". --fix");
    assert_eq!(project.read("shared.ink"), "VAR n = 0\n~ n++\n");
    assert_eq!(project.read("c.yarn"), yarn.replace("Set", "set"));
}

#[test]
fn one_locked_file_keeps_all_as_they_are() {
    let (first, second) = ("INCLUDE b.ink\nhttps://a.org\n-> END\n", "https://b.org\n");
    let project = Project::new(&[("a.ink", first), ("b.ink", second)]);
    let locked = project.0.path().join("b.ink");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(locked, permissions).unwrap();
    let ran = project.run("a.ink --fix");
    assert_eq!(ran.code, 2);
    assert!(
        ran.err.contains("b.ink can't be mended: it is read-only"),
        "{}",
        ran.err
    );
    assert_eq!(
        (&*project.read("a.ink"), &*project.read("b.ink")),
        (first, second)
    );
}
