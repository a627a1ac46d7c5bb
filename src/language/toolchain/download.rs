//! Fetches an archive into memory, and checks that it is the one expected.

use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::Instant;
use std::{fmt, thread};

use anyhow::{Context, Result, bail, ensure};
use reqwest::blocking::{Client, ClientBuilder};
use reqwest::{NoProxy, Proxy, StatusCode, Url};
use sha2::{Digest, Sha256};

use super::{Archive, DownloadLimits, Environment, POLL_INTERVAL, Release, Stopped};

pub(super) fn download(
    release: &Release,
    archive: &Archive,
    limits: &DownloadLimits,
    environment: &Environment,
    progress: &dyn Fn(u64, Option<u64>),
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>> {
    let url = address(release, archive, environment)?;
    let failed = || format!("the download of {} failed", without_secrets(&url));
    let mut attempts = 1;
    let bytes = loop {
        let client = client(limits, environment)?;
        match fetch(client, &url, limits, progress, should_stop) {
            Ok(bytes) => break bytes,
            Err(error) if !error.is::<Transient>() => return Err(error.context(failed())),
            Err(_) if attempts < limits.attempts => attempts += 1,
            Err(error) => bail!(
                "{} {attempts} times: {error}. If you are offline or that host is blocked, {} can \
                 name a mirror and HTTPS_PROXY a proxy.",
                failed(),
                release.mirror_variable
            ),
        }
        let paused = Instant::now();
        while paused.elapsed() < limits.pause_before_retry {
            ensure!(!should_stop(), Stopped);
            thread::sleep(POLL_INTERVAL);
        }
    };
    let actual = sha256(&bytes);
    ensure!(
        actual == archive.sha256,
        "{} is not the expected file, so it was not unpacked: its SHA-256 is {actual}, not {}",
        without_secrets(&url),
        archive.sha256
    );
    Ok(bytes)
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn address(release: &Release, archive: &Archive, environment: &Environment) -> Result<Url> {
    let mirror = environment.variable(release.mirror_variable);
    let folder = mirror.map_or(release.url.into(), |mirror| mirror.to_string_lossy());
    let mut url = Url::parse(&folder)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| {
            let variable = release.mirror_variable;
            format!("{variable} must be an address that starts with https:// or http://")
        })?;
    let path = format!("{}/{}", url.path().trim_end_matches('/'), archive.file_name);
    url.set_path(&path);
    Ok(url)
}

/// A mirror's address may hold a password or a token, and messages end up in public CI logs.
fn without_secrets(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn client(limits: &DownloadLimits, environment: &Environment) -> Result<ClientBuilder> {
    // ring has no post-quantum key exchange, which a public file with a pinned sum doesn't need.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider is installed already, which serves as well.
    let _ = provider.install_default();
    let mut client = Client::builder()
        .user_agent(concat!("inkcheck/", env!("CARGO_PKG_VERSION")))
        .timeout(limits.silence);
    if !environment.uses_system_proxy {
        client = client.no_proxy();
    }
    let setting = |name: &str| {
        let value = environment.variable(name);
        let value = value.or_else(|| environment.variable(&name.to_lowercase()))?;
        Some(value.to_string_lossy().into_owned())
    };
    let exceptions = setting("NO_PROXY").and_then(|hosts| NoProxy::from_string(&hosts));
    let proxies = [
        ("HTTPS_PROXY", setting("HTTPS_PROXY").map(Proxy::https)),
        ("HTTP_PROXY", setting("HTTP_PROXY").map(Proxy::http)),
        ("ALL_PROXY", setting("ALL_PROXY").map(Proxy::all)),
    ];
    for (name, proxy) in proxies {
        match proxy {
            Some(Ok(proxy)) => client = client.proxy(proxy.no_proxy(exceptions.clone())),
            Some(Err(_)) => bail!("{name} is not the address of a proxy"),
            None => {}
        }
    }
    Ok(client)
}

/// A failure that another attempt may not meet.
#[derive(Debug)]
struct Transient(String);

impl Transient {
    /// Only the innermost cause: the layers above it repeat the address, secrets and all.
    fn caused_by(error: impl Into<anyhow::Error>) -> Self {
        Self(error.into().root_cause().to_string())
    }
}

impl fmt::Display for Transient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Transient {}

enum Received {
    Length(Option<u64>),
    Bytes(Vec<u8>),
    End(Result<()>),
}

/// The transfer has its own thread, so that a silent server can't delay a stop, and so that the
/// blocking client never runs inside a caller's async runtime, where it panics.
fn fetch(
    client: ClientBuilder,
    url: &Url,
    limits: &DownloadLimits,
    progress: &dyn Fn(u64, Option<u64>),
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>> {
    ensure!(!should_stop(), Stopped);
    let (sender, receiver) = mpsc::sync_channel(16);
    let url = url.clone();
    thread::Builder::new().spawn(move || {
        // Nobody listens once the download has been given up.
        let _ = sender.send(Received::End(transfer(client, url, &sender)));
    })?;

    let started = Instant::now();
    let (mut bytes, mut length) = (Vec::new(), None);
    loop {
        ensure!(!should_stop(), Stopped);
        ensure!(
            started.elapsed() < limits.total_time,
            "it did not finish in {:?}",
            limits.total_time
        );
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(Received::Length(announced)) => length = announced,
            Ok(Received::Bytes(more)) => bytes.extend(more),
            Ok(Received::End(result)) => return result.map(|()| bytes),
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => bail!("the transfer broke off"),
        }
        let received = bytes.len() as u64;
        ensure!(
            received.max(length.unwrap_or(0)) <= limits.archive_bytes,
            "the file is larger than {} bytes",
            limits.archive_bytes
        );
        progress(received, length);
    }
}

fn transfer(client: ClientBuilder, url: Url, sender: &SyncSender<Received>) -> Result<()> {
    let client = client.build().context("HTTPS could not be set up")?;
    let mut response =
        (client.get(url).send()).map_err(|error| Transient::caused_by(error.without_url()))?;
    let status = response.status();
    if !status.is_success() {
        let answer = format!("the server answered {status}");
        let is_busy = status.is_server_error()
            || status == StatusCode::TOO_MANY_REQUESTS
            || status == StatusCode::REQUEST_TIMEOUT;
        ensure!(is_busy, answer);
        bail!(Transient(answer));
    }
    sender.send(Received::Length(response.content_length()))?;
    let mut buffer = vec![0; 64 << 10];
    loop {
        match response.read(&mut buffer).map_err(Transient::caused_by)? {
            0 => return Ok(()),
            length => sender.send(Received::Bytes(buffer[..length].to_vec()))?,
        }
    }
}
