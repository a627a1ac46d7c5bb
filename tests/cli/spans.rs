use serde_json::Value;

use crate::Project;

/// The text that the first finding's columns cover.
fn covered(name: &str, text: &str) -> String {
    let ran = Project::new(&[(name, text)]).run(&format!("{name} --json"));
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    let number = |key: &str| report["findings"][0][key].as_u64().unwrap() as usize - 1;
    assert_eq!(number("line"), number("endLine"));
    let line = text.lines().nth(number("line")).unwrap().chars();
    line.take(number("endColumn"))
        .skip(number("column"))
        .collect()
}

#[test]
fn a_finding_covers_the_part_of_its_line_that_is_at_fault() {
    for (text, part) in [
        ("VAR n = 0\nÉté 🌞 {1 / n} days.\n", "{1 / n}"),
        (
            "VAR n = 0 // a\r\n/* b\r\nc */ A /* d */ {1 / n} B\r\n",
            "{1 / n}",
        ),
        ("VAR n = 0\n  ~ n = 1 / n // note\n", "~ n = 1 / n"),
        ("* [Go] On we go. -> nowhere // note\n", "-> nowhere"),
        ("Hello {stranger}, hello.\n", "{stranger}"),
        ("Fine } and the rest\n", "} and the rest"),
        ("Hi.\n-> END\n== lost\nA.\n-> END\n", "== lost"),
    ] {
        assert_eq!(covered("a.ink", text), part);
    }
    let yarn = "title: Start\n---\n-> Go\n    <<jump Nowhere>>\n===\n";
    assert_eq!(covered("a.yarn", yarn), "<<jump Nowhere>>");
}

#[test]
fn sarif_and_the_terminal_show_the_span() {
    let project = Project::new(&[("a.ink", "VAR n = 0\n\tÉté {1 / n} days.\n")]);
    let shown = project.run("a.ink").out;
    assert!(
        shown.contains("2 | Été {1 / n} days.\n        |     ^^^^^^^\n"),
        "{shown}"
    );
    let log: Value = serde_json::from_str(&project.run("a.ink --format sarif").out).unwrap();
    let run = &log["runs"][0];
    let region = &run["results"][0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!([&region["startColumn"], &region["endColumn"]], [6, 13]);
}
