//! `inkcheck explain`, and that the examples of the manual do what it says.

use std::path::Path;

use regex::Regex;

use crate::Project;

/// The files of an example. A block is the story, unless the line above it names its file.
fn write_files(project: &Project, example: &str) -> Option<String> {
    let block = Regex::new(r"(?s)(?:In `([^`]+)`:\n\n)?```(\w+)\n(.*?)```").unwrap();
    let mut story = None;
    for found in block.captures_iter(example) {
        let own = || story.insert(format!("story.{}", &found[2])).clone();
        project.write(
            &found.get(1).map_or_else(own, |name| name.as_str().into()),
            &found[3],
        );
    }
    story
}

/// A right example replaces only the files that it shows.
fn faults_of_page(rule: &str, page: &str) -> Vec<String> {
    let examples: Vec<&str> = page.split("\n## ").skip(1).collect();
    assert!(!examples.is_empty(), "{rule} has no example");
    let faults = examples.chunks(2).filter_map(|pair| {
        assert!(pair[0].starts_with("Wrong") && pair[1].starts_with("Right"));
        let project = Project::new(&[]);
        let check = format!("{} --json --strict", write_files(&project, pair[0])?);
        let wrong = project.run(&check).findings();
        write_files(&project, pair[1]);
        let right = project.run(&check);
        let has_rule =
            |found: &[String]| found.iter().any(|it| it.starts_with(&format!("{rule} ")));
        let is_sound = has_rule(&wrong) && right.code == 0 && !has_rule(&right.findings());
        (!is_sound).then(|| {
            format!(
                "{rule}: {wrong:?}, then {:?} {}",
                right.findings(),
                right.err
            )
        })
    });
    faults.collect()
}

#[test]
fn each_page_is_printed_and_only_its_wrong_example_has_the_finding() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let index = std::fs::read_to_string(docs.join("rules.md")).unwrap();
    let mut faults = Vec::new();
    for entry in std::fs::read_dir(docs.join("rules")).unwrap() {
        let path = entry.unwrap().path();
        let rule = path.file_stem().unwrap().to_str().unwrap();
        let page = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        let printed = Project::new(&[]).run(&format!("explain {rule}")).out;
        let opening = page.lines().nth(2).unwrap();
        assert!(
            printed.contains(opening) && printed.contains("\nRight") && !printed.contains("```"),
            "name {rule} in src/report/manual.rs"
        );
        assert!(
            index.contains(&format!("(rules/{rule}.md)")),
            "link {rule} from docs/rules.md"
        );
        faults.extend(faults_of_page(rule, &page));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn rules_are_listed_and_a_misspelt_one_is_guessed() {
    let project = Project::new(&[]);
    let (all, slips) = (
        project.run("explain").out,
        project.run("explain slip-*").out,
    );
    assert!(all.contains("softlock") && all.contains("slip-hash"));
    assert!(slips.lines().count() > 1 && slips.lines().all(|line| line.starts_with("slip-")));
    let misspelt = project.run("explain softlok");
    assert_eq!(misspelt.code, 2);
    assert!(misspelt.err.contains("did you mean `softlock`?"));
}

/// Its blocks are a story, the report of it, the mended story, and the report of that.
#[test]
fn the_tutorial_shows_what_inkcheck_prints() {
    let page = include_str!("../../docs/tutorial.md").replace('\r', "");
    let block = Regex::new(r"(?s)```(ink|text)\n(.*?)```").unwrap();
    let (project, mut reports) = (Project::new(&[]), 0);
    for found in block.captures_iter(&page) {
        if &found[1] == "ink" {
            project.write("cellar.ink", &found[2]);
            continue;
        }
        let printed = project.run("cellar.ink").out;
        for line in found[2].lines() {
            assert!(printed.contains(line), "{line}\nisn't in\n{printed}");
        }
        reports += 1;
    }
    assert!(reports >= 2);
}
