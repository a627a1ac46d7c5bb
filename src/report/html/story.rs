//! All that the page knows of one story. `templates/page/types.d.ts` describes it.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::paths::{Paths, TurnId};
use super::variables::variables;
use crate::machine::MarkId;
use crate::project::settings::Rule;
use crate::report::map::{Map, Running, boards, line_status};
use crate::report::{Checked, parse_inputs};
use crate::rules::{Causes, View};
use crate::verify::Status;

/// A scene can be larger than all of the story.
const MAX_GAME_FILE_BYTES: usize = 200_000;

pub fn story(checked: &Checked) -> Result<Value> {
    let (report, sources) = (&checked.report, &checked.story.sources);
    let own_files = sources.iter().count();
    let files = sources.with_game_files().map(|(id, file)| {
        let is_games = id.0 as usize >= own_files;
        let is_kept = !is_games || file.text.len() <= MAX_GAME_FILE_BYTES;
        let text = if is_kept { &*file.text } else { "" };
        json!({ "name": file.name, "text": text, "isGames": is_games, "marks": {} })
    });
    let rules = report.findings.iter().filter_map(|finding| {
        let rule = Rule::from_name(&finding.rule)?;
        Some((rule.name(), rule.summary()))
    });
    let language = checked.story.language;
    let mut story = json!({
        "report": report,
        "fails": checked.fails(),
        "summary": checked.summary(),
        "words": { "knot": language.knot(), "divert": language.divert() },
        "rules": rules.collect::<BTreeMap<_, _>>(),
        "game": report.game.as_ref().map(|game| game.summary()),
        "files": files.collect::<Value>(),
        "map": Map::default(),
        "items": [],
        "variables": [],
        "beats": [],
        "turns": [],
        "causes": [],
        "ways": [],
    });
    // The files say these again, in the form that the page uses.
    drop_key(&mut story["report"], "lineKeys");
    if let Some(view) = checked.view() {
        drop_key(&mut story["report"]["explore"], "lines");
        add_search(&mut story, checked, &view)?;
    }
    Ok(story)
}

fn drop_key(object: &mut Value, key: &str) {
    object.as_object_mut().map(|it| it.shift_remove(key));
}

fn texts(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap_or_default()
}

fn add_search(story: &mut Value, checked: &Checked, view: &View) -> Result<()> {
    let (program, running) = (view.program, Running::of(view));
    let mut paths = Paths::default();
    let ends = paths.add_marks(view);
    add_marks(story, view, &ends);
    let mut add_turn = |holder: &mut Value| {
        let Some(Ok(inputs)) = holder["inputs"].as_array().map(|it| parse_inputs(it)) else {
            return;
        };
        // The path to a broken save is one through the released story.
        let is_playable = holder.get("save").is_none();
        let played = is_playable.then(|| paths.add_inputs(program, &inputs));
        let turn = played
            .flatten()
            .unwrap_or_else(|| paths.add_unplayed(program, &inputs, &texts(&holder["path"])));
        holder["turn"] = turn.into();
        if let Some(Ok(then)) = holder["then"].as_array().map(|it| parse_inputs(it)) {
            let path = texts(&holder["thenPath"]);
            holder["thenTurn"] = paths.add_unplayed(program, &then, &path).into();
        }
        // JavaScript would write the float 1.0 back as the integer 1.
        if let Some(save) = holder.get_mut("save") {
            *save = save.to_string().into();
        }
        drop_key(holder, "path");
        drop_key(holder, "variables");
    };
    for list in ["/report/findings", "/report/explore/endingsFound"] {
        let list = story.pointer_mut(list).and_then(Value::as_array_mut);
        list.into_iter().flatten().for_each(&mut add_turn);
    }
    let map = Map::of(checked, view, &running);
    story["items"] = serde_json::to_value(boards(&map, &checked.story.sources))?;
    story["map"] = serde_json::to_value(map)?;
    story["variables"] = variables(view, &running, &paths);
    story["beats"] = serde_json::to_value(Vec::from_iter(paths.beats))?;
    story["turns"] = serde_json::to_value(Vec::from_iter(paths.turns))?;
    Ok(())
}

/// Gives each line and section the last turn of its path, or the index of why it is dead.
fn add_marks(story: &mut Value, view: &View, ends: &FxHashMap<MarkId, TurnId>) {
    let (program, causes) = (view.program, Causes::new(view));
    let (mut reasons, mut explained) = (IndexSet::new(), BTreeMap::new());
    let mut detail = |mark: MarkId, status: Status| {
        let info = &program.marks[mark as usize];
        match status {
            Status::Dead => {
                let explain = || reasons.insert_full(causes.explain_mark(mark, None)).0;
                let known = explained.entry((causes.of(mark), info.section));
                Some(*known.or_insert_with(explain))
            }
            _ => ends.get(&mark).copied(),
        }
    };
    for (place, mark) in view.lines() {
        let Some(place) = place else { continue };
        let status = view.line_status(mark);
        let marks = &mut story["files"][place.file.0 as usize]["marks"];
        marks[place.line.to_string()] = json!([line_status(status), detail(mark, status)]);
    }
    let sections = (0..).zip(&program.sections);
    let ways = sections.map(|(id, section)| detail(section.mark, view.section_status(id)));
    story["ways"] = [None].into_iter().chain(ways).collect::<Vec<_>>().into();
    story["causes"] = reasons.into_iter().collect();
}
