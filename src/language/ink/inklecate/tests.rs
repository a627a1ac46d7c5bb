//! Runs shell scripts that stand in for inklecate.

use std::fs;
use std::process::Command;

use super::*;
use crate::language::ink;
use crate::source::{DiagnosticKind, Files, Severity};

const TALE: &str = "\
-> hall
== hall
A hall.
* [Leave] -> yard
= stairs
Stairs.
-> END
== yard
A yard.
-> END
";

const SUCCESS: &str = r#"echo '{"compile-success": true}'"#;

/// Compiles `source` with a stand-in, for which `$4` is the output file and `$5` the source.
fn compile_with(script: &str, source: &str) -> Result<Compiled> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().join("-a tale é.ink");
    fs::write(&root, source)?;
    fs::write(folder.path().join("part.ink"), "Part.\n")?;
    let program = folder.path().join("inklecate");
    // Were this process to write it, another test's fork could keep it open and so unrunnable.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    let mut shell = Command::new("sh");
    shell.args(["-c", write]).arg(&program).arg(script);
    assert!(shell.status()?.success());
    compile(
        &program,
        &root,
        ink::compile(&root, &Files::disk(), &Default::default())?,
        &|| false,
    )
}

fn builtin(source: &str) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("tale.ink");
    fs::write(&root, source).unwrap();
    ink::compile(&root, &Files::disk(), &Default::default()).unwrap()
}

/// A script that succeeds, and writes what `source` compiles to.
fn writes(source: &str) -> String {
    let story = json::write(&builtin(source).story.unwrap());
    format!("{SUCCESS}; test -f \"$5\" && cat > \"$4\" <<'END'\n{story}\nEND")
}

fn rejects(issues: &[&str]) -> String {
    let issues = serde_json::json!({ "issues": issues });
    format!("cat <<'END'\n{{\"compile-success\": false}}\n{issues}\nEND\nexit 1")
}

fn summary(compiled: &Compiled) -> Vec<(Severity, DiagnosticKind, Option<u32>)> {
    let diagnostics = compiled.diagnostics.iter();
    let summary = diagnostics.map(|it| (it.severity, it.kind, it.place.map(|place| place.line)));
    summary.collect()
}

fn error_at(line: u32) -> (Severity, DiagnosticKind, Option<u32>) {
    (Severity::Error, DiagnosticKind::Compile, Some(line))
}

fn disagreement_at(line: u32) -> (Severity, DiagnosticKind, Option<u32>) {
    (Severity::Warning, DiagnosticKind::Portability, Some(line))
}

#[test]
fn where_the_compilers_agree_the_whole_map_applies() {
    let (official, ours) = (compile_with(&writes(TALE), TALE).unwrap(), builtin(TALE));
    assert_eq!(official.diagnostics, []);
    assert_eq!(official.story, ours.story);
    assert_eq!(official.counts, ours.counts);
}

#[test]
fn a_stitch_that_differs_is_named_and_alone_loses_its_places() {
    let theirs = TALE.replace("Stairs.", "Steps.") + "== attic\n-> END\n";
    let compiled = compile_with(&writes(&theirs), TALE).unwrap();
    assert_eq!(summary(&compiled), [disagreement_at(5)]);
    let message = &compiled.diagnostics[0].message;
    assert!(message.contains("on `hall.stairs`, `attic`."), "{message}");

    let story = compiled.story.unwrap();
    assert!(json::write(&story).contains("Steps."));
    let hall = &story.root.named[0];
    assert_eq!(hall.place.map(|place| place.line), Some(2));
    assert!(hall.named[0].content.iter().all(|it| it.place.is_none()));
    assert_eq!(
        story.root.named[1],
        builtin(TALE).story.unwrap().root.named[1]
    );
}

#[test]
fn a_long_list_of_differences_is_cut() {
    let knots = (0..12).map(|number| format!("== k{number}\nOurs.\n-> END\n"));
    let ours: String = knots.collect();
    let compiled = compile_with(&writes(&ours.replace("Ours", "Theirs")), &ours).unwrap();
    assert!(compiled.diagnostics[0].message.contains("`k9` and 2 more"));
}

#[test]
fn errors_are_inklecates_but_in_our_words_where_they_pair_up() {
    let source = "INCLUDE part.ink\n-> hal\n== hall\n-> nowhere\n";
    let script = rejects(&[
        "ERROR: './part.ink' line 1: Only theirs",
        "ERROR: 'part.ink' line 1: Only theirs",
        "ERROR: '-a tale é.ink' line 2: Divert target not found",
    ]);
    let compiled = compile_with(&script, source).unwrap();
    assert_eq!(summary(&compiled), [error_at(2), error_at(1)]);
    assert!(compiled.diagnostics[0].message.contains("hall"));
    let only_theirs = &compiled.diagnostics[1];
    assert_eq!(only_theirs.message, "Only theirs");
    let place = compiled.sources.describe(only_theirs.place.unwrap());
    assert_eq!(place, "part.ink:1");
}

#[test]
fn a_file_that_only_inklecate_read_joins_the_sources() {
    let compiled = compile_with(&rejects(&["ERROR: 'part.ink' line 1: No"]), TALE).unwrap();
    assert_eq!(summary(&compiled), [error_at(1), disagreement_at(1)]);
    assert_eq!(compiled.story, None);
    let place = compiled.diagnostics[0].place.unwrap();
    assert_eq!(compiled.sources.line(place), "Part.");
}

#[test]
fn a_story_that_only_inklecate_accepts_has_a_warning_and_no_error() {
    let compiled = compile_with(&writes(TALE), "Hello.\n-> nowhere\n").unwrap();
    assert_eq!(summary(&compiled), [disagreement_at(2)]);
    assert!(compiled.story.is_some());
}

#[test]
fn warnings_that_only_we_give_are_kept() {
    let source = "Hello.\n\u{A0}* Wave\n-> END\n";
    let compiled = compile_with(&writes(source), source).unwrap();
    let lookalike = (Severity::Warning, DiagnosticKind::Lookalike, Some(2));
    assert_eq!(summary(&compiled), [lookalike]);
}

#[test]
fn a_failure_of_the_tool_is_never_an_error_in_the_story() {
    let trace = r"printf 'Unhandled exception.\n   at Ink.Parse()\n' >&2; exit 134";
    let failures = [
        (trace.to_owned(), "134): Unhandled exception.\n"),
        ("kill -9 $$".to_owned(), "crashed"),
        (writes(TALE) + "\nexit 2", "crashed"),
        ("true".to_owned(), "no usable answer"),
        (r"printf 'ju\033nk {[\377'".to_owned(), "junk"),
        ("echo Could not open; exit 1".to_owned(), "Could not open"),
        (rejects(&[]), "no usable answer"),
        (SUCCESS.to_owned(), "left no story"),
        (format!("{SUCCESS}; echo '[' > \"$4\""), "can't be read"),
        ("exec cat /dev/zero".to_owned(), "printed more than"),
    ];
    for (script, expected) in failures {
        let message = compile_with(&script, TALE).err().unwrap().to_string();
        assert!(message.contains(expected), "{script}: {message}");
        assert!(message.ends_with(USE_BUILTIN), "{script}: {message}");
    }
}

#[test]
fn a_download_is_tried_only_when_asked_for() {
    // With no cache and no usable mirror, asking fails before any connection is made.
    let environment = Environment::empty().with("INKCHECK_INKLECATE_MIRROR", "none");
    let find = |download| find(download, &environment, &|_, _| {}, &|| false);
    assert_eq!(find(false).unwrap(), None);
    assert!(find(true).unwrap_err().to_string().ends_with(USE_BUILTIN));
}

#[test]
fn the_wrapper_from_npm_is_not_taken_for_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    for (name, script) in [
        ("lib/node_modules/inklecate/cli.js", "#!/usr/bin/env node"),
        ("pnpm/inklecate", "#!/bin/sh\nexec node x/inklecate/cli.js"),
        ("real/inklecate", "#!/bin/sh\nexec mono inklecate.exe"),
    ] {
        fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        fs::write(at(name), script).unwrap();
        fs::set_permissions(at(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    symlink(at("lib/node_modules/inklecate/cli.js"), at("inklecate")).unwrap();
    let find_by = |variable, folders: &[&str]| {
        let folders = std::env::join_paths(folders.iter().map(|name| at(name))).unwrap();
        INKLECATE.find(&Environment::empty().with(variable, folders))
    };
    assert_eq!(find_by("PATH", &["", "pnpm"]).unwrap(), None);
    assert_eq!(
        find_by("PATH", &["", "pnpm", "real"]).unwrap(),
        Some(at("real/inklecate"))
    );
    let refusal = find_by("INKLECATE_PATH", &["pnpm"]).unwrap_err();
    assert!(refusal.to_string().contains("npm's"), "{refusal}");
}
