//! The public API, on each source of files.

use std::path::Path;
use std::process::Command;

use inkcheck::output::{LineStatus, Report, Verdict};
use inkcheck::{Files, Story};
use serde_json::json;

const MAIN: &str = "INCLUDE Acts/One.ink\n-> one\n";
const ONE: &str = "VAR key = false\n== one\n* Knock\n{key: It opens.}\n-> END\n";
const NODE: &str = "title: Start\n---\n<<jump Away>>\n===\n";

fn check(path: impl AsRef<Path>, files: &Files) -> Report {
    Story::load(path, files).unwrap().check().unwrap()
}

fn rules(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|found| &*found.rule).collect()
}

fn in_memory() -> Files {
    let files = Files::memory().with_text("game/main.ink", MAIN);
    files.with_text("game/Acts/One.ink", ONE)
}

#[test]
fn a_story_in_memory_is_checked_played_and_explained() {
    let story = Story::load("game", &in_memory()).unwrap();
    let report = story.check().unwrap();
    assert_eq!(rules(&report), ["dead-content"]);
    assert_eq!(report.explore.unwrap().verdict, Verdict::Proven);
    assert!(story.play(&[json!("Knock")], 0).unwrap().ended);
    assert_eq!(story.why("One.ink:4").unwrap().status, LineStatus::Dead);
    let mistake = story.play(&[json!(3)], 0).unwrap_err().to_string();
    assert!(mistake.contains("there is no choice 3"), "{mistake}");
}

#[test]
fn the_config_comes_from_the_same_files() {
    let files = in_memory().with_text("inkcheck.toml", "[game.variables]\nkey = [true]");
    assert!(check("game/main.ink", &files).findings.is_empty());
}

#[test]
fn memory_has_nothing_of_the_disk() {
    let said = Story::load("examples/lighthouse.ink", &Files::memory()).err();
    assert!(said.unwrap().to_string().ends_with("there is no such file"));
}

#[test]
fn a_yarn_project_finds_its_scripts_in_memory() {
    let project = r#"{ "projectFileVersion": 3, "baseLanguage": "en", } // all scripts"#;
    let files = Files::memory()
        .with_text("y/game.yarnproject", project)
        .with_text("y/a.yarn", NODE)
        .with_text("y/far/b.yarn", "title: Away\n---\nGone.\n===\n");
    let explore = check("y", &files).explore.unwrap();
    assert_eq!(explore.lines["far/b.yarn"].reached, [3]);
}

#[test]
fn unsaved_text_hides_the_disk_and_a_revision_hides_later_edits() {
    let folder = tempfile::tempdir().unwrap();
    let (main, one) = (
        folder.path().join("main.ink"),
        folder.path().join("Acts/One.ink"),
    );
    std::fs::create_dir(folder.path().join("Acts")).unwrap();
    std::fs::write(&main, MAIN).unwrap();
    std::fs::write(&one, ONE).unwrap();
    let mended = ONE.replace("false", "true");
    assert!(
        check(&main, &Files::disk().with_text(&one, &mended))
            .findings
            .is_empty()
    );

    for line in [
        "init -q",
        "add .",
        "-c user.name=t -c user.email=t@example.com commit -qm One",
    ] {
        let git = Command::new("git")
            .current_dir(&folder)
            .args(line.split(' '))
            .status();
        if git.is_err() {
            return eprintln!("git isn't installed, so revisions aren't tried");
        }
    }
    std::fs::write(&one, mended).unwrap();
    assert!(check(&main, &Files::disk()).findings.is_empty());
    let released = Files::git_revision(&folder, "HEAD").unwrap();
    assert_eq!(rules(&check(&folder, &released)), ["dead-content"]);
    let said = Files::git_revision(&folder, "--v9")
        .unwrap_err()
        .to_string();
    assert!(said.contains("--v9"), "{said}");
}

#[test]
fn the_library_and_the_command_line_give_the_same() {
    const PATH: &str = "examples/lighthouse.ink";
    let run = |arguments: &[&str]| -> serde_json::Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkcheck"));
        serde_json::from_slice(
            &command
                .args(arguments)
                .arg("--json")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    let story = Story::load(PATH, &Files::disk()).unwrap();
    assert_eq!(json!(story.check().unwrap()), run(&[PATH]));
    assert_eq!(
        json!(story.why("boathouse").unwrap()),
        run(&["why", PATH, "boathouse"])
    );
    assert_eq!(
        json!(story.play(&[json!(0)], 0).unwrap()),
        run(&["play", PATH, "--inputs", "[0]"])
    );
}
