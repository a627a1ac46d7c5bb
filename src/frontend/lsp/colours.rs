//! Semantic colours: what the parser took each word for, so a slip shows as prose.

use anyhow::Result;
use lsp_types::{SemanticToken, SemanticTokens, SemanticTokensParams, SemanticTokensResult};

use super::context::{Context, names};
use crate::source::{NameKind, Role};

pub const TYPES: [&str; 11] = [
    "class",
    "method",
    "function",
    "variable",
    "enum",
    "enumMember",
    "parameter",
    "keyword",
    "string",
    "decorator",
    "comment",
];
pub const MODIFIERS: [&str; 2] = ["declaration", "readonly"];

pub fn tokens(
    context: &Context,
    asked: SemanticTokensParams,
) -> Result<Option<SemanticTokensResult>> {
    let document = context.workspace.find(&asked.text_document.uri)?;
    let files = context
        .stories(&document)
        .into_iter()
        .next()
        .unwrap_or_default();
    let (names, text) = (names(&files), &document.text);
    let (mut data, mut last, mut covered) = (Vec::new(), lsp_types::Position::default(), 0);
    for (index, lexeme) in text.lexemes().iter().enumerate() {
        let kind = names.resolve(text, index).map(|it| it.kind);
        let colour = match (lexeme.role, kind) {
            _ if lexeme.bytes.start < covered => continue,
            (_, Some(kind)) => of_name(kind),
            (Role::Target, _) if matches!(text.spelling(index), "END" | "DONE") => "keyword",
            (Role::Keyword, _) => "keyword",
            (Role::Call, _) => "function",
            (Role::String, _) => "string",
            (Role::Tag, _) => "decorator",
            (Role::Comment, _) => "comment",
            _ => continue,
        };
        let is_declaration = matches!(lexeme.role, Role::Declares(_));
        let mut start = lexeme.bytes.start;
        // Few editors take a token that runs over a line's end.
        for piece in text.spelling(index).split('\n') {
            let at = document.position(start);
            start += piece.len() + 1;
            if piece.is_empty() {
                continue;
            }
            data.push(SemanticToken {
                delta_line: at.line - last.line,
                delta_start: at.character
                    - if at.line == last.line {
                        last.character
                    } else {
                        0
                    },
                length: piece.encode_utf16().count() as u32,
                token_type: TYPES.iter().take_while(|it| **it != colour).count() as u32,
                token_modifiers_bitset: u32::from(is_declaration)
                    | u32::from(kind == Some(NameKind::Constant)) << 1,
            });
            last = at;
        }
        covered = lexeme.bytes.end;
    }
    Ok(Some(
        SemanticTokens {
            result_id: None,
            data,
        }
        .into(),
    ))
}

fn of_name(kind: NameKind) -> &'static str {
    match kind {
        NameKind::Knot => "class",
        NameKind::Stitch | NameKind::Label => "method",
        NameKind::Function | NameKind::External => "function",
        NameKind::Variable | NameKind::Constant | NameKind::Temporary => "variable",
        NameKind::List => "enum",
        NameKind::Item => "enumMember",
        NameKind::Parameter => "parameter",
    }
}
