//! The text of a story's files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FileId, Files, Place, Slashed, identity, with_line_feeds};

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the story's folder, with `/`.
    pub name: String,
    /// Empty when only the name is known, as for a compiled story.
    pub text: String,
    line_starts: Vec<usize>,
    /// It is code or a scene that a finding points to.
    is_games: bool,
}

impl SourceFile {
    /// The text of a line without its line end, or `None` past the end of the file.
    pub fn line(&self, line: u32) -> Option<&str> {
        let index = (line as usize).checked_sub(1)?;
        let start = *self.line_starts.get(index)?;
        let end = self.line_starts.get(index + 1).copied();
        Some(self.text[start..end.unwrap_or(self.text.len())].trim_end_matches(['\n', '\r']))
    }

    /// The number of the line that holds a byte, and where that line starts.
    pub fn line_at(&self, byte: usize) -> Option<(u32, usize)> {
        let number = self.line_starts.partition_point(|&start| start <= byte);
        Some((number as u32, self.line_starts[number.checked_sub(1)?]))
    }

    /// Each line with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).map_while(|number| Some((number, self.line(number)?)))
    }
}

/// The files of one story.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The folder that file names are relative to.
    pub folder: PathBuf,
    /// Where they were read from.
    pub store: Files,
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn new(folder: &Path, store: &Files) -> Self {
        Self {
            folder: folder.to_owned(),
            store: store.clone(),
            files: Vec::new(),
        }
    }

    /// Adds a file, or finds the one that already has this name.
    pub fn add(&mut self, name: &str, text: String) -> FileId {
        if let Some(known) = self.find(name) {
            return known;
        }
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0)
            .chain(after_newlines)
            .filter(|&start| start < text.len())
            .collect();
        self.files.push(SourceFile {
            name: name.to_owned(),
            text,
            line_starts,
            is_games: false,
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn add_game_file(&mut self, path: &Path) -> FileId {
        let relative = pathdiff::diff_paths(identity(path), identity(&self.folder));
        let name = relative.as_deref().unwrap_or(path).slashed();
        self.find(&name).unwrap_or_else(|| {
            let text = self
                .store
                .read_text(path)
                .map(|read| with_line_feeds(&read.text));
            let id = self.add(&name, text.unwrap_or_default());
            self.files[id.0 as usize].is_games = true;
            id
        })
    }

    /// The span of a word on a line, if it stands there.
    pub fn place_of(&self, word: &str, line: Place) -> Place {
        let text = self.line(line);
        let quoted = text.find(&format!("\"{word}\"")).map(|at| at + 1);
        let starts = &self.file(line.file).line_starts;
        match (
            quoted.or(text.rfind(word)),
            starts.get(line.line as usize - 1),
        ) {
            (Some(at), Some(start)) => line.spanning(start + at..start + at + word.len()),
            _ => line,
        }
    }

    pub fn find(&self, name: &str) -> Option<FileId> {
        self.with_game_files()
            .find_map(|(id, file)| (file.name == name).then_some(id))
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// The story's own files.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.with_game_files().filter(|(_, file)| !file.is_games)
    }

    pub fn with_game_files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// The path of each file, in order.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| self.folder.join(&file.name))
    }

    /// For each file in order, what is the same for every way of naming it.
    pub fn identities(&self) -> impl Iterator<Item = PathBuf> {
        self.paths().map(|path| identity(&path))
    }

    /// The text at a place, or nothing when the source isn't at hand.
    pub fn line(&self, place: Place) -> &str {
        self.file(place.file).line(place.line).unwrap_or("")
    }

    /// The characters of its line that a place covers, counted from 1. Without a span, those are
    /// all but the blanks at either end.
    pub fn columns(&self, place: Place) -> Option<Range<u32>> {
        let file = self.file(place.file);
        let (line, start) = (
            file.line(place.line)?,
            file.line_starts[place.line as usize - 1],
        );
        let within = |offset: usize| line.floor_char_boundary(offset.saturating_sub(start));
        let span = place
            .span()
            .map(|span| within(span.start)..within(span.end));
        span.into_iter()
            .chain(std::iter::once(0..line.len()))
            .find_map(|bytes| {
                let covered = &line[bytes.clone()];
                let first = line[..bytes.end - covered.trim_start().len()]
                    .chars()
                    .count() as u32
                    + 1;
                let length = covered.trim().chars().count() as u32;
                (length > 0).then_some(first..first + length)
            })
    }

    /// A place as people write it: `story.ink:12`.
    pub fn describe(&self, place: Place) -> String {
        format!("{}:{}", self.file(place.file).name, place.line)
    }
}
