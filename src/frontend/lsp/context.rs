//! What a request is answered from.

use std::sync::Arc;

use anyhow::Result;
use lsp_types::TextDocumentPositionParams;

use super::capabilities::Abilities;
use super::checker::Checker;
use super::document::Document;
use super::workspace::Workspace;
use crate::project::names::{Declared, Names};

#[derive(Clone)]
pub struct Context {
    pub workspace: Workspace,
    pub checker: Arc<Checker>,
    pub abilities: Abilities,
}

pub fn names(files: &[Arc<Document>]) -> Names<'_> {
    Names::new(files.iter().map(|it| &it.text))
}

/// A name under the cursor.
pub struct Named {
    pub document: Arc<Document>,
    /// The index of its lexeme.
    pub at: usize,
    pub declared: Declared,
}

impl Context {
    /// The files of each story that a file is part of.
    pub fn stories(&self, document: &Document) -> Vec<Vec<Arc<Document>>> {
        let homes = self.workspace.homes(&document.path);
        let own = homes.of_file(&document.path);
        own.map(|home| self.workspace.documents(home)).collect()
    }

    pub fn named(&self, cursor: &TextDocumentPositionParams) -> Result<Option<Named>> {
        let document = self.workspace.find(&cursor.text_document.uri)?;
        let Some(at) = document.text.name_at(document.offset(cursor.position)) else {
            return Ok(None);
        };
        let stories = self.stories(&document);
        let declared =
            (stories.iter()).find_map(|files| names(files).resolve(&document.text, at).cloned());
        Ok(declared.map(|declared| Named {
            document,
            at,
            declared,
        }))
    }
}
