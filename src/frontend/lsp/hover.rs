//! How a line is reached, and what values a variable takes. It is plain text, as the story's must stay.

use anyhow::Result;
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::context::Context;
use super::document::Document;
use super::group::Searched;
use crate::api::Checked;
use crate::machine::{Event, MarkId};

use crate::report::{human, write_inputs};
use crate::rules::{Causes, View};
use crate::source::{FileId, NameKind, Place};
use crate::verify::{Find, Status};

const MAX_VALUES: usize = 20;

pub fn hover(context: &Context, asked: HoverParams) -> Result<Option<Hover>> {
    let cursor = asked.text_document_position_params;
    let document = context.workspace.find(&cursor.text_document.uri)?;
    let Some(searched) = context.checker.searched(&document) else {
        return Ok(None);
    };
    let of_variable = context.named(&cursor)?.and_then(|it| {
        let is_variable = matches!(it.declared.kind, NameKind::Variable | NameKind::List);
        let values = is_variable.then(|| variable(&searched, &it.declared.symbol.path))??;
        Some((values, document.range_of(it.at)))
    });
    let line = cursor.position.line;
    let found = of_variable.or_else(|| {
        Some((
            reach(&searched, &document, line)?,
            document.whole_line(line),
        ))
    });
    Ok(found.map(|(lines, range)| Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::PlainText,
            value: lines
                .iter()
                .map(|it| human::plain(it))
                .collect::<Vec<_>>()
                .join("\n"),
        }),
        range: Some(range),
    }))
}

fn variable(searched: &Searched, name: &str) -> Option<Vec<String>> {
    let stories = searched.values().iter();
    let known: Vec<_> = stories.filter_map(|it| it.get(name)).collect();
    let first = known.first()?;
    let mut seen: Vec<&str> = known
        .iter()
        .flat_map(|it| &it.seen)
        .map(|it| &**it)
        .collect();
    let number = |it: &str| it.parse::<f64>().unwrap_or(f64::INFINITY);
    seen.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    seen.dedup();
    let more = if seen.len() > MAX_VALUES { ", …" } else { "" };
    seen.truncate(MAX_VALUES);
    let mut lines = vec![format!("{name} starts as {}.", first.seen[0])];
    let bounds = first
        .bounds
        .as_ref()
        .filter(|_| known.iter().all(|it| it.bounds == first.bounds));
    lines.extend(bounds.map(|it| format!("It is always {it}.")));
    lines.extend(
        (seen.len() > 1).then(|| format!("Seen between choices: {}{more}", seen.join(", "))),
    );
    lines.extend(
        known
            .iter()
            .any(|it| it.is_set_by_game)
            .then(|| "The game sets it too.".into()),
    );
    Some(lines)
}

/// Of several stories that include the line, the one that gets nearest to it speaks.
fn reach(searched: &Searched, document: &Document, line: u32) -> Option<Vec<String>> {
    let stories = searched.stories.iter().filter_map(|checked| {
        let view = checked.view()?;
        let (mark, status) = mark_on(checked, &view, document, line)?;
        let cursor = view
            .outcome
            .paths
            .get(&Find::Event(Event::Reached(mark)))
            .copied();
        Some(((status, cursor.is_none(), cursor), mark, view))
    });
    let ((status, _, cursor), mark, view) = stories.min_by_key(|it| it.0)?;
    let replayed = cursor.and_then(|it| Some((view.replay(it)?.0, it.is_guessed)));
    Some(match (status, replayed) {
        (Status::Dead, _) => {
            let cause = Causes::new(&view).explain_mark(mark, None);
            vec![format!("No player can get here: {cause}.")]
        }
        (_, Some((repro, is_guessed))) => {
            let heading = match repro.path.len() {
                0 => "Reached without a choice".to_owned(),
                1 => "Reached by 1 choice".to_owned(),
                count => format!("Reached by {count} choices"),
            };
            let doubt = if is_guessed {
                ", if the game does what inkcheck guesses"
            } else {
                ""
            };
            let path = (!repro.inputs.is_empty())
                .then(|| human::path(&repro.path, &write_inputs(&repro.inputs), false));
            [format!("{heading}{doubt}.")]
                .into_iter()
                .chain(path)
                .collect()
        }
        (Status::Reached, None) => vec!["Reached.".into()],
        (Status::Undecided, None) => {
            vec!["Undecided: no path here was found, and none was ruled out.".into()]
        }
    })
}

fn mark_on(
    checked: &Checked,
    view: &View,
    document: &Document,
    line: u32,
) -> Option<(MarkId, Status)> {
    let file = checked
        .story
        .sources
        .identities()
        .position(|it| it == document.path)?;
    let place = Some(Place::new(FileId(file as u32), line.checked_add(1)?));
    let mut marks = (0..).zip(&view.program.marks);
    let own = marks.find(|it| it.1.is_line && it.1.place == place);
    own.map(|(mark, _)| (mark, view.line_status(mark)))
        .or_else(|| {
            let mut sections = (0..).zip(&view.program.sections);
            let (id, section) = sections.find(|it| it.1.place == place)?;
            Some((section.mark, view.section_status(id)))
        })
}
