//! No output replaces what a writer made.

use crate::Project;

const FILES: [(&str, &str); 16] = [
    ("tale.ink", "Tide's in. # id:tide\n-> END\n"),
    ("saga.ink", "INCLUDE Parts\\Cove.txt\n"),
    ("parts/cove.txt", "INCLUDE parts/cave\n"),
    ("parts/cave", "A cave.\n"),
    ("LOUD.INK", "Hey.\n"),
    ("draft.txt", "A draft.\r\n-> END\r\n"),
    ("inkcheck.toml", "[localisation]\ntables = ['words.txt']\n"),
    ("words.txt", "id,text\ntide,Flut.\n"),
    ("y/Quay.yarn", "title: Start\n---\nHi.\n===\n"),
    ("y/Old.yarn.txt", ""),
    ("y/Quay.yarnproject", "{}"),
    ("y/Quay.yarnc", "\0"),
    ("y/Quay.ysls.json", "{}"),
    ("y/Quay-Lines.csv", "id,text,file,node,lineNumber\n"),
    ("y/inkcheck.toml", "strict = true\n"),
    ("web/tale.js", "var storyContent = {\"inkVersion\":21};"),
];

fn assert_spared(project: &Project, arguments: &str, file: &str) {
    let before = project.read(file);
    let ran = project.run(arguments);
    assert_eq!((ran.code, &*ran.out), (2, ""), "{arguments}: {}", ran.err);
    assert!(
        ran.err.contains("won't overwrite"),
        "{arguments}: {}",
        ran.err
    );
    assert_eq!(project.read(file), before, "{arguments}");
}

#[test]
fn no_flag_replaces_an_input_or_what_looks_like_one() {
    let project = Project::new(&FILES);
    for (file, _) in FILES {
        for flag in ["--html ", "--output csv=", "compile -o "] {
            assert_spared(&project, &format!("{flag}{file} tale.ink"), file);
        }
    }
    assert_spared(&project, "tale.ink --watch --html saga.ink", "saga.ink");
}

#[test]
fn other_spellings_are_the_same_file() {
    let project = Project::new(&FILES);
    let path = |name| project.0.path().join(name);
    std::fs::hard_link(path("words.txt"), path("hard.html")).unwrap();
    for name in ["./y/../words.txt", "WORDS.txt", "hard.html"] {
        assert_spared(&project, &format!("tale.ink --html {name}"), "words.txt");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("LOUD.INK", path("soft.html")).unwrap();
        assert_spared(&project, "tale.ink --html soft.html", "LOUD.INK");
    }
}

#[test]
fn a_refusal_writes_no_other_report() {
    let project = Project::new(&FILES);
    for second in ["saga.ink", "y/../first.md", "FIRST.md"] {
        let ran = project.run(&format!(
            "tale.ink --output markdown=first.md --html {second}"
        ));
        assert_eq!(ran.code, 2);
        assert!(!project.0.path().join("first.md").exists());
    }
}

#[test]
fn baselines_and_compiled_stories_are_inputs_too() {
    let project = Project::new(&FILES);
    project.write("base.json", &project.run("tale.ink --json").out);
    assert_eq!(project.run("compile tale.ink -o tale.json").code, 0);
    for (arguments, file) in [
        (
            "tale.ink --baseline base.json --output json=base.json",
            "base.json",
        ),
        ("compile tale.ink -o base.json", "base.json"),
        ("tale.ink --output json=tale.json", "tale.json"),
        ("compile tale.json -o tale.json", "tale.json"),
    ] {
        assert_spared(&project, arguments, file);
    }
}

#[test]
fn earlier_outputs_are_replaced() {
    let project = Project::new(&[]);
    let formats = [
        "human", "json", "github", "sarif", "junit", "lcov", "markdown", "csv", "html",
    ];
    let outputs = formats.map(|format| format!("--output {format}=out.{format}"));
    for word in ["Ebb", "Flood"] {
        let story = format!(
            "VAR n = 0\n-> key\n=== key ===\n{word}.\n-> END\n=== lost ===\nLost.\n-> END\n"
        );
        project.write("tale.ink", &story);
        let ran = project.run(&format!("tale.ink {}", outputs.join(" ")));
        assert_eq!(ran.code, 0, "{}", ran.err);
        assert_eq!(project.run("compile tale.ink -o tale.json").code, 0);
        for file in ["out.csv", "out.html", "out.json", "tale.json"] {
            assert!(project.read(file).contains(word), "{file}");
        }
    }
}
