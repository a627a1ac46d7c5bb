use serde_json::json;

use crate::Project;

fn shop() -> Project {
    Project::new(&[
        ("a.ink", "INCLUDE lib/shared.ink\nA.\n-> one\n"),
        ("b.ink", "INCLUDE lib/shared.ink\nB.\n-> two\n"),
        (
            "lib/shared.ink",
            "TODO: polish\n== one\nOne.\n-> END\n== two\nTwo.\n-> END\n== three\nThree.\n-> END\n",
        ),
        ("build/copy.ink", "-> nowhere\n"),
        (".gitignore", "build/\n"),
    ])
}

#[test]
fn a_shared_line_is_dead_only_if_dead_from_every_root_and_reported_once() {
    let ran = shop().run(". --json");
    assert_eq!(
        ran.findings(),
        ["dead-content lib/shared.ink:8", "compile lib/shared.ink:1"]
    );
    assert_eq!(ran.reports().len(), 2);
    for report in ran.reports() {
        assert_eq!(
            report["explore"]["lines"]["lib/shared.ink"]["dead"],
            json!([9])
        );
    }
}

#[test]
fn a_broken_story_stops_no_other_and_leaves_its_includes_undecided() {
    let project = shop();
    project.write("0.ink", "INCLUDE lib/shared.ink\n-> three\n-> nowhere\n");
    project.write("1.ink", "\0");
    let ran = project.run(". --json");
    let reports = ran.reports();
    assert_eq!((ran.code, reports.len()), (2, 4));
    assert!(reports[1]["error"].as_str().unwrap().contains("binary"));
    assert_eq!(
        reports[2]["explore"]["lines"]["lib/shared.ink"]["undecided"],
        json!([9])
    );
    assert!(!ran.out.contains("dead-content"));
}

#[test]
fn a_new_root_does_not_make_shared_findings_new() {
    let project = shop();
    project.write("base.json", &project.run(". --json").out);
    project.write("0.ink", "INCLUDE lib/shared.ink\nZero.\n-> one\n");
    let ran = project.run(". --json --strict --baseline base.json");
    assert_eq!((ran.code, ran.findings()), (0, vec![]));
}

#[test]
fn files_that_include_each_other_are_still_checked() {
    let project = Project::new(&[("a.ink", "INCLUDE b.ink\n"), ("b.ink", "INCLUDE a.ink\n")]);
    assert_eq!(project.run(". --json").findings(), ["compile b.ink:1"]);
}

#[test]
fn a_folder_of_yarn_is_one_story() {
    let project = Project::new(&[
        ("y/a.yarn", "title: Start\n---\nHi.\n<<jump B>>\n===\n"),
        ("y/b.yarn", "title: B\n---\nBye.\n===\n"),
    ]);
    assert_eq!(project.run("y --json").reports().len(), 1);
    assert!(project.run("play y").out.contains("Bye."));
}

#[test]
fn playing_a_folder_of_several_stories_lists_them() {
    let ran = shop().run("play .");
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("a.ink, b.ink"));
}

#[test]
fn without_a_story_the_config_names_them() {
    let project = shop();
    assert_eq!(project.run("--json").code, 2);
    project.write("inkcheck.toml", "stories = [\"b.ink\"]\n");
    assert_eq!(project.run("--json").reports().len(), 1);
}

#[test]
fn yarn_files_that_are_named_together_are_one_story() {
    let project = Project::new(&[
        ("a.yarn", "title: Start\n---\nHello.\n<<jump Shop>>\n===\n"),
        (
            "town/b.yarn",
            "title: Shop\n---\nWares.\n<<stop>>\nGone.\n===\n",
        ),
        ("draft.yarn", "title: Shop\n"),
    ]);
    let ran = project.run("a.yarn town/b.yarn --json");
    assert_eq!(ran.reports().len(), 1);
    assert_eq!(ran.findings(), ["dead-content town/b.yarn:5"]);
}

#[test]
fn a_part_that_fails_alone_names_the_story_that_includes_it() {
    let project = Project::new(&[
        ("main.ink", "INCLUDE acts/one.ink\nVAR gold = 1\n"),
        ("acts/one.ink", "{gold}\n"),
    ]);
    let ran = project.run("acts/one.ink");
    assert!(
        ran.code == 1 && ran.err.contains("is included by main.ink"),
        "{}",
        ran.err
    );
}
