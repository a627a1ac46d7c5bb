//! An editor, as far as the tests need one.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::Project;

pub struct Editor {
    pub project: Project,
    pub server: Child,
    messages: Receiver<Message>,
    count: i32,
    pub texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Value>,
    pub status: Value,
    /// The parameters of each other thing that the server has sent.
    pub heard: Vec<Value>,
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Editor {
    /// Opens the first file, and waits for its check.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_options(files, Value::Null)
    }

    pub fn with_options(files: &[(&str, &str)], options: Value) -> Self {
        let project = Project::new(files);
        let mut command = project.command("lsp");
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut editor = Self {
            project,
            server,
            messages,
            count: 0,
            texts: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
            status: Value::Null,
            heard: Vec::new(),
        };
        let abilities = json!({ "window": { "showDocument": { "support": true } } });
        let given = json!({ "rootUri": editor.uri(""), "capabilities": abilities, "initializationOptions": options });
        editor.ask("initialize", given).unwrap();
        editor.tell("initialized", json!({}));
        editor.edit(files[0].0, files[0].1);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let folder = dunce::canonicalize(self.project.0.path()).unwrap();
        Url::from_file_path(folder.join(name)).unwrap().into()
    }

    pub fn send_raw(&mut self, body: &str) {
        let input = self.server.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        let message = Message::from(Notification::new(method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.count += 1;
        let message = Message::from(Request::new(self.count.into(), method.into(), params));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            if let Some(answer) = self.listen() {
                return answer;
            }
        }
    }

    /// Asks about the place where some text begins.
    pub fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        text: &str,
        mut more: Value,
    ) -> Result<Value, String> {
        let before = self.texts[name].split_once(text).unwrap().0;
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        more["textDocument"] = json!({ "uri": self.uri(name) });
        more["range"] = json!({ "start": position, "end": position });
        more["position"] = position;
        self.ask(&format!("textDocument/{method}"), more)
    }

    fn listen(&mut self) -> Option<Result<Value, String>> {
        match self
            .messages
            .recv_timeout(Duration::from_secs(120))
            .unwrap()
        {
            Message::Response(it) => return Some(it.response_result.map_err(|it| it.message)),
            Message::Notification(it) if it.method == "textDocument/publishDiagnostics" => {
                let uri = it.params["uri"].as_str().unwrap().to_owned();
                self.diagnostics
                    .insert(uri, it.params["diagnostics"].clone());
            }
            Message::Notification(it) if it.method == "inkcheck/status" => self.status = it.params,
            Message::Notification(it) => self.heard.push(it.params),
            Message::Request(it) => self.heard.push(it.params),
        }
        None
    }

    pub fn wait_for(&mut self, is_so: impl Fn(&Self) -> bool) {
        while !is_so(self) {
            self.listen();
        }
    }

    /// Gives the new version. Nothing is saved.
    pub fn type_text(&mut self, name: &str, text: &str) -> i32 {
        self.count += 1;
        let file =
            json!({ "uri": self.uri(name), "version": self.count, "languageId": "", "text": text });
        let method = match self.texts.insert(name.into(), text.into()) {
            None => "textDocument/didOpen",
            Some(_) => "textDocument/didChange",
        };
        self.tell(
            method,
            json!({ "textDocument": file, "contentChanges": [{ "text": text }] }),
        );
        self.count
    }

    pub fn edit(&mut self, name: &str, text: &str) {
        let version = self.type_text(name, text);
        self.wait_for(|it| it.status["version"] == version && it.status["state"] != "checking");
    }

    pub fn diagnostics(&self, name: &str) -> Vec<Value> {
        let found = self
            .diagnostics
            .get(&self.uri(name))
            .and_then(Value::as_array);
        found.cloned().unwrap_or_default()
    }

    /// Each as its rule and the text that it marks.
    pub fn marks(&self, name: &str) -> Vec<String> {
        let text = self.text(name);
        let found = self.diagnostics(name).into_iter();
        found
            .map(|it| {
                format!(
                    "{} {}",
                    it["code"].as_str().unwrap(),
                    &text[bytes(&text, &it["range"])]
                )
            })
            .collect()
    }

    /// Each as its file, its line from 1, and its text.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let places = locations.as_array().unwrap().iter().map(|it| {
            let name = &it["uri"].as_str().unwrap()[self.uri("x").len() - 1..];
            let (text, line) = (
                self.text(name),
                it["range"]["start"]["line"].as_u64().unwrap(),
            );
            format!("{name}:{} {}", line + 1, &text[bytes(&text, &it["range"])])
        });
        places.collect()
    }

    fn text(&self, name: &str) -> String {
        self.texts
            .get(name)
            .cloned()
            .unwrap_or_else(|| self.project.read(name))
    }

    /// A file's text after a workspace edit.
    pub fn edited(&self, name: &str, edit: &Value) -> String {
        let mut text = self.text(name);
        for edit in edit["changes"][self.uri(name)]
            .as_array()
            .unwrap()
            .iter()
            .rev()
        {
            text.replace_range(
                bytes(&text, &edit["range"]),
                edit["newText"].as_str().unwrap(),
            );
        }
        text
    }
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|end| {
        let [line, units] =
            ["line", "character"].map(|it| range[end][it].as_u64().unwrap() as usize);
        let above: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let before: Vec<u16> = text[above..].encode_utf16().take(units).collect();
        above + String::from_utf16(&before).unwrap().len()
    });
    start..end
}
