//! Runs a program that may hang, crash or print without end.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{POLL_INTERVAL, Stopped};

/// How long to wait for the pipes to close after the program has exited. A process that it left
/// behind can hold them open for ever.
const PIPE_GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct RunLimits {
    pub time: Duration,
    /// For standard output and standard error together.
    pub output_bytes: usize,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(120),
            output_bytes: 16 << 20,
        }
    }
}

/// A program that ended by itself, well or badly.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program with no input. It is killed when it passes a limit or `should_stop` says so.
///
/// An error reads as the end of a sentence that names the program.
pub fn run(
    command: &mut Command,
    limits: RunLimits,
    should_stop: &dyn Fn() -> bool,
) -> Result<Finished> {
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("it could not be started")?;
    let finished = supervise(&mut child, limits, should_stop);
    if finished.is_err() && child.kill().is_ok() {
        // Only to reap it: the error in hand says more than its status would.
        let _ = child.wait();
    }
    finished
}

fn supervise(
    child: &mut Child,
    limits: RunLimits,
    should_stop: &dyn Fn() -> bool,
) -> Result<Finished> {
    let started = Instant::now();
    let (sender, chunks) = mpsc::sync_channel(16);
    forward(child.stdout.take(), Pipe::Stdout, sender.clone())?;
    forward(child.stderr.take(), Pipe::Stderr, sender)?;

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut exit = None;
    loop {
        let received = chunks.recv_timeout(POLL_INTERVAL);
        match &received {
            Ok((Pipe::Stdout, chunk)) => stdout.extend_from_slice(chunk),
            Ok((Pipe::Stderr, chunk)) => stderr.extend_from_slice(chunk),
            Err(_) => {}
        }
        if exit.is_none() {
            exit = child.try_wait()?.map(|status| (status, Instant::now()));
        }
        // Asked after the exit is noted: Ctrl-C reaches the program too, and that is no crash.
        ensure!(!should_stop(), Stopped);
        ensure!(
            stdout.len() + stderr.len() <= limits.output_bytes,
            "it printed more than {} bytes",
            limits.output_bytes
        );
        let pipes_closed = received == Err(RecvTimeoutError::Disconnected);
        match exit {
            Some((status, at)) if pipes_closed || at.elapsed() > PIPE_GRACE => {
                return Ok(Finished {
                    status,
                    stdout: String::from_utf8_lossy(&stdout).into_owned(),
                    stderr: String::from_utf8_lossy(&stderr).into_owned(),
                });
            }
            Some(_) => {}
            None => ensure!(
                started.elapsed() < limits.time,
                "it did not finish in {:?}",
                limits.time
            ),
        }
        if pipes_closed {
            thread::sleep(POLL_INTERVAL);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pipe {
    Stdout,
    Stderr,
}

/// Each pipe has its own thread, so that the program never blocks on a full one.
fn forward(
    reader: Option<impl Read + Send + 'static>,
    pipe: Pipe,
    sender: SyncSender<(Pipe, Vec<u8>)>,
) -> Result<()> {
    let mut reader = reader.context("its output could not be captured")?;
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let chunk = match reader.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => buffer[..length].to_vec(),
            };
            if sender.send((pipe, chunk)).is_err() {
                return;
            }
        }
    })?;
    Ok(())
}
