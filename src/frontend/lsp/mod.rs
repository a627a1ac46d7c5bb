//! `inkcheck lsp`: a language server on standard input and output.
//!
//! This thread only reads messages and keeps the text. Each request is answered on a thread of its
//! own, from the text as it was then, so none waits for another or for a search.

mod actions;
mod capabilities;
mod checker;
mod client;
mod colours;
mod completion;
mod context;
mod diagnostics;
mod document;
mod group;
mod hover;
mod navigation;
mod outline;
mod page;
mod rename;
mod requests;
mod state;
mod threads;
mod workspace;

use std::io::ErrorKind;

use anyhow::{Context as _, Result};
use lsp_server::{ErrorCode, Message, Notification, Request};
use lsp_types::InitializeParams;
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
    DidOpenTextDocument, DidSaveTextDocument, Initialized, Notification as Kind,
};
use lsp_types::request::RegisterCapability;

use self::capabilities::Abilities;
use self::checker::Checker;
use self::context::Context;
use self::workspace::Workspace;

/// Says whether the editor asked for a shutdown before it left.
pub fn serve() -> Result<bool> {
    let (mut input, mut server, mut is_shut_down) = (std::io::stdin().lock(), None, false);
    loop {
        let message = match Message::read(&mut input) {
            Ok(Some(message)) => message,
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                client::log(&format!(
                    "a message is passed over: {:.200}",
                    error.to_string()
                ));
                continue;
            }
            Ok(None) | Err(_) => return Ok(is_shut_down),
        };
        match (message, &mut server) {
            (Message::Notification(it), _) if it.method == "exit" => return Ok(is_shut_down),
            (Message::Request(it), _) if is_shut_down => {
                client::refuse(it.id, ErrorCode::InvalidRequest, "the server is shut down");
            }
            (Message::Request(it), None) => server = Server::start(it),
            (Message::Request(it), Some(_)) if it.method == "shutdown" => {
                is_shut_down = true;
                client::answer(it.id, ());
            }
            (Message::Request(it), Some(server)) => requests::answer(it, server.0.clone()),
            (Message::Notification(it), Some(server)) => {
                let method = it.method.clone();
                if let Err(error) = server.take(it) {
                    client::log(&format!("{method} is passed over: {error:#}"));
                }
            }
            (Message::Notification(_) | Message::Response(_), _) => {}
        }
    }
}

struct Server(Context);

impl Server {
    fn start(request: Request) -> Option<Self> {
        if request.method != "initialize" {
            let advice = "send `initialize` first";
            client::refuse(request.id, ErrorCode::ServerNotInitialized, advice);
            return None;
        }
        let given: InitializeParams = serde_json::from_value(request.params)
            .inspect_err(|error| {
                client::refuse(
                    request.id.clone(),
                    ErrorCode::InvalidParams,
                    &error.to_string(),
                )
            })
            .ok()?;
        client::answer(request.id, capabilities::of_server());
        let options = given.initialization_options.as_ref();
        let is_untrusted = options.is_some_and(|it| it["trusted"] == false);
        Some(Self(Context {
            workspace: Workspace::new(capabilities::folders(&given), is_untrusted),
            checker: Checker::start(),
            abilities: Abilities::of(&given.capabilities),
        }))
    }

    fn take(&mut self, notification: Notification) -> Result<()> {
        fn given<N: Kind>(it: Notification) -> Result<N::Params> {
            Ok(serde_json::from_value(it.params)?)
        }
        let Context {
            workspace,
            checker,
            abilities,
            ..
        } = &mut self.0;
        match &*notification.method {
            Initialized::METHOD if abilities.watches_files => {
                client::ask::<RegisterCapability>(capabilities::watchers());
            }
            DidOpenTextDocument::METHOD => {
                let it = given::<DidOpenTextDocument>(notification)?.text_document;
                workspace.edit(it.uri, it.version, &it.text);
            }
            DidChangeTextDocument::METHOD => {
                let it = given::<DidChangeTextDocument>(notification)?;
                let whole = it.content_changes.last().filter(|it| it.range.is_none());
                let text = &whole.context("it must hold the whole text")?.text;
                workspace.edit(it.text_document.uri, it.text_document.version, text);
            }
            DidCloseTextDocument::METHOD => {
                workspace.close(
                    &given::<DidCloseTextDocument>(notification)?
                        .text_document
                        .uri,
                );
            }
            // Without the editor's word of changes, a save is the time to look for them.
            DidSaveTextDocument::METHOD if !abilities.watches_files => workspace.forget_disk(),
            DidChangeWatchedFiles::METHOD => {
                for change in given::<DidChangeWatchedFiles>(notification)?.changes {
                    workspace.notice(&change.uri);
                }
            }
            DidChangeWorkspaceFolders::METHOD => {
                workspace.change_folders(given::<DidChangeWorkspaceFolders>(notification)?.event);
            }
            _ => return Ok(()),
        }
        checker.update(workspace.clone());
        Ok(())
    }
}
