//! `inkcheck mcp`, as rmcp's client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tempfile::TempDir;

const LIGHTHOUSE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lighthouse.ink");

/// No search can finish this: whether the last line shows depends on every choice so far.
const BOTTOMLESS: &str = "\
VAR a = 1
VAR b = 1
- (top)
+ [Left]
    ~ a = (a * 31 + b) % 1000003
+ [Right]
    ~ b = (b * 37 + a) % 1000033
- {a == 777777 && b == 555555: Found it.}
-> top
";

#[tokio::test]
async fn tools_are_typed_and_read_only() {
    let agent = Agent::start("").await;
    let tools = agent.client.list_all_tools().await.unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &*tool.name).collect();
    assert_eq!(
        names,
        [
            "check_saves",
            "compile_story",
            "explain_line",
            "explore_story",
            "playtest_story",
            "story_stats"
        ]
    );
    for tool in &tools {
        assert_eq!(
            tool.annotations.as_ref().unwrap().read_only_hint,
            Some(true)
        );
        assert_eq!(tool.output_schema.as_ref().unwrap()["type"], "object");
        assert!(!json!(tool).to_string().contains("uint"));
    }
    let server = json!(*agent.client.peer_info().unwrap());
    assert_eq!(server["serverInfo"]["name"], "inkcheck");
    assert!(
        server["instructions"]
            .as_str()
            .unwrap()
            .contains("explore_story")
    );
}

#[tokio::test]
async fn schemas_keep_to_what_gemini_accepts() {
    fn check(schema: &Value, is_argument: bool) {
        let mut known = vec![
            "type",
            "description",
            "properties",
            "required",
            "items",
            "anyOf",
            "enum",
            "minimum",
            "default",
        ];
        known.extend((!is_argument).then_some("additionalProperties"));
        let object = schema.as_object().expect("no bare true or false");
        assert!(object.keys().all(|key| known.contains(&&**key)), "{schema}");
        let is_typed = schema["type"].is_string() || schema["anyOf"].is_array();
        assert!(
            is_typed || !is_argument && schema["type"].is_null(),
            "{schema}"
        );
        assert!(!schema["type"].is_array(), "{schema}");
        assert_eq!(schema["type"] == "array", object.contains_key("items"));
        let properties = schema["properties"].as_object().into_iter();
        (properties.flat_map(|properties| properties.values()))
            .chain(schema["anyOf"].as_array().into_iter().flatten())
            .chain(object.get("items"))
            .chain(object.get("additionalProperties"))
            .for_each(|inner| check(inner, is_argument));
    }
    let agent = Agent::start("* [Wave] -> END\n").await;
    for tool in agent.client.list_all_tools().await.unwrap() {
        check(&json!(tool.input_schema), true);
        check(&json!(tool.output_schema), false);
        if tool.name == "playtest_story" {
            let inputs =
                json!([0, "Wave", { "external": null }, { "set": { "a": 1 }, "after": 1 }]);
            let arguments = json!({ "file": "story.ink", "inputs": inputs });
            jsonschema::validate(&json!(tool.input_schema), &arguments).unwrap();
        }
    }
    let nulls = json!({ "inputs": null, "choices": null, "only": null });
    assert_eq!(agent.ask("playtest_story", nulls).await["ended"], false);
}

#[tokio::test]
async fn an_error_quotes_little_of_a_huge_argument() {
    let agent = Agent::start("* [Wave] -> END\n").await;
    let huge = "é".repeat(100_000);
    for (arguments, cause) in [
        (json!({ "file": huge }), "is not a file"),
        (json!({ "seed": huge }), "expected u64"),
        (json!({ "inputs": [{ "random": huge }] }), "needs a number"),
    ] {
        let refusal = agent.refusal("playtest_story", arguments).await;
        assert!(refusal.len() < 4000 && refusal.contains(cause), "{cause}");
    }
}

#[test]
fn a_line_that_is_not_json_gets_a_parse_error() {
    let mut wire = Wire::searching();
    for line in [&b"{\"id\": 3,\n"[..], b"\r\n\"\xFF\"\r\n"] {
        wire.server.stdin.as_mut().unwrap().write_all(line).unwrap();
        let reply = wire.receive_until(|message| message.get("error").is_some());
        assert_eq!(reply["error"]["code"], -32700);
    }
    wire.send(json!({ "id": 4, "method": "x".repeat(100_000) }));
    let reply = wire.receive_until(|message| message.get("error").is_some());
    assert_eq!(reply["id"], 4);
    assert!(reply.to_string().len() < 4000);
}

#[test]
fn a_parse_error_needs_no_session() {
    let folder = folder_with("Not JSON.");
    let input = std::fs::File::open(folder.path().join("story.ink")).unwrap();
    let output = server(&folder).stdin(input).output().unwrap();
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["error"]["code"], -32700);
}

#[tokio::test]
async fn a_repro_replays_to_its_fault() {
    let agent = Agent::start("").await;
    let explored = agent
        .ask("explore_story", json!({ "file": LIGHTHOUSE }))
        .await;
    let fault = &explored["findings"][0];
    assert_eq!(fault["rule"], "runtime-error");
    assert_eq!(explored["lines"]["lighthouse.ink"]["dead"], 1);
    assert_eq!(explored.get("more"), None);

    let replay = json!({ "file": LIGHTHOUSE, "inputs": fault["inputs"] });
    let played = agent.ask("playtest_story", replay).await;
    assert_eq!(played["fault"]["line"], fault["line"]);
    let safe = json!({ "file": LIGHTHOUSE, "choices": [0, 0] });
    assert_eq!(
        agent.ask("playtest_story", safe).await["runtimeErrors"],
        json!([])
    );
}

#[tokio::test]
async fn a_folder_stands_for_its_yarn_project() {
    let agent = Agent::start("").await;
    let ferry = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ferry");
    let explored = agent.ask("explore_story", json!({ "file": ferry })).await;
    assert_eq!(
        column(&explored["findings"], "file"),
        ["Quay.yarn", "Crossing.yarn"]
    );
}

#[tokio::test]
async fn findings_can_be_asked_for_by_rule() {
    let agent = Agent::start("").await;
    let explored = agent
        .ask(
            "explore_story",
            json!({ "file": LIGHTHOUSE, "rule": "dead-content" }),
        )
        .await;
    assert_eq!(column(&explored["findings"], "rule"), ["dead-content"]);
    assert_eq!(
        explored["findingsByRule"],
        json!({ "dead-content": 1, "runtime-error": 1 })
    );
}

#[tokio::test]
async fn a_broken_story_gets_its_errors_first() {
    let agent = Agent::start("TODO: polish\nHello.\n-> nowhere\n").await;
    let compiled = agent.ask("compile_story", json!({})).await;
    assert_eq!(compiled["success"], false);
    assert_eq!(column(&compiled["issues"], "line"), [3, 1]);
    let explored = agent.ask("explore_story", json!({})).await;
    assert_eq!(explored["compiles"], false);
    assert_eq!(explored["compileIssues"], compiled["issues"]);
    assert!(
        agent
            .refusal("story_stats", json!({}))
            .await
            .contains("story.ink:3")
    );
}

#[tokio::test]
async fn stats_list_knots_and_functions() {
    let agent =
        Agent::start("-> hall\n== hall\n= door\nHi.\n-> END\n== function f()\n~ return 1\n").await;
    let stats = agent.ask("story_stats", json!({})).await;
    assert_eq!(stats["stitches"], 1);
    assert_eq!(
        stats["knot_list"],
        json!([
            { "name": "hall", "isFunction": false, "file": "story.ink", "line": 2 },
            { "name": "f", "isFunction": true, "file": "story.ink", "line": 6 },
        ])
    );
}

#[tokio::test]
async fn a_broken_save_replays() {
    let shipped = std::fs::read_to_string(LIGHTHOUSE).unwrap();
    let agent = Agent::start(&shipped.replace("oil", "fuel")).await;
    assert!(
        agent
            .refusal("check_saves", json!({}))
            .await
            .contains("give `released`")
    );
    let checked = agent
        .ask("check_saves", json!({ "released": [LIGHTHOUSE] }))
        .await;
    assert_eq!(checked["saves"][0]["verdict"], "broken");
    let finding = &checked["findings"][0];
    assert!(
        finding["message"]
            .as_str()
            .unwrap()
            .contains("`oil` is now `fuel`")
    );
    let replay = json!({ "save": finding["save"], "inputs": finding["then"] });
    let played = agent.ask("playtest_story", replay).await;
    assert_eq!(played["steps"][0]["choiceTaken"], finding["thenPath"][0]);
}

#[tokio::test]
async fn an_entry_brings_a_dead_line_to_life() {
    let agent = Agent::start("").await;
    let mut question = json!({ "file": LIGHTHOUSE, "target": "boathouse" });
    assert_eq!(
        agent.ask("explain_line", question.clone()).await["status"],
        "dead"
    );
    question["entries"] = json!(["boathouse"]);
    assert_eq!(
        agent.ask("explain_line", question).await["inputs"],
        json!([{ "enter": "boathouse" }])
    );
    let explored = agent
        .ask(
            "explore_story",
            json!({ "file": LIGHTHOUSE, "entries": ["boathouse"] }),
        )
        .await;
    assert_eq!(explored["unvisitedKnots"], json!([]));
}

#[tokio::test]
async fn a_broken_assertion_is_a_finding() {
    let agent =
        Agent::start("VAR gold = 1\n* [Keep]\n* [Spend]\n~ gold -= 2\n- Done.\n-> END\n").await;
    let explored = agent
        .ask("explore_story", json!({ "assertions": ["gold >= 0"] }))
        .await;
    assert_eq!(column(&explored["findings"], "rule"), ["assertion"]);
    assert_eq!(explored["findings"][0]["inputs"], json!([1]));
}

#[tokio::test]
async fn a_bad_call_names_its_cause_and_the_server_lives_on() {
    let agent = Agent::start("Hello.\n* [Wave] -> END\n").await;
    for (tool, arguments, cause) in [
        (
            "compile_story",
            json!({ "file": "lost.ink" }),
            "`lost.ink` is not a file",
        ),
        (
            "compile_story",
            json!({ "file": 3 }),
            "`file`: invalid type",
        ),
        (
            "explore_story",
            json!({ "maxStates": 0 }),
            "`maxStates`: invalid value",
        ),
        (
            "explore_story",
            json!({ "max_states": 9 }),
            "no `max_states`",
        ),
        ("explore_story", json!({ "rule": "dead" }), "dead-content"),
        ("explore_story", json!({ "only": "bugs" }), "endingsFound"),
        ("explore_story", json!({ "offset": 2 }), "needs `only`"),
        ("explore_story", json!({ "maxChars": 10 }), "at least 4000"),
        ("explore_story", json!({ "entries": ["attic"] }), "attic"),
        ("playtest_story", json!({ "choices": [7] }), "Wave"),
        (
            "playtest_story",
            json!({ "choices": [0], "inputs": [0] }),
            "not both",
        ),
        (
            "playtest_story",
            json!({ "inputs": [{ "dice": 1 }] }),
            "input 1",
        ),
        ("explain_line", json!({}), "missing field `target`"),
        ("explain_line", json!({ "target": "attic" }), "attic"),
    ] {
        let refusal = agent.refusal(tool, arguments).await;
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(agent.ask("compile_story", json!({})).await["success"], true);
}

#[tokio::test]
async fn pages_add_up_to_the_whole_report() {
    let corridor = "* [Walk on down the long corridor]\n- A door.\n".repeat(12);
    let traps: String = (0..60)
        .map(|n| format!("* [Door {n}] {{{n} / zero}} -> END\n"))
        .collect();
    let agent = Agent::start(&format!("VAR zero = 0\n{corridor}{traps}")).await;
    let whole = agent
        .ask("explore_story", json!({ "maxChars": 1_000_000 }))
        .await;
    let first = agent.ask("explore_story", json!({})).await;
    assert!(whole.to_string().len() > 50_000 && first.to_string().len() < 25_000);
    assert_eq!(first["findings"][0]["path"][0], "… 7 earlier choices");
    assert_eq!(
        first["findings"][0]["inputs"],
        whole["findings"][0]["inputs"]
    );

    for cut in first["more"].as_array().unwrap() {
        let list = cut["list"].as_str().unwrap();
        let (mut next, mut items) = (cut["next"].clone(), Vec::new());
        while !next.is_null() {
            let page = agent.ask("explore_story", next).await;
            assert!(page.to_string().len() < 25_000);
            items.extend_from_slice(page[list].as_array().unwrap());
            next = page["more"][0]["next"].clone();
        }
        assert_eq!(json!(items), whole[list]);
    }
}

#[tokio::test]
async fn many_variables_do_not_crowd_out_the_endings() {
    let variables: String = (0..500).map(|n| format!("VAR topic_{n} = 0\n")).collect();
    let agent = Agent::start(&format!("{variables}The end.\n-> END\n")).await;
    let first = agent
        .ask("explore_story", json!({ "maxChars": 4000 }))
        .await;
    assert_eq!(column(&first["endingsFound"], "finalText"), ["The end."]);
    let page = agent
        .ask("explore_story", first["more"][0]["next"].clone())
        .await;
    assert_eq!(page["endingsFound"][0]["variables"]["topic_499"], 0);
}

#[tokio::test]
async fn inputs_too_long_for_a_reply_come_whole_on_request() {
    let story = "VAR n = 1200\n- (top)\n~ n--\n{1 / n}\n+ [On] -> top\n";
    let agent = Agent::start(story).await;
    let first = agent
        .ask("explore_story", json!({ "maxChars": 4000 }))
        .await;
    assert!(first.to_string().len() < 4000);
    assert_eq!(first["findings"][0]["line"], 4);
    assert_eq!(first["findings"][0].get("inputs"), None);

    let page = agent
        .ask("explore_story", first["more"][0]["next"].clone())
        .await;
    let played = agent
        .ask(
            "playtest_story",
            json!({ "inputs": page["findings"][0]["inputs"] }),
        )
        .await;
    assert!(played.to_string().len() < 25_000);
    assert_eq!(played["fault"]["line"], 4);
    assert_eq!(played["more"][0]["total"], 1200);
    let last_turn = played["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(last_turn["choicesOffered"], json!([]));
}

#[test]
fn a_long_search_reports_progress_and_blocks_no_other_call() {
    let mut wire = Wire::searching();
    let (earlier, later) = (wire.receive(), wire.receive());
    assert!(earlier["params"]["progress"].as_f64() < later["params"]["progress"].as_f64());
    wire.send(json!({ "id": 3, "method": "tools/call", "params": {
        "name": "compile_story", "arguments": { "file": "story.ink" },
    }}));
    let reply = wire.receive_until(|message| message.get("id").is_some());
    assert_eq!(reply["id"], 3);
    assert_eq!(reply["result"]["structuredContent"]["success"], true);
}

#[cfg(target_os = "linux")]
#[test]
fn cancelling_stops_the_search() {
    let mut wire = Wire::searching();
    let threads = format!("/proc/{}/task", wire.server.id());
    let is_searching = || {
        let mut threads = std::fs::read_dir(&threads).unwrap().flatten();
        threads.any(|thread| {
            std::fs::read(thread.path().join("comm")).is_ok_and(|name| name == b"mcp-call\n")
        })
    };
    assert!(is_searching());
    wire.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    wait_until(|| !is_searching());
}

#[test]
fn the_server_exits_when_its_input_closes() {
    let mut wire = Wire::searching();
    drop(wire.server.stdin.take());
    wait_until(|| wire.server.try_wait().unwrap().is_some());
    assert!(wire.server.wait().unwrap().success());

    let unused = server(&wire.folder).stdin(Stdio::null()).output().unwrap();
    assert!(unused.status.success() && unused.stdout.is_empty());
}

/// A client whose calls are about `story.ink` unless they name a file.
struct Agent {
    client: RunningService<RoleClient, ()>,
    _folder: TempDir,
}

impl Agent {
    async fn start(story: &str) -> Self {
        let folder = folder_with(story);
        let process = TokioChildProcess::new(tokio::process::Command::from(server(&folder)));
        Self {
            client: ().serve(process.unwrap()).await.unwrap(),
            _folder: folder,
        }
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> CallToolResult {
        let mut arguments = arguments.as_object().unwrap().clone();
        arguments.entry("file").or_insert(json!("story.ink"));
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        self.client.call_tool(request).await.unwrap()
    }

    /// Holds each reply against the tool's own schema.
    async fn ask(&self, tool: &'static str, arguments: Value) -> Value {
        let result = self.call(tool, arguments).await;
        assert_ne!(result.is_error, Some(true), "{:?}", result.content);
        let reply = result.structured_content.unwrap();
        let tools = self.client.list_all_tools().await.unwrap();
        let listed = tools.iter().find(|listed| listed.name == tool).unwrap();
        jsonschema::validate(&json!(listed.output_schema), &reply).unwrap();
        reply
    }

    async fn refusal(&self, tool: &'static str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert_eq!(result.is_error, Some(true), "{:?}", result.content);
        result.content[0].as_text().unwrap().text.clone()
    }
}

/// A client that sees each line of the server's output, and the process itself.
struct Wire {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Wire {
    /// Returns once call 2 is deep in a search that never ends.
    fn searching() -> Self {
        let folder = folder_with(BOTTOMLESS);
        let mut server = (server(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()))
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut wire = Self {
            server,
            output,
            folder,
        };
        wire.send(json!({ "id": 1, "method": "initialize", "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" },
        }}));
        assert_eq!(wire.receive()["id"], 1);
        wire.send(json!({ "method": "notifications/initialized" }));
        wire.send(json!({ "id": 2, "method": "tools/call", "params": {
            "name": "explore_story",
            "arguments": { "file": "story.ink", "maxStates": 1_000_000_000 },
            "_meta": { "progressToken": "search" },
        }}));
        wire.receive_until(|message| {
            assert_eq!(message["params"]["progressToken"], "search", "{message}");
            message["params"]["message"]
                .as_str()
                .unwrap()
                .contains("states")
        });
        wire
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("only protocol goes to standard output")
    }

    fn receive_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.receive())
            .find(is_wanted)
            .unwrap()
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn server(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inkcheck"));
    command
        .arg("mcp")
        .current_dir(folder)
        .env("INKCHECK_COMPILER", "builtin");
    command
}

fn folder_with(story: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("story.ink"), story).unwrap();
    folder
}

fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

/// Generous, since a debug build may share its machine with other tests.
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(10), "timed out");
        std::thread::sleep(Duration::from_millis(10));
    }
}
