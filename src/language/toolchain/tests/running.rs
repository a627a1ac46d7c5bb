use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::assert_fails;
use crate::language::toolchain::{Finished, RunLimits, Stopped, run};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn run_script(script: &str) -> Result<Finished> {
    run(&mut shell(script), RunLimits::default(), &|| false)
}

#[test]
fn both_outputs_and_the_status_are_kept_and_input_is_empty() {
    let finished = run_script(r"cat; printf 'out\377'; printf err >&2; exit 3").unwrap();
    assert_eq!(finished.stdout, "out\u{FFFD}");
    assert_eq!(finished.stderr, "err");
    assert_eq!(finished.status.code(), Some(3));
}

#[test]
fn full_pipes_do_not_block_the_program() {
    let finished = run_script("head -c 900000 /dev/zero >&2; head -c 800000 /dev/zero").unwrap();
    assert_eq!(finished.stderr.len(), 900_000);
    assert_eq!(finished.stdout.len(), 800_000);
}

#[test]
fn endless_output_ends_the_run() {
    assert_fails(run_script("exec cat /dev/zero"), &["printed more than"]);
}

#[test]
fn a_slow_program_is_given_up_even_with_its_pipes_closed() {
    let limits = RunLimits {
        time: Duration::from_millis(100),
        ..RunLimits::default()
    };
    for script in ["exec sleep 30", "exec sleep 30 >&- 2>&-"] {
        let result = run(&mut shell(script), limits, &|| false);
        assert_fails(result, &["did not finish in 100ms"]);
    }
}

#[test]
fn a_stop_kills_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let pid_file = folder.path().join("pid");
    let mut command = shell("echo $$ > new; mv new pid; exec sleep 30");
    command.current_dir(&folder);
    let result = run(&mut command, RunLimits::default(), &|| pid_file.exists());
    assert!(result.unwrap_err().is::<Stopped>());
    let pid = std::fs::read_to_string(pid_file).unwrap();
    let is_alive = run_script(&format!("kill -0 {pid}")).unwrap().status;
    assert!(!is_alive.success());
}

#[test]
fn a_process_left_behind_with_the_pipes_is_not_waited_for() {
    let started = Instant::now();
    let finished = run_script("sleep 30 & echo $!").unwrap();
    assert!(started.elapsed() < Duration::from_secs(20));
    let killed = run_script(&format!("kill {}", finished.stdout)).unwrap();
    assert!(killed.status.success());
}

#[test]
fn a_missing_program_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(folder.path().join("missing"));
    let result = run(&mut command, RunLimits::default(), &|| false);
    assert_fails(result, &["could not be started"]);
}
