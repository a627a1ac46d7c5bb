//! Hands each request to what answers it.

use anyhow::Result;
use lsp_server::{ErrorCode, Request};
use lsp_types::request::{self as kind, Request as Kind};

use super::context::Context;
use super::threads::{guarded, spawn};
use super::{actions, client, colours, completion, hover, navigation, outline, page, rename};

pub fn answer(request: Request, context: Context) {
    macro_rules! route {
        ($($kind:ident => $answer:path,)*) => {
            match &*request.method {
                $(kind::$kind::METHOD => run::<kind::$kind>(request, context, $answer),)*
                other => {
                    let message = format!("inkcheck has no method `{other}`");
                    client::refuse(request.id, ErrorCode::MethodNotFound, &message);
                }
            }
        };
    }
    route! {
        HoverRequest => hover::hover,
        GotoDefinition => navigation::definition,
        References => navigation::references,
        DocumentHighlightRequest => navigation::highlights,
        Completion => completion::complete,
        DocumentSymbolRequest => outline::symbols,
        WorkspaceSymbolRequest => outline::all_symbols,
        FoldingRangeRequest => outline::folds,
        SemanticTokensFullRequest => colours::tokens,
        PrepareRenameRequest => rename::prepare,
        Rename => rename::rename,
        CodeActionRequest => actions::actions,
        CodeLensRequest => page::lenses,
        ExecuteCommand => page::open,
    }
}

fn run<R: Kind + 'static>(
    Request { id, params, .. }: Request,
    context: Context,
    answer: fn(&Context, R::Params) -> Result<R::Result>,
) {
    spawn(move || match serde_json::from_value(params) {
        Err(error) => client::refuse(id, ErrorCode::InvalidParams, &error.to_string()),
        Ok(params) => match guarded(|| answer(&context, params)) {
            Ok(Ok(result)) => client::answer(id, result),
            Ok(Err(error)) => client::refuse(id, ErrorCode::RequestFailed, &format!("{error:#}")),
            Err(bug) => client::refuse(id, ErrorCode::InternalError, &bug.to_string()),
        },
    });
}
