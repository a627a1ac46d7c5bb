//! Includes, encodings and line ends.

use std::fs;

use super::{Compiled, assert_annotated};
use crate::language::ink::{compile, compile_text, json};
use crate::source::{Files, ReadError};

/// Compiles the first of these files.
fn compile_files(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    compile(
        &folder.path().join(files[0].0.as_ref()),
        &Files::disk(),
        &Default::default(),
    )
    .unwrap()
}

#[track_caller]
fn check(files: &[(&str, impl AsRef<[u8]>)]) -> Compiled {
    let compiled = compile_files(files);
    assert_annotated(&compiled);
    compiled
}

#[test]
fn an_included_top_runs_in_place_and_its_knots_come_last() {
    let compiled = check(&[
        ("main.ink", "One\nINCLUDE more.ink\nThree\n== a\n-> END"),
        ("more.ink", "Two\n== b\n-> END"),
    ]);
    let json = json::write(&compiled.story.unwrap());
    assert!(json.contains(r#""^One","\n","^Two","\n","\n","^Three""#));
    let sections = compiled.outline.sections.iter();
    let places: Vec<_> = sections
        .map(|each| compiled.sources.describe(each.place.unwrap()))
        .collect();
    assert_eq!(places, ["main.ink:4", "more.ink:2"]);
}

#[test]
fn windows_paths_work_with_a_warning() {
    let main = "INCLUDE acts\\one.ink // portability: Write `INCLUDE acts/one.ink`
        INCLUDE ACTS/Two.ink // portability: Write `INCLUDE acts/two.ink`
        INCLUDE ./acts/three.ink";
    let compiled = check(&[
        ("main.ink", main),
        ("acts/one.ink", "One"),
        ("acts/two.ink", "Two"),
        ("acts/three.ink", "Three"),
    ]);
    assert_eq!(compiled.counts.words, 3);
}

#[test]
fn an_include_that_cant_be_read_says_why() {
    let main = "INCLUDE acts/one.ink
        INCLUDE acts // error: it is a folder
        INCLUDE cover.png // error: binary
        INCLUDE acts/porps.ink // error: Did you mean `acts/props.ink`?
        INCLUDE acts/props // error: Did you mean `acts/props.ink`?";
    let one = "INCLUDE props.ink // error: Did you mean `acts/props.ink`?
        INCLUDE acts/../main.ink // error: in a circle";
    check(&[
        ("main.ink", main),
        ("acts/one.ink", one),
        ("acts/props.ink", ""),
        ("cover.png", "PNG\0\0"),
    ]);
}

#[test]
fn a_file_included_twice_declares_its_names_twice() {
    check(&[
        ("main.ink", "INCLUDE purse.ink\nINCLUDE purse.ink"),
        ("purse.ink", "VAR coins = 1 // error: included twice"),
    ]);
}

#[test]
fn an_include_below_a_heading_is_ignored_with_a_warning() {
    let main = "== hall\nINCLUDE more.ink // lookalike: top of the file\n-> END";
    assert_eq!(
        check(&[("main.ink", main), ("more.ink", "Lost")])
            .counts
            .words,
        0
    );
}

#[test]
fn includes_that_multiply_or_go_too_deep_are_stopped() {
    for (length, repeats, reason) in [(40, 2, "more than 4096 includes"), (80, 1, "64 deep")] {
        let file = |n| {
            (
                format!("{n}.ink"),
                format!("INCLUDE {}.ink\n", n + 1).repeat(repeats),
            )
        };
        let mut files: Vec<_> = (0..length).map(file).collect();
        files.push((format!("{length}.ink"), String::new()));
        let diagnostics = compile_files(&files).diagnostics;
        assert_eq!(diagnostics.len(), 1);
        assert!(diagnostics[0].message.contains(reason));
    }
}

#[test]
fn windows_1252_is_read_with_a_warning_at_its_first_accent() {
    let compiled = check(&[("main.ink", b"Tea\nCaf\xE9 // portability: UTF-8\nTh\xE9")]);
    assert!(json::write(&compiled.story.unwrap()).contains("Café"));
}

#[test]
fn every_kind_of_line_end_gives_the_same_story() {
    let lines = ["Start // here", "* Go", "  Gone", "- -> END", ""];
    let plain = compile_text("main.ink", &lines.join("\n"));
    for (line_end, warnings) in [("\r\n", 0), ("\r\r\n", 0), ("\r", 1)] {
        let compiled = compile_text("main.ink", &lines.join(line_end));
        assert_eq!(compiled.story, plain.story);
        assert_eq!(compiled.diagnostics.len(), warnings);
    }
}

#[test]
fn a_missing_root_is_no_fault_of_the_story() {
    let folder = tempfile::tempdir().unwrap();
    let result = compile(
        &folder.path().join("none.ink"),
        &Files::disk(),
        &Default::default(),
    );
    assert!(matches!(result, Err(ReadError::Missing)));
}
