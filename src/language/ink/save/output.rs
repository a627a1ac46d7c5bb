//! The line in the making, in the pieces that a save lists.

use super::value::Name;
use crate::source::Place;

#[derive(Clone, Debug, Default)]
pub struct Output(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// With its source line, if it is prose.
    Text(Name, Option<Place>),
    Glue,
    BeginString,
    BeginTag,
    EndTag,
    /// As ink wrote it before 1.1.
    Tag(Name),
    /// A value that was met outside logic. It doesn't show.
    Other(super::value::Value),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    pub tags: Vec<String>,
    pub place: Option<Place>,
}

const BLANKS: [char; 2] = [' ', '\t'];

fn is_blank(text: &str) -> bool {
    text.trim_matches(BLANKS).is_empty()
}

pub fn has_words(text: &str) -> bool {
    text != "\n" && !is_blank(text)
}

impl Piece {
    fn is_mark(&self) -> bool {
        matches!(self, Self::BeginString | Self::BeginTag | Self::EndTag)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text, _) => Some(text),
            _ => None,
        }
    }
}

/// Parts the line ends at either end of a text from the rest. A run of them counts as one.
pub fn split_ends(text: &str) -> Option<Vec<&str>> {
    const SPACE: [char; 3] = [' ', '\t', '\n'];
    let head = &text[..text.len() - text.trim_start_matches(SPACE).len()];
    let tail_start = text.trim_end_matches(SPACE).len().max(head.len());
    let tail = &text[tail_start..];
    if text == "\n" || !head.contains('\n') && !tail.contains('\n') {
        return None;
    }
    let start = head.rfind('\n').map_or(0, |at| at + 1);
    let end = tail.find('\n').map_or(text.len(), |at| tail_start + at);
    let mut parts = Vec::new();
    parts.extend(
        head.find('\n')
            .into_iter()
            .flat_map(|at| [&head[..at], "\n"]),
    );
    parts.extend((head.len() < text.len()).then(|| &text[start..end]));
    parts.extend((tail.rfind('\n').into_iter()).flat_map(|at| ["\n", &tail[at + 1..]]));
    parts.retain(|part| !part.is_empty());
    Some(parts)
}

/// Blanks shrink to one, and go at the ends of a line.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for (index, row) in text.split('\n').enumerate() {
        tidied.extend((index > 0).then_some('\n'));
        for (index, word) in row.split(BLANKS).filter(|it| !it.is_empty()).enumerate() {
            tidied.extend((index > 0).then_some(' '));
            tidied.push_str(word);
        }
    }
    tidied
}

impl Output {
    pub fn glue(&mut self) {
        let is_firm = |piece: &Piece| piece.is_mark() || piece.text().is_some_and(has_words);
        let loose = self.0.iter().rposition(is_firm).map_or(0, |at| at + 1);
        if let Some(end) = self.0[loose..]
            .iter()
            .position(|it| it.text() == Some("\n"))
        {
            self.drop_from(loose + end, |piece| piece.text().is_some());
        }
        self.0.push(Piece::Glue);
    }

    fn drop_from(&mut self, start: usize, goes: impl Fn(&Piece) -> bool) {
        self.0.extract_if(start.., |it| goes(it)).for_each(drop);
    }

    /// `function_start` is where a function that has written no words began. Says whether that
    /// function has now.
    pub fn write(
        &mut self,
        text: Name,
        place: Option<Place>,
        function_start: Option<usize>,
    ) -> bool {
        let is_edge = |piece: &Piece| matches!(piece, Piece::Glue | Piece::BeginString);
        let edge = self.0.iter().rposition(is_edge);
        let is_glued = edge.is_some_and(|at| self.0[at] == Piece::Glue);
        let is_silent =
            function_start.is_some_and(|start| is_glued || edge.is_none_or(|at| at < start));
        let is_first_words = has_words(&text);
        if &*text == "\n" {
            let is_empty = self.0.iter().all(|piece| piece.text().is_none());
            if is_glued || is_silent || is_empty || self.ends_in_newline() {
                return false;
            }
        } else if is_glued && is_first_words {
            let start = self.0.iter().rposition(Piece::is_mark).unwrap_or(0);
            self.drop_from(start, |piece| *piece == Piece::Glue);
        }
        self.0.push(Piece::Text(text, place));
        is_silent && is_first_words
    }

    /// Drops the blanks and line ends that a function ends with.
    pub fn trim(&mut self, start: usize) {
        let words = self
            .0
            .iter()
            .rposition(|it| it.text().is_some_and(has_words));
        let start = words.map_or(0, |at| at + 1).max(start).min(self.0.len());
        self.drop_from(start, |piece| piece.text().is_some());
    }

    pub fn ends_in_newline(&self) -> bool {
        let counts = |it: &&Piece| it.is_mark() || it.text().is_some_and(|text| !is_blank(text));
        self.0.iter().rev().find(counts).and_then(Piece::text) == Some("\n")
    }

    pub fn in_string(&self) -> bool {
        self.0.iter().any(|it| matches!(it, Piece::BeginString))
    }

    /// Takes out all from the last `mark` on, and gives its text. Whole tags stay.
    pub fn take_from(&mut self, mark: &Piece) -> String {
        let start = self.0.iter().rposition(|piece| piece == mark).unwrap_or(0);
        let text = self.0[start..].iter().filter_map(Piece::text).collect();
        self.drop_from(start, |piece| !matches!(piece, Piece::Tag(_)));
        text
    }

    pub fn line(&self) -> Line {
        let (mut line, mut tag) = (Line::default(), None::<String>);
        let finished = |tag: Option<String>| tag.filter(|it| !it.is_empty()).map(|it| tidy(&it));
        for piece in &self.0 {
            match (piece, &mut tag) {
                (Piece::BeginTag, _) => line.tags.extend(finished(tag.replace(String::new()))),
                (Piece::EndTag, _) => line.tags.extend(finished(tag.take())),
                (Piece::Text(text, _), Some(tag)) => tag.push_str(text),
                (Piece::Text(text, place), None) => {
                    line.text.push_str(text);
                    line.place = line.place.or(*place);
                }
                (Piece::Tag(text), None) => line.tags.extend(finished(Some(text.to_string()))),
                _ => {}
            }
        }
        line.tags.extend(finished(tag));
        line.text = tidy(&line.text);
        line
    }
}
