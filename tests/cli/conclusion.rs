use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::Project;

const CRASH: &str = "VAR n = 0\n{1 / n}\n-> END\n";
const CLEAN: &str = "Hello.\n-> END\n";
const DEAD: &str = "Hello.\n-> END\n== lost\nNobody comes.\n-> END\n";
/// No search decides its last line, so with [`FOREVER`] only a stop ends one.
const HARD: &str = "VAR a = 1\nVAR b = 1\n- (top)\n\
    + [Left]\n  ~ a = (a * 31 + b) % 1000003\n+ [Right]\n  ~ b = (b * 37 + a) % 1000033\n\
    + [Stop] -> END\n- {a == 777777 && b == 555555: Jackpot.}\n-> top\n";
const FOREVER: &str = "--max-states 1000000000000";

fn last_line(files: &[(&str, &str)], arguments: &str) -> String {
    let out = Project::new(files).run(arguments).out;
    assert!(!out.contains("proven —"), "{out}");
    out.lines().last().unwrap().to_owned()
}

#[test]
fn the_report_ends_with_what_was_found() {
    let of = |story, flags| last_line(&[("s.ink", story)], &format!("s.ink {flags}"));
    assert_eq!(of(CLEAN, ""), "✓ found no errors or warnings");
    assert_eq!(of(CRASH, ""), "✗ found 1 error(s)");
    assert_eq!(of(DEAD, ""), "⚠ found 1 warning(s)");
    assert!(of(DEAD, "--strict").starts_with("✗ found 1 warning(s); with --strict"));
    let partial = of(HARD, "--max-depth 2 --max-states 100");
    assert_eq!(partial, "⚠ found no errors or warnings in a partial search");
    let several = last_line(&[("a.ink", CLEAN), ("b.ink", DEAD)], ".");
    assert!(several.starts_with("⚠ no errors in 2 stories, but 1 with"));
}

#[test]
fn every_summary_says_what_was_found() {
    let project = Project::new(&[("s.ink", CRASH)]);
    for format in ["human", "github", "junit", "markdown", "html"] {
        let out = project.run(&format!("s.ink --format {format}")).out;
        assert!(
            out.to_lowercase().contains("search complete — "),
            "{format}"
        );
        assert!(out.contains("found 1 error(s)"), "{format}");
    }
    let reports = project.run("s.ink --json").reports();
    assert_eq!(reports[0]["explore"]["verdict"], "proven");
}

#[test]
fn stories_after_max_time_are_still_compiled_and_reported() {
    let project = Project::new(&[("a.ink", HARD), ("b.ink", HARD), ("c.ink", "-> nowhere\n")]);
    let ran = project.run(&format!(". --json --max-time 1 {FOREVER}"));
    let reports = ran.reports();
    for report in &reports[..2] {
        assert_eq!(report["explore"]["stoppedBy"], "max-time");
    }
    assert_eq!((ran.code, &reports[2]["compile"]["errors"]), (1, &1.into()));
}

#[test]
fn a_save_cancels_the_check_that_it_outdates() {
    let project = Project::new(&[("s.ink", CLEAN)]);
    let mut command = project.command(&format!("s.ink --watch --json {FOREVER} --max-time 600"));
    let piped = command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = piped.spawn().unwrap();
    let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
    reports.next();
    project.write("s.ink", HARD);
    // Lets the long check begin. If it hasn't, the outcome is the same.
    std::thread::sleep(std::time::Duration::from_millis(700));
    project.write("s.ink", "Mended.\n");
    let next = reports.next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(next.unwrap().unwrap().contains("Mended."));
}

#[cfg(target_os = "linux")]
#[test]
fn after_a_signal_nothing_says_that_all_passed() {
    use std::process::Command;

    for signal in ["-INT", "-TERM"] {
        let project = Project::new(&[("a.ink", CLEAN), ("b.ink", HARD), ("c.ink", CLEAN)]);
        let outputs = "--output junit=j.xml --output sarif=s.sarif --output markdown=m.md";
        let mut command =
            project.command(&format!("a.ink b.ink c.ink --jobs 2 {FOREVER} {outputs}"));
        let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = piped.spawn().unwrap();
        wait_for_search(child.id());
        let pid = child.id().to_string();
        assert!(
            Command::new("kill")
                .args([signal, &pid])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(
            out.lines().last().unwrap().starts_with("⚠ interrupted"),
            "{out}"
        );
        assert!(project.read("j.xml").contains("<error"));
        assert!(
            project
                .read("s.sarif")
                .contains(r#""executionSuccessful":false"#)
        );
        assert!(project.read("m.md").contains("⚠ interrupted"));
    }
}

/// Only the hard story starts a pool of threads.
#[cfg(target_os = "linux")]
fn wait_for_search(pid: u32) {
    while std::fs::read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .count()
        < 4
    {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
