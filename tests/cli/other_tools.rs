//! What CI services and other programs make of the output.

use serde_json::{Value, json};

use crate::{Project, Ran};

const COMMANDS: &str = r"VAR n = 0
\#\#[error]One.
::warning::Two.
* \#\#vso\[task.complete\]Three.
  \#\#[error]{1 / n}
  -> END
";

#[test]
fn no_output_holds_a_log_command() {
    let project = Project::new(&[("##[group]s.ink", COMMANDS)]);
    let formats = "human json github sarif junit lcov markdown csv html".split(' ');
    let checks = formats.map(|format| format!("##[group]s.ink --all --format {format}"));
    let others = [
        "play ##[group]s.ink --choices 0",
        "play ##[group]s.ink --choices 0 --json",
        "play ##[group]s.ink --choices 7",
        "why ##[group]s.ink 5",
        "why ##[group]s.ink 5 --json",
        "why ##[group]s.ink ##[error]",
        "compile ##[group]s.ink",
        "init ##[group]s.ink",
        "##vso[lost].ink",
    ];
    for arguments in checks.chain(others.map(String::from)) {
        let ran = project.run(&arguments);
        let log = ran.out + &ran.err;
        assert!(!log.is_empty(), "{arguments}");
        for line in log.lines() {
            let is_obeyed = line.contains("##[")
                || line.contains("##vso[")
                || line.trim_start().starts_with("::warning::");
            assert!(!is_obeyed, "{arguments}: {line}");
        }
    }
}

#[test]
fn a_log_command_is_whole_once_the_json_is_read() {
    let project = Project::new(&[("s.ink", COMMANDS)]);
    let played = project.run("play s.ink --json").reports().remove(0);
    assert_eq!(played["steps"][0]["lines"][0]["text"], "##[error]One.\n");
    let page = project.run("s.ink --format html").out;
    assert!(page.contains(r"#\u0023vso[task.complete]"));
}

#[test]
fn an_annotation_names_its_place_in_its_text() {
    let project = Project::new(&[("act/s.ink", COMMANDS)]);
    let log = project.run("act/s.ink --format github").out;
    assert!(log.contains("title=runtime-error::act/s.ink:5: "), "{log}");
}

#[test]
fn paths_start_at_a_checkout_below_the_working_folder() {
    let project = Project::new(&[("game/act/s.ink", COMMANDS)]);
    let top = project.0.path();
    std::fs::rename(top.join(".git"), top.join("game/.git")).unwrap();
    let log = project.run("game --format github").out;
    assert!(log.contains("::error file=act/s.ink,line=5"), "{log}");
}

#[test]
fn a_line_hash_survives_an_edit_above_it() {
    let hash = |story: &str| {
        let log = Project::new(&[("s.ink", story)]).run("s.ink --format sarif");
        let result = &log.reports()[0]["runs"][0]["results"][0];
        result["partialFingerprints"]["primaryLocationLineHash"].clone()
    };
    assert!(hash(COMMANDS).as_str().unwrap().ends_with(":1"));
    assert_eq!(hash(&format!("Dawn.\n{COMMANDS}")), hash(COMMANDS));
    assert_ne!(hash(&COMMANDS.replace("1 / n", "2 / n")), hash(COMMANDS));
}

#[test]
fn a_step_tells_choices_that_read_alike_apart() {
    let project = Project::new(&[("s.ink", "* [Knock]\n* [Knock]\n- Nobody.\n-> END\n")]);
    let played = project.run("play s.ink --json --choices 1").reports();
    assert_eq!(played[0]["steps"][0]["choiceIndex"], 1);
    assert_eq!(played[0]["steps"][1].get("choiceIndex"), None);
}

#[test]
fn an_empty_compiler_variable_leaves_the_choice_to_the_config() {
    let project = Project::new(&[
        ("s.ink", "Hello.\n-> END\n"),
        ("inkcheck.toml", "compiler = \"builtin\"\n"),
    ]);
    for arguments in ["s.ink", "compile s.ink", "play s.ink", "why s.ink 1"] {
        let mut command = project.command(arguments);
        command.env("INKCHECK_COMPILER", "");
        let ran = Ran::of(command.env("INKLECATE_PATH", "lost"));
        assert_eq!(ran.code, 0, "{arguments}: {}", ran.err);
    }
}

const NO_OPTION: &str = "title: Start\n---\n-> Pay <<if dice(2) == 1>>\n    Paid.\nLater.\n===\n";

#[test]
fn options_that_unity_skips_are_only_a_warning() {
    let ran = Project::new(&[("s.yarn", NO_OPTION)]).run("s.yarn --json");
    assert_eq!(ran.findings(), ["assumed-fault s.yarn:3"]);
    assert_eq!(ran.code, 0);
    assert!(ran.out.contains("Unity 3.1"));
}

#[test]
fn skipped_options_hide_no_error_on_their_line() {
    let story = "title: Start\n---\n<<declare $n = 1>>\n-> Stay\n-> Wait\n    -> Longer\n        \
        <<set $n = 0>>\nWell?\n-> Pay <<if 4 % $n == 1>>\n===\n";
    let ran = Project::new(&[("s.yarn", story)]).run("s.yarn --json");
    assert_eq!(ran.findings()[0], "runtime-error s.yarn:9");
}

#[test]
fn skipped_options_stay_excused_as_a_runtime_error() {
    let allowed = NO_OPTION.replace("-> Pay", "// inkcheck: allow runtime-error\n-> Pay");
    let project = Project::new(&[("s.yarn", NO_OPTION), ("allowed.yarn", &allowed)]);
    assert_eq!(project.run("allowed.yarn --json").findings(), [""; 0]);

    let mut stored: Value = project.run("s.yarn --json").reports().remove(0);
    let finding = &mut stored["findings"][0];
    assert_eq!(finding["id"], "628ab3d29b22165a");
    finding["rule"] = json!("runtime-error");
    finding["severity"] = json!("error");
    project.write("base.json", &stored.to_string());
    assert_eq!(project.run("s.yarn --strict --baseline base.json").code, 0);

    project.write("inkcheck.toml", "[rules]\nruntime-error = \"off\"\n");
    assert_eq!(project.run("s.yarn --json").findings(), [""; 0]);
    project.write("inkcheck.toml", "[rules]\nassumed-fault = \"error\"\n");
    assert_eq!(project.run("s.yarn").code, 1);
}
