//! What was learned of the game around one story, and from where.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::engine::Engine;
use crate::project::language::Language;
use crate::project::neighbours::Neighbours;
use crate::project::settings::Given;
use crate::source::{Outline, Place, Sources};

/// The story whose game is in question.
pub struct Subject<'a> {
    pub language: Language,
    pub sources: &'a Sources,
    pub outline: &'a Outline,
    pub neighbours: &'a Neighbours<'a>,
}

#[derive(Clone, Debug, Default)]
pub struct Side {
    /// Present if a game was read.
    pub home: Option<(PathBuf, Engine)>,
    /// Its code or scenes show how it plays this story.
    pub is_known: bool,
    pub entries: Named,
    pub variables: Named,
    pub functions: Named,
    pub externals: Named,
    /// Where it names the story's own file.
    pub played: BTreeSet<Evidence>,
    /// A sentence for each thing that is assumed, since it couldn't be worked out.
    pub doubts: Vec<String>,
    pub left_out: Vec<String>,
    /// A sentence for each file that couldn't be read.
    pub unread: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    /// Set when the entries were guessed.
    pub start: Option<Start>,
}

/// Why entries were guessed.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// The lines that diverts lead to from the top, whatever the conditions.
    pub lines_from_top: usize,
    pub lines: usize,
}

pub type Named = BTreeMap<String, Use>;

#[derive(Clone, Debug, Default)]
pub struct Use {
    pub evidence: BTreeSet<Evidence>,
    /// The evidence only suggests it.
    pub is_assumed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence {
    /// From the game's folder, or the config.
    pub file: String,
    pub line: Option<u32>,
}

/// A name on which the game and the story disagree.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub name: String,
    pub message: String,
    /// Nothing fails because of it.
    pub is_harmless: bool,
    pub place: Option<Place>,
    /// Where it stands in the game, until that file is among the story's sources.
    pub evidence: Option<Evidence>,
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Notes that a setting speaks of a name.
pub fn configure<T>(named: &mut Named, name: &str, setting: &Given<T>) {
    let origin = setting
        .origin
        .as_ref()
        .and_then(|origin| origin.rsplit_once(':'));
    let evidence = origin.map(|(file, line)| Evidence {
        file: file.to_owned(),
        line: line.parse().ok(),
    });
    named
        .entry(name.to_owned())
        .or_default()
        .evidence
        .extend(evidence);
}

impl Side {
    pub fn is_empty(&self) -> bool {
        let all = [
            &self.entries,
            &self.variables,
            &self.functions,
            &self.externals,
        ];
        self.home.is_none()
            && all
                .iter()
                .flat_map(|named| named.values())
                .all(|it| it.evidence.is_empty())
    }

    /// Adds the files that mismatches stand in to the story's, so that findings can point there.
    pub fn place_mismatches(&mut self, sources: &mut Sources) {
        let Some((folder, _)) = &self.home else {
            return;
        };
        for mismatch in &mut self.mismatches {
            if let Some(evidence) = mismatch.evidence.take() {
                let file = sources.add_game_file(&folder.join(Path::new(&evidence.file)));
                mismatch.place = Some(
                    sources.place_of(&mismatch.name, Place::new(file, evidence.line.unwrap_or(1))),
                );
            }
        }
    }
}
