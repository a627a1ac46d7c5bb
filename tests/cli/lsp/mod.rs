//! `inkcheck lsp`

mod editor;

use serde_json::{Value, json};

use self::editor::Editor;

const LAMP: &str = "VAR oil = 2\n* [Burn it]\n  ~ oil = 0\n* [Keep it]\n- Night falls.\n\
                    * [Share] Each gets {12 / oil}.\n* {oil > 5} [Sell]\n  You are rich.\n  And glad.\n- -> END\n";

fn hover(editor: &mut Editor, name: &str, text: &str) -> String {
    let found = editor.ask_at("hover", name, text, json!({})).unwrap();
    found["contents"]["value"].as_str().unwrap().to_owned()
}

fn actions(editor: &mut Editor, name: &str, text: &str) -> Value {
    editor
        .ask_at(
            "codeAction",
            name,
            text,
            json!({ "context": { "diagnostics": [] } }),
        )
        .unwrap()
}

fn rename(editor: &mut Editor, name: &str, text: &str, new: &str) -> Result<Value, String> {
    editor.ask_at("rename", name, text, json!({ "newName": new }))
}

fn references(editor: &mut Editor, name: &str, text: &str) -> Vec<String> {
    let found = editor.ask_at(
        "references",
        name,
        text,
        json!({ "context": { "includeDeclaration": true } }),
    );
    editor.places(&found.unwrap())
}

#[test]
fn a_crash_has_its_path_and_dead_lines_fade() {
    let mut editor = Editor::new(&[("a.ink", LAMP)]);
    let found = editor.diagnostics("a.ink");
    assert_eq!(editor.marks("a.ink")[0], "runtime-error {12 / oil}");
    let steps = found[0]["relatedInformation"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(steps.iter().map(|it| it["message"].clone())),
        json!(["1. Burn it", "2. Share"])
    );
    assert!(found[1..].iter().all(|it| it["tags"] == json!([1])));
    assert_eq!(found.last().unwrap()["range"]["end"]["line"], 8);
    assert_eq!(editor.status["state"], "failed");
    assert!(hover(&mut editor, "a.ink", "Night").starts_with("Reached by 1 choice.\n["));
    assert!(hover(&mut editor, "a.ink", "You are").starts_with("No player can get here: "));
    assert!(hover(&mut editor, "a.ink", "oil > 5").contains("It is always 0 or 2."));
    editor.edit("a.ink", &LAMP.replace("oil = 0", "oil = 6"));
    assert_eq!(
        (editor.marks("a.ink"), &editor.status["state"]),
        (vec![], &json!("proven"))
    );
    assert_eq!(editor.project.read("a.ink"), LAMP);
}

#[test]
fn a_fix_and_an_allow_comment_each_end_a_finding() {
    let story = "VAR gold = 0\r\n* Go\r\n  gold = 5\r\n- {gold} -> END\r\n";
    let mut editor = Editor::new(&[("a.ink", story)]);
    let offered = actions(&mut editor, "a.ink", "gold = 5");
    assert_eq!(offered[0]["title"], "Write: ~ gold = 5");
    let [fixed, allowed] = [0, 1].map(|it| editor.edited("a.ink", &offered[it]["edit"]));
    assert!(allowed.contains("Go\r\n  // inkcheck: allow slip-tilde\r\n  gold = 5"));
    for text in [fixed, allowed] {
        editor.edit("a.ink", &text);
        assert_eq!(editor.marks("a.ink"), [""; 0]);
    }
}

#[test]
fn positions_hold_with_emoji_crlf_and_a_byte_order_mark() {
    let story = "\u{FEFF}😀 {n} 😀 {1 / n}\r\nVAR n = 0\r\n😀😀 {n}\r\n";
    let mut editor = Editor::new(&[("a.ink", story)]);
    assert_eq!(editor.marks("a.ink")[0], "runtime-error {1 / n}");
    assert_eq!(
        references(&mut editor, "a.ink", "n} 😀"),
        ["a.ink:1 n", "a.ink:1 n", "a.ink:2 n", "a.ink:3 n"]
    );
}

#[test]
fn a_shared_include_is_judged_by_every_story_that_has_it() {
    let mut editor = Editor::new(&[
        ("ann.ink", "INCLUDE lib/all.ink\nAnn.\nHm.\n-> one\n"),
        ("bob.ink", "INCLUDE lib/all.ink\nBob.\nHm.\n-> two\n"),
        (
            "lib/all.ink",
            "== one\nOne. -> END\n== two\nTwo. -> END\n== three\nThree. -> END\n",
        ),
    ]);
    assert_eq!(editor.marks("lib/all.ink"), [""; 0]);
    editor.edit("lib/all.ink", &editor.project.read("lib/all.ink"));
    assert_eq!(
        editor.marks("lib/all.ink"),
        ["dead-content == three", "dead-content Three. -> END"]
    );
    let edit = rename(&mut editor, "lib/all.ink", "two", "second").unwrap();
    assert_eq!(
        editor.edited("bob.ink", &edit),
        "INCLUDE lib/all.ink\nBob.\nHm.\n-> second\n"
    );
}

#[test]
fn names_are_found_while_the_story_has_errors() {
    let mut editor = Editor::new(&[
        ("a.ink", "INCLUDE b.ink\n{ oops\n== top\n-> inn.bar\n-> \n"),
        ("b.ink", "== inn\n= bar\n* (ale) Ale\n  Cheers.\n- -> END\n"),
    ]);
    assert_eq!(editor.status["state"], "failed");
    let found = editor
        .ask_at("definition", "a.ink", "bar", json!({}))
        .unwrap();
    assert_eq!(editor.places(&found), ["b.ink:2 bar"]);
    let file = editor
        .ask_at("definition", "a.ink", "b.ink", json!({}))
        .unwrap();
    assert_eq!(file["uri"], editor.uri("b.ink"));
    let offered = editor
        .ask_at("completion", "a.ink", "inn.bar", json!({}))
        .unwrap();
    let labels = offered
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["label"].clone());
    assert_eq!(
        Value::from_iter(labels),
        json!(["DONE", "END", "inn", "top"])
    );
    let whole = json!({ "textDocument": { "uri": editor.uri("b.ink") } });
    let mut about = |method: &str| {
        editor
            .ask(&format!("textDocument/{method}"), whole.clone())
            .unwrap()
    };
    assert_eq!(
        about("documentSymbol")[0]["children"][0]["children"][0]["name"],
        "ale"
    );
    assert_eq!(
        about("foldingRange")[2],
        json!({ "startLine": 2, "endLine": 3 })
    );
    let colours = about("semanticTokens/full");
    assert_eq!(colours["data"].as_array().unwrap()[5..10], [0, 3, 3, 0, 1]);
    let symbols = editor
        .ask("workspace/symbol", json!({ "query": "IBAL" }))
        .unwrap();
    assert_eq!(symbols[0]["name"], "inn.bar.ale");
}

#[test]
fn rename_changes_every_use_and_no_prose() {
    let story = "VAR gold = 1\nVAR rope = 1\nSome gold: {gold}\n// inkcheck: assert gold > 0\n";
    let mut editor = Editor::new(&[("a.ink", story)]);
    let edit = rename(&mut editor, "a.ink", "gold}", "coins").unwrap();
    let want = "VAR coins = 1\nVAR rope = 1\nSome gold: {coins}\n// inkcheck: assert coins > 0\n";
    assert_eq!(editor.edited("a.ink", &edit), want);
    for (new, reason) in [
        ("rope", "already means"),
        ("two words", "can't be a name"),
        ("RANDOM", "can't become"),
    ] {
        assert!(
            rename(&mut editor, "a.ink", "gold}", new)
                .unwrap_err()
                .contains(reason),
            "{new}"
        );
    }
}

#[test]
fn the_games_uses_are_references_and_bar_a_rename() {
    let code = "import { Story } from 'inkjs';\nconst story = new Story(json);\nstory.ChoosePathString(\"inn\");\n";
    let mut editor = Editor::new(&[
        ("a.ink", "Hi.\n== inn\nAle. -> END\n"),
        ("package.json", r#"{ "dependencies": { "inkjs": "2" } }"#),
        ("game.js", code),
    ]);
    assert_eq!(editor.marks("a.ink"), [""; 0]);
    assert_eq!(
        references(&mut editor, "a.ink", "inn"),
        ["a.ink:2 inn", "game.js:3 inn"]
    );
    assert!(
        rename(&mut editor, "a.ink", "inn", "pub")
            .unwrap_err()
            .contains("game.js:3")
    );
    editor.edit("a.ink", "Hi.\n== inns\nAle. -> END\n");
    assert_eq!(editor.marks("game.js"), ["game-mismatch inn"]);
}

#[test]
fn rename_warns_of_released_saves() {
    let story = "-> inn\n== inn\n* Ale\n- -> END\n";
    let mut editor = Editor::new(&[
        ("a.ink", story),
        ("old/a.ink", story),
        (
            "inkcheck.toml",
            "stories = [\"a.ink\"]\nreleased = [\"old\"]\n",
        ),
    ]);
    rename(&mut editor, "a.ink", "inn", "pub").unwrap();
    assert!(
        editor.heard[0]["message"]
            .as_str()
            .unwrap()
            .contains("breaks released saves")
    );
}

#[test]
fn git_is_not_run_in_a_folder_that_is_not_trusted() {
    let files = [
        ("a.ink", "Hi.\n"),
        ("inkcheck.toml", "released = [\"git:v1\"]\n"),
    ];
    for (trusted, state) in [(true, "failed"), (false, "proven")] {
        let editor = Editor::with_options(&files, json!({ "trusted": trusted }));
        assert_eq!(editor.status["state"], state);
    }
}

#[test]
fn yarn_files_are_one_story() {
    let mut editor = Editor::new(&[
        (
            "a.yarn",
            "title: Start\n---\n<<set $n to 1>>\n<<jump Inn>>\n===\n",
        ),
        (
            "b.yarn",
            "title: Inn\n---\n<<if $n > 1>>\nNever.\n<<endif>>\nBye.\n===\n",
        ),
    ]);
    assert!(
        editor
            .marks("b.yarn")
            .contains(&"dead-content Never.".to_owned())
    );
    let edit = rename(&mut editor, "a.yarn", "$n", "count").unwrap();
    assert!(editor.edited("b.yarn", &edit).contains("<<if $count > 1>>"));
}

#[test]
fn the_lens_opens_the_page_at_its_knot() {
    let mut editor = Editor::new(&[("other.ink", "Hi.\n")]);
    editor.type_text("my story.ink", "-> inn\n== inn\nAle. -> END\n");
    let lenses = editor
        .ask_at("codeLens", "my story.ink", "inn", json!({}))
        .unwrap();
    let address = editor
        .ask("workspace/executeCommand", lenses[0]["command"].clone())
        .unwrap();
    assert_eq!(editor.heard[0]["uri"], address);
    let (host, place) = address.as_str().unwrap()["http://".len()..]
        .split_once('/')
        .unwrap();
    assert_eq!(place, "#play/my%20story.ink:2");
    editor.wait_for(|it| {
        it.status["uri"] == it.uri("my story.ink") && it.status["state"] == "proven"
    });
    let data = || {
        let mut page = std::net::TcpStream::connect(host).unwrap();
        let request = format!("GET /data HTTP/1.0\r\nHost: {host}\r\n\r\n");
        std::io::Write::write_all(&mut page, request.as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::io::read_to_string(page).unwrap()
    };
    // The page asks again until the check is done.
    assert!((0..1200).any(|_| data().contains("Ale.")));
}

#[test]
fn a_new_edit_ends_a_search_that_would_never() {
    let config = "[budget]\nmax-states = 1_000_000_000_000\n";
    let endless = "VAR n = 1\nVAR m = 1\n- (top)\n+ [A]\n  ~ n = (n * 7 + m) % 1000003\n+ [B]\n  ~ m = (m * 11 + n) % 999983\n\
                   - {n * 1.5 == m * 0.0000007 + 0.3: Never.}\n{n * 1.5 == m + 0.3:\n  Never.\n}\n-> top\n";
    let mut editor = Editor::new(&[("a.ink", "Hi.\n"), ("inkcheck.toml", config)]);
    let version = editor.type_text("a.ink", endless);
    editor.wait_for(|it| it.status["version"] == version);
    assert_eq!(references(&mut editor, "a.ink", "top)").len(), 2);
    assert_eq!(editor.status["state"], "checking");
    editor.edit("a.ink", "Bye.\n");
    assert_eq!(editor.status["state"], "proven");
}

#[test]
fn nothing_malformed_or_missing_ends_the_server() {
    let mut editor = Editor::new(&[
        ("a.ink", "INCLUDE b.ink\n-> inn\n"),
        ("b.ink", "== inn\nAle. -> END\n"),
    ]);
    editor.send_raw("{ not json");
    editor.tell("textDocument/didChange", json!({ "textDocument": 5 }));
    assert!(editor.ask("textDocument/hover", json!([])).is_err());
    assert!(
        editor
            .ask("no/such", json!({}))
            .unwrap_err()
            .contains("no/such")
    );
    let far = json!({ "textDocument": { "uri": editor.uri("a.ink") }, "position": { "line": u32::MAX, "character": u32::MAX } });
    assert_eq!(editor.ask("textDocument/hover", far), Ok(Value::Null));
    std::fs::remove_file(editor.project.0.path().join("b.ink")).unwrap();
    editor.tell(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("b.ink"), "type": 3 }] }),
    );
    editor.wait_for(|it| it.status["state"] == "failed");
    assert_eq!(editor.marks("a.ink"), ["compile INCLUDE b.ink"]);
    editor.project.write("inkcheck.toml", "stories = 5");
    editor.edit("a.ink", "Hi.\n");
    assert!(
        editor.diagnostics("a.ink")[0]["message"]
            .as_str()
            .unwrap()
            .contains("inkcheck.toml")
    );
    editor.ask("shutdown", Value::Null).unwrap();
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn every_half_typed_text_gets_answers() {
    let ink = "LIST é = (a), b\n== k(ref x)\n* (l) {é ? a} \"😀\" [b] -> k.s(1) # t\n= s\n/* c */ {x:\n- else: <> {~a|b}\n}";
    let yarn = "title: É\n---\n<<declare $é = \"😀\">>\n-> {$é} <<if visited(\"É\")>> #t\n  <<jump É>> // c\n===";
    for (name, text) in [("a.ink", ink), ("a.yarn", yarn)] {
        let mut editor = Editor::new(&[(name, "")]);
        for (end, _) in text.char_indices() {
            editor.type_text(name, &format!("{}¦", &text[..end]));
            for method in [
                "completion",
                "definition",
                "semanticTokens/full",
                "documentSymbol",
                "foldingRange",
            ] {
                assert_eq!(
                    editor.ask_at(method, name, "¦", json!({})).err(),
                    None,
                    "{method} at {end}"
                );
            }
        }
    }
}
