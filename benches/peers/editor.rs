//! How soon the language server answers after one keystroke, beside the command line's whole check.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::cell;

const KEYSTROKES: usize = 5;
const EDITS_FOR_MEMORY: usize = 1_000;
/// A story that takes longer isn't edited a thousand times.
const SHORT_CHECK: Duration = Duration::from_millis(500);

pub const HEADING: &str = "| Story | Compile diagnostics, ms | Completion, ms | Definition, ms | All findings, ms | Command line, ms | MB after 100 edits | after 1,000 |\n|---|--:|--:|--:|--:|--:|--:|--:|";

/// Each time is a median.
pub fn row(root: &Path, ordinary: Duration) -> Result<Vec<String>> {
    let mut server = Server::start(root)?;
    server.wait_for(true)?;
    let mut times: [Vec<Duration>; 4] = Default::default();
    for _ in 0..KEYSTROKES {
        let started = server.type_a_letter()?;
        server.wait_for(false)?;
        times[0].push(started.elapsed());
        times[1].push(server.time("completion")?);
        times[2].push(server.time("definition")?);
        server.wait_for(true)?;
        times[3].push(started.elapsed());
    }
    let mut memory = [None; 2];
    for edit in (1..=EDITS_FOR_MEMORY).take_while(|_| ordinary < SHORT_CHECK) {
        server.type_a_letter()?;
        // Most searches are cut short by the next edit, as they are in typing.
        server.wait_for(edit % 10 == 0)?;
        if edit == EDITS_FOR_MEMORY / 10 || edit == EDITS_FOR_MEMORY {
            memory[usize::from(edit == EDITS_FOR_MEMORY)] = server.megabytes();
        }
    }
    let medians = times.map(|mut times| {
        times.sort();
        times[KEYSTROKES / 2]
    });
    let times = medians
        .into_iter()
        .chain([ordinary])
        .map(|it| Some(it.as_secs_f64() * 1e3));
    Ok(times.chain(memory).map(|it| cell(it, 0)).collect())
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    uri: Url,
    text: String,
    version: i32,
    status: Value,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Server {
    fn start(root: &Path) -> Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkcheck"));
        let mut process = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut server = Self {
            output: BufReader::new(process.stdout.take().context("no output")?),
            process,
            uri: Url::from_file_path(root.canonicalize()?)
                .ok()
                .context("no URI")?,
            text: std::fs::read_to_string(root)? + "\n== measured\n-> measured\nA",
            version: 0,
            status: Value::Null,
        };
        server.send(Request::new(
            0.into(),
            "initialize".into(),
            json!({ "capabilities": {} }),
        ))?;
        let file =
            json!({ "uri": server.uri, "languageId": "ink", "version": 0, "text": server.text });
        server.send(Notification::new(
            "textDocument/didOpen".into(),
            json!({ "textDocument": file }),
        ))?;
        Ok(server)
    }

    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(message
            .into()
            .write(self.process.stdin.as_mut().context("no input")?)?)
    }

    /// Says whether it is an answer.
    fn listen(&mut self) -> Result<bool> {
        match Message::read(&mut self.output)?.context("the server has ended")? {
            Message::Notification(it) if it.method == "inkcheck/status" => self.status = it.params,
            Message::Response(_) => return Ok(true),
            _ => {}
        }
        Ok(false)
    }

    fn wait_for(&mut self, all_findings: bool) -> Result<()> {
        while self.status["version"] != self.version
            || all_findings && self.status["state"] == "checking"
        {
            self.listen()?;
        }
        Ok(())
    }

    fn type_a_letter(&mut self) -> Result<Instant> {
        self.text.push('a');
        self.version += 1;
        let file = json!({ "uri": self.uri, "version": self.version });
        let change = json!({ "textDocument": file, "contentChanges": [{ "text": self.text }] });
        let started = Instant::now();
        self.send(Notification::new("textDocument/didChange".into(), change))?;
        Ok(started)
    }

    /// Of a request at the divert that was added.
    fn time(&mut self, method: &str) -> Result<Duration> {
        let position = json!({ "line": self.text.lines().count() - 2, "character": 4 });
        let asked = json!({ "textDocument": { "uri": self.uri }, "position": position });
        let started = Instant::now();
        self.send(Request::new(
            1.into(),
            format!("textDocument/{method}"),
            asked,
        ))?;
        while !self.listen()? {}
        Ok(started.elapsed())
    }

    /// Resident memory, on Linux.
    fn megabytes(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kilobytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
        Some(kilobytes.parse::<f64>().ok()? / 1024.0)
    }
}
