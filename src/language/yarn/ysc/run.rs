//! Finds and runs `ysc`.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{CRASH_LINE, arguments, diagnostics, output_file, with_places};
use crate::language::toolchain::{self, Environment, Finished, RunLimits, Tool};
use crate::language::yarn::project::Project;
use crate::language::yarn::{Compiled, yarnc};
use crate::source::{Diagnostic, Files, Severity, Slashed, Sources};

const USE_BUILTIN: &str = "Pass `--compiler builtin` to check the story without ysc.";

const YSC: Tool = Tool {
    program: "ysc",
    path_variable: "YSC_PATH",
    alternative: USE_BUILTIN,
    release: None,
    namesake: None,
};

/// The `ysc` on this computer. If it `is_required`, `None` can't come.
pub fn find(is_required: bool, environment: &Environment) -> Result<Option<PathBuf>> {
    let found = YSC.find(environment)?;
    ensure!(
        found.is_some() || !is_required,
        "ysc, the official Yarn Spinner compiler, isn't on PATH, and inkcheck can't download it\n\
         If you have it, name it in YSC_PATH. {USE_BUILTIN}"
    );
    Ok(found)
}

/// `ysc`'s diagnostics and program, with what `builtin` knows about the same source.
///
/// An `Err` is a failure of the tool or [`toolchain::Stopped`], never a mistake in the story.
pub fn compile(
    program: &Path,
    project: &Project,
    builtin: Compiled,
    should_stop: &dyn Fn() -> bool,
) -> Result<Compiled> {
    let official = run(program, project, should_stop)
        .with_context(|| format!("{} failed", program.slashed()))
        .map_err(|error| {
            let advice = format!("This is a failure of ysc, not a finding. {USE_BUILTIN}");
            toolchain::advise(error, &advice)
        })?;
    Ok(with_places(official, builtin))
}

fn run(program: &Path, project: &Project, should_stop: &dyn Fn() -> bool) -> Result<Compiled> {
    let scratch = tempfile::tempdir().context("no temporary folder could be made for it")?;
    let mut command = Command::new(path::absolute(program)?);
    command
        .args(arguments(project, scratch.path()))
        // Without this, .NET refuses to start where ICU is missing, as in slim CI images.
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let finished = toolchain::run(&mut command, RunLimits::default(), should_stop)?;
    read_answer(&finished, &output_file(scratch.path()))
}

/// What `ysc` printed and wrote.
pub fn read_answer(finished: &Finished, written: &Path) -> Result<Compiled> {
    let (mut sources, mut compiled) = (Sources::default(), None);
    if finished.status.success() {
        let (files, loaded) = yarnc::load(written, &Files::disk())
            .context("it reported success, but what it wrote can't be used")?;
        (sources, compiled) = (files, Some(loaded));
    }
    let printed = format!("{}\n{}", finished.stdout, finished.stderr);
    let diagnostics = diagnostics(&printed, &mut sources);
    let is_error = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Error;
    match (diagnostics.iter().any(is_error), &compiled) {
        (true, _) => Ok(Compiled::new(sources, diagnostics, None)),
        (false, Some(_)) => Ok(Compiled::new(sources, diagnostics, compiled)),
        (false, None) => bail!(unexplained(finished)),
    }
}

fn unexplained(finished: &Finished) -> String {
    let mut lines = finished.stderr.lines().chain(finished.stdout.lines());
    let said = match lines.find(|line| !line.trim().is_empty() && !line.contains(CRASH_LINE)) {
        Some(line) => format!("said: {}", line.chars().take(300).collect::<String>()),
        None => "printed nothing".into(),
    };
    format!("it ended with {} and {said}", finished.status)
}
