use std::cell::RefCell;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::server::{Reply, Server, announce};
use super::{TOOL, assert_fails};
use crate::language::toolchain::download::sha256;
use crate::language::toolchain::{Archive, DownloadLimits, Environment, Release, Stopped, Tool};

/// A release on a loopback server, and an empty cache.
struct Setup {
    server: Server,
    sha256: String,
    limits: DownloadLimits,
    environment: Environment,
    home: TempDir,
}

impl Setup {
    fn new(expected: &[u8], replies: impl IntoIterator<Item = Reply>) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut environment = Environment::empty();
        environment.cache = Some(home.path().join("cache"));
        (environment.os, environment.architecture) = ("linux", "x86_64");
        Self {
            server: Server::start(replies),
            sha256: sha256(expected),
            limits: DownloadLimits {
                pause_before_retry: Duration::ZERO,
                ..DownloadLimits::default()
            },
            environment,
            home,
        }
    }

    fn serving(zip: &[u8]) -> Self {
        Self::new(zip, [Reply::file(zip)])
    }

    fn set(&mut self, name: &str, value: &str) {
        self.environment = self.environment.clone().with(name, value);
    }

    fn install(&self) -> Result<PathBuf> {
        self.install_watched(&|_, _| {}, &|| false)
    }

    fn install_watched(
        &self,
        progress: &dyn Fn(u64, Option<u64>),
        should_stop: &dyn Fn() -> bool,
    ) -> Result<PathBuf> {
        let archives = [Archive {
            os: "linux",
            architectures: &["x86_64"],
            file_name: "quill.zip",
            sha256: &self.sha256,
        }];
        let release = Some(Release {
            version: "1.0",
            url: &self.server.url,
            mirror_variable: "QUILL_MIRROR",
            archives: &archives,
        });
        let tool = Tool { release, ..TOOL };
        let program =
            tool.install_within(&self.limits, &self.environment, progress, should_stop)?;
        assert_eq!(tool.find(&self.environment)?.as_ref(), Some(&program));
        assert_eq!(fs::read(&program)?, b"program");
        Ok(program)
    }

    fn cached(&self, name: &str) -> PathBuf {
        self.home.path().join("cache").join(name)
    }

    #[track_caller]
    fn assert_refused(&self, expected: &[&str]) {
        assert_fails(self.install(), expected);
        let left = fs::read_dir(self.cached("")).unwrap();
        let left: Vec<_> = left.map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(left, ["quill-1.0.lock"]);
    }
}

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn good_zip() -> Vec<u8> {
    zip_of(&[(&TOOL.file_name(), b"program"), ("quill.dll", b"library")])
}

#[test]
fn the_digest_is_sha256_in_lower_case() {
    assert!(sha256(b"abc").starts_with("ba7816bf8f01cfea414140de5dae2223"));
}

#[test]
fn a_download_reports_progress_and_installs_the_program_with_its_files() {
    let zip = good_zip();
    let reports = RefCell::new(Vec::new());
    let record = |done, total| reports.borrow_mut().push((done, total));
    let setup = Setup::serving(&zip);
    let program = setup.install_watched(&record, &|| false).unwrap();
    let library = fs::read(program.with_file_name("quill.dll")).unwrap();
    assert_eq!(library, b"library");
    let (reports, size) = (reports.into_inner(), zip.len() as u64);
    assert_eq!(reports.first(), Some(&(0, Some(size))));
    assert_eq!(reports.last(), Some(&(size, Some(size))));
}

#[test]
fn an_archive_may_wrap_its_files_in_a_folder() {
    let wrapped = format!("wrapper/{}", TOOL.file_name());
    let setup = Setup::serving(&zip_of(&[(&wrapped, b"program")]));
    let expected = setup.cached("quill-1.0").join(TOOL.file_name());
    assert_eq!(setup.install().unwrap(), expected);
}

#[test]
fn a_mirror_replaces_the_release_host_and_may_redirect() {
    let zip = good_zip();
    let storage = Server::start([Reply::file(&zip)]);
    let redirect = format!("302 Found\r\nLocation: {}/blob", storage.url);
    let mirror = Server::start([Reply::status(&redirect)]);
    let mut setup = Setup::new(&zip, []);
    setup.set("QUILL_MIRROR", &format!("{}/tools/", mirror.url));
    setup.install().unwrap();
    assert_eq!(mirror.requests(), ["/tools/quill.zip"]);
    assert!(setup.server.requests().is_empty());
}

#[test]
fn a_mirror_or_proxy_that_is_no_address_is_named() {
    let mut setup = Setup::serving(&good_zip());
    setup.set("HTTP_PROXY", "http://[");
    setup.assert_refused(&["HTTP_PROXY is not the address of a proxy"]);
    setup.set("QUILL_MIRROR", "/srv/tools");
    setup.assert_refused(&["QUILL_MIRROR must be an address"]);
}

#[test]
fn messages_leave_out_a_mirrors_secrets() {
    let mut setup = Setup::new(b"", []);
    let host = setup.server.url.replace("//", "//user:secret@");
    setup.set("QUILL_MIRROR", &format!("{host}/?token=secret"));
    let message = setup.install().unwrap_err().to_string();
    assert!(message.contains(&setup.server.url), "{message}");
    assert!(!message.contains("secret"), "{message}");
}

#[test]
fn a_proxy_is_used_unless_the_host_is_excepted() {
    let zip = good_zip();
    let proxy = Server::start([Reply::file(&zip)]);
    let mut setup = Setup::serving(&zip);
    setup.set("http_proxy", &proxy.url);
    setup.install().unwrap();
    let target = format!("{}/quill.zip", setup.server.url);
    assert_eq!(proxy.requests(), [target]);

    setup.set("NO_PROXY", "127.0.0.1");
    setup.install().unwrap();
    assert_eq!(setup.server.requests(), ["/quill.zip"]);
}

#[test]
fn a_busy_server_and_a_cut_transfer_are_retried() {
    let zip = good_zip();
    let cut = Reply::Close([&announce(zip.len()), &zip[..20]].concat());
    let setup = Setup::new(&zip, [Reply::status("503 Busy"), cut, Reply::file(&zip)]);
    setup.install().unwrap();
    assert_eq!(setup.server.requests().len(), 3);
}

#[test]
fn a_missing_file_is_not_retried() {
    let setup = Setup::new(b"", [Reply::status("404 Not Found")]);
    setup.assert_refused(&["quill.zip", "404", "QUILL_PATH", "pencil"]);
    assert_eq!(setup.server.requests().len(), 1);
}

#[test]
fn a_host_that_never_answers_suggests_what_to_do() {
    Setup::new(b"", []).assert_refused(&["3 times", "offline", "QUILL_MIRROR", "pencil"]);
}

#[test]
fn silence_times_out_before_and_during_the_transfer() {
    for sent in [Vec::new(), announce(100)] {
        let mut setup = Setup::new(b"", [Reply::Stall(sent)]);
        setup.limits.silence = Duration::from_millis(200);
        setup.limits.attempts = 1;
        setup.assert_refused(&["timed out"]);
    }
}

#[test]
fn a_transfer_has_a_total_time() {
    let mut setup = Setup::new(b"", [Reply::Stall(announce(100))]);
    setup.limits.total_time = Duration::from_millis(200);
    setup.assert_refused(&["did not finish in 200ms"]);
}

#[test]
fn a_stop_does_not_wait_for_a_silent_server() {
    let setup = Setup::new(b"", [Reply::Stall(Vec::new())]);
    let started = Instant::now();
    let result = setup.install_watched(&|_, _| {}, &|| !setup.server.requests().is_empty());
    assert!(result.unwrap_err().is::<Stopped>());
    assert!(started.elapsed() < setup.limits.silence);
}

#[test]
fn an_oversized_file_is_refused_whether_announced_or_not() {
    let unannounced = [b"HTTP/1.1 200 OK\r\n\r\n".as_slice(), &[0; 2000]].concat();
    for sent in [announce(2000), unannounced] {
        let mut setup = Setup::new(b"", [Reply::Stall(sent)]);
        setup.limits.archive_bytes = 1000;
        setup.assert_refused(&["larger than 1000 bytes"]);
    }
}

#[test]
fn another_file_than_the_pinned_one_is_not_unpacked() {
    let setup = Setup::new(b"pinned", [Reply::file(&good_zip())]);
    setup.assert_refused(&["SHA-256", &setup.sha256]);
}

#[test]
fn the_unpacked_size_is_capped_over_all_entries() {
    let mut setup = Setup::serving(&zip_of(&[("a", &[0; 600]), ("b", &[0; 600])]));
    setup.limits.unpacked_bytes = 1000;
    setup.assert_refused(&["unpacks to more than 1000 bytes"]);
}

#[test]
fn no_entry_lands_outside_the_folder() {
    let outside = tempfile::tempdir().unwrap();
    let absolute = outside.path().join("out");
    for name in [
        "../out",
        "a/../../out",
        "..\\out",
        absolute.to_str().unwrap(),
    ] {
        Setup::serving(&zip_of(&[(name, b"")])).assert_refused(&["outside the folder"]);
    }
    assert!(!absolute.exists());

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    zip.add_symlink("link", "..", options).unwrap();
    Setup::serving(zip.finish().unwrap().get_ref()).assert_refused(&["outside the folder"]);
}

#[test]
fn an_archive_that_is_broken_or_lacks_the_program_is_refused() {
    Setup::serving(b"not a zip").assert_refused(&["unpacking"]);
    Setup::serving(&zip_of(&[("readme", b"")])).assert_refused(&["holds no quill"]);
}

#[test]
fn what_a_killed_run_or_a_cleaner_left_is_replaced() {
    let setup = Setup::serving(&good_zip());
    for folder in ["quill-1.0.partial", "quill-1.0"] {
        fs::create_dir_all(setup.cached(folder)).unwrap();
        fs::write(setup.cached(folder).join("stale"), "").unwrap();
    }
    let program = setup.install().unwrap();
    assert!(!program.with_file_name("stale").exists());
    assert!(!setup.cached("quill-1.0.partial").exists());
}

#[test]
fn runs_at_once_all_get_the_program() {
    let zip = good_zip();
    let setup = Setup::new(&zip, (0..6).map(|_| Reply::file(&zip)));
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert!(setup.install().unwrap().is_file()));
        }
    });
}

#[test]
fn a_lock_that_is_never_freed_is_given_up() {
    let mut setup = Setup::serving(&good_zip());
    setup.limits.lock_wait = Duration::from_millis(50);
    fs::create_dir(setup.cached("")).unwrap();
    let lock = fs::File::create(setup.cached("quill-1.0.lock")).unwrap();
    lock.lock().unwrap();
    setup.assert_refused(&["another inkcheck"]);
}

#[test]
fn nothing_is_fetched_without_a_build_or_a_usable_cache() {
    let mut setup = Setup::serving(&good_zip());
    fs::write(setup.home.path().join("cache"), "").unwrap();
    assert_fails(setup.install(), &["can't be written"]);
    setup.environment.cache = None;
    assert_fails(setup.install(), &["no home folder"]);
    setup.environment.architecture = "aarch64";
    assert_fails(setup.install(), &["linux on aarch64", "pencil"]);
    assert!(setup.server.requests().is_empty());
}
