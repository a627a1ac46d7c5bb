//! Saves on the command line: writing, loading, checking from one, and released versions.

use std::process::Command;

use serde_json::json;

use crate::Project;

const VAULT: &str = "\
VAR key = false
-> hall
=== hall ===
* [Take the key]
  ~ key = true
* [Leave it]
- -> door
=== door ===
+ [Knock] Nobody comes. -> door
+ {key} [Unlock it] -> dice
=== dice ===
{RANDOM(1, 20) == 20: A ruby!|Dust.}
{RANDOM(1, 6) == 1:
  A trap!
}
-> END
";

fn git(project: &Project, arguments: &str) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    let status = project
        .prepare(&mut git)
        .args(arguments.split(' '))
        .output()
        .unwrap()
        .status;
    assert!(status.success());
}

#[test]
fn a_check_from_a_save_tells_whether_the_player_can_finish() {
    let project = Project::new(&[("vault.ink", VAULT)]);
    assert_eq!(
        project
            .run("play vault.ink --choices 0 --save rich.json")
            .code,
        0
    );
    project.run("play vault.ink --choices 1,0 --save stuck.json");
    let played = project.json("play vault.ink --load rich.json --choices 1 --json");
    assert_eq!(
        played["steps"][0]["choicesOffered"],
        json!(["Knock", "Unlock it"])
    );
    assert_eq!(played["ended"], true);
    let rich = project.json("vault.ink --load rich.json --json");
    assert_eq!(rich["findings"], json!([]));
    assert_eq!(
        rich["explore"]["endingsFound"][0]["path"],
        json!(["Unlock it"])
    );
    let stuck = project.json("vault.ink --load stuck.json --json");
    assert_eq!(stuck["explore"]["endingsFound"], json!([]));
    assert_eq!(stuck["findings"][0]["rule"], "softlock");
    let why = project.json("why vault.ink dice --load stuck.json --json");
    assert_eq!(why["reason"], "no way on from the save leads there");
}

#[test]
fn a_save_for_a_line_has_a_seed_that_leads_there() {
    let project = Project::new(&[("vault.ink", VAULT)]);
    let ran = project.run("why vault.ink trap --save trap.json");
    assert!(
        ran.err.contains("load it and choose \"Unlock it\""),
        "{}",
        ran.err
    );
    assert!(
        project
            .run("play vault.ink --load trap.json --choices 1")
            .out
            .contains("A trap!")
    );
    project.write("dead.ink", "Hello.\n-> END\n=== attic ===\nDust.\n-> END\n");
    let ran = project.run("why dead.ink attic --save attic.json");
    assert_eq!(
        (ran.code, ran.err.contains("no save was written")),
        (1, true)
    );
}

#[test]
fn what_is_no_save_of_this_story_is_refused_by_name() {
    let project = Project::new(&[
        ("vault.ink", VAULT),
        ("other.ink", "Hi.\n-> END\n"),
        ("a.yarn", "title: Start\n---\nHi.\n===\n"),
    ]);
    project.run("play vault.ink --choices 0 --save door.json");
    project.run("play vault.ink --choices 0,1 --save over.json");
    project.run("compile vault.ink -o vault.json");
    let save = project.read("door.json");
    project.write("cut.json", &save[..save.len() / 2]);
    project.write(
        "newer.json",
        &save.replace("\"inkSaveVersion\":10", "\"inkSaveVersion\":11"),
    );
    project.write("holed.json", &save.replace("turnIdx", "turn"));
    project.write("marked.json", &format!("\u{feff}{save}\r\n"));
    assert_eq!(project.run("play vault.ink --load marked.json").code, 0);
    let refusals = [
        ("play vault.ink --load cut.json", "cut short"),
        ("play vault.ink --load newer.json", "newer ink"),
        ("vault.ink --load holed.json", "`turnIdx` is missing"),
        (
            "play vault.ink --load vault.json",
            "a compiled story, not a save",
        ),
        ("play vault.ink --load lost.json", "lost.json"),
        ("play other.ink --load door.json", "saved in `door`"),
        ("play other.ink --load over.json", "of another story"),
        ("play a.yarn --save a.json", "only ink"),
        ("play vault.ink --save vault.ink", "won't overwrite"),
        ("play vault.ink --save vault.json", "won't overwrite"),
        ("vault.ink --output json=door.json", "which is a save"),
        ("vault.ink --released v1", "write `git:v1`"),
        ("vault.ink --released a.yarn", "another language"),
    ];
    for (arguments, wanted) in refusals {
        let ran = project.run(arguments);
        assert!(
            ran.code == 2 && ran.err.contains(wanted),
            "{arguments}: {}",
            ran.err
        );
    }
}

#[test]
fn releases_come_from_git_files_and_folders() {
    let project = Project::new(&[("vault.ink", VAULT)]);
    for arguments in ["init -q", "add .", "commit -qm first", "tag v1"] {
        git(&project, arguments);
    }
    project.write("shipped/readme", "");
    project.run("compile vault.ink -o shipped/vault.ink.json");
    project.write("vault.ink", &VAULT.replace("Nobody comes", "Silence"));
    project.write("inkcheck.toml", "released = [\"git:v1\", \"shipped\"]\n");
    let safe = json!([{ "released": "git:v1", "verdict": "safe" }, { "released": "shipped", "verdict": "safe" }]);
    assert_eq!(project.json("vault.ink --json")["saves"], safe);

    project.write("vault.ink", &VAULT.replace("door", "gate"));
    project.write("extra.ink", "A new story.\n-> END\n");
    let ran = project.run(". --json");
    assert_eq!(ran.code, 1);
    assert_eq!(
        ran.findings()
            .iter()
            .filter(|it| *it == "broken-save vault.ink:8")
            .count(),
        1
    );
    assert_eq!(ran.reports()[0].get("saves"), None);
    let finding =
        &project.json("vault.ink --json --released shipped/vault.ink.json")["findings"][0];
    assert_eq!(
        (&finding["harm"], &finding["inputs"]),
        (&json!("no-load"), &json!([0]))
    );
    assert_eq!(finding["save"]["variablesState"], json!({ "key": true }));
    for format in ["human", "markdown", "github", "sarif", "junit"] {
        let out = project.run(&format!("vault.ink --format {format}")).out;
        assert!(out.contains("A save then doesn"), "{format}: {out}");
    }
    project.write("known.json", &project.run("vault.ink --json").out);
    assert_eq!(project.run("vault.ink --baseline known.json").code, 0);
}

#[test]
fn the_games_side_follows_a_knot_to_its_old_name() {
    let old = "Hello.\n-> DONE\n=== shop ===\n+ [Buy] Sold.\n- -> DONE\n";
    let project = Project::new(&[
        ("old/town.ink", old),
        (
            "town.ink",
            &format!(
                "VAR rain = false\n{}=== inn ===\n{{rain: Wet.}}\n-> DONE\n",
                old.replace("shop", "store")
            ),
        ),
        (
            "inkcheck.toml",
            "entries = [\"store\", \"inn\"]\n[game.variables]\nrain = [true]\n",
        ),
    ]);
    let report = project.json("town.ink --released old --json");
    assert_eq!(report["findings"][0]["harm"], "no-load");
    assert_eq!(
        report["findings"][0]["inputs"],
        json!([{ "enter": "shop" }])
    );
}
