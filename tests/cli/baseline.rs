use serde_json::json;

use crate::{Project, Ran};

const STORY: &str = "VAR key = false\nA door.\n* [Search]\n  ~ key = true\n* [Wait]\n- {key: -> inside}\nLocked out.\n-> END\n== inside\nWarm at last.\n-> END\n== attic\nDust.\n-> END\n";

fn compare(before: &str, after: &str) -> Ran {
    let project = Project::new(&[("old/a.ink", before), ("new/b.ink", after)]);
    project.write("base.json", &project.run("old/a.ink --json").out);
    project.run("new/b.ink --json --strict --baseline base.json")
}

#[test]
fn moved_and_reworded_lines_are_not_new() {
    let ran = compare(
        STORY,
        &("// note\n".repeat(10) + &STORY.replace("Dust.", "Cobwebs.")),
    );
    assert_eq!((ran.code, ran.findings()), (0, vec![]));
    assert_eq!(ran.reports()[0]["baseline"]["knownFindings"], 1);
}

#[test]
fn what_an_edit_cuts_off_is_new_and_undoing_it_brings_that_back() {
    let edited = "// note\n".to_owned() + &STORY.replace("  ~ key = true", "");
    let ran = compare(STORY, &edited);
    let changes = &ran.reports()[0]["baseline"];
    assert_eq!((ran.code, ran.findings().len()), (1, 1));
    assert_eq!(changes["linesCutOff"], json!({ "b.ink": [11] }));
    assert_eq!(changes["endingsCutOff"][0]["finalText"], "Warm at last.");
    let ran = compare(&edited, STORY);
    let changes = &ran.reports()[0]["baseline"];
    assert_eq!(ran.code, 0);
    assert_eq!(changes["linesBroughtBack"], json!({ "b.ink": [10] }));
    assert_eq!(changes["endingsBroughtBack"][0]["line"], 10);
}

#[test]
fn a_new_line_in_a_dead_knot_is_new() {
    let ran = compare(STORY, &STORY.replace("Dust.", "Dust.\nA trunk."));
    assert_eq!(ran.findings(), ["dead-content b.ink:14"]);
}

#[test]
fn a_file_that_is_no_report_is_refused() {
    let project = Project::new(&[("s.ink", STORY), ("base.json", "{}")]);
    let ran = project.run("s.ink --baseline base.json");
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("can't use base.json as a baseline"));
}

#[test]
fn a_baseline_with_windows_paths_excuses_each_story() {
    let other = STORY.replace("attic", "cellar");
    let project = Project::new(&[("a/main.ink", STORY), ("b/main.ink", &other)]);
    let reports = project.run("a b --json").reports();
    for start in ["", r".\", r"C:\Game\", r"\\?\C:\Game\", r"\\nas\game\"] {
        let from_windows = reports.iter().cloned().map(|mut report| {
            let story = report["story"].as_str().unwrap().replace('/', r"\");
            report["story"] = json!(format!("{start}{story}"));
            format!("{report}\r\n")
        });
        project.write("base.json", &from_windows.collect::<String>());
        let ran = project.run("a b --json --strict --baseline base.json");
        assert_eq!((ran.code, ran.findings()), (0, vec![]), "{start}");
        assert_eq!(ran.reports()[1]["baseline"]["knownFindings"], 1);
    }
}
