//! Names to finish what is being typed.

use anyhow::Result;
use lsp_types::{CompletionItem, CompletionItemKind as Icon, CompletionParams, CompletionResponse};

use super::context::{Context, names};
use crate::project::names::Candidate;
use crate::project::story::Language;
use crate::source::NameKind;

pub fn complete(context: &Context, asked: CompletionParams) -> Result<Option<CompletionResponse>> {
    let cursor = asked.text_document_position;
    let document = context.workspace.find(&cursor.text_document.uri)?;
    let (offset, language) = (document.offset(cursor.position), document.text.language);
    // Of a file that many stories include, any of their names may be meant.
    let mut files = context.stories(&document).concat();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    let Some(completion) = names(&files).complete(&document.text, offset) else {
        return Ok(None);
    };
    let range = document.range(completion.start..offset);
    let is_at_arrow = document.text.source[..completion.start].ends_with("->");
    let items = completion.candidates.into_iter().map(|(name, candidate)| {
        let (icon, noun) = match candidate {
            Candidate::Declared(declared) => describe(declared.kind, language),
            Candidate::Builtin => (Icon::FUNCTION, "built in"),
            Candidate::Keyword => (Icon::KEYWORD, "built in"),
        };
        let space = if is_at_arrow && completion.start == offset {
            " "
        } else {
            ""
        };
        CompletionItem {
            text_edit: Some(document.edit(range, &format!("{space}{name}")).into()),
            kind: Some(icon),
            detail: Some(noun.into()),
            label: name,
            ..CompletionItem::default()
        }
    });
    Ok(Some(items.collect::<Vec<_>>().into()))
}

fn describe(kind: NameKind, language: Language) -> (Icon, &'static str) {
    let is_ink = language == Language::Ink;
    match kind {
        NameKind::Knot => (Icon::CLASS, language.knot()),
        NameKind::Stitch => (Icon::METHOD, "stitch"),
        NameKind::Function => (Icon::FUNCTION, "function"),
        NameKind::External => (Icon::FUNCTION, "function of the game"),
        NameKind::Label => (Icon::REFERENCE, "label"),
        NameKind::Variable => (Icon::VARIABLE, "variable"),
        NameKind::Constant => (Icon::CONSTANT, "constant"),
        NameKind::List => (Icon::ENUM, if is_ink { "list" } else { "enum" }),
        NameKind::Item => (Icon::ENUM_MEMBER, if is_ink { "list item" } else { "case" }),
        NameKind::Parameter => (Icon::VARIABLE, "parameter"),
        NameKind::Temporary => (Icon::VARIABLE, "temp"),
    }
}
