//! The README's examples do what it says.

use std::path::Path;

use crate::{Project, Ran};

const README: &str = include_str!("../../README.md");

fn with_examples() -> Project {
    let (project, root) = (Project::new(&[]), Path::new(env!("CARGO_MANIFEST_DIR")));
    for entry in ignore::Walk::new(root.join("examples")) {
        let path = entry.unwrap().into_path();
        if let Ok(text) = std::fs::read_to_string(&path) {
            project.write(path.strip_prefix(root).unwrap().to_str().unwrap(), &text);
        }
    }
    project
}

/// Takes quotes, and `>` to a file, as a shell does.
fn run(project: &Project, line: &str) -> Ran {
    let (command, file) = line.split_once(" > ").unzip();
    let words = shlex::split(command.unwrap_or(line)).unwrap();
    let ran = Ran::of(project.command("").args(&words[1..]));
    if let Some(name) = file.and_then(|rest| rest.split_whitespace().next()) {
        project.write(name, &ran.out);
    }
    ran
}

#[test]
fn each_command_runs_and_the_first_prints_the_report_shown() {
    let project = with_examples();
    let lines = README.lines().filter_map(|line| line.strip_prefix("    "));
    let commands: Vec<_> = lines.filter(|line| line.starts_with("inkcheck ")).collect();
    let (_, rest) = README.split_once("```text").unwrap();
    let shown = rest.split_once("```").unwrap().0.replace('\r', "");
    assert_eq!(run(&project, commands[0]).out.trim(), shown.trim());
    assert!(commands.len() > 5);
    for command in commands {
        let ran = run(&project, command);
        let expected = i32::from(command.contains("exits with 1"));
        assert_eq!(ran.code, expected, "{command}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn each_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap();
    let pages = pages
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let contents = std::fs::read(&target).unwrap_or_else(|_| panic!("{link} in {page:?}"));
            let is_heading = |line: &str| {
                line.starts_with('#')
                    && line
                        .trim_matches(['#', ' '])
                        .to_lowercase()
                        .replace('`', "")
                        .replace(' ', "-")
                        == anchor
            };
            assert!(
                anchor.is_empty() || String::from_utf8_lossy(&contents).lines().any(is_heading),
                "{link} in {page:?}"
            );
        }
    }
}
