//! One page that works offline. Story text goes in only as JSON, which the script shows as text.

mod map;
mod paths;

use askama::Template;
use indexmap::IndexSet;
use serde_json::{Value, json};

use self::paths::Paths;
use super::{Checked, Run, human};
use crate::machine::Event;
use crate::rules::{Causes, View};
use crate::source::SourceFile;
use crate::verify::{Find, Status};

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    title: String,
    data: String,
    script: &'static str,
}

const MAX_GAME_FILE_BYTES: usize = 200_000;

pub fn render(run: &Run) -> askama::Result<String> {
    let stories: Value = run.stories.iter().map(story).collect();
    let title = match run.stories {
        [only] => human::plain(&only.report.story),
        several => format!("{} stories", several.len()),
    };
    // Only `<` can end a script element.
    let data = stories.to_string().replace('<', "\\u003c");
    let data = super::log_commands::defuse_hashes(&data, r"\u0023").into_owned();
    let script = include_str!("../../../templates/report.js");
    Page {
        title,
        data,
        script,
    }
    .render()
}

fn story(checked: &Checked) -> Value {
    let report = &checked.report;
    let findings = report.findings.iter().map(|finding| {
        json!({
            "label": format!("{} · {}", finding.severity.name(), finding.rule),
            "tone": finding.severity,
            "text": finding.message,
            "isKnown": !finding.counts(),
            "file": finding.at.file,
            "line": finding.at.line,
            "path": finding.repro(true),
            "inputs": finding.inputs,
        })
    });
    let explore = report.explore.as_ref();
    let endings = explore
        .into_iter()
        .flat_map(|explore| &explore.endings_found);
    let endings = endings.map(|ending| {
        json!({
            "label": "ending",
            "tone": "ending",
            "text": ending.final_text.lines().last().unwrap_or("(no text)"),
            "file": ending.at.file,
            "line": ending.at.line,
            "path": human::path(&ending.path, &ending.inputs, true),
            "inputs": ending.inputs,
        })
    });
    let sources = &checked.story.sources;
    // A scene can be larger than all of the story.
    let is_small = |file: &&SourceFile| file.text.len() <= MAX_GAME_FILE_BYTES;
    let games = sources.with_game_files().skip(sources.iter().count());
    let files = sources
        .iter()
        .chain(games.filter(|(_, file)| is_small(file)));
    let files = files.map(|(_, file)| json!({ "name": file.name, "text": file.text, "marks": {} }));
    let mut story = json!({
        "name": report.story,
        "fails": checked.fails(),
        "verdict": checked.summary(),
        "counts": explore.map_or([0; 3], |explore| explore.line_counts()),
        "remarks": remarks(checked),
        "findings": findings.collect::<Value>(),
        "endings": endings.collect::<Value>(),
        "files": files.collect::<Value>(),
        "turns": [],
        "causes": [],
        "knots": [],
    });
    if let (Some(program), Some(outcome)) = (&checked.story.program, &checked.outcome) {
        let view = View::with_statuses(
            &checked.story,
            program,
            outcome,
            checked.elsewhere.iter().copied(),
        );
        story["knots"] = map::knots(checked, &view);
        mark_lines(&mut story, &view);
    }
    story
}

fn remarks(checked: &Checked) -> Vec<String> {
    let mut remarks = Vec::from_iter(checked.report.game.as_ref().map(|game| game.summary()));
    if let Some(changes) = &checked.report.baseline {
        remarks.push(format!("Against the baseline: {}", changes.summary()));
        let groups = changes.groups().into_iter();
        remarks.extend(groups.map(|group| format!("{}: {}", group.title, group.items.join("; "))));
    }
    if let Some(explore) = &checked.report.explore {
        remarks.extend(
            explore
                .proven_assertions()
                .iter()
                .map(|text| format!("Proven: {text}")),
        );
        remarks.extend(explore.undecided_faults.iter().map(|fault| {
            let place = fault.at.describe().unwrap_or_default();
            format!("Neither met nor ruled out: {} {place}", fault.message)
        }));
        remarks.extend(
            explore
                .assumptions
                .iter()
                .map(|said| format!("Assumes: {said}")),
        );
    }
    remarks
}

/// Gives each line its status, and the index of its last turn or of its cause.
fn mark_lines(story: &mut Value, view: &View) {
    let causes = Causes::new(view);
    let (mut paths, mut reasons) = (Paths::default(), IndexSet::new());
    let mut explained = std::collections::BTreeMap::new();
    for (place, mark) in view.lines() {
        let Some(place) = place else { continue };
        let status = view.line_status(mark);
        let detail = match status {
            Status::Reached => (view.outcome.paths.get(&Find::Event(Event::Reached(mark))))
                .and_then(|&cursor| paths.add(view, cursor)),
            Status::Dead => {
                let key = (causes.of(mark), view.program.marks[mark as usize].section);
                let explain = || {
                    reasons
                        .insert_full(causes.explain_mark(mark, Some(place)))
                        .0
                };
                Some(*explained.entry(key).or_insert_with(explain))
            }
            Status::Undecided => None,
        };
        let marks = &mut story["files"][place.file.0 as usize]["marks"];
        marks[place.line.to_string()] = json!([status_name(status), detail]);
    }
    paths.label(view);
    let turns = paths.turns.iter().map(|turn| {
        let place = turn.place.map(|place| [place.file.0, place.line]);
        json!([turn.parent, turn.label, place])
    });
    story["turns"] = turns.collect();
    story["causes"] = reasons.into_iter().collect();
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Reached => "reached",
        Status::Dead => "dead",
        Status::Undecided => "undecided",
    }
}
