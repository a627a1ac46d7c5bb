//! A game's files. All are read and indexed by their words, but one is parsed only when a word of
//! it is asked for, which in a large project is true of few.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use rustc_hash::{FxHashSet, FxHasher};

use super::code::{self, Grammar};
use super::facts::{Facts, key_bytes};
use super::{scenes, tables, unity, unreal};
use crate::monitor::{Monitor, Progress};
use crate::project::game::foreign::{is_tooling, name_of};
use crate::source::{Files, Slashed, with_line_feeds};

/// A larger binary asset is read only if its start shows it to hold logic or a table.
const SMALL_ASSET_BYTES: usize = 256 << 10;

/// An index into [`GameFiles::all`].
pub type FileNumber = usize;

pub struct GameFiles {
    pub all: Vec<GameFile>,
}

pub struct GameFile {
    /// From the game's folder, with `/`.
    pub name: String,
    pub format: Format,
    /// Empty once the facts are all that is needed.
    pub text: String,
    /// Sorted hashes.
    words: Vec<u32>,
    /// Or why it can't be read.
    facts: OnceLock<Result<Facts, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Code(Grammar),
    Markup,
    Godot,
    Unity,
    Unreal,
    Json,
    Yaml,
    Csv,
    /// A scene in a binary form that can't be read.
    Closed,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        let name = name_of(path).to_ascii_lowercase();
        let is_bookkeeping = name.contains("-lock.")
            || name.contains(".ysls.")
            || name.ends_with(".d.ts")
            || name.starts_with("tsconfig")
            || [
                "package.json",
                "manifest.json",
                "inklibrary.asset",
                "inksettings.asset",
                "lightingdata.asset",
            ]
            .contains(&&*name)
            || path.starts_with("ProjectSettings");
        Some(
            match name
                .rsplit_once('.')
                .filter(|_| !is_bookkeeping && !is_tooling(path))?
                .1
            {
                "cs" => Self::Code(Grammar::CSharp),
                "gd" => Self::Code(Grammar::GdScript),
                "ts" | "mts" => Self::Code(Grammar::TypeScript),
                "js" | "mjs" | "cjs" | "jsx" | "tsx" => Self::Code(Grammar::Tsx),
                "cpp" | "cc" | "h" | "hpp" => Self::Code(Grammar::Cpp),
                "rs" => Self::Code(Grammar::Rust),
                "html" | "htm" | "vue" | "svelte" | "tmx" => Self::Markup,
                "tscn" | "tres" => Self::Godot,
                "unity" | "prefab" | "asset" | "playable" => Self::Unity,
                "uasset" | "umap" => Self::Unreal,
                "json" | "jsonc" | "ldtk" | "ldtkl" | "tmj" => Self::Json,
                "yaml" | "yml" => Self::Yaml,
                "csv" | "tsv" => Self::Csv,
                "scn" => Self::Closed,
                _ => return None,
            },
        )
    }

    pub fn is_scene(self) -> bool {
        matches!(
            self,
            Self::Godot | Self::Unity | Self::Unreal | Self::Closed
        )
    }
}

impl GameFiles {
    pub fn read(
        folder: &Path,
        names: &[PathBuf],
        store: &Files,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let wanted: Vec<_> = names
            .iter()
            .filter_map(|name| Some((name, Format::of(name)?)))
            .collect();
        let count = AtomicUsize::new(0);
        let all = wanted
            .par_iter()
            .filter(|_| !monitor.should_stop())
            .filter_map(|&(name, format)| {
                let files = count.fetch_add(1, Ordering::Relaxed);
                if files.is_multiple_of(64) {
                    monitor.progress(Progress::Reading {
                        files,
                        total: wanted.len(),
                    });
                }
                let mut file = GameFile {
                    name: name.slashed(),
                    format,
                    text: String::new(),
                    words: Vec::new(),
                    facts: OnceLock::new(),
                };
                match file.load(&folder.join(name), store) {
                    Ok(is_own) => is_own.then_some(file),
                    Err(error) => Some(GameFile {
                        facts: Err(format!("{error:#}")).into(),
                        ..file
                    }),
                }
            });
        let all = all.collect();
        // With a part of the game missing, live lines would be called dead.
        ensure!(
            count.into_inner() == wanted.len(),
            "stopped while reading the game"
        );
        Ok(Self { all })
    }

    /// The files that may hold a word, in any letter case.
    pub fn with_word(&self, word: &str) -> Vec<FileNumber> {
        let hash = hash(words(word).last().unwrap_or(""));
        let holds = |&number: &FileNumber| self.all[number].words.binary_search(&hash).is_ok();
        (0..self.all.len()).filter(holds).collect()
    }

    /// Parses these side by side.
    pub fn facts_of(&self, numbers: Vec<FileNumber>) -> impl Iterator<Item = (FileNumber, &Facts)> {
        let waiting: Vec<_> = numbers
            .iter()
            .filter(|&&number| self.all[number].facts.get().is_none())
            .collect();
        waiting
            .into_par_iter()
            .for_each(|&number| _ = self.facts(number));
        numbers
            .into_iter()
            .map(|number| (number, self.facts(number)))
    }

    pub fn mentioning(&self, word: &str) -> impl Iterator<Item = (FileNumber, &Facts)> + use<'_> {
        self.facts_of(self.with_word(word))
    }

    pub fn facts(&self, number: FileNumber) -> &Facts {
        static NONE: LazyLock<Facts> = LazyLock::new(Facts::default);
        let file = &self.all[number];
        let facts = file
            .facts
            .get_or_init(|| file.parse().map_err(|error| format!("{error:#}")));
        facts.as_ref().unwrap_or(&NONE)
    }

    /// Each file that couldn't be read or parsed so far, and why.
    pub fn failures(&self) -> impl Iterator<Item = (&GameFile, &str)> {
        self.all
            .iter()
            .filter_map(|file| Some((file, file.facts.get()?.as_ref().err()?.as_str())))
    }
}

impl GameFile {
    /// Says whether the file is the game's own.
    fn load(&mut self, path: &Path, store: &Files) -> Result<bool> {
        const LFS: &[u8] = b"version https://git-lfs";
        let is_kept_elsewhere = "git LFS hasn't fetched it";
        let facts = match self.format {
            Format::Closed => bail!("it is a binary scene; save it as .tscn"),
            Format::Unreal => {
                let start = store.read_start(path, SMALL_ASSET_BYTES)?;
                ensure!(!start.starts_with(LFS), is_kept_elsewhere);
                let has = |word: &str| memchr::memmem::find(&start, word.as_bytes()).is_some();
                match start.len() {
                    _ if !start.starts_with(&unreal::MAGIC) => bail!("it is no asset of Unreal's"),
                    ..SMALL_ASSET_BYTES => unreal::read(&start),
                    _ if ["Inkpot", "Blueprint", "DataTable", "PersistentLevel"]
                        .into_iter()
                        .any(has) =>
                    {
                        unreal::read(&store.read_bytes(path)?)
                    }
                    _ => return Ok(false),
                }
            }
            Format::Unity => {
                // Unity keeps terrains and the like binary, whatever its settings are.
                let is_asset = self.name.ends_with(".asset");
                let text = match store.read_text(path) {
                    Ok(read) if read.text.starts_with("%YAML") => read.text,
                    _ if is_asset => return Ok(false),
                    Ok(read) if read.text.as_bytes().starts_with(LFS) => bail!(is_kept_elsewhere),
                    Ok(_) | Err(crate::source::ReadError::Binary) => {
                        bail!("it isn't saved as text; set Asset Serialization to Force Text")
                    }
                    Err(error) => bail!(error),
                };
                unity::read(&text, self.name.ends_with(".prefab"))
            }
            _ => {
                self.text = store.read_text(path)?.text;
                let start = &self.text[..self.text.floor_char_boundary(200)];
                if start.contains("\"inkVersion\"")
                    || matches!(self.format, Format::Code(_)) && code::is_library(&self.text)
                {
                    return Ok(false);
                }
                self.words = index(words(&self.text));
                return Ok(true);
            }
        };
        let values = facts
            .strings
            .iter()
            .flat_map(|value| [&value.key, &value.text]);
        self.words = index(
            values
                .chain(facts.references.iter().map(|it| &it.0))
                .flat_map(|text| words(text)),
        );
        self.facts = Ok(facts).into();
        Ok(true)
    }

    fn parse(&self) -> Result<Facts> {
        let text = &with_line_feeds(&self.text);
        match self.format {
            Format::Code(grammar) => {
                let mut facts = Facts::default();
                code::read_into(&mut facts, text, grammar, 0).map(|()| facts)
            }
            Format::Markup => scenes::markup(text),
            Format::Godot => scenes::godot(text),
            Format::Json => tables::json(text),
            Format::Yaml => tables::yaml(text),
            Format::Csv => tables::csv(text),
            Format::Unity | Format::Unreal | Format::Closed => Ok(Facts::default()),
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| {
        letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_'
    });
    parts.filter(|word| !word.is_empty())
}

fn index<'a>(words: impl Iterator<Item = &'a str>) -> Vec<u32> {
    let distinct: FxHashSet<&str> = words
        .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
        .collect();
    let mut hashes: Vec<u32> = distinct.into_iter().map(hash).collect();
    hashes.sort_unstable();
    hashes
}

fn hash(word: &str) -> u32 {
    let mut hasher = FxHasher::default();
    key_bytes(word).for_each(|byte| hasher.write_u8(byte));
    hasher.finish() as u32
}
