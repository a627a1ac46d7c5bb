//! Where a name is declared, and where the story and the game use it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse,
    Location, Range, ReferenceParams,
};

use super::context::{Context, Named, names};
use super::document::Document;
use crate::language::ink::{Locator, includes_of};
use crate::project::game::Evidence;
use crate::project::names::{Space, Symbol};
use crate::project::roots::Home;
use crate::project::story::Story;
use crate::source::{NameKind, Role, identity};

/// Every mention of a name.
#[derive(Default)]
pub struct Uses {
    /// By path, with the indexes of the lexemes.
    pub files: BTreeMap<PathBuf, (Arc<Document>, BTreeSet<usize>)>,
    /// The stories that these files are part of.
    pub homes: Vec<Home>,
}

impl Uses {
    /// A file that several stories include ties their names together.
    pub fn of(context: &Context, named: &Named) -> Self {
        let (mut uses, mut waiting) = (Self::default(), vec![named.document.path.clone()]);
        let homes = context.workspace.homes(&named.document.path);
        while let Some(file) = waiting.pop() {
            for home in homes.of_file(&file) {
                if uses.homes.iter().any(|it| it.root.path == home.root.path) {
                    continue;
                }
                uses.homes.push(home.clone());
                let files = context.workspace.documents(home);
                let names = names(&files);
                for document in &files {
                    let found = names.mentions(&document.text, &named.declared.symbol);
                    if !found.is_empty() {
                        let known = uses.files.entry(document.path.clone()).or_insert_with(|| {
                            waiting.push(document.path.clone());
                            (document.clone(), BTreeSet::new())
                        });
                        known.1.extend(found);
                    }
                }
            }
        }
        uses
    }

    fn locations(&self, is_wanted: impl Fn(Role) -> bool) -> Vec<Location> {
        let all = self
            .files
            .values()
            .flat_map(|(file, found)| found.iter().map(move |&at| (file, at)));
        let wanted = all.filter(|(file, at)| is_wanted(file.text.lexemes()[*at].role));
        wanted
            .map(|(file, at)| file.location(file.range_of(at)))
            .collect()
    }
}

fn declares(role: Role) -> bool {
    matches!(role, Role::Declares(_))
}

pub fn definition(
    context: &Context,
    asked: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let cursor = asked.text_document_position_params;
    let Some(named) = context.named(&cursor)? else {
        let document = context.workspace.find(&cursor.text_document.uri)?;
        return Ok(included(context, &document, cursor.position.line).map(Into::into));
    };
    let mut found = Vec::new();
    for file in context.stories(&named.document).iter().flatten() {
        let own = file
            .text
            .declared()
            .iter()
            .filter(|it| it.symbol == named.declared.symbol);
        let own = own.filter(|it| it.is_implied == named.declared.is_implied);
        let new = own.map(|it| file.location(file.range_of(it.at)));
        found.extend(new.filter(|it| !found.contains(it)).collect::<Vec<_>>());
    }
    if named.declared.is_implied {
        found.truncate(1);
    }
    if named.declared.kind == NameKind::External {
        let bound = in_game(context, &named);
        if named.declared.is_implied && !bound.is_empty() {
            found.clear();
        }
        found.extend(bound);
    }
    Ok(Some(found.into()))
}

/// The file of an `INCLUDE` line.
fn included(context: &Context, document: &Document, line: u32) -> Option<Location> {
    let written = includes_of(document.line(line)).pop()?;
    let homes = context.workspace.homes(&document.path);
    let folder = homes.of_file(&document.path).next()?.root.path.parent()?;
    let name = Locator::new(folder, &context.workspace.flags().store)
        .locate(&written)
        .name;
    let file = context.workspace.document(&identity(&folder.join(name)))?;
    Some(file.location(Range::default()))
}

pub fn references(context: &Context, asked: ReferenceParams) -> Result<Option<Vec<Location>>> {
    Ok(context.named(&asked.text_document_position)?.map(|named| {
        let is_wanted = |role| asked.context.include_declaration || !declares(role);
        let mut found = Uses::of(context, &named).locations(is_wanted);
        found.extend(in_game(context, &named));
        found
    }))
}

pub fn highlights(
    context: &Context,
    asked: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    Ok(context
        .named(&asked.text_document_position_params)?
        .and_then(|named| {
            let (document, stories) = (&named.document, context.stories(&named.document));
            let found = names(stories.first()?).mentions(&document.text, &named.declared.symbol);
            let ranges = found.into_iter().map(|at| document.range_of(at));
            Some(
                ranges
                    .map(|range| DocumentHighlight { range, kind: None })
                    .collect(),
            )
        }))
}

/// Where the game names a symbol or something in it, and whether that is only assumed.
pub fn evidence<'a>(story: &'a Story, symbol: &Symbol) -> Vec<(&'a Evidence, bool)> {
    let game = &story.game;
    let lists = match symbol.space {
        Space::Target => vec![&game.entries, &game.functions, &game.externals],
        Space::Global => vec![&game.variables, &game.externals],
        Space::Local | Space::Item => Vec::new(),
    };
    let named = lists.into_iter().flatten().filter(|(name, _)| {
        let rest = name.strip_prefix(&symbol.path);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    });
    let uses = named.flat_map(|(_, it)| it.evidence.iter().map(|at| (at, it.is_assumed)));
    uses.collect()
}

fn in_game(context: &Context, named: &Named) -> Vec<Location> {
    let searched = context.checker.last_good(&named.document);
    let (symbol, mut found) = (&named.declared.symbol, Vec::new());
    for checked in searched.iter().flat_map(|it| &it.stories) {
        let game = checked.story.game.home.iter().map(|home| &home.0);
        let folders: Vec<_> = game.chain(&checked.settings.project).collect();
        for (at, _) in evidence(&checked.story, symbol) {
            let paths = folders
                .iter()
                .map(|folder| identity(&folder.join(&at.file)));
            let place = paths.filter(|it| it.is_file()).find_map(|path| {
                let Some(line) = at.line else {
                    return Some(Location::new(
                        lsp_types::Url::from_file_path(path).ok()?,
                        Range::default(),
                    ));
                };
                let (file, line) = (context.workspace.document(&path)?, line.saturating_sub(1));
                let (text, name) = (file.line(line), symbol.name());
                let start = text
                    .find(&format!("\"{name}"))
                    .map(|at| at + 1)
                    .or(text.rfind(name));
                Some(file.location(match start {
                    Some(start) => file.range_on(line, start..start + name.len()),
                    None => file.whole_line(line),
                }))
            });
            found.extend(place.filter(|it| !found.contains(it)));
        }
    }
    found
}
