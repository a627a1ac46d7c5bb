//! Works out what the safe fixes make of each file, and saves that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::loaded::Loaded;
use crate::project::game::Games;
use crate::project::roots::Root;
use crate::project::settings::{Compiler, Flags};
use crate::report::Checked;
use crate::source::{Edit, Files, Fix, Slashed, decode, edited_file, identity, write_file};

/// One fix can lay bare another, as when a story first compiles.
const MAX_ROUNDS: usize = 20;
/// How many fixes are tried alone, where together they break the story.
const MAX_TRIED_ALONE: usize = 50;

/// The files that change, by their identity. Nothing is written before [`save`](Self::save).
#[derive(Clone, Default)]
pub struct Mending {
    files: BTreeMap<PathBuf, Mended>,
    pub fixes: usize,
}

#[derive(Clone)]
pub struct Mended {
    pub path: PathBuf,
    pub before: Version,
    pub after: Version,
}

#[derive(Clone)]
pub struct Version {
    bytes: Vec<u8>,
    /// Without a byte order mark, unless the file is UTF-8.
    pub text: String,
}

impl Mending {
    /// Findings that the config or a comment silences aren't mended.
    pub fn of(roots: &[Root], flags: &Flags) -> Result<Self> {
        let (mut mending, games) = (Self::default(), Games::default());
        for root in roots {
            let compile = |mending: &Self| mending.compile(root, flags, &games);
            // The check that follows says why a story can't be read.
            let Ok(mut checked) = compile(&mending) else {
                continue;
            };
            for _ in 0..MAX_ROUNDS {
                let Some(better) = mending.round(&checked, &compile)? else {
                    break;
                };
                (mending, checked) = better;
            }
        }
        Ok(mending)
    }

    pub fn files(&self) -> impl Iterator<Item = &Mended> {
        self.files.values()
    }

    fn compile(&self, root: &Root, flags: &Flags, games: &Games) -> Result<Checked> {
        let hold = |store: Files, file: &Mended| store.with_text(&file.path, &*file.after.text);
        let flags = Flags {
            store: self.files().fold(flags.store.clone(), hold),
            compiler: Some(Compiler::Builtin),
            ..flags.clone()
        };
        // Only Yarn needs its game to compile.
        let games = root.is_yarn(&flags.store).then_some(games);
        let loaded = Loaded::of_root(root, &flags, games, Instant::now(), &())?;
        Ok(loaded.unsearched().judge())
    }

    /// Never turns a story that compiles into one that doesn't.
    fn round(
        &self,
        checked: &Checked,
        compile: &impl Fn(&Self) -> Result<Checked>,
    ) -> Result<Option<(Self, Checked)>> {
        let fixes = safe_fixes(checked);
        let alone = fixes.chunks(1).take(MAX_TRIED_ALONE);
        for fixes in fixes.chunks(fixes.len().max(1)).chain(alone) {
            let mending = self.with(fixes, checked)?;
            let after = compile(&mending)?;
            if after.report.compile.success || !checked.report.compile.success {
                return Ok(Some((mending, after)));
            }
        }
        Ok(None)
    }

    fn with(&self, fixes: &[&Fix], checked: &Checked) -> Result<Self> {
        let (mut next, sources) = (self.clone(), &checked.story.sources);
        let mut by_file: BTreeMap<_, Vec<Edit>> = BTreeMap::new();
        for edit in fixes.iter().flat_map(|fix| &fix.edits) {
            by_file
                .entry(edit.line.file)
                .or_default()
                .push(edit.clone());
        }
        for (file, edits) in by_file {
            let source = sources.file(file);
            let path = sources.folder.join(&source.name);
            next.edit(&path, &source.text, &edits)
                .with_context(|| cannot_mend(&path))?;
        }
        next.fixes += fixes.len();
        Ok(next)
    }

    fn edit(&mut self, path: &Path, checked: &str, edits: &[Edit]) -> Result<()> {
        let known = self.files.remove(&identity(path));
        let saved = match &known {
            Some(known) => known.after.bytes.clone(),
            None => Files::disk().read_bytes(path)?,
        };
        let mended = Mended {
            path: path.to_owned(),
            after: Version::of(edited_file(&saved, checked, edits)?)?,
            before: known.map_or_else(|| Version::of(saved), |known| Ok(known.before))?,
        };
        self.files.insert(identity(path), mended);
        Ok(())
    }

    /// Writes every file or none.
    pub fn save(&self) -> Result<()> {
        for file in self.files() {
            file.vet().with_context(|| cannot_mend(&file.path))?;
        }
        for (count, file) in self.files().enumerate() {
            if let Err(error) = write_file(&file.path, &file.after.bytes) {
                for written in self.files().take(count) {
                    write_file(&written.path, &written.before.bytes)?;
                }
                return Err(error.context("no file was changed"));
            }
        }
        Ok(())
    }
}

impl Mended {
    fn vet(&self) -> Result<()> {
        // Perforce marks so the files that aren't checked out.
        let is_locked = self.path.metadata()?.permissions().readonly();
        ensure!(!is_locked, "it is read-only");
        let is_same = Files::disk().read_bytes(&self.path)? == self.before.bytes;
        ensure!(is_same, "it has changed since it was read");
        Ok(())
    }
}

impl Version {
    fn of(bytes: Vec<u8>) -> Result<Self> {
        let text = match str::from_utf8(&bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => decode(&bytes)?.text,
        };
        Ok(Self { bytes, text })
    }
}

fn cannot_mend(path: &Path) -> String {
    format!(
        "no file was changed, since {} can't be mended",
        path.slashed()
    )
}

/// Of two that touch, the second waits for the next round.
fn safe_fixes(checked: &Checked) -> Vec<&Fix> {
    let mut taken: BTreeMap<_, Vec<&Edit>> = BTreeMap::new();
    let fixes = checked
        .findings
        .iter()
        .filter_map(|found| found.fix.as_ref());
    let mut fixes: Vec<&Fix> = fixes.filter(|fix| fix.is_safe).collect();
    fixes.retain(|fix| {
        let collides = |edit: &Edit| {
            let mut others = taken.get(&edit.line).into_iter().flatten();
            others.any(|other| edit.collides_with(other))
        };
        let is_free = !fix.edits.iter().any(collides);
        for edit in fix.edits.iter().filter(|_| is_free) {
            taken.entry(edit.line).or_default().push(edit);
        }
        is_free
    });
    fixes
}
