//! What the server and the editor tell each other that they can do.

use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::{ClientCapabilities, InitializeParams, Registration, RegistrationParams, Url};
use serde_json::{Value, json};

use super::{colours, page};

/// Of the editor.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub watches_files: bool,
    pub shows_pages: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let watching = (client.workspace.as_ref()).and_then(|it| it.did_change_watched_files);
        let showing = client
            .window
            .as_ref()
            .and_then(|it| it.show_document.as_ref());
        Self {
            watches_files: watching.and_then(|it| it.dynamic_registration) == Some(true),
            shows_pages: showing.is_some_and(|it| it.support),
        }
    }
}

pub fn of_server() -> Value {
    json!({
        "serverInfo": { "name": "inkcheck", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "completionProvider": { "triggerCharacters": [">", ".", "$", "{", "<", "\""] },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "foldingRangeProvider": true,
            "semanticTokensProvider": {
                "legend": { "tokenTypes": colours::TYPES, "tokenModifiers": colours::MODIFIERS },
                "full": true,
            },
            "renameProvider": { "prepareProvider": true },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "codeLensProvider": {},
            "executeCommandProvider": { "commands": [page::PLAY, page::MAP] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

pub fn folders(given: &InitializeParams) -> Vec<Url> {
    #[expect(deprecated, reason = "some editors send only this")]
    let root = given.root_uri.clone();
    match &given.workspace_folders {
        Some(folders) => folders.iter().map(|it| it.uri.clone()).collect(),
        None => Vec::from_iter(root),
    }
}

/// Stories, their config, and what games are read from.
pub fn watchers() -> RegistrationParams {
    let pattern = "**/*.{ink,yarn,txt,yarnproject,toml,json,csv,yaml,yml,cs,unity,prefab,asset,\
                   gd,tscn,tres,godot,js,jsx,mjs,ts,tsx,html,cpp,h,uasset,umap,rs}";
    RegistrationParams {
        registrations: vec![Registration {
            id: "files".into(),
            method: DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": [{ "globPattern": pattern }] })),
        }],
    }
}
