//! GitHub-flavoured Markdown, for a job summary or a comment on a pull request.

use std::fmt::Write;

use super::human::{self, plain};
use super::{Checked, Explore, Finding, Run};

const MAX_ITEMS: usize = 50;

pub fn render(run: &Run) -> String {
    let mut page = String::from("## inkcheck\n");
    for checked in run.stories {
        story(&mut page, run, checked);
    }
    if let Some(conclusion) = run.conclusion() {
        _ = writeln!(page, "\n**{conclusion}**");
    }
    page
}

fn story(page: &mut String, run: &Run, checked: &Checked) {
    let report = &checked.report;
    let sign = checked.conclusion().tone.sign();
    _ = writeln!(page, "\n### {sign} {}\n", text(&run.path(checked, None)));
    _ = writeln!(page, "{}", text(&checked.summary()));
    if let Some(game) = &report.game {
        _ = writeln!(page, "\n{}", text(&game.summary()));
    }
    let describe = |finding: &Finding| {
        let repro = finding.repro(run.shows_all);
        format!(
            "**{}** `{}` at {}: {}{}",
            finding.severity.name(),
            finding.rule,
            text(&run.describe(checked, &finding.at)),
            message(&finding.message),
            repro.map_or(String::new(), |repro| format!(
                "\n  - repro: {}",
                text(&repro)
            ))
        )
    };
    let title = report
        .baseline
        .as_ref()
        .map_or("Findings", |_| "New findings");
    list(
        page,
        run,
        title,
        report.counted_findings().map(describe).collect(),
    );
    let upgraded = report
        .findings
        .iter()
        .filter(|finding| finding.since_upgrade);
    list(
        page,
        run,
        "Findings that the baseline's inkcheck couldn't make",
        upgraded.map(describe).collect(),
    );
    if let Some(changes) = &report.baseline {
        _ = writeln!(page, "\nAgainst the baseline: {}.", changes.summary());
        for group in changes.groups() {
            let items = group.items.iter().map(|item| text(item));
            list(page, run, &group.title, items.collect());
        }
    }
    if let Some(explore) = &report.explore {
        search(page, run, explore);
    }
}

fn search(page: &mut String, run: &Run, explore: &Explore) {
    let endings = explore.endings_found.iter().map(|ending| {
        let last_line = ending.final_text.lines().last().unwrap_or("no text");
        let path = human::path(&ending.path, &ending.inputs, run.shows_all);
        text(&format!("“{last_line}” via {path}"))
    });
    list(page, run, "Endings", endings.collect());
    _ = writeln!(page, "\n_{}_", explore.complete.in_words());
    let proven = explore.proven_assertions().into_iter().map(text);
    list(page, run, "Proven assertions", proven.collect());
    let faults = explore.undecided_faults.iter().map(|fault| {
        let place = fault.at.describe().unwrap_or("the story".into());
        format!("At {}: {}", text(&place), message(&fault.message))
    });
    list(
        page,
        run,
        "Faults neither met nor ruled out",
        faults.collect(),
    );
    let assumptions = explore.assumptions.iter().map(|said| message(said));
    list(page, run, "Assumptions", assumptions.collect());
}

fn list(page: &mut String, run: &Run, title: &str, items: Vec<String>) {
    if items.is_empty() {
        return;
    }
    _ = writeln!(page, "\n#### {title}\n");
    let most = if run.shows_all {
        items.len()
    } else {
        MAX_ITEMS
    };
    for item in items.iter().take(most) {
        _ = writeln!(page, "- {item}");
    }
    if items.len() > most {
        _ = writeln!(
            page,
            "- … and {} more (`--all` shows them)",
            items.len() - most
        );
    }
}

/// Names in backticks stay code. Anything else in backticks may be story text.
fn message(message: &str) -> String {
    let is_name = |piece: &str| {
        !piece.is_empty() && (piece.chars()).all(|c| c.is_alphanumeric() || "_.$-".contains(c))
    };
    let (mut written, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('`') {
        written += &text(before);
        rest = match after.split_once('`') {
            Some((name, tail)) if is_name(name) && !tail.starts_with('`') => {
                written += &format!("`{name}`");
                tail
            }
            _ => {
                written += "\\`";
                after
            }
        };
    }
    written + &text(rest)
}

fn text(text: &str) -> String {
    let mut escaped = String::new();
    for c in plain(text).chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // GitHub finds mentions and references after unescaping, but not across a word joiner.
            '@' | '#' => escaped += &format!("\\{c}&#8288;"),
            '.' if escaped.ends_with("www") => escaped += "\\.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => escaped.extend(['\\', c]),
            '/' if escaped.ends_with(':') => escaped += "\\/",
            _ => escaped.push(c),
        }
    }
    escaped
}
