//! Finding and reading a story's files.

use std::fs;

use tempfile::TempDir;

use crate::language::yarn::project::Project;
use crate::language::yarn::{Compiled, compile_project};
use crate::source::{DiagnosticKind, Files};

const NODE: &str = "title: Start\n---\nHello\n===\n";

fn compile(paths: &[&std::path::Path]) -> anyhow::Result<Compiled> {
    compile_project(&Project::find(paths, &Files::disk())?)
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn files(folder: &TempDir, names: &[&str]) -> Vec<String> {
    let paths: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
    Project::find(&paths, &Files::disk()).unwrap().files
}

#[test]
fn a_project_includes_and_excludes() {
    let project = r#"{
        // "sourceFiles": [],
        "SourceFiles": ["**/*.yarn", "..\\shared/*.yarn", /* soon */],
        "projectFileVersion": 3, "baseLanguage": "en",
        "excludeFiles": ["**/*~/*", "./Drafts [old]"],
    }"#;
    let folder = folder(&[
        ("game/Game.yarnproject", project),
        ("game/a.YARN", ""),
        ("game/town/b.yarn", ""),
        ("game/samples~/deep/c.yarn", ""),
        ("game/drafts [old]/d.yarn", ""),
        ("shared/e.yarn", ""),
        ("shared/deep/f.yarn", ""),
    ]);
    for story in ["game/Game.yarnproject", "game", ""] {
        assert_eq!(
            files(&folder, &[story]),
            ["../shared/e.yarn", "a.YARN", "town/b.yarn"]
        );
    }
}

#[test]
fn loose_files_are_named_from_the_folder_that_they_share() {
    let folder = folder(&[("x/a.yarn", ""), ("y/b.yarn", ""), (".git/c.yarn", "")]);
    assert_eq!(files(&folder, &[""]), ["x/a.yarn", "y/b.yarn"]);
    assert_eq!(
        files(&folder, &["y/b.yarn", "x/a.yarn", "x/a.yarn"]),
        ["x/a.yarn", "y/b.yarn"]
    );
    assert_eq!(files(&folder, &["x/a.yarn"]), ["a.yarn"]);
}

#[test]
fn the_older_form_gives_declarations_but_no_node() {
    let folder = folder(&[
        (
            "Old.yarnproject",
            "\u{FEFF}title: Program\n---\n<<declare $oil = 4>>\n===\n",
        ),
        ("a.yarn", "title: Act.One\n---\n{$oil}\n===\n"),
    ]);
    let compiled = compile(&[folder.path()]).unwrap();
    assert_eq!(compiled.diagnostics, []);
    assert_eq!(compiled.counts.knots, 1);
}

#[test]
fn the_older_form_takes_the_scripts_that_unity_lists() {
    let folder = folder(&[
        ("Assets/Yarn/Old.yarnproject", ""),
        (
            "Assets/Yarn/Old.yarnproject.meta",
            "guid: 00\n  sourceScripts:\n  - {fileID: 1, guid: a1, type: 3}\n  other: 1\n",
        ),
        ("Assets/Yarn/spare.yarn", ""),
        ("Assets/Town/a.yarn", ""),
        ("Assets/Town/a.yarn.meta", "guid: a1\n"),
    ]);
    assert_eq!(files(&folder, &["Assets/Yarn"]), ["../Town/a.yarn"]);
}

#[test]
fn newer_syntax_in_a_yarn_2_project_is_a_warning() {
    let folder = folder(&[
        (
            "Game.yarnproject",
            r#"{"projectFileVersion": 2, "baseLanguage": "en"}"#,
        ),
        ("a.yarn", "title: Start\n---\n=> Hi\n===\n"),
    ]);
    let compiled = compile(&[folder.path()]).unwrap();
    assert_eq!(compiled.diagnostics[0].kind, DiagnosticKind::Portability);
    assert!(compiled.program.is_some());
}

#[test]
fn files_are_read_as_people_save_them() {
    let text = "title: Start\r\n---\r\nCafé\r\n===";
    let utf16 = format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows_1252 = text.chars().map(|c| c as u8).collect();
    let saved: [(Vec<u8>, usize); 4] = [
        (format!("\u{FEFF}{text}").into(), 0),
        (text.replace('\n', "").into(), 0),
        (utf16, 0),
        (windows_1252, 1),
    ];
    for (bytes, warnings) in saved {
        let folder = folder(&[]);
        fs::write(folder.path().join("a.yarn"), bytes).unwrap();
        let compiled = compile(&[folder.path()]).unwrap();
        assert_eq!(compiled.diagnostics.len(), warnings);
        let line = &compiled.program.unwrap().lines[0];
        assert_eq!((&*line.text, line.place.unwrap().line), ("Café", 3));
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let cases: [(&[(&str, &str)], &str); 6] = [
        (&[], "has no .yarnproject"),
        (&[("a.yarn", "\0")], "binary"),
        (
            &[(
                "A.yarnproject",
                r#"{"projectFileVersion": 3, "baseLanguage": "en"}"#,
            )],
            "includes no .yarn files",
        ),
        (
            &[
                ("A.yarnproject", "{\n\"sourceFiles\" []}"),
                ("a.yarn", NODE),
            ],
            "line 2",
        ),
        (
            &[("A.yarnproject", r#"{"sourceFiles": 1}"#)],
            "a list of patterns",
        ),
        (
            &[("A.yarnproject", "{}"), ("B.yarnproject", "{}")],
            "A.yarnproject, B.yarnproject",
        ),
    ];
    for (contents, words) in cases {
        let message = format!("{:#}", compile(&[folder(contents).path()]).unwrap_err());
        assert!(message.contains(words), "{message}");
    }
}
