//! `inkcheck view`: the HTML report on 127.0.0.1, kept current, with play. It writes no file.

mod playing;
mod server;
mod shown;

pub use self::server::{Server, serve};
pub use self::shown::Shown;
