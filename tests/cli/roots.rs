//! Which stories a folder, a pattern or a project means.

use crate::{Project, Ran};

const INK: &str = "Tide's in.\n-> END\n";
const YARN: &str = "title: Start\n---\nTide's in.\n===\n";
const PROJECT: &str = r#"{"projectFileVersion": 3, "baseLanguage": "en"}"#;

fn stories(ran: &Ran) -> Vec<String> {
    let name = |report: &serde_json::Value| report["story"].as_str().unwrap().replace('\\', "/");
    ran.reports().iter().map(name).collect()
}

fn passing(project: &Project, arguments: &str) -> Vec<String> {
    let ran = project.run(&format!("{arguments} --json --strict"));
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    stories(&ran)
}

#[test]
fn each_yarn_project_is_a_story_and_a_bad_one_stops_no_other() {
    let own = PROJECT.replace('}', r#", "sourceFiles": ["*.yarn"]}"#);
    let project = Project::new(&[
        ("a/A.yarnproject", &own),
        ("a/a.yarn", YARN),
        ("a/b/B.yarnproject", PROJECT),
        ("a/b/b.yarn", YARN),
        ("stray.yarn", YARN),
    ]);
    assert_eq!(
        passing(&project, "."),
        ["a/A.yarnproject", "a/b/B.yarnproject"]
    );
    assert!(project.run("play a").err.contains("holds 2 stories"));
    project.write("a/A.yarnproject", "{");
    let ran = project.run(". --json");
    assert!(ran.code == 2 && ran.reports()[1]["explore"].is_object());
    assert!(ran.err.contains("stray.yarn is left out"), "{}", ran.err);
}

#[test]
fn a_script_in_two_projects_is_dead_only_if_it_is_dead_in_both() {
    let project = Project::new(&[
        (
            "A.yarnproject",
            &PROJECT.replace('}', r#", "excludeFiles": ["b/start.yarn"]}"#),
        ),
        (
            "start.yarn",
            &YARN.replace("Tide's in.", "One.\nTwo.\nThree."),
        ),
        ("b/B.yarnproject", PROJECT),
        ("b/start.yarn", "title: Start\n---\n<<jump Cove>>\n===\n"),
        ("b/cove.yarn", "title: Cove\n---\nA cove.\n===\n"),
    ]);
    let is_dead = |story| {
        let findings = project.run(&format!("{story} --json")).findings();
        findings.iter().any(|it| it.starts_with("dead-content"))
    };
    assert!(is_dead("A.yarnproject") && !is_dead("."));
    project.write("b/B.yarnproject", "{");
    assert!(!is_dead("."));
}

#[test]
fn a_project_that_yarn_spinner_refuses_is_refused() {
    for (text, cause) in [
        (r#"{"baseLanguage": "en"}"#, "projectFileVersion"),
        (
            r#"{"projectFileVersion": "3", "baseLanguage": "en"}"#,
            "whole number",
        ),
        (r#"{"projectFileVersion": 5, "baseLanguage": "en"}"#, "is 5"),
        (r#"{"projectFileVersion": 4}"#, "baseLanguage"),
    ] {
        let ran = Project::new(&[("A.yarnproject", text), ("a.yarn", YARN)]).run(".");
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn only_a_projects_patterns_take_in_what_git_ignores() {
    let project = Project::new(&[
        (".gitignore", "old/\n"),
        ("y/a.yarn", YARN),
        ("y/old/a.yarn", YARN),
        ("y/old/Old.yarnproject", PROJECT),
    ]);
    assert_eq!(passing(&project, "y"), ["y"]);
    assert_eq!(project.run("play y").code, 0);
    project.write("y/A.yarnproject", PROJECT);
    assert_eq!(
        project.run("y --json").findings()[0],
        "compile old/a.yarn:1"
    );
}

#[test]
fn an_ignored_folder_is_checked_when_it_is_named() {
    for rule in ["out/", "out/**", "*"] {
        let project = Project::new(&[
            (".gitignore", rule),
            ("out/game/.gitignore", "old/"),
            ("out/game/acts/a.ink", INK),
            ("out/game/old/a.ink", INK),
            ("out/game/a.yarn", YARN),
        ]);
        assert_eq!(
            passing(&project, "out/game"),
            ["out/game/acts/a.ink", "out/game"]
        );
    }
}

#[test]
fn the_rules_of_an_outer_repository_stop_at_an_inner_one() {
    let files = [
        (".gitignore", "*.ink"),
        ("game/.git/HEAD", ""),
        ("game/a.ink", INK),
    ];
    assert_eq!(passing(&Project::new(&files), "game"), ["game/a.ink"]);
}

#[test]
fn packages_and_caches_are_left_out_but_not_a_writers_library() {
    let project = Project::new(&[
        ("ProjectSettings/ProjectVersion.txt", ""),
        ("Library/Cache/a.ink", INK),
        ("Library/Cache/a.yarn", YARN),
        ("web/node_modules/pack/a.ink", INK),
        ("Assets/Library/books.ink", INK),
    ]);
    assert_eq!(passing(&project, "."), ["Assets/Library/books.ink"]);
    project.write("inkcheck.toml", "stories = ['**/*.ink']");
    assert_eq!(passing(&project, ""), ["Assets/Library/books.ink"]);
}

#[cfg(unix)]
#[test]
fn linked_folders_are_searched_once() {
    let project = Project::new(&[("game/z/a.yarn", YARN), ("far/b.ink", INK)]);
    for (link, target) in [
        ("acts", "../far"),
        ("alias", "z"),
        ("up", ".."),
        ("gone", "nowhere"),
    ] {
        std::os::unix::fs::symlink(target, project.0.path().join("game").join(link)).unwrap();
    }
    assert_eq!(passing(&project, "game"), ["game/acts/b.ink", "game"]);
    let notes = project.run("game").err;
    assert!(notes.contains("game/gone is left out") && notes.contains("game/up is left out"));
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_named_and_stops_nothing() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let project = Project::new(&[("a.ink", INK), ("locked/b.ink", INK)]);
    let path = |name| project.0.path().join(name);
    let allow = |name, mode| std::fs::set_permissions(path(name), PermissionsExt::from_mode(mode));
    let mut command = project.command(". --json");
    // Root reads anything, so the check runs as nobody, from a copy that nobody can reach.
    if path("a.ink").metadata().unwrap().uid() == 0 {
        let mut copy = std::process::Command::new("cp");
        assert!(
            copy.arg(command.get_program())
                .arg(path("inkcheck"))
                .status()
                .unwrap()
                .success()
        );
        command = std::process::Command::new(path("inkcheck"));
        project
            .prepare(&mut command)
            .args([".", "--json"])
            .uid(65534);
    }
    allow("", 0o755).and(allow("locked", 0)).unwrap();
    let ran = Ran::of(&mut command);
    allow("locked", 0o755).unwrap();
    assert_eq!((ran.code, stories(&ran)), (0, vec!["a.ink".into()]));
    assert!(ran.err.contains("locked is left out"), "{}", ran.err);
}

#[test]
fn a_pattern_is_expanded_as_by_a_shell() {
    let project = Project::new(&[
        ("cast [new]/a.ink", INK),
        ("cast/b.ink", INK),
        ("cast/[c].ink", INK),
        ("cast/deep/d.ink", INK),
        ("y/a.yarn", "title: Start\n---\n<<jump B>>\n===\n"),
        ("y/b.yarn", "title: B\n---\nBye.\n===\n"),
    ]);
    assert_eq!(
        passing(&project, "cast/*.ink"),
        ["cast/[c].ink", "cast/b.ink"]
    );
    assert_eq!(passing(&project, "cast/[c].ink"), ["cast/[c].ink"]);
    assert_eq!(passing(&project, "**/d.ink"), ["cast/deep/d.ink"]);
    assert_eq!(passing(&project, "y/?.yarn"), ["y"]);
    let bracketed = Ran::of(project.command("--json").arg("cast [new]/*.ink"));
    assert_eq!(stories(&bracketed), ["cast [new]/a.ink"]);
    assert!(project.run("play cast/b*").out.contains("Tide's in."));
    assert_eq!(project.run("init cast/b*").code, 0);
    assert!(project.read("inkcheck.toml").contains("cast/b.ink"));
    let ran = project.run("cast/*.yarn");
    assert!(ran.code == 2 && ran.err.contains("none that matches"));
}

#[test]
fn inkys_web_export_is_a_story_unless_its_source_is_there() {
    let project = Project::new(&[("a.ink", INK), ("web/main.js", "new Story(storyContent);")]);
    project.run("compile a.ink -o a.json");
    let script = format!("var storyContent = \u{FEFF}{};\r\n", project.read("a.json"));
    project.write("web/Tides.js", &script);
    assert_eq!(passing(&project, "web"), ["web/Tides.js"]);
    assert_eq!(passing(&project, "."), ["a.ink"]);
    assert!(project.run("play web/Tides.js").out.contains("Tide's in."));
    assert!(project.run("web/main.js").err.contains("Inky's web export"));
}

#[test]
fn a_script_may_end_in_yarn_txt() {
    let project = Project::new(&[
        ("a.yarn", "title: Start\n---\n<<jump B>>\n===\n"),
        ("b.Yarn.txt", "title: B\n---\nBye.\n===\n"),
        ("notes.txt", "title: B\n"),
    ]);
    for story in [".", "a.yarn b.Yarn.txt"] {
        assert_eq!(passing(&project, story), ["."]);
    }
}

#[test]
fn yarn_1_gets_one_message() {
    for link in [
        "[[Go|Far Shore]]",
        "[[Far Shore]]",
        "Row on. [[Go|Far Shore]]",
    ] {
        let text = format!(
            "title: Start\n---\nHi.\n{link}\n{link}\n===\ntitle: Far Shore\n---\nBye.\n===\n"
        );
        let ran = Project::new(&[("a.yarn", &text)]).run("a.yarn --json");
        assert_eq!(
            (ran.code, ran.findings()),
            (1, vec!["compile a.yarn:4".into()])
        );
        assert!(ran.out.contains("Yarn Spinner 1"));
    }
    let prose = "title: Start\n---\nIt says [[sic]]. // [[Start]]\n===\n";
    assert!(
        !Project::new(&[("a.yarn", prose)])
            .run("a.yarn")
            .out
            .contains("Spinner 1")
    );
}

#[test]
fn definitions_give_the_games_functions_their_types() {
    let older =
        r#"{"Functions": [{"YarnName": "tide", "ReturnType": "String", "Parameters": []}]}"#;
    let newer = r#"{"version": 2, "functions": [{"yarnName": "tide", "return": {"type": "string"}, "parameters": []}]}"#;
    for (definitions, named) in [
        (older, r#""../game.ysls.json""#),
        (newer, r#"["none.json", "${workspaceRoot}/*.ysls.json"]"#),
    ] {
        let settings = PROJECT.replace('}', &format!(r#", "definitions": {named}}}"#));
        let project = Project::new(&[
            ("game.ysls.json", definitions),
            ("y/A.yarnproject", &settings),
        ]);
        for (body, code, words) in [
            ("<<set $now = tide()>>\n{$now}", 0, ""),
            ("{tide() * 2}", 1, "is a string in game.ysls.json"),
            ("{tide(1)}", 1, "takes no values in game.ysls.json"),
        ] {
            project.write("y/a.yarn", &format!("title: Start\n---\n{body}\n===\n"));
            let ran = project.run("y --json");
            assert!(
                ran.code == code && ran.out.contains(words),
                "{}{}",
                ran.out,
                ran.err
            );
        }
        project.write("game.ysls.json", "{");
        assert!(project.run("y").err.contains("can't read the definitions"));
    }
}

#[test]
fn rich_text_is_a_compilers_warning_but_no_finding() {
    let lines =
        "<I>Hush.</I>\n<sprite=2>\n<wave>Oh</wave> <b>no</b>\n<sprite happy>\n<if $x>Hi<endif>";
    let project = Project::new(&[("a.yarn", &format!("title: Start\n---\n{lines}\n===\n"))]);
    let ran = project.run("a.yarn --json");
    assert_eq!(ran.findings(), ["compile a.yarn:6", "compile a.yarn:7"]);
    assert_eq!(
        ran.reports()[0]["compile"]["issues"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}
