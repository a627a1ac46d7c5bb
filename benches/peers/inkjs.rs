//! Runs the same measurements on inkjs, from npm.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use inkcheck::measure::MAX_TURNS;
use serde::Deserialize;

pub struct Inkjs {
    folder: PathBuf,
}

/// Each is absent if inkjs fails on the story.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub turns_per_second: Option<f64>,
    pub compile_seconds: Option<f64>,
}

impl Inkjs {
    pub fn install() -> Result<Self> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("inkjs");
        std::fs::create_dir_all(&folder)?;
        std::fs::write(
            folder.join("package.json"),
            include_str!("inkjs/package.json"),
        )?;
        std::fs::write(
            folder.join("measure.mjs"),
            include_str!("inkjs/measure.mjs"),
        )?;
        let mut npm = Command::new("npm");
        npm.args([
            "install",
            "--silent",
            "--omit=dev",
            "--no-audit",
            "--no-fund",
        ])
        .current_dir(&folder);
        ensure!(
            npm.status().context("can't run npm")?.success(),
            "npm can't install inkjs"
        );
        Ok(Self { folder })
    }

    pub fn compile_seconds(&self, root: &Path) -> Result<Option<f64>> {
        Ok(self.measure(root, "", Duration::ZERO)?.compile_seconds)
    }

    pub fn measure(&self, root: &Path, json: &str, time: Duration) -> Result<Figures> {
        let compiled = self.folder.join("story.json");
        std::fs::write(&compiled, json)?;
        let mut node = Command::new("node");
        node.arg(self.folder.join("measure.mjs"))
            .args([root, &compiled]);
        node.args([time.as_millis().to_string(), MAX_TURNS.to_string()])
            .args(unbound_externals(json));
        let output = node
            .stderr(Stdio::inherit())
            .output()
            .context("can't run node")?;
        Ok(serde_json::from_slice(&output.stdout).unwrap_or_default())
    }
}

/// The externals without a fallback, which a peer needs stubs for.
pub fn unbound_externals(json: &str) -> BTreeSet<String> {
    let names = json
        .split("{\"x()\":\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next());
    let names: BTreeSet<&str> = names.collect();
    names
        .into_iter()
        .filter(|name| !json.contains(&format!("\"{name}\":[")))
        .map(str::to_owned)
        .collect()
}
