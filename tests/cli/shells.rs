//! What the shells of Windows make of a command line.

use crate::{Project, Ran};

const DRAWS: &str = "{1 / (RANDOM(1, 2) + RANDOM(1, 2) + RANDOM(1, 2) - 6)}\n";

#[test]
fn the_printed_inputs_need_no_inner_double_quotes_and_replay() {
    let project = Project::new(&[("a.ink", DRAWS)]);
    let inputs = "[{'random':2},{'random':2},{'random':2}]";
    for command in ["a.ink --all", "a.ink --all --format github"] {
        let out = project.run(command).out;
        assert!(out.contains(&format!("--inputs \"{inputs}\"")), "{out}");
    }
    let ran = project.run(&format!("play a.ink --inputs {inputs}"));
    assert!(ran.out.contains("division by zero"), "{}", ran.err);
}

#[test]
fn inputs_that_a_shell_has_mangled_get_a_form_that_works() {
    let project = Project::new(&[("a.ink", DRAWS)]);
    // As cmd and Windows PowerShell pass on '[{"random":2}]'.
    for mangled in ["'[{random:2}]'", "[{random:2}]"] {
        let ran = project.run(&format!("play a.ink --inputs {mangled}"));
        assert_eq!(ran.code, 2);
        assert!(ran.err.contains("--inputs \"[0, 'Climb', {'random': 4}]\""));
    }
}

#[test]
fn a_backslash_that_escaped_the_closing_quote_is_explained() {
    let project = Project::new(&[("My game/a.ink", "Hello.\n")]);
    // As Windows passes on "My game\" --strict.
    let ran = Ran::of(project.command("").arg("My game\" --strict"));
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("leave out the `\\`"), "{}", ran.err);
}
