use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::Duration;

use crate::Project;

#[test]
fn saving_an_include_checks_again() {
    let project = Project::new(&[
        ("s.ink", "INCLUDE parts/p.ink\n"),
        ("parts/p.ink", "Before.\n"),
    ]);
    let mut command = project.command("s.ink --watch --json");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (sender, reports) = channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    std::thread::spawn(move || {
        lines
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    let shows = |text| {
        std::iter::from_fn(|| reports.recv_timeout(Duration::from_secs(20)).ok())
            .any(|report| report.contains(text))
    };
    let before = shows("Before.");
    project.write("parts/p.ink", "After.\n");
    let after = shows("After.");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(before && after);
}
