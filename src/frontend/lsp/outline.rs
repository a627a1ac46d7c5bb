//! The shape of a file: its symbols, and what can be folded.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, FoldingRange, FoldingRangeKind,
    FoldingRangeParams, Range, SymbolInformation, SymbolKind, WorkspaceSymbolParams,
    WorkspaceSymbolResponse,
};

use super::context::Context;
use super::document::Document;
use crate::project::names::Declared;
use crate::project::story::Language;
use crate::source::{NameKind, Role};

const MAX_SYMBOLS: usize = 1_000;

fn icon(declared: &Declared) -> Option<SymbolKind> {
    Some(match declared.kind {
        _ if declared.is_implied => return None,
        NameKind::Knot => SymbolKind::CLASS,
        NameKind::Stitch => SymbolKind::METHOD,
        NameKind::Function | NameKind::External => SymbolKind::FUNCTION,
        NameKind::Label => SymbolKind::KEY,
        NameKind::Variable => SymbolKind::VARIABLE,
        NameKind::Constant => SymbolKind::CONSTANT,
        NameKind::List => SymbolKind::ENUM,
        NameKind::Item => SymbolKind::ENUM_MEMBER,
        NameKind::Parameter | NameKind::Temporary => return None,
    })
}

/// What holds others has a lower one.
fn depth(kind: NameKind) -> u8 {
    match kind {
        NameKind::Knot | NameKind::Function => 0,
        NameKind::Stitch => 1,
        NameKind::List => 2,
        _ => 3,
    }
}

/// The lines of the declaration with this index, and of all that it holds.
fn extent(document: &Document, index: usize) -> RangeInclusive<u32> {
    let (own, later) = (
        &document.text.declared()[index],
        &document.text.declared()[index + 1..],
    );
    let line_of = |it: &Declared| document.line_at(document.text.lexemes()[it.at].bytes.start);
    let first = line_of(own);
    let last = match own.kind {
        NameKind::Knot | NameKind::Function | NameKind::Stitch => {
            let next = later.iter().find(|it| depth(it.kind) <= depth(own.kind));
            let mut lines = first..next.map_or(document.line_count(), line_of);
            match document.text.language {
                Language::Yarn => lines.find(|&it| document.line(it).trim() == "==="),
                Language::Ink => lines.rfind(|&it| {
                    let text = document.line(it).trim();
                    !text.is_empty() && !text.starts_with("//")
                }),
            }
        }
        NameKind::List => later
            .iter()
            .take_while(|it| it.kind == NameKind::Item)
            .last()
            .map(line_of),
        _ => None,
    };
    first..=last.unwrap_or(first)
}

pub fn symbols(
    context: &Context,
    asked: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let document = context.workspace.find(&asked.text_document.uri)?;
    let mut top: Vec<DocumentSymbol> = Vec::new();
    for (index, declared) in document.text.declared().iter().enumerate() {
        let Some(kind) = icon(declared) else { continue };
        let (lines, name) = (extent(&document, index), document.range_of(declared.at));
        let start = if declared.kind == NameKind::Item {
            name
        } else {
            document.whole_line(*lines.start())
        };
        let end = if declared.kind == NameKind::Item {
            name
        } else {
            document.whole_line(*lines.end())
        };
        let range = Range::new(start.start.min(name.start), end.end.max(name.end));
        let mut siblings = &mut top;
        while siblings
            .last()
            .is_some_and(|it| it.children.is_some() && range.end <= it.range.end)
        {
            let last = siblings.len() - 1;
            siblings = siblings[last].children.get_or_insert_default();
        }
        #[expect(deprecated, reason = "the field can't be left out")]
        siblings.push(DocumentSymbol {
            name: document.text.spelling(declared.at).to_owned(),
            detail: None,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range: name,
            children: (depth(declared.kind) < 3).then(Vec::new),
        });
    }
    Ok(Some(top.into()))
}

/// Those whose full name has the letters of the query in order.
pub fn all_symbols(
    context: &Context,
    asked: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let projects = context.workspace.all_homes();
    let files = projects
        .iter()
        .flat_map(|it| &it.0)
        .flat_map(|home| context.workspace.documents(home));
    let files: BTreeMap<_, _> = files.map(|it| (it.path.clone(), it)).collect();
    let query = asked.query.to_lowercase();
    let declared = files
        .values()
        .flat_map(|file| file.text.declared().iter().map(move |it| (file, it)));
    let found = declared.filter_map(|(file, declared)| {
        let path = declared.symbol.path.to_lowercase();
        let mut letters = path.chars();
        let kind = icon(declared)
            .filter(|_| query.chars().all(|wanted| letters.any(|it| it == wanted)))?;
        #[expect(deprecated, reason = "the field can't be left out")]
        Some(SymbolInformation {
            name: declared.symbol.path.clone(),
            kind,
            tags: None,
            deprecated: None,
            location: file.location(file.range_of(declared.at)),
            container_name: None,
        })
    });
    Ok(Some(WorkspaceSymbolResponse::Flat(
        found.take(MAX_SYMBOLS).collect(),
    )))
}

pub fn folds(context: &Context, asked: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
    let document = context.workspace.find(&asked.text_document.uri)?;
    let comments = document
        .text
        .lexemes()
        .iter()
        .filter(|it| it.role == Role::Comment);
    let comments = comments.map(|it| {
        let lines = document.line_at(it.bytes.start)..=document.line_at(it.bytes.end);
        (lines, Some(FoldingRangeKind::Comment))
    });
    let sections = (0..document.text.declared().len()).map(|index| extent(&document, index));
    let blocks = indented(&document)
        .into_iter()
        .chain(sections)
        .map(|it| (it, None));
    let folds = blocks
        .chain(comments)
        .filter(|it| it.0.start() < it.0.end());
    let by_start: BTreeMap<_, _> = folds.map(|it| (*it.0.start(), it)).collect();
    let folds = by_start.into_values().map(|(lines, kind)| FoldingRange {
        start_line: *lines.start(),
        end_line: *lines.end(),
        kind,
        ..FoldingRange::default()
    });
    Ok(Some(folds.collect()))
}

/// Each line with those below it that are indented further, as a choice's are.
fn indented(document: &Document) -> Vec<RangeInclusive<u32>> {
    let (mut open, mut found, mut last) = (Vec::<(usize, u32)>::new(), Vec::new(), 0);
    for line in 0..=document.line_count() {
        let text = document.line(line);
        if text.trim().is_empty() && line < document.line_count() {
            continue;
        }
        let margin = &text[..text.len() - text.trim_start().len()];
        let width = margin.len() + 3 * margin.matches('\t').count();
        while let Some((_, first)) = open.pop_if(|it| it.0 >= width) {
            found.push(first..=last);
        }
        open.push((width, line));
        last = line;
    }
    found
}
