//! Standard input that tells when it has closed, so that no search outlives its client.

use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio::sync::oneshot;

pub struct WatchedInput {
    stdin: Stdin,
    /// Dropped at the end of the input, which wakes the receiver.
    open: Option<oneshot::Sender<()>>,
}

impl WatchedInput {
    pub fn new() -> (Self, oneshot::Receiver<()>) {
        let (open, closed) = oneshot::channel();
        let input = Self {
            stdin: tokio::io::stdin(),
            open: Some(open),
        };
        (input, closed)
    }
}

impl AsyncRead for WatchedInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<std::io::Result<()>> {
        let room = buffer.remaining();
        let read = Pin::new(&mut self.stdin).poll_read(context, buffer);
        if read.is_ready() && room > 0 && buffer.remaining() == room {
            self.open.take();
        }
        read
    }
}
