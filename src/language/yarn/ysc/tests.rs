//! Runs shell scripts that stand in for `ysc`.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{compile, find};
use crate::language::toolchain::{Environment, Stopped};
use crate::language::yarn::project::Project;
use crate::language::yarn::yarnc::tests::{assemble, encode};
use crate::language::yarn::{Compiled, compile_project};
use crate::source::{Files, Severity};

/// Copies the files that `ysc` would have made of one input, under the names that it would give.
const SUCCEED: &str = r#"test "$1" = compile && test -f "$2" || exit 1
name=$6
if [ "$name" = Output ]; then name=$(basename "$2" .yarn); fi
for end in .yarnc -Lines.csv -Metadata.csv; do cp "$(dirname "$0")/Output$end" "$4/$name$end"; done"#;

fn compile_with(script: &str, should_stop: bool) -> Result<Compiled> {
    let folder = tempfile::tempdir()?;
    let file = |name: &str| folder.path().join(name);
    fs::write(file("a boat.yarn"), "title: Start\n---\nRow\n===\n")?;
    fs::write(
        file("Output.yarnc"),
        encode(vec![assemble("Start", &[], "say line:a; return")]),
    )?;
    let lines = "id,text,file,node,lineNumber\nline:a,Official,/game/a boat.yarn,Start,3\n";
    fs::write(file("Output-Lines.csv"), lines)?;
    fs::write(file("Output-Metadata.csv"), "id,node,lineNumber,tags\n")?;
    // Were this process to write it, another test's fork could keep it open and so unrunnable.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    let mut shell = Command::new("sh");
    shell.args(["-c", write]).arg(file("ysc")).arg(script);
    assert!(shell.status()?.success());

    let environment = Environment::empty().with("YSC_PATH", folder.path());
    let program = find(true, &environment)?.unwrap();
    let project = Project::find(&[folder.path()], &Files::disk())?;
    compile(&program, &project, compile_project(&project)?, &|| {
        should_stop
    })
}

fn only_diagnostic(compiled: &Compiled) -> (Severity, String) {
    let [diagnostic] = &compiled.diagnostics[..] else {
        panic!("{:?}", compiled.diagnostics);
    };
    (
        diagnostic.severity,
        compiled.sources.describe(diagnostic.place.unwrap()),
    )
}

#[test]
fn its_program_and_warnings_are_what_is_checked() {
    let script = format!(r#"echo "! WARNING: $2: 1:0 Odd"; {SUCCEED}"#);
    let compiled = compile_with(&script, false).unwrap();
    assert_eq!(
        only_diagnostic(&compiled),
        (Severity::Warning, "a boat.yarn:2".into())
    );
    let line = &compiled.program.as_ref().unwrap().lines[0];
    assert_eq!(line.text, "Official");
    assert_eq!(
        compiled.sources.describe(line.place.unwrap()),
        "a boat.yarn:3"
    );
}

#[test]
fn its_errors_are_diagnostics() {
    let script = r#"echo "! ERROR: $2: 2:0 Bad"
        echo "! ERROR: Not compiling files because errors were encountered."; exit 1"#;
    let compiled = compile_with(script, false).unwrap();
    assert_eq!(
        only_diagnostic(&compiled),
        (Severity::Error, "a boat.yarn:3".into())
    );
    assert!(compiled.program.is_none());
}

#[test]
fn a_failure_of_its_own_is_no_finding() {
    for (script, words) in [
        (
            "echo 'Unhandled exception' >&2; exit 3",
            "said: Unhandled exception",
        ),
        (
            "echo '! ERROR: Failed to compile because of the following error:'; echo Overflow; exit 1",
            "said: Overflow",
        ),
        ("exit 1", "printed nothing"),
        ("exit 0", "it reported success"),
    ] {
        let message = compile_with(script, false).unwrap_err().to_string();
        assert!(
            message.contains(words) && message.contains("--compiler builtin"),
            "{message}"
        );
    }
}

#[test]
fn it_can_be_interrupted() {
    assert!(
        compile_with("exec sleep 60", true)
            .unwrap_err()
            .is::<Stopped>()
    );
}

#[test]
fn it_is_missed_only_when_required() {
    assert_eq!(find(false, &Environment::empty()).unwrap(), None);
    let message = find(true, &Environment::empty()).unwrap_err().to_string();
    assert!(message.contains("YSC_PATH"), "{message}");
}
