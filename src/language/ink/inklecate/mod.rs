//! The official ink compiler: where to get it, and how to run it.

mod npm;
mod output;
mod reconcile;
mod source_map;
#[cfg(all(test, unix))]
mod tests;

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use output::{Issue, Verdict};

use super::json::tree::Story;
use super::{Compiled, json};
use crate::language::toolchain::{self, Archive, Environment, Finished, Release, RunLimits, Tool};
use crate::source::{Files, Slashed};

const USE_BUILTIN: &str = "Pass `--compiler builtin` to check the story without inklecate.";

const INKLECATE: Tool = Tool {
    program: "inklecate",
    path_variable: "INKLECATE_PATH",
    alternative: USE_BUILTIN,
    release: Some(Release {
        version: "1.2.1",
        url: "https://github.com/inkle/ink/releases/download/v1.2.1",
        mirror_variable: "INKCHECK_INKLECATE_MIRROR",
        // The sums are those that chaoz23/inkcheck pins. Arm needs emulation on macOS and Windows.
        archives: &[
            Archive {
                os: "linux",
                architectures: &["x86_64"],
                file_name: "inklecate_linux.zip",
                sha256: "1997ff5bca618c90003ecd5fecb286e7468abb955005a2a185042949642f8fb5",
            },
            Archive {
                os: "macos",
                architectures: &["x86_64", "aarch64"],
                file_name: "inklecate_mac.zip",
                sha256: "200aae0b4471b38142465559a0640baf143e87fc9a236c68d08e1adde48053cf",
            },
            Archive {
                os: "windows",
                architectures: &["x86_64", "aarch64"],
                file_name: "inklecate_windows.zip",
                sha256: "96bc130f57d134faf3d52019f36ce0879ea015fa7e84d280ccc1a9c8d376843f",
            },
        ],
    }),
    namesake: Some(npm::WRAPPER),
};

/// The inklecate on this computer. With `download` a missing one is fetched, so `None` can't come.
pub fn find(
    download: bool,
    environment: &Environment,
    progress: &dyn Fn(u64, Option<u64>),
    should_stop: &dyn Fn() -> bool,
) -> Result<Option<PathBuf>> {
    match INKLECATE.find(environment)? {
        None if download => Ok(Some(INKLECATE.install(
            environment,
            progress,
            should_stop,
        )?)),
        found => Ok(found),
    }
}

/// inklecate's diagnostics and story, with what `builtin` knows about the same source.
///
/// An `Err` is a failure of the tool or [`toolchain::Stopped`], never a mistake in the story.
pub fn compile(
    program: &Path,
    root: &Path,
    builtin: Compiled,
    should_stop: &dyn Fn() -> bool,
) -> Result<Compiled> {
    let answer = run(program, root, should_stop)
        .with_context(|| format!("{} failed on {}", program.slashed(), root.slashed()))
        .map_err(|error| {
            let advice = format!("This is a failure of inklecate, not a finding. {USE_BUILTIN}");
            toolchain::advise(error, &advice)
        })?;
    Ok(answer.with(builtin))
}

fn run(program: &Path, root: &Path, should_stop: &dyn Fn() -> bool) -> Result<Answer> {
    let scratch = tempfile::tempdir().context("no temporary folder could be made for it")?;
    let story_file = path::absolute(scratch.path().join("story.json"))?;
    let root = path::absolute(root)?;
    let (folder, name) = (root.parent().zip(root.file_name())).context("that is not a file")?;
    let mut command = Command::new(path::absolute(program)?);
    command
        // Given a whole path, .NET would resolve `..` without regard to symbolic links.
        .current_dir(folder)
        // Messages as JSON, and a count of every visit, as the built-in compiler keeps.
        .args(["-j", "-c", "-o"])
        .arg(&story_file)
        // inklecate has no `--`, and would read a name that starts with a dash as flags.
        .arg(Path::new(".").join(name))
        // Without this, .NET refuses to start where ICU is missing, as in slim CI images.
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let finished = toolchain::run(&mut command, RunLimits::default(), should_stop)?;
    Answer::read(&finished, &story_file)
}

/// What inklecate printed and wrote.
pub struct Answer {
    issues: Vec<Issue>,
    story: Option<Story>,
}

impl Answer {
    pub fn read(finished: &Finished, story_file: &Path) -> Result<Self> {
        let Verdict { compiled, issues } = output::parse(finished)?;
        let read_story = || {
            let written = Files::disk()
                .read_text(story_file)
                .context("it reported success, but left no story")?;
            json::read(&written.text).context("the story that it wrote can't be read")
        };
        let story = compiled.then(read_story).transpose()?;
        Ok(Self { issues, story })
    }

    pub fn with(self, builtin: Compiled) -> Compiled {
        reconcile::reconcile(self.issues, self.story, builtin)
    }
}
