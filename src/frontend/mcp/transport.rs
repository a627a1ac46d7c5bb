//! rmcp's transport on standard input and output, with what it leaves out: an answer to a line
//! that isn't JSON, a bound on errors, and word of the input closing.

use std::io;

use rmcp::RoleServer;
use rmcp::model::{ContentBlock, ErrorData, JsonRpcMessage, ServerResult};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

/// An error may quote an argument, and that may be of any size.
const MAX_ERROR_BYTES: usize = 3_000;
const PIPE_BYTES: usize = 64 << 10;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    parse_errors: mpsc::Receiver<ErrorData>,
    /// Kept here, since `receive` may be dropped at any await.
    answering: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    /// The task ends when the input closes.
    pub fn start() -> (Self, JoinHandle<io::Result<()>>) {
        let (messages, input) = tokio::io::duplex(PIPE_BYTES);
        let (sender, parse_errors) = mpsc::channel(1);
        let transport = Self {
            inner: AsyncRwTransport::new(input, tokio::io::stdout()),
            parse_errors,
            answering: None,
        };
        (transport, tokio::spawn(sort_lines(messages, sender)))
    }
}

async fn sort_lines(mut messages: DuplexStream, errors: mpsc::Sender<ErrorData>) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut is_continued = false;
    loop {
        let mut line = Vec::new();
        let mut limited = (&mut input).take(DEFAULT_MAX_LINE_LENGTH as u64);
        if limited.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        // A line that is too long goes on in pieces, and rmcp refuses it.
        let is_cut = limited.limit() == 0 && !line.ends_with(b"\n");
        let is_piece = std::mem::replace(&mut is_continued, is_cut) || is_cut;
        match (!is_piece).then(|| parse_error(&line)).flatten() {
            Some(error) => _ = errors.send(error).await,
            None => messages.write_all(&line).await?,
        }
    }
}

fn parse_error(line: &[u8]) -> Option<ErrorData> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let error = serde_json::from_slice::<serde_json::Value>(line).err()?;
    (!line.trim_ascii().is_empty())
        .then(|| ErrorData::parse_error(format!("this line is not JSON: {error}"), None))
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        mut message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        bound_errors(&mut message);
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(answering) = &mut self.answering {
                _ = answering.await;
                self.answering = None;
            }
            let error = tokio::select! {
                // So that the end of the input doesn't overtake an error.
                biased;
                Some(error) = self.parse_errors.recv() => error,
                message = self.inner.receive() => return message,
            };
            let answer = self.inner.send(JsonRpcMessage::error(error, None));
            self.answering = Some(tokio::spawn(answer));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

fn bound_errors(message: &mut TxJsonRpcMessage<RoleServer>) {
    match message {
        JsonRpcMessage::Error(reply) => {
            let error = &mut reply.error;
            error.message = abridge(&error.message).into();
            (error.data).take_if(|data| data.to_string().len() > MAX_ERROR_BYTES);
        }
        JsonRpcMessage::Response(reply) => {
            if let ServerResult::CallToolResult(result) = &mut reply.result
                && result.is_error == Some(true)
            {
                for content in &mut result.content {
                    if let ContentBlock::Text(block) = content {
                        block.text = abridge(&block.text);
                    }
                }
            }
        }
        _ => {}
    }
}

/// Keeps both ends, since the cause often follows what it quotes.
pub fn abridge(error: &str) -> String {
    if error.len() <= MAX_ERROR_BYTES {
        return error.to_owned();
    }
    let head = error.floor_char_boundary(MAX_ERROR_BYTES / 2);
    let tail = error.ceil_char_boundary(error.len() - MAX_ERROR_BYTES / 2);
    let left_out = tail - head;
    format!("{} […{left_out} bytes…] {}", &error[..head], &error[tail..])
}
