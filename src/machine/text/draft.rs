//! One line in the making: the rules of glue, blanks, tags and function output.

use std::borrow::Cow;

use super::piece::{Piece, Shown};
use crate::machine::{Heap, MarkId, Program};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Default)]
pub struct Draft<'a> {
    tokens: Vec<Token<'a>>,
    /// For each running function, where its output starts, until it writes something visible.
    functions: Vec<Option<usize>>,
    /// Where each unfinished string starts.
    strings: Vec<usize>,
    /// Where each glue that hasn't met text yet stands.
    glues: Vec<usize>,
    label: Shown,
    source_line: Option<MarkId>,
    in_tag: bool,
    /// Where the last words of the line itself stand. Nothing before them can change any more.
    last_words: usize,
}

/// The end of a draft as it once was, so that a long line needn't be put together for each piece.
pub struct Tail<'a> {
    start: usize,
    tokens: Vec<Token<'a>>,
}

impl Tail<'_> {
    pub fn shown(&self) -> Shown {
        line_of(self.tokens.iter())
    }
}

#[derive(Clone)]
enum Token<'a> {
    Words(Cow<'a, str>, Option<MarkId>),
    Blanks(Cow<'a, str>),
    Newline,
    /// Holds the place of glue or of removed text, so that positions stay valid.
    Gap,
    BeginTag,
    EndTag,
    BeginString,
}

impl Token<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Words(text, _) | Self::Blanks(text) => Some(text),
            Self::Newline => Some("\n"),
            _ => None,
        }
    }

    fn is_blank(&self) -> bool {
        matches!(self, Self::Blanks(_) | Self::Newline | Self::Gap)
    }
}

impl<'a> Draft<'a> {
    /// Takes in a piece, and gives the choice that it completes.
    pub fn add(&mut self, piece: Piece, program: &'a Program, heap: &Heap) -> Option<Shown> {
        if matches!(piece, Piece::BeginTag | Piece::EndTag) && !self.in_string() {
            self.in_tag = piece == Piece::BeginTag;
        }
        match piece {
            Piece::Text(id) => self.write(&program.texts[id as usize], Cow::Borrowed),
            Piece::Value(value) => {
                self.write(&heap.print(value, program), |text| text.to_owned().into())
            }
            Piece::Line(line) => self.source_line = Some(line),
            Piece::Newline => self.end_line(),
            Piece::Glue => self.glue(),
            Piece::BeginTag => self.tokens.push(Token::BeginTag),
            Piece::EndTag if self.in_string() => {
                let start = self
                    .tokens
                    .iter()
                    .rposition(|token| matches!(token, Token::BeginTag));
                let first_inside = self.strings[self.strings.len() - 1] + 1;
                let tag = self.take_from(start.unwrap_or(0).max(first_inside));
                self.label.tags.push(tidy(tag));
            }
            Piece::EndTag => self.tokens.push(Token::EndTag),
            Piece::BeginString => {
                self.strings.push(self.tokens.len());
                self.tokens.push(Token::BeginString);
            }
            Piece::EndString => _ = self.take_string(),
            Piece::EndLabel => {
                let text = self.take_string();
                self.label.text += &text;
            }
            Piece::BeginFunction => self.functions.push(Some(self.tokens.len())),
            Piece::EndFunction => self.trim_function_end(),
            Piece::Command | Piece::Skip => {}
            Piece::Offer(is_shown) => {
                let mut label = std::mem::take(&mut self.label);
                label.text = label.text.trim_matches(BLANKS).to_owned();
                return is_shown.then_some(label);
            }
        }
        None
    }

    /// Line ends at either edge of a text act as line ends of their own.
    fn write<'t>(&mut self, text: &'t str, keep: impl Fn(&'t str) -> Cow<'a, str>) {
        const EDGE: [char; 3] = [' ', '\t', '\n'];
        let head = &text[..text.len() - text.trim_start_matches(EDGE).len()];
        let mut rest = text;
        if let (Some(first), Some(last)) = (head.find('\n'), head.rfind('\n')) {
            self.write_plain(keep(&text[..first]));
            self.end_line();
            rest = &text[last + 1..];
        }
        let body = rest.trim_end_matches(EDGE).len();
        match (rest[body..].find('\n'), rest.rfind('\n')) {
            (Some(first), Some(last)) => {
                self.write_plain(keep(&rest[..body + first]));
                self.end_line();
                self.write_plain(keep(&rest[last + 1..]));
            }
            _ if rest.is_empty() && !text.is_empty() => {}
            _ => self.write_plain(keep(rest)),
        }
    }

    fn write_plain(&mut self, text: Cow<'a, str>) {
        if text.trim_matches(BLANKS).is_empty() {
            return self.tokens.push(Token::Blanks(text));
        }
        if self.is_glued() {
            // Glue from before a tag outlasts the text after it.
            let is_fence = |token: &Token| !token.is_blank() && token.text().is_none();
            while let Some(&glue) = self.glues.last()
                && !self.tokens[glue..].iter().any(is_fence)
            {
                self.glues.pop();
            }
        }
        if self.at_function_start() {
            let running = self.functions.iter_mut().rev();
            running
                .take_while(|start| start.is_some())
                .for_each(|start| *start = None);
        }
        if !self.in_tag && !self.in_string() {
            self.last_words = self.tokens.len();
        }
        self.tokens.push(Token::Words(text, self.source_line));
    }

    fn is_glued(&self) -> bool {
        self.glues.last() > self.strings.last()
    }

    fn at_function_start(&self) -> bool {
        let start = self.functions.last().copied().flatten();
        start.is_some_and(|start| self.strings.last().is_none_or(|&string| string < start))
    }

    fn end_line(&mut self) {
        let is_redundant = self.ends_in_newline() || self.tokens.iter().all(|t| t.text().is_none());
        if !(self.is_glued() || self.at_function_start() || is_redundant) {
            self.tokens.push(Token::Newline);
        }
    }

    fn glue(&mut self) {
        let blanks = self
            .tokens
            .iter()
            .rev()
            .take_while(|token| token.is_blank())
            .count();
        let start = self.tokens.len() - blanks;
        let tail = self.tokens[start..].iter_mut();
        tail.skip_while(|token| !matches!(token, Token::Newline))
            .for_each(|token| *token = Token::Gap);
        self.glues.push(self.tokens.len());
        self.tokens.push(Token::Gap);
    }

    fn trim_function_end(&mut self) {
        let start = self.functions.pop().flatten().unwrap_or(0);
        let tail = self.tokens.iter_mut().skip(start).rev();
        for token in tail.take_while(|token| !matches!(token, Token::Words(..))) {
            if token.is_blank() {
                *token = Token::Gap;
            }
        }
    }

    pub fn take_string(&mut self) -> String {
        let start = self.strings.pop().unwrap_or(0);
        self.take_from(start)
    }

    fn take_from(&mut self, start: usize) -> String {
        let text = self.tokens[start..]
            .iter()
            .filter_map(Token::text)
            .collect();
        self.tokens.truncate(start);
        self.last_words = self.last_words.min(start);
        self.glues
            .truncate(self.glues.partition_point(|&glue| glue < start));
        text
    }

    pub fn in_string(&self) -> bool {
        !self.strings.is_empty()
    }

    pub fn ends_in_newline(&self) -> bool {
        let tail = self
            .tokens
            .iter()
            .rev()
            .take_while(|token| token.is_blank());
        tail.into_iter()
            .any(|token| matches!(token, Token::Newline))
    }

    /// The draft that the next line starts from.
    pub fn next_line(&self) -> Self {
        Self {
            functions: self.functions.clone(),
            label: self.label.clone(),
            ..Self::default()
        }
    }

    pub fn line(&self) -> Shown {
        line_of(self.tokens.iter())
    }

    pub fn tail(&self) -> Tail<'a> {
        Tail {
            start: self.last_words,
            tokens: self.tokens[self.last_words..].to_vec(),
        }
    }

    /// What stands now where the tail began.
    pub fn since(&self, tail: &Tail) -> Shown {
        line_of(self.tokens.iter().skip(tail.start))
    }

    /// The line as it was when the tail was taken.
    pub fn line_up_to(&self, tail: &Tail<'a>) -> Shown {
        line_of(self.tokens.iter().take(tail.start).chain(&tail.tokens))
    }
}

fn line_of<'t, 'a: 't>(tokens: impl Iterator<Item = &'t Token<'a>>) -> Shown {
    let mut shown = Shown::default();
    let mut tag: Option<String> = None;
    for token in tokens.chain([&Token::EndTag]) {
        match (token, &mut tag) {
            (Token::BeginTag | Token::EndTag, _) => {
                shown
                    .tags
                    .extend(tag.take().filter(|tag| !tag.is_empty()).map(tidy));
                tag = matches!(token, Token::BeginTag).then(String::new);
            }
            (_, Some(tag)) => *tag += token.text().unwrap_or(""),
            (_, None) => {
                shown.text += token.text().unwrap_or("");
                if let Token::Words(_, line) = token {
                    shown.line = shown.line.or(*line);
                }
            }
        }
        if let Token::Words(_, Some(line)) = *token
            && shown.line != Some(line)
            && shown.also.last() != Some(&line)
        {
            shown.also.push(line);
        }
    }
    shown.text = tidy(shown.text);
    shown
}

/// Leaves one space between words, and none at either end of a line.
fn tidy(text: String) -> String {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\n');
    let line = text.strip_suffix('\n').unwrap_or(&text).as_bytes();
    let has_runs = line
        .iter()
        .zip(line.iter().skip(1))
        .fold(false, |has, (a, b)| {
            has | (is_blank(a) & is_blank(b)) | (*a == b'\t')
        });
    if !has_runs && !line.first().is_some_and(is_blank) && !line.last().is_some_and(is_blank) {
        return text;
    }
    let mut tidy = String::with_capacity(text.len());
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            tidy.push('\n');
        }
        for (number, word) in line
            .split(BLANKS)
            .filter(|word| !word.is_empty())
            .enumerate()
        {
            if number > 0 {
                tidy.push(' ');
            }
            tidy += word;
        }
    }
    tidy
}
