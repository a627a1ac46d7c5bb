//! The server of `inkcheck view`. `tests/page/` tries its page in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Project;

const STORY: &str = "\
VAR coins = 0
Begin.
* [Dice]
    ~ coins = RANDOM(1, 6)
* [Beg]
- You have {coins}.
* {coins == 5} [Buy] Bought.
* [Leave]
- -> END
== attic
Dust.
-> END
";

struct Served {
    project: Project,
    child: Child,
    port: u16,
    _out: BufReader<ChildStdout>,
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Served {
    fn new(story: &str) -> Self {
        let project = Project::new(&[("s.ink", story)]);
        let mut command = project.command("view s.ink --no-open");
        let command = command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (mut out, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        out.read_line(&mut line).unwrap();
        let port = line.split_once("http://127.0.0.1:").unwrap().1;
        let served = Self {
            project,
            child,
            port: port.trim().trim_end_matches('/').parse().unwrap(),
            _out: out,
        };
        served.wait(|status| !status["revision"].is_null());
        served
    }

    /// Gives the status code and the body.
    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let (headers, length) = (headers.replace("PORT", &self.port.to_string()), body.len());
        let head = format!("{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}");
        let whole = format!("{head}\r\nConnection: close\r\n\r\n{body}");
        stream.write_all(whole.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let body = reply.split_once("\r\n\r\n").unwrap().1;
        (reply[9..12].parse().unwrap(), body.to_owned())
    }

    fn get(&self, path: &str) -> Value {
        let (_, body) = self.send(&format!("GET {path}"), "Host: 127.0.0.1:PORT", "");
        serde_json::from_str(&body).unwrap()
    }

    fn post(&self, path: &str, mut body: Value) -> Result<Value, String> {
        body["story"] = "s.ink".into();
        let headers = "Host: 127.0.0.1:PORT\r\nContent-Type: application/json";
        match self.send(&format!("POST {path}"), headers, &body.to_string()) {
            (200, reply) => Ok(serde_json::from_str(&reply).unwrap()),
            (_, reason) => Err(reason),
        }
    }

    fn wait(&self, is_done: impl Fn(&Value) -> bool) -> Value {
        let statuses = (0..600).map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            self.get("/status")
        });
        statuses.into_iter().find(is_done).unwrap()
    }

    fn edit(&self, story: &str) {
        let before = self.get("/status")["revision"].take();
        self.project.write("s.ink", story);
        self.wait(|status| status["revision"] != before && status["isChecking"] == false);
    }
}

fn texts(played: &Value) -> Vec<&str> {
    let turns = played["turns"].as_array().unwrap().iter();
    let beats = turns.flat_map(|turn| turn.as_array().unwrap());
    beats.map(|beat| beat["text"].as_str().unwrap()).collect()
}

#[test]
fn it_answers_only_its_own_page() {
    let served = Served::new(STORY);
    for (request, headers, code) in [
        ("GET /", "Host: localhost:PORT", 200),
        (
            "GET /data",
            "Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:PORT",
            200,
        ),
        ("GET /data", "Host: example.test:PORT", 403),
        ("GET /data", "Host: 127.0.0.1", 403),
        (
            "GET /data",
            "Host: 127.0.0.1:PORT\r\nOrigin: http://example.test",
            403,
        ),
        ("POST /play", "Host: 127.0.0.1:PORT\r\nOrigin: null", 403),
        ("GET /s.ink", "Host: 127.0.0.1:PORT", 404),
        ("PUT /data", "Host: 127.0.0.1:PORT", 405),
    ] {
        assert_eq!(
            served.send(request, headers, "").0,
            code,
            "{request} {headers}"
        );
    }
    assert_eq!(
        std::fs::read_dir(served.project.0.path()).unwrap().count(),
        2
    );
}

#[test]
fn a_port_in_use_and_a_missing_story_are_named() {
    let served = Served::new(STORY);
    let ran = (served.project).run(&format!("view s.ink --no-open --port {}", served.port));
    assert!(ran.code == 2 && ran.err.contains(&format!("port {} is in use", served.port)));
    let ran = served.project.run("view gone.ink --no-open");
    assert!(ran.code == 2 && ran.err.contains("gone.ink"));
}

#[test]
fn play_from_a_line_comes_by_a_real_way() {
    let served = Served::new(STORY);
    let played = served.post("/play", json!({ "from": [0, 7] })).unwrap();
    let told = [
        "Begin.",
        "Dice",
        "Chance draws 5, from 1 to 6",
        "You have 5.",
        "coins: 0 → 5",
    ];
    assert_eq!(texts(&played), told);
    assert_eq!(played["offers"][0]["text"], "Buy");
    let save = served
        .post("/save", json!({ "moves": played["moves"] }))
        .unwrap();
    assert_eq!(save["variablesState"]["coins"], 5);
    let refused = served
        .post("/play", json!({ "from": [0, 11] }))
        .unwrap_err();
    assert!(refused.contains("nothing diverts here"), "{refused}");
    assert!(served.post("/play", json!({ "from": [9, 99] })).is_err());
    assert!(
        served
            .post("/play", json!({ "moves": [{ "input": {} }] }))
            .is_err()
    );
}

#[test]
fn draws_are_written_down_so_that_a_replay_is_the_same() {
    let served = Served::new(STORY);
    let first = served
        .post("/play", json!({ "moves": [{ "input": 0 }], "seed": 1 }))
        .unwrap();
    for seed in 2..8 {
        let again = served.post("/play", json!({ "moves": first["moves"], "seed": seed }));
        assert_eq!(again.unwrap()["turns"], first["turns"]);
    }
}

#[test]
fn a_playthrough_holds_as_far_as_an_edit_lets_it() {
    let served = Served::new(STORY);
    let moves = json!([{ "input": 0 }, { "input": { "random": 5 } }, { "input": 0 }]);
    let moves = served.post("/play", json!({ "moves": moves })).unwrap()["moves"].take();
    let replay = || served.post("/play", json!({ "moves": moves })).unwrap();
    served.edit(
        &STORY
            .replace("Begin.", "* [Sing]")
            .replace("[Buy]", "[Pay]"),
    );
    assert_eq!(texts(&replay())[0], "Dice");
    assert!(texts(&replay()).contains(&"Bought."));
    served.edit(&STORY.replace("1, 6", "1, 3"));
    let played = replay();
    assert_eq!(
        (&played["lost"], &played["isRedrawn"]),
        (&json!(["Buy"]), &json!(true))
    );
    let edit = &served.get("/data")[0]["edit"];
    assert_eq!(edit["changes"]["linesCutOff"], json!({ "s.ink": [7] }));
}

#[test]
fn the_last_good_report_outlasts_an_error() {
    let served = Served::new(STORY);
    let good = served.get("/data");
    served.project.write("s.ink", "-> nowhere\n");
    let status = served.wait(|status| status["problems"] != json!([]));
    assert_eq!(status["problems"][0]["place"], "s.ink:1");
    assert_eq!(served.get("/data"), good);
    served.edit(STORY);
    assert_eq!(served.get("/status")["problems"], json!([]));
    std::fs::remove_file(served.project.0.path().join("s.ink")).unwrap();
    served.wait(|status| status["problems"].to_string().contains("s.ink"));
}
