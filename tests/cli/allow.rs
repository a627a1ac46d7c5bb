use crate::Project;

fn findings(story: &str) -> Vec<String> {
    Project::new(&[("s.ink", story)])
        .run("s.ink --json")
        .findings()
}

#[test]
fn a_comment_silences_the_next_knot_and_no_other() {
    let story = "1.\n2.\n3.\n4. -> END\n// inkcheck: allow dead-content -- for the sequel\n\n== a\nA.\n-> END\n= s\nS.\n-> END\n== b\nB.\n-> END\n";
    assert_eq!(findings(story), ["dead-content s.ink:13"]);
}

#[test]
fn a_comment_silences_the_next_line_and_no_other() {
    let story = "VAR x = 0\n* [A]\n  // inkcheck: allow runtime-error\n  {1 / x}\n* [B]\n  {2 / x}\n- -> END\n";
    let found = findings(story);
    assert!(found.contains(&"runtime-error s.ink:6".into()), "{found:?}");
    assert!(
        !found.contains(&"runtime-error s.ink:4".into()),
        "{found:?}"
    );
}

#[test]
fn an_idle_or_misspelt_comment_is_a_note() {
    let story = "// inkcheck: allow softlock\nHi.\n// inkcheck: allow ded-content\nBye.\n";
    let ran = Project::new(&[("s.ink", story)]).run("s.ink --json --strict");
    assert_eq!(
        ran.findings(),
        ["unused-allow s.ink:1", "unused-allow s.ink:3"]
    );
    assert!(ran.out.contains("did you mean `dead-content`?"));
    assert_eq!(ran.code, 0);
}

#[test]
fn a_compile_error_cannot_be_allowed() {
    assert_eq!(
        findings("// inkcheck: allow compile\n-> nowhere\n"),
        ["compile s.ink:2"]
    );
}

#[test]
fn it_works_in_yarn() {
    let story = "title: Start\n---\nHi.\n<<stop>>\n// inkcheck: allow dead-content\nNever.\n===\n// inkcheck: allow dead-content\ntitle: Spare\n---\nSpare.\n===\n";
    let ran = Project::new(&[("s.yarn", story)]).run("s.yarn --json --entry Start");
    assert!(!ran.out.contains("dead-content"), "{}", ran.out);
    assert_eq!(
        ran.reports()[0]["explore"]["lines"]["s.yarn"]["dead"],
        serde_json::json!([6, 11])
    );
}
