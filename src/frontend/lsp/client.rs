//! Messages to the editor, from any thread.

use std::sync::atomic::{AtomicI32, Ordering};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, LogMessage, ShowMessage};
use lsp_types::{LogMessageParams, MessageType, ShowMessageParams, request};
use serde::Serialize;

pub fn answer(id: RequestId, result: impl Serialize) {
    send(Response::new_ok(id, result));
}

pub fn refuse(id: RequestId, code: ErrorCode, message: &str) {
    send(Response::new_err(id, code as i32, message.to_owned()));
}

pub fn notify<N: notification::Notification>(params: N::Params) {
    send(Notification::new(N::METHOD.into(), params));
}

/// Nothing depends on the answer.
pub fn ask<R: request::Request>(params: R::Params) {
    static NEXT: AtomicI32 = AtomicI32::new(0);
    let id = NEXT.fetch_add(1, Ordering::Relaxed);
    send(Request::new(id.into(), R::METHOD.into(), params));
}

pub fn show(typ: MessageType, message: &str) {
    let message = message.to_owned();
    notify::<ShowMessage>(ShowMessageParams { typ, message });
}

pub fn log(message: &str) {
    let (typ, message) = (MessageType::WARNING, message.to_owned());
    notify::<LogMessage>(LogMessageParams { typ, message });
}

/// If the editor has gone, reading from it ends the server.
fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut std::io::stdout().lock());
}
