//! Quick fixes: a finding's cure, or a comment that allows it.

use std::collections::HashMap;

use anyhow::Result;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, TextEdit, Url, WorkspaceEdit,
};

use super::context::Context;
use super::diagnostics::Mark;
use super::document::Document;
use crate::report::human::plain;

const MAX_QUOTED_CHARS: usize = 60;

pub fn actions(context: &Context, asked: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let document = context.workspace.find(&asked.text_document.uri)?;
    let mut marks = context.checker.marks(&document);
    let lines = asked.range.start.line..=asked.range.end.line;
    marks.retain(|mark| lines.contains(&mark.diagnostic.range.start.line));
    let fixes = marks.iter().filter_map(|mark| {
        let (edits, is_safe) = mark.fix.clone()?;
        Some(CodeAction {
            is_preferred: Some(is_safe),
            ..action(title(&document, mark, &edits), mark, edits)
        })
    });
    let allows = marks.iter().filter(|mark| mark.can_be_allowed).map(|mark| {
        let (line, rule) = (mark.diagnostic.range.start.line, mark.rule.name());
        let text = document.line(line);
        let margin = &text[..text.len() - text.trim_start().len()];
        let comment = format!("{margin}// inkcheck: allow {rule}\n");
        let edit = document.edit(document.range_on(line, 0..0), &comment);
        let edits = [(document.uri.clone(), vec![edit])].into();
        action(format!("Allow this finding ({rule})"), mark, edits)
    });
    Ok(Some(fixes.chain(allows).map(Into::into).collect()))
}

fn action(title: String, mark: &Mark, edits: HashMap<Url, Vec<TextEdit>>) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![mark.diagnostic.clone()]),
        edit: Some(WorkspaceEdit::new(edits)),
        ..CodeAction::default()
    }
}

/// It shows the mended line, where that says it all.
fn title(document: &Document, mark: &Mark, edits: &HashMap<Url, Vec<TextEdit>>) -> String {
    let line = mark.diagnostic.range.start.line;
    let mut own: Vec<&TextEdit> = edits.get(&document.uri).into_iter().flatten().collect();
    own.retain(|edit| edit.range.start.line == line);
    own.sort_by_key(|edit| edit.range.start);
    let mut mended = document.line(line).to_owned();
    for edit in own.iter().rev() {
        let byte = |position| document.offset(position) - document.line_start(line);
        mended.replace_range(byte(edit.range.start)..byte(edit.range.end), &edit.new_text);
    }
    match mended.trim() {
        shown if own.is_empty() || shown.is_empty() || shown.chars().count() > MAX_QUOTED_CHARS => {
            format!("Mend this ({})", mark.rule.name())
        }
        shown => format!("Write: {}", plain(shown)),
    }
}
