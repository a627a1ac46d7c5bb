//! A finding's fix, for JSON, SARIF and the terminal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::source::{self, Fix, Place, Sources, edited};

/// Replaces a span, or inserts where the span is empty. Columns count characters from 1.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    /// Just past the span.
    end_column: u32,
    /// A line feed in it stands for the file's own line end.
    text: String,
}

pub fn edits(sources: &Sources, fix: Option<&Fix>) -> Vec<Edit> {
    let edits = fix.into_iter().flat_map(|fix| &fix.edits).map(|edit| {
        let columns = edit.columns(sources.line(edit.line));
        Edit {
            file: sources.file(edit.line.file).name.clone(),
            line: edit.line.line,
            column: columns.start,
            end_line: edit.line.line,
            end_column: columns.end,
            text: edit.text.clone(),
        }
    });
    edits.collect()
}

/// SARIF's `fixes`. `uri` gives the address of a story's file.
pub fn sarif(edits: &[Edit], uri: impl Fn(&str) -> String) -> Value {
    let replacement = |edit: &Edit| {
        json!({
            "deletedRegion": {
                "startLine": edit.line,
                "startColumn": edit.column,
                "endLine": edit.end_line,
                "endColumn": edit.end_column,
            },
            "insertedContent": { "text": edit.text },
        })
    };
    let changes = edits.chunk_by(|a, b| a.file == b.file).map(|edits| {
        json!({
            "artifactLocation": { "uri": uri(&edits[0].file) },
            "replacements": edits.iter().map(replacement).collect::<Value>(),
        })
    });
    json!([{ "artifactChanges": changes.collect::<Value>() }])
}

/// The lines that the edits change as they will read, from a little before the first change.
pub fn preview(sources: &Sources, edits: &[Edit]) -> Vec<String> {
    const MOST_BEFORE: usize = 60;
    let previews = edits.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    let previews = previews.filter_map(|edits| {
        let file = sources.find(&edits[0].file)?;
        let line = sources.line(Place::new(file, edits[0].line));
        let byte_of = |column: u32| {
            line.char_indices()
                .nth(column as usize - 1)
                .map_or(line.len(), |it| it.0)
        };
        let alone = edits.iter().map(|edit| source::Edit {
            line: Place::new(file, 1),
            bytes: byte_of(edit.column)..byte_of(edit.end_column),
            text: edit.text.clone(),
        });
        let after = edited(line, &alone.collect::<Vec<_>>());
        // Like the line above it, it goes without its indentation, unless that is what changes.
        let margin = &line[..line.len() - line.trim_start().len()];
        let margin = if byte_of(edits[0].column) < margin.len() {
            ""
        } else {
            margin
        };
        Some(match byte_of(edits[0].column).checked_sub(MOST_BEFORE) {
            Some(cut @ 1..) => format!("…{}", &after[after.floor_char_boundary(cut)..]),
            _ => after[margin.len()..].replace(&format!("\n{margin}"), "\n"),
        })
    });
    let lines = previews.flat_map(|text| Vec::from_iter(text.lines().map(str::to_owned)));
    lines.collect()
}
