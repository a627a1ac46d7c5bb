//! Hostile input and a hostile system. Each run has caps on memory and processor time, so that a
//! missing limit fails a test and not the machine.

use std::process::Command;

use crate::{Project, Ran};

const CAPS: &str = "ulimit -v 4000000; ulimit -t 120; trap '' XFSZ";

impl Project {
    /// `inkcheck` in the script is the binary.
    fn shell(&self, script: &str) -> Ran {
        let script = format!("{CAPS}; inkcheck() {{ \"$0\" \"$@\"; }}; {script}");
        let mut shell = Command::new("bash");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_inkcheck")]);
        Ran::of(self.prepare(&mut shell))
    }
}

#[track_caller]
fn says(name: &str, story: &str, code: i32, words: &str) {
    let ran =
        Project::new(&[(name, story)]).shell(&format!("inkcheck {name} --max-states 2000 -j 1"));
    let said = ran.out + &ran.err;
    assert!(
        ran.code == code && said.contains(words) && said.len() < 4000,
        "{}: {said:.4000}",
        ran.code
    );
}

/// Leaves 64 kB in `s`.
const LONG_STRING: &str = "VAR s = \"x\"\nVAR n = 0\n- (grow)\n~ s += s\n{grow < 16: -> grow}\n";

#[test]
fn deep_nesting_is_refused() {
    says(
        "a.ink",
        &"{".repeat(100_000),
        1,
        "nested more than 100 deep",
    );
    says(
        "a.json",
        &"[".repeat(100_000),
        2,
        "nested more than 2000 deep",
    );
}

#[test]
fn a_string_that_doubles_is_a_finding() {
    says(
        "a.ink",
        "VAR s = \"x\"\n- (top)\n~ s += s\n-> top\n",
        1,
        "text keeps growing here, past 1 MB (a.ink:3)",
    );
    let yarn = "title: Start\n---\n<<declare $s = \"x\">>\n<<set $s += $s>>\n<<jump Start>>\n===\n";
    says(
        "a.yarn",
        yarn,
        1,
        "text keeps growing here, past 1 MB (a.yarn:4)",
    );
}

#[test]
fn long_strings_count_toward_the_limit_of_a_turn() {
    let made = "- (top)\n~ n++\n{s + n == \"a\": Never.}\n-> top\n";
    let printed = "- (top)\n{s}\n{top < 50000: -> top}\n";
    let gathered =
        "~ s = \"{many(30000)}\"\n-> END\n== function many(left)\n{left:{s}{many(left - 1)}}\n";
    for rest in [made, printed, gathered] {
        says(
            "a.ink",
            &format!("{LONG_STRING}{rest}"),
            1,
            "infinite loop(s)",
        );
    }
}

#[test]
fn calls_and_choices_without_end_are_findings() {
    says(
        "a.ink",
        "{deep(1)}\n== function deep(n)\n~ return deep(n + 1)\n",
        1,
        "keeps calling itself, 100000 calls deep",
    );
    let offers = "- (top)\n<- offer\n{top < 500000: -> top}\n-> DONE\n== offer\n+ [Go] -> END\n";
    says(
        "a.ink",
        offers,
        1,
        "keeps offering choices, past 50000 in one turn (a.ink:6)",
    );
}

#[test]
fn a_temp_that_refers_to_itself_is_a_fault_where_it_is_used() {
    for usage in ["{day}", "~ day = 2"] {
        let story =
            format!("~ temp day = 0\n-> dawn(day)\n== dawn(ref day)\nLight.\n{usage}\n-> END\n");
        says("a.ink", &story, 1, "Rename one of them (a.ink:5)");
    }
}

#[test]
fn a_reference_to_a_reference_is_followed() {
    let story =
        "~ temp a = 1\n~ temp b = 2\n-> one(a, b)\n== one(ref x, ref a)\n~ x++\nNow {a}.\n-> END\n";
    says("a.ink", story, 0, "\"Now 3.\"");
}

#[test]
fn a_wide_draw_in_a_loop_is_tried_at_the_number_that_it_meets() {
    let story = "- (top)\n{RANDOM(1, 2000000000) != 777: -> top}\nLucky.\n-> END\n";
    says("a.ink", story, 0, "with {\"random\":777}: \"Lucky.\"");
}

#[test]
fn what_is_no_file_is_refused_as_a_story_and_as_an_include() {
    let project = Project::new(&[("folder.ink/keep", "")]);
    assert_eq!(project.shell("mkfifo pipe.ink").code, 0);
    for (name, why) in [
        ("folder.ink", "a folder"),
        ("pipe.ink", "a pipe"),
        ("/dev/zero", "a device"),
    ] {
        project.write("a.ink", &format!("INCLUDE {name}\n"));
        let ran = project.shell("inkcheck a.ink");
        assert!(ran.code == 1 && ran.out.contains(why), "{}", ran.out);
        assert_eq!(project.shell(&format!("inkcheck {name}")).code, 2);
    }
}

#[test]
fn empty_binary_and_damaged_files_are_named_as_such() {
    says("a.ink", "", 0, "no lines of text");
    says("a.yarn", "", 1, "no nodes");
    says("a.ink", "\x7FELF\0\0", 2, "binary data");
    says(
        "a.json",
        r#"{"inkVersion":22,"root":[null]}"#,
        2,
        "a newer ink",
    );
    says(
        "a.json",
        r#"{"inkVersion":21,"root":["^Once"#,
        2,
        "cut short",
    );
    says("a.yarnc", "\x12\x40\x0A\x05Start", 2, "cut short");
    let ran = Project::new(&[]).shell("truncate -s 65M a.ink; inkcheck a.ink");
    assert!(
        ran.code == 2 && ran.err.contains("larger than 64 MB"),
        "{}",
        ran.err
    );
}

#[test]
fn a_closed_pipe_leaves_the_exit_code_to_the_story() {
    let project = Project::new(&[("a.ink", &"A line.\n".repeat(30_000))]);
    let ran = project.shell("inkcheck a.ink --json | true; exit ${PIPESTATUS[0]}");
    assert_eq!((ran.code, &*ran.err), (0, ""));
}

#[test]
fn a_full_disk_leaves_each_file_as_it_was() {
    let project = Project::new(&[
        ("a.ink", "Hello.\n"),
        ("out", "before"),
        ("summary.md", "before"),
    ]);
    let ran = project.shell("inkcheck a.ink > /dev/full");
    assert!(
        ran.code == 2 && ran.err.contains("No space left"),
        "{}",
        ran.err
    );
    for command in [
        "a.ink --html out",
        "compile a.ink -o out",
        "a.ink --format github",
        "init",
    ] {
        let ran = project.shell(&format!("prlimit --fsize=20 \"$0\" {command}"));
        assert!(
            ran.code == 2 && ran.err.contains("can't write"),
            "{command}: {}",
            ran.err
        );
    }
    assert_eq!(
        project.shell("ls -A; cat out summary.md").out,
        ".git\na.ink\nout\nsummary.md\nbeforebefore"
    );
}

#[test]
fn paths_past_the_room_in_a_report_are_counted() {
    let corridor = |exit: &str| {
        let room = |n| format!("== room{n}\n+ [On] -> room{}\n+ [Out]\n{exit}\n", n + 1);
        format!(
            "-> room0\n{}== room800\n-> END\n",
            (0..800).map(room).collect::<String>()
        )
    };
    let project = Project::new(&[
        ("ends.ink", &corridor("-> END")),
        ("fails.ink", &corridor("Lost.")),
    ]);
    let ran = project.shell("inkcheck ends.ink fails.ink");
    for words in [
        "801 distinct ending(s)",
        "the 26 longest are left out",
        "775 runtime error(s)",
    ] {
        assert!(ran.out.contains(words), "{words}: {}", ran.out);
    }
}
