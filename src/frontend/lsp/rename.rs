//! Renames a name wherever the story uses it, unless that would break something.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use lsp_types::{
    MessageType, PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit,
};

use super::client;
use super::context::{Context, Named, names};
use super::document::Document;
use super::navigation::{Uses, evidence};
use crate::api::Loaded;
use crate::language::ink::syntax::names::{is_reserved, leading_name};
use crate::language::yarn;
use crate::project::names::{Names, Symbol, Text};
use crate::project::roots::Root;
use crate::project::settings::{Flags, Rule};
use crate::project::story::Language;
use crate::report::human::plain;
use crate::source::{NameKind, Role};

/// How long a rename waits to learn whether it harms released saves.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn prepare(
    context: &Context,
    cursor: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let named = renamable(context, &cursor)?;
    Ok(Some(PrepareRenameResponse::Range(
        named.document.range_of(named.at),
    )))
}

fn renamable(context: &Context, cursor: &TextDocumentPositionParams) -> Result<Named> {
    let named = (context.named(cursor)?).context("There is no name of the story here.")?;
    let name = named.declared.symbol.name();
    let declared = context.stories(&named.document).concat();
    let mut declared = declared.iter().flat_map(|it| it.text.declared());
    ensure!(
        !declared.any(|it| it.kind == NameKind::External && it.symbol == named.declared.symbol),
        "`{name}` is a function that the story doesn't provide, so a new name would no longer find it."
    );
    Ok(named)
}

pub fn rename(context: &Context, asked: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let named = renamable(context, &asked.text_document_position)?;
    let (symbol, old) = (
        &named.declared.symbol,
        named.document.text.spelling(named.at),
    );
    let new = vetted(asked.new_name.trim(), old, named.document.text.language)?;
    let uses = Uses::of(context, &named);
    let renamed: HashMap<_, _> = (uses.files.iter())
        .map(|(path, (file, found))| {
            let mut text = file.text.source.clone();
            for &at in found.iter().rev() {
                text.replace_range(file.text.lexemes()[at].bytes.clone(), &new);
            }
            (path, Text::new(file.text.language, text))
        })
        .collect();
    let (before, mut after) = (context.workspace.flags(), context.workspace.flags());
    for (path, text) in &renamed {
        after.store = after.store.with_text(path, &text.source);
    }
    let mut warnings = Vec::new();
    for home in &uses.homes {
        let files = context.workspace.documents(home);
        let texts = files
            .iter()
            .map(|it| renamed.get(&it.path).unwrap_or(&it.text));
        let story = load(context, &home.root, &before).context("Mend the story first")?;
        warnings.extend(vet_game(&story, symbol)?);
        ensure!(
            meanings(&names(&files), files.iter().map(|it| &it.text))
                == meanings(&Names::new(texts.clone()), texts),
            "`{new}` already means something here."
        );
        load(context, &home.root, &after)
            .with_context(|| format!("`{old}` can't become `{new}`"))?;
        warnings.extend(quoted(&files, old));
        if !story.settings.released.is_empty() {
            warnings.extend(harm_to_saves(context, &home.root, [&before, &after])?);
        }
    }
    warnings.dedup();
    for warning in warnings {
        client::show(MessageType::WARNING, &plain(&warning));
    }
    let edits = uses.files.values().map(|(file, found)| {
        let edits = found.iter().map(|&at| file.edit(file.range_of(at), &new));
        (file.uri.clone(), edits.collect())
    });
    Ok(Some(WorkspaceEdit::new(edits.collect())))
}

/// A Yarn variable keeps its `$`.
fn vetted(new: &str, old: &str, language: Language) -> Result<String> {
    let sign = if old.starts_with('$') { "$" } else { "" };
    let word = new.strip_prefix(sign).unwrap_or(new);
    let is_name = match language {
        Language::Ink => {
            leading_name(word) == Some(word)
                && !is_reserved(word)
                && !matches!(word, "END" | "DONE")
        }
        Language::Yarn => yarn::syntax::is_name(word),
    };
    ensure!(
        is_name,
        "`{new}` can't be a name. Use letters, digits and `_`, and no word of the language's own."
    );
    Ok(format!("{sign}{word}"))
}

/// For each lexeme, the first one that names the same. A rename must change none.
fn meanings<'a>(names: &Names, files: impl Iterator<Item = &'a Text>) -> Vec<Option<usize>> {
    let mut numbers = HashMap::new();
    let lexemes = files.flat_map(|text| (0..text.lexemes().len()).map(move |at| (text, at)));
    let numbered = lexemes.enumerate().map(|(number, (text, at))| {
        Some(
            *numbers
                .entry(&names.resolve(text, at)?.symbol)
                .or_insert(number),
        )
    });
    numbered.collect()
}

/// Fails unless it compiles, and fits its config.
fn load(context: &Context, root: &Root, flags: &Flags) -> Result<Loaded> {
    let mut loaded = Loaded::of_root(
        root,
        flags,
        Some(&context.workspace.games),
        Instant::now(),
        &(),
    )?;
    loaded.program()?;
    loaded.story.meet_game(&loaded.settings)?;
    Ok(loaded)
}

/// Fails if the game uses the name, and warns if it may.
fn vet_game(loaded: &Loaded, symbol: &Symbol) -> Result<Option<String>> {
    let (name, uses) = (&symbol.path, evidence(&loaded.story, symbol));
    if let Some((at, _)) = uses.iter().find(|it| !it.1) {
        bail!(
            "The game uses `{name}`, at {at}. It would no longer find it, so change both by hand."
        );
    }
    if loaded.story.language == Language::Yarn && name == "Start" {
        bail!(
            "A game begins at the node `Start` unless it is told otherwise, so change that by hand."
        );
    }
    let doubt = uses
        .first()
        .map(|(at, _)| format!("The game may use the name `{name}`: see {at}."));
    Ok(doubt)
}

/// Yarn can jump to a title that is kept in a string.
fn quoted(files: &[std::sync::Arc<Document>], old: &str) -> Option<String> {
    let quoted = format!("\"{old}\"");
    files.iter().find_map(|file| {
        let mut lexemes = file.text.lexemes().iter().enumerate();
        let (_, found) = lexemes.find(|(at, it)| it.role == Role::String && file.text.spelling(*at) == quoted)?;
        let (name, line) = (file.path.file_name()?.display(), file.line_at(found.bytes.start) + 1);
        Some(format!("The string {quoted} at {name}:{line} isn't changed. If the story jumps to it, change it too."))
    })
}

fn harm_to_saves(context: &Context, root: &Root, versions: [&Flags; 2]) -> Result<Option<String>> {
    let [before, after] = versions.map(|flags| {
        let flags = Flags {
            max_time: Some(PATIENCE / 2),
            ..flags.clone()
        };
        let loaded = Loaded::of_root(
            root,
            &flags,
            Some(&context.workspace.games),
            Instant::now(),
            &(),
        )?;
        anyhow::Ok(loaded.search(&())?.judge())
    });
    let (before, after) = (before?, after?);
    let mut harms = after
        .findings
        .iter()
        .filter(|it| it.rule == Rule::BrokenSave);
    let new = harms.find(|it| !before.findings.iter().any(|old| old.message == it.message));
    Ok(match new {
        Some(harm) => Some(format!(
            "This rename breaks released saves: {}",
            harm.message
        )),
        None => (after.report.doubts_saves())
            .then(|| "Whether released saves survive this rename is undecided.".into()),
    })
}
