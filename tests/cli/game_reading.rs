//! What is read from a game's code and scenes.

use serde_json::{Value, json};

use crate::Project;

const STORY: &str = "VAR lamp = false\nVAR oil = 0\n=== pier ===\nWaves.\n-> DONE\n=== tower ===\n{lamp: Light.}\n-> DONE\n\
    === cave_1 ===\nDrips.\n-> DONE\n=== wreck ===\nRibs.\n-> DONE\n";

const UNITY: (&str, &str) = ("ProjectSettings/ProjectVersion.txt", "");
const GODOT: (&str, &str) = ("project.godot", "");
const WEB: (&str, &str) = ("package.json", r#"{"dependencies": {"inkjs": "2"}}"#);

fn game(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("Assets/story.ink", STORY);
    project
}

/// Each name of a list, with a `?` if it is assumed.
fn names(report: &Value, list: &str) -> String {
    let all = report["game"][list].as_array().unwrap().iter();
    let each = all.map(|it| {
        format!(
            "{}{}",
            it["name"].as_str().unwrap(),
            if it["assumed"] == true { "?" } else { "" }
        )
    });
    each.collect::<Vec<_>>().join(" ")
}

fn entries(files: &[(&str, &str)]) -> String {
    names(&game(files).json(". --json"), "entries")
}

fn mismatches(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    let found = findings.filter(|it| it["rule"] == "game-mismatch");
    found.map(|it| it["message"].as_str().unwrap()).collect()
}

#[test]
fn a_constant_of_a_class_is_not_every_field_of_that_name() {
    let found = entries(&[
        UNITY,
        (
            "Assets/Home.cs",
            r#"class Home { public static readonly string Name = "pier"; }"#,
        ),
        (
            "Assets/Ship.cs",
            r#"class Ship { public string Name = "wreck"; }"#,
        ),
        (
            "Assets/Go.cs",
            "using Ink.Runtime; class Go { void A() { story.ChoosePathString(Home.Name); } }",
        ),
    ]);
    assert_eq!(found, "pier");
}

#[test]
fn a_game_that_goes_through_all_knots_may_jump_to_any() {
    let code = r#"using Ink.Runtime; class Go { string next = "pier"; string other;
        void A() { foreach (var it in story.mainContentContainer.namedOnlyContent) Keep(it); story.ChoosePathString(next); story.ChoosePathString(Pop()); } }"#;
    assert_eq!(
        entries(&[UNITY, ("Assets/Go.cs", code)]),
        "cave_1? pier tower? wreck?"
    );
}

#[test]
fn a_name_is_followed_through_csharp() {
    for (members, expected) in [
        (
            r#"const string Home = "pier"; void Go(string to) => story.ChoosePathString(to); void A() { Go(Home); }"#,
            "pier",
        ),
        (
            r#"string Next => lit ? "tower" : "pier"; void A() { story?.ChoosePathString(Next); }"#,
            "pier tower",
        ),
        (
            r#"void A(int n) { story.ChoosePathString(string.Format("cave_{0}", n)); }"#,
            "cave_1?",
        ),
        (
            r#"string[] all = { "pier", "wreck" }; void A() { foreach (var k in all) story.ChoosePathString(k); }"#,
            "pier wreck",
        ),
        (
            r#"enum Spot { Pier, Tower } void A(Spot s) { story.ChoosePathString(s.ToString().ToLower()); }"#,
            "pier tower",
        ),
        (
            r#"void A() { talked += Talk; talked?.Invoke("wreck"); } void Talk(string k) { story.ChoosePathString(k); }"#,
            "wreck",
        ),
        (
            r#"void A() { story.ChoosePathString("pier"); Debug.Log("wreck"); /* story.ChoosePathString("tower"); */ }"#,
            "pier",
        ),
        (
            r#"public void A(string k) { story.ChoosePathString(k); } void B() { bus.Send("wreck"); Debug.Log("pier"); }"#,
            "wreck?",
        ),
        (
            r#"void A() { story.ChoosePathString(server.Ask()); }"#,
            "cave_1? pier? tower? wreck?",
        ),
    ] {
        let code = format!("class Game {{ {members} }}");
        assert_eq!(
            entries(&[UNITY, ("Assets/Game.cs", &code)]),
            expected,
            "{members}"
        );
    }
}

#[test]
fn scenes_and_tables_fill_fields() {
    let script = "class Sign { string knot; void A() { story.ChoosePathString(knot); } }";
    let scene = "%YAML 1.1\r\n--- !u!1 &1\r\nGameObject:\r\n  m_Name: wreck\r\n--- !u!114 &2\r\nMonoBehaviour:\r\n  knot: pier\r\n\
        --- !u!1001 &3\r\nPrefabInstance:\r\n    - target: {fileID: 1}\r\n      propertyPath: knot\r\n      value: tower\r\n";
    let report = game(&[
        UNITY,
        ("Assets/Sign.cs", script),
        ("Assets/Bay.unity", scene),
    ])
    .json(". --json");
    assert_eq!(names(&report, "entries"), "pier tower");
    assert_eq!(
        report["game"]["entries"][1]["evidence"],
        json!([{"file": "Assets/Bay.unity", "line": 12}])
    );

    let script = "@export var knot: String\nfunc talk(n):\n\tink.choose_path(knot)\n\tink.choose_path(\"cave_%d\" % n)\n";
    let scene = "[gd_scene format=3]\n\n[node name=\"wreck\" type=\"Node\"]\nknot = \"pier\"\n";
    assert_eq!(
        entries(&[GODOT, ("sign.gd", script), ("bay.tscn", scene)]),
        "cave_1? pier"
    );

    let script = "export const go = ({ knot }: Spot, spot) => story.ChoosePathString(spot.knot);";
    let page = "<button onclick=\"story.ChoosePathString('cave_1')\">Go</button>";
    let tables = [
        ("a.json", r#"[{"knot": "pier"}]"#),
        ("b.csv", "x;Knot\n1;tower\n"),
        ("c.yaml", "- knot: wreck\n"),
    ];
    let files = [
        &[WEB, ("main.ts", script), ("index.html", page)],
        &tables[..],
    ]
    .concat();
    assert_eq!(entries(&files), "cave_1 pier tower wreck");
}

#[test]
fn unreal_and_bevy_are_read() {
    let code = "void ASign::Read(UInkpotStory* Story) { Story->SetBool(TEXT(\"lamp\"), true); Story->ChoosePath(TEXT(\"tower\")); }";
    let project = game(&[("Bay.uproject", "{}"), ("Source/Sign.cpp", code)]);
    std::fs::write(
        project.0.path().join("Sign.uasset"),
        b"\xC1\x83\x2A\x9E\x06\0\0\0wreck\0",
    )
    .unwrap();
    let report = project.json(". --json");
    assert_eq!(
        (names(&report, "entries"), names(&report, "variables")),
        ("tower wreck?".into(), "lamp".into())
    );

    let code = "const HOME: &str = \"pier\"; fn go(mut c: Commands) { c.ink_begin_sequence(HOME.to_string()); }";
    assert_eq!(
        entries(&[
            ("Cargo.toml", "[dependencies]\nbevy_bladeink = '0.1'"),
            ("src/clock.rs", code)
        ]),
        "pier"
    );
}

#[test]
fn a_variable_whose_name_is_worked_out_may_be_any_that_is_only_read() {
    let code = "class Game { void A() { story.ChoosePathString(\"tower\"); story.variablesState[quest.Key()] = true; } }";
    let report = game(&[UNITY, ("Assets/Game.cs", code)]).json(". --json");
    assert_eq!(names(&report, "variables"), "lamp?");
    assert_eq!(
        report["explore"]["lines"]["story.ink"]["reached"],
        json!([7])
    );
}

#[test]
fn mismatches_stand_in_the_code() {
    let code = "class Game { void A() {\nstory.ChoosePathString(\"peir\");\nstory.variablesState[\"Oil\"] = 1;\n\
        story.BindExternalFunction(\"ring\", () => {});\nstory.ChoosePathString(\"pier\"); } }";
    let project = game(&[UNITY, ("Assets/Code/Game.cs", code)]);
    project.write(
        "Assets/story.ink",
        &format!("EXTERNAL ring(n)\nEXTERNAL hum()\n~ ring(1)\n~ hum()\n{STORY}"),
    );
    let report = project.json(". --json");
    assert_eq!(
        mismatches(&report),
        [
            "the game never binds `hum`, so ink refuses to start the story",
            "the game jumps to `peir`, but the story has no such knot; did you mean `pier`?",
            "the game sets `Oil`, but the story has no such variable; did you mean `oil`?",
            "the game's `ring` takes 0 argument(s), but the story calls it with 1",
        ]
    );
    let jump = &report["findings"][1];
    assert_eq!(
        (&jump["file"], &jump["line"], &jump["column"]),
        (&json!("Code/Game.cs"), &json!(2), &json!(25))
    );
    assert!(mismatches(&project.json(". --json --no-game")).is_empty());
}

#[test]
fn a_method_of_the_game_that_sounds_like_the_runtimes_is_no_mismatch() {
    let found = |class: &str| {
        let code = format!(
            "class Box {{ void A({class} inked) {{ inked.GetVariable(\"SPEED\"); story.ChoosePathString(\"pier\"); }} }}"
        );
        let own = "class InkLine { public Cue GetVariable(string name) { return cues[name]; } }";
        let project = game(&[UNITY, ("Assets/Box.cs", &code), ("Assets/InkLine.cs", own)]);
        mismatches(&project.json(". --json")).len()
    };
    assert_eq!([found("InkLine"), found("InkStory")], [0, 1]);
}

#[test]
fn the_examples_of_a_copied_plugin_are_left_out() {
    let files = [
        GODOT,
        ("addons/inkgd/runtime.gd", ""),
        ("examples/ink/demo/demo.ink", "-> nowhere\n"),
    ];
    let ran = game(&files).run(".");
    assert!(ran.err.contains("left out: examples"), "{}", ran.err);
    assert_eq!(ran.code, 0);
}

/// The rule and line of each fault in a story whose function `price` the game calls so.
fn faults_with_call(story: &str, arguments: &str) -> Vec<(String, u64)> {
    let code =
        format!("class Till {{ void A() {{ story.EvaluateFunction(\"price\", {arguments}); }} }}");
    let project = Project::new(&[
        UNITY,
        ("Assets/Till.cs", &code),
        ("Assets/story.ink", story),
    ]);
    let report = project.json(". --json");
    let findings = report["findings"].as_array().unwrap().iter();
    let faults = findings.filter(|it| it["inputs"].is_array());
    faults
        .map(|it| {
            (
                it["rule"].as_str().unwrap().into(),
                it["line"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn a_made_up_argument_of_the_wrong_type_is_no_fault() {
    let story =
        "LIST wares = tea, salt\nHello.\n-> END\n=== function price(ware)\n{ware == tea: Dear.}\n";
    assert_eq!(faults_with_call(story, "chosen"), []);
    let broken = format!("{story}{{1 / LIST_COUNT(wares)}}\n");
    assert_eq!(
        faults_with_call(&broken, "chosen"),
        [("assumed-fault".into(), 6)]
    );
}

#[test]
fn a_call_that_a_fault_does_not_need_is_not_blamed() {
    let story = "VAR asked = 0\n-> shop\n=== shop ===\nThe shop.\n{asked > 1: Again?}\n* [Tea] -> shop\n* [Salt] -> shop\n\
        === function price(n)\n~ asked = MIN(asked + 1, 2)\n~ return n\n";
    assert_eq!(faults_with_call(story, "3"), [("runtime-error".into(), 6)]);
}

#[test]
fn a_yarn_function_has_the_types_of_its_code() {
    let story = "title: Start\n---\n<<set $tide to tide()>>\nThe tide is {$tide}.\n===\n";
    let code = "class Sea { [YarnFunction(\"tide\")] public static float Tide() => 1; }";
    let project = Project::new(&[UNITY, ("Assets/sea.yarn", story), ("Assets/Sea.cs", code)]);
    assert_eq!(project.run("Assets/sea.yarn --no-game").code, 1);
    assert_eq!(project.run("Assets/sea.yarn").code, 0);
}

#[test]
fn plugins_are_left_out_and_broken_files_are_named() {
    let project = game(&[
        GODOT,
        ("addons/inkgd/examples/demo.ink", "-> nowhere\n"),
        (
            "addons/inkgd/player.gd",
            "func a():\n\tink.choose_path(\"wreck\")\n",
        ),
        (
            "sign.gd",
            "func a(spot):\n\tink.choose_path(\"pier\")\n\tink.choose_path(spot.knot)\n",
        ),
        ("spots.json", "[{\"knot\": "),
    ]);
    let ran = project.run(".");
    assert!(ran.err.contains("left out: addons/inkgd"), "{}", ran.err);
    assert!(
        ran.out.starts_with("• Godot project: ") && ran.out.contains("skipped spots.json: "),
        "{}",
        ran.out
    );
}

#[test]
fn init_writes_what_was_read() {
    let code = "class Game { void A() { story.ChoosePathString(\"pier\");\nstory.variablesState[\"oil\"] = 3; } }";
    let project = game(&[UNITY, ("Assets/Game.cs", code)]);
    assert_eq!(project.run("init").code, 0);
    let config = project.read("inkcheck.toml");
    assert!(
        config.contains("\"pier\",  # Assets/Game.cs:1")
            && config.contains("oil = [3]  # Assets/Game.cs:2"),
        "{config}"
    );
    project.write(
        "inkcheck.toml",
        &config
            .replace("\n# ", "\n")
            .replace("dead-content = \"error\"", "")
            .replace("[localisation]\ntables = []", ""),
    );
    assert_eq!(project.run("Assets/story.ink").code, 0);
}

#[test]
fn an_upgrade_makes_no_finding_new() {
    let code = "class Game { void A() { story.ChoosePathString(\"pier\"); story.ChoosePathString(\"towre\"); } }";
    let project = game(&[UNITY, ("Assets/Game.cs", code)]);
    let mut released = project.json(". --json --no-game");
    released.as_object_mut().unwrap().remove("ruleSet");
    project.write("base.json", &released.to_string());
    let ran = project.run(". --strict --baseline base.json");
    assert!(ran.code == 0 && ran.out.contains("`towre`"), "{}", ran.out);

    project.write("base.json", &project.run(". --json").out);
    project.write("Assets/Game.cs", &code.replace("pier", "peer"));
    assert_eq!(project.run(". --strict --baseline base.json").code, 1);
}
