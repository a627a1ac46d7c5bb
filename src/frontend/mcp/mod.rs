//! The MCP server for coding agents, on standard input and output. It only calls the core.

mod arguments;
mod job;
mod page;
mod replies;
mod schema;
mod tools;
mod transport;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

#[cfg(test)]
pub use self::tools::INSTRUCTIONS;
pub use self::tools::Server;
use self::transport::{Stdio, abridge};
use crate::project::settings::Flags;

/// How long calls may still answer once the input has closed.
const GRACE: Duration = Duration::from_secs(1);

/// Serves until the input closes. Each call adds its arguments to `flags`.
pub fn serve(flags: Flags) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .context("can't start the MCP server")?;
    let served = runtime.block_on(async {
        let (transport, closed) = Stdio::start();
        tokio::select! {
            served = answer(Server::new(flags), transport) => served,
            () = async { _ = closed.await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    });
    // A plain drop would wait for a read of standard input, which may never return.
    runtime.shutdown_background();
    served
}

async fn answer(server: Server, transport: Stdio) -> Result<()> {
    match server.serve(transport).await {
        Ok(running) => _ = running.waiting().await?,
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => bail!(
            "the client didn't open an MCP session: {}",
            abridge(&error.to_string())
        ),
    }
    Ok(())
}
