//! Work that must never take the server down with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use lsp_types::MessageType;

use super::client;

/// The thread has room for a story that nests deeply.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
    if let Err(error) = thread.spawn(job) {
        client::show(
            MessageType::ERROR,
            &format!("inkcheck can't start a thread: {error}"),
        );
    }
}

/// A panic becomes an error.
pub fn guarded<T>(job: impl FnOnce() -> T) -> Result<T> {
    let done = catch_unwind(AssertUnwindSafe(job)).ok();
    done.context("inkcheck failed on this text, which is a bug in inkcheck")
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
