//! What may be typed at a place. It goes by the line so far, which seldom parses yet.

use std::collections::BTreeMap;

use super::{Declared, Names, Space, Text, outwards};
use crate::language::ink::{self, syntax::names::is_name_character};
use crate::language::yarn::{self, library::Standard};
use crate::project::language::Language;
use crate::source::{NameKind, Role};

pub struct Completion<'a> {
    /// Where the word begins that a candidate would replace.
    pub start: usize,
    pub candidates: BTreeMap<String, Candidate<'a>>,
}

#[derive(Clone, Copy)]
pub enum Candidate<'a> {
    Declared(&'a Declared),
    Builtin,
    Keyword,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Target,
    Value,
    Command,
}

impl<'a> Names<'a> {
    /// Nothing in prose or in a comment.
    pub fn complete(&self, text: &Text, offset: usize) -> Option<Completion<'a>> {
        let is_in_word = |c: char| is_name_character(c) || c.is_alphanumeric() || c == '$';
        let line = text.source[..offset].rsplit('\n').next()?;
        let before_word = line.trim_end_matches(is_in_word);
        let before_path = before_word.trim_end_matches(|c| is_in_word(c) || c == '.');
        let mut comments = text.lexemes().iter().filter(|it| it.role == Role::Comment);
        if comments.any(|it| it.bytes.start < offset && offset <= it.bytes.end) {
            return None;
        }
        let expected = match text.language {
            Language::Ink => in_ink(before_path),
            Language::Yarn => in_yarn(before_path),
        }?;
        let (scope, typed) = (text.scope_at(offset), &line[before_word.len()..]);
        let qualifier = before_word[before_path.len()..].strip_suffix('.');
        let is_ink = text.language == Language::Ink;
        let places: Vec<(Space, &str)> = match (qualifier, expected) {
            (_, Expected::Command) => Vec::new(),
            (Some(""), _) => vec![(Space::Item, "")],
            (Some(path), _) => {
                let outer = self.find(path.split('.'), Role::Target, scope, text.language)?;
                vec![(outer.inner_space(), &outer.symbol.path)]
            }
            (None, Expected::Target) if !is_ink => vec![(Space::Target, "")],
            (None, Expected::Value) if !is_ink => vec![(Space::Global, "")],
            (None, _) => {
                let mut places: Vec<_> = outwards(scope).map(|it| (Space::Target, it)).collect();
                places.push((Space::Local, scope));
                if expected == Expected::Value {
                    places.extend([Space::Local, Space::Global, Space::Item].map(|it| (it, "")));
                }
                places
            }
        };
        let declared = self.table.iter().filter(|(symbol, declared)| {
            let holder = symbol.path.rsplit_once('.').map_or("", |it| it.0);
            let is_called = matches!(declared.kind, NameKind::Function | NameKind::External);
            places.contains(&(symbol.space, holder))
                && !(is_called && expected == Expected::Target)
                && !(declared.is_implied && symbol.path == typed)
        });
        let own: Vec<(&str, Candidate)> = match (qualifier, expected, text.language) {
            (Some(_), ..) | (_, Expected::Target, _) => Vec::new(),
            (_, Expected::Command, _) => {
                let words = yarn::syntax::KEYWORDS
                    .into_iter()
                    .filter(|it| *it != "local");
                words
                    .chain(["stop", "wait"])
                    .map(|it| (it, Candidate::Keyword))
                    .collect()
            }
            (.., Language::Ink) => {
                let names = ink::builtins::names().filter(|it| *it != "_");
                names.map(|it| (it, Candidate::Builtin)).collect()
            }
            (.., Language::Yarn) => Standard::all()
                .map(|it| (it.name(), Candidate::Builtin))
                .collect(),
        };
        let stops = (is_ink && expected == Expected::Target && qualifier.is_none())
            .then_some([("END", Candidate::Keyword), ("DONE", Candidate::Keyword)]);
        let candidates = declared
            .map(|(symbol, it)| (symbol.name(), Candidate::Declared(it)))
            .chain(own)
            .chain(stops.into_iter().flatten());
        Some(Completion {
            start: offset - typed.len(),
            candidates: candidates.map(|(name, it)| (name.to_owned(), it)).collect(),
        })
    }
}

fn in_ink(before: &str) -> Option<Expected> {
    let code = before.trim();
    if code.ends_with("->") || code.ends_with("<-") {
        return Some(Expected::Target);
    }
    let is_declaration = ["VAR ", "CONST "].iter().any(|it| code.starts_with(it));
    let logic = match open_braces(code) {
        Some(inside) => {
            Some(inside).filter(|it| !it.contains([':', '|']) && !it.starts_with(['&', '~']))
        }
        None if is_declaration => code.split_once('=').map(|it| it.1),
        None => code.strip_prefix('~'),
    };
    logic
        .filter(|it| !is_in_string(it))
        .map(|_| Expected::Value)
}

fn in_yarn(before: &str) -> Option<Expected> {
    let code = before.trim();
    let command = code.rsplit_once("<<").map(|it| it.1.trim_start());
    let logic = match (open_braces(code), command.filter(|it| !it.contains(">>"))) {
        (Some(inside), _) => inside,
        (_, Some("")) => return Some(Expected::Command),
        (_, Some("jump" | "detour")) => return Some(Expected::Target),
        (_, Some(command)) => {
            let word = command.split_whitespace().next()?;
            yarn::syntax::KEYWORDS.contains(&word).then_some(command)?
        }
        (None, None) => code.strip_prefix("when:")?,
    };
    let takes_node = ["visited(\"", "visited_count(\"", "has_any_content(\""];
    match takes_node.iter().any(|call| logic.ends_with(call)) {
        true => Some(Expected::Target),
        false => (!is_in_string(logic)).then_some(Expected::Value),
    }
}

/// What follows the innermost `{` that is still open.
fn open_braces(line: &str) -> Option<&str> {
    let mut open = Vec::new();
    for (at, brace) in line.match_indices(['{', '}']) {
        match brace {
            _ if line[..at].ends_with('\\') => {}
            "{" => open.push(at + 1),
            _ => _ = open.pop(),
        }
    }
    open.pop().map(|at| &line[at..])
}

fn is_in_string(logic: &str) -> bool {
    logic.matches('"').count() % 2 == 1
}
