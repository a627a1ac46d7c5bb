use crate::Project;

const FORMATS: [&str; 9] = [
    "human", "json", "github", "sarif", "junit", "lcov", "markdown", "csv", "html",
];

fn hostile() -> Project {
    Project::new(&[("a,b/s.ink", include_str!("hostile.ink"))])
}

fn render(format: &str) -> String {
    let ran = hostile().run(&format!("a,b/s.ink --all --format {format}"));
    assert_eq!(ran.code, 1, "{}", ran.err);
    ran.out
}

#[test]
fn one_run_writes_every_format_as_it_would_print_it() {
    let project = hostile();
    let outputs = FORMATS.map(|format| format!("--output {format}=out.{format}"));
    project.run(&format!("a,b/s.ink --all {}", outputs.join(" ")));
    for format in FORMATS {
        let written = project.read(&format!("out.{format}"));
        assert_eq!(written, render(format), "{format}");
        assert!(!written.contains('\x1b'), "{format}");
    }
    assert_eq!(project.read("summary.md"), project.read("out.markdown"));
}

#[test]
fn markup_in_a_story_stays_text() {
    for format in ["markdown", "junit", "html"] {
        let report = render(format);
        assert!(
            report.contains("onerror") && !report.contains("<img"),
            "{format}"
        );
    }
    assert!(render("markdown").contains("100% \\| "));
}

#[test]
fn a_story_cannot_add_a_workflow_command() {
    let report = render("github");
    let commands: Vec<_> = report
        .lines()
        .filter(|line| line.trim().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 2);
    assert!(commands[0].starts_with("::error file=a%2Cb/s.ink,line=6,title=runtime-error::"));
    assert!(commands[0].contains("100%25"));
}

#[test]
fn no_cell_is_a_formula() {
    let sheet = render("csv");
    assert!(sheet.starts_with("\u{FEFF}file,line,knot,status,text,tags,words\r\n"));
    assert!(
        sheet.contains("\"a,b/s.ink\",3,,reached,'=1+1,,1\r\n"),
        "{sheet}"
    );
    assert!(sheet.contains(",#=tag,"));
    assert!(sheet.contains(",11,attic,dead,Nobody comes.,,2\r\n"));
}

#[test]
fn a_repro_is_a_code_flow() {
    let log: serde_json::Value = serde_json::from_str(&render("sarif")).unwrap();
    let steps =
        log["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array();
    let lines = steps
        .unwrap()
        .iter()
        .map(|step| &step["location"]["physicalLocation"]["region"]["startLine"]);
    assert_eq!(lines.collect::<Vec<_>>(), [5, 6]);
}

#[test]
fn coverage_counts_reached_lines() {
    assert!(render("lcov").ends_with("DA:8,1\nDA:11,0\nLF:7\nLH:6\nend_of_record\n"));
}

#[test]
fn a_report_never_replaces_the_story() {
    let project = hostile();
    assert_eq!(project.run("a,b/s.ink --html a,b/s.ink").code, 2);
    assert_eq!(project.read("a,b/s.ink"), include_str!("hostile.ink"));
}

#[test]
fn completions_know_the_flags() {
    assert!(hostile().run("completions bash").out.contains("--baseline"));
}
