//! The HTTP server. It has a fixed list of routes, and none of them names a file.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::playing;
use super::shown::Shown;
use crate::report::html;

/// Serves until it is dropped.
pub struct Server {
    pub address: SocketAddr,
    runtime: Option<Runtime>,
}

impl Drop for Server {
    /// A request that is still searching doesn't hold up the exit.
    fn drop(&mut self) {
        self.runtime
            .take()
            .into_iter()
            .for_each(Runtime::shutdown_background);
    }
}

/// With port 0, the system picks a free one.
pub fn serve(shown: Arc<Shown>, port: u16) -> Result<Server> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_stack_size(crate::STACK_BYTES)
        .enable_all()
        .build()?;
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)));
    let listener = listener.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "port {port} is in use, perhaps by another `inkcheck view`. Give another --port, or none for a free one"
        ),
        _ => anyhow!(error).context(format!("can't listen on port {port}")),
    })?;
    let address = listener.local_addr()?;
    let routes = Router::new()
        .route("/", get(Html(html::render_live()?)))
        .route("/status", get(status))
        .route("/data", get(data))
        .route("/play", post(play))
        .route("/save", post(save))
        .layer(middleware::from_fn_with_state(address.port(), guard))
        .with_state(shown);
    runtime.spawn(axum::serve(listener, routes).into_future());
    let runtime = Some(runtime);
    Ok(Server { address, runtime })
}

async fn status(State(shown): State<Arc<Shown>>) -> impl IntoResponse {
    Json(shown.status())
}

async fn data(State(shown): State<Arc<Shown>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], shown.data())
}

async fn play(State(shown): State<Arc<Shown>>, Json(request): Json<playing::Request>) -> Response {
    answer(move || playing::play(&shown, request)).await
}

async fn save(State(shown): State<Arc<Shown>>, Json(request): Json<playing::Request>) -> Response {
    answer(move || playing::save(&shown, &request)).await
}

async fn answer(work: impl FnOnce() -> Result<Value> + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await;
    match done.context("inkcheck failed").flatten() {
        Ok(reply) => Json(reply).into_response(),
        Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")).into_response(),
    }
}

async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    if !is_own(request.headers(), port) {
        let refusal = "inkcheck answers only its own page, at 127.0.0.1 or localhost";
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        (response.headers_mut()).insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A web site can point a name of its own at 127.0.0.1, or send a request from its own origin.
fn is_own(headers: &HeaderMap, port: u16) -> bool {
    let host = headers.get(header::HOST).and_then(|it| it.to_str().ok());
    host.is_some_and(|host| {
        let (name, given) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && given.parse() == Ok(port)
            && (headers.get_all(header::ORIGIN).iter()).all(|it| *it == format!("http://{host}"))
    })
}
