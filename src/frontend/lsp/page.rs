//! "Play from here" and the map, in the page of `inkcheck view`.

use anyhow::{Context as _, Result, bail};
use lsp_types::request::ShowDocument;
use lsp_types::{
    CodeLens, CodeLensParams, Command, ExecuteCommandParams, MessageType, ShowDocumentParams, Url,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::client;
use super::context::Context;
use crate::source::{Files, NameKind, Slashed};

pub const PLAY: &str = "inkcheck.play";
pub const MAP: &str = "inkcheck.map";

pub fn lenses(context: &Context, asked: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    let document = context.workspace.find(&asked.text_document.uri)?;
    let knots = document
        .text
        .declared()
        .iter()
        .filter(|it| it.kind == NameKind::Knot);
    let lenses = knots.map(|knot| {
        let range = document.range_of(knot.at);
        let arguments = vec![json!(document.uri), json!(range.start.line)];
        let command = Command::new("Play from here".into(), PLAY.into(), Some(arguments));
        CodeLens {
            range,
            command: Some(command),
            data: None,
        }
    });
    Ok(Some(lenses.collect()))
}

/// Gives the address that it opens.
pub fn open(context: &Context, asked: ExecuteCommandParams) -> Result<Option<Value>> {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    let uri = asked.arguments.first().and_then(Value::as_str);
    let uri: Url = uri
        .context("the first argument must be a file's URI")?
        .parse()?;
    let document = context.workspace.find(&uri)?;
    let place = match (
        &*asked.command,
        asked.arguments.get(1).and_then(Value::as_u64),
    ) {
        (MAP, _) => "map".to_owned(),
        (PLAY, None) => "play".to_owned(),
        (PLAY, Some(line)) => {
            let homes = context.workspace.homes(&document.path);
            let root = homes.of_file(&document.path).next().map(|it| &it.root.path);
            let folder = root.map(|it| Files::disk().folder_of(it));
            let name = folder.and_then(|it| pathdiff::diff_paths(&document.path, it));
            let name = name.as_deref().unwrap_or(&document.path).slashed();
            format!(
                "play/{}:{}",
                utf8_percent_encode(&name, UNSAFE),
                line.saturating_add(1)
            )
        }
        (other, _) => bail!("inkcheck has no command `{other}`"),
    };
    let address = format!("{}#{place}", context.checker.page(&document)?);
    if context.abilities.shows_pages {
        client::ask::<ShowDocument>(ShowDocumentParams {
            uri: address.parse()?,
            external: Some(true),
            take_focus: None,
            selection: None,
        });
    } else if open::that_detached(&address).is_err() {
        client::show(MessageType::INFO, &format!("Open {address} in a browser."));
    }
    Ok(Some(address.into()))
}
