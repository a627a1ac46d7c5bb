//! npm's `inklecate` package, which puts a wrapper of that name on `PATH`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::language::toolchain::Namesake;
use crate::source::identity;

/// It drops `-j` without a word, so its answer can't be told from a crash.
pub const WRAPPER: Namesake = Namesake {
    description: "npm's `inklecate` package, a wrapper that doesn't take the real program's flags",
    is_at: is_wrapper,
};

/// Enough for a package manager's launcher.
const LAUNCHER_BYTES: u64 = 8 << 10;

/// npm links to the package's script. pnpm, and npm on Windows, write a launcher that names it.
fn is_wrapper(program: &Path) -> bool {
    let mut start = Vec::new();
    // What can't be read is left to fail when it is run.
    _ = File::open(program).and_then(|file| file.take(LAUNCHER_BYTES).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start).replace('\\', "/");
    let target = identity(program);
    let is_in_package = target.iter().any(|folder| folder == "node_modules");
    (is_in_package && start.starts_with("#!"))
        || target.ends_with("inklecate/cli.js")
        || start.contains("inklecate/cli.js")
}
