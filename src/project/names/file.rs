//! The names in one file, and what it declares.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::language::{ink, yarn};
use crate::project::language::Language;
use crate::source::{Lexeme, NameKind, Role, directive};

/// A file of a story. It is parsed when first asked.
pub struct Text {
    pub language: Language,
    /// Its lines end with line feeds.
    pub source: String,
    parsed: OnceLock<Parsed>,
}

#[derive(Default)]
struct Parsed {
    lexemes: Vec<Lexeme>,
    declared: Vec<Declared>,
    /// Where each `knot` or `knot.stitch` begins.
    scopes: Vec<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub space: Space,
    /// With the names of what holds it, joined by dots.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Target,
    Global,
    Local,
    Item,
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub symbol: Symbol,
    pub kind: NameKind,
    /// The index of its lexeme.
    pub at: usize,
    /// It is only used: Yarn needs no declaration of a variable or of the game's functions.
    pub is_implied: bool,
}

impl Symbol {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

impl Declared {
    /// Of what may follow it after a dot.
    pub(super) fn inner_space(&self) -> Space {
        match self.symbol.space {
            Space::Target => Space::Target,
            _ => Space::Item,
        }
    }
}

impl Text {
    pub fn new(language: Language, source: String) -> Self {
        let parsed = OnceLock::new();
        Self {
            language,
            source,
            parsed,
        }
    }

    pub fn lexemes(&self) -> &[Lexeme] {
        &self.parsed().lexemes
    }

    /// In the order of the text.
    pub fn declared(&self) -> &[Declared] {
        &self.parsed().declared
    }

    pub fn spelling(&self, index: usize) -> &str {
        &self.source[self.lexemes()[index].bytes.clone()]
    }

    /// The index of the name that a cursor is in or beside.
    pub fn name_at(&self, offset: usize) -> Option<usize> {
        let lexemes = self.lexemes();
        let before = 0..lexemes.partition_point(|it| it.bytes.start <= offset);
        let mut near = before.rev().take(2);
        near.find(|&at| is_name(lexemes[at].role) && offset <= lexemes[at].bytes.end)
    }

    pub(super) fn declared_by(&self, index: usize) -> Option<&Declared> {
        let found = self.declared().binary_search_by_key(&index, |it| it.at);
        Some(&self.declared()[found.ok()?])
    }

    /// Whether a name goes on from the one before it, as in `knot.stitch`.
    pub(super) fn follows_dot(&self, index: usize) -> bool {
        let pair = index
            .checked_sub(1)
            .and_then(|at| self.lexemes().get(at..=index));
        let Some([outer, inner]) = pair else {
            return false;
        };
        let between = self.source.get(outer.bytes.end..inner.bytes.start);
        matches!(outer.role, Role::Value | Role::Target)
            && between.is_some_and(|it| it.trim_matches([' ', '\t']) == ".")
    }

    pub(super) fn scope_at(&self, offset: usize) -> &str {
        let scopes = &self.parsed().scopes;
        let begun = scopes.partition_point(|scope| scope.0 <= offset);
        scopes[..begun].last().map_or("", |scope| &scope.1)
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let mut lexemes = lexemes(self.language, &self.source);
            let comments = lexemes.iter().filter(|it| it.role == Role::Comment);
            let asserted: Vec<_> = comments
                .flat_map(|it| self.asserted(it.bytes.clone()))
                .collect();
            lexemes.extend(asserted);
            lexemes.sort_by_key(|it| it.bytes.start);
            self.declare(lexemes)
        })
    }

    /// The names in a comment such as `// inkcheck: assert at shop: gold > 0`.
    fn asserted(&self, comment: Range<usize>) -> Vec<Lexeme> {
        let Some(assertion) = directive(&self.source[comment], "assert") else {
            return Vec::new();
        };
        let parts = assertion.split_once(':').filter(|it| !it.0.contains('"'));
        let (kind, condition) = parts.unwrap_or(("", assertion));
        let place = kind.split_once("at ").map_or("", |it| it.1.trim());
        let place = Some(place).filter(|it| !matches!(*it, "" | "endings" | "choices"));
        let (before_place, before_condition) = match self.language {
            Language::Ink => ("-> ", "~ return "),
            Language::Yarn => ("---\n<<jump ", "---\n<<if "),
        };
        let place = place.map(|it| (before_place, it.trim_start_matches("->")));
        let pieces = place.into_iter().chain([(before_condition, condition)]);
        let names = pieces.flat_map(|(before, piece)| {
            let start = piece.as_ptr().addr() - self.source.as_ptr().addr();
            let moved = move |offset: usize| start + offset - before.len();
            let found = lexemes(self.language, &format!("{before}{piece}")).into_iter();
            found.filter(|it| is_name(it.role)).map(move |it| Lexeme {
                bytes: moved(it.bytes.start)..moved(it.bytes.end),
                ..it
            })
        });
        names.collect()
    }

    fn declare(&self, lexemes: Vec<Lexeme>) -> Parsed {
        let (mut parsed, mut used) = (Parsed::default(), FxHashSet::default());
        let (mut knot, mut list) = ("", "");
        let is_yarn = self.language == Language::Yarn;
        for (at, lexeme) in lexemes.iter().enumerate() {
            let name = &self.source[lexeme.bytes.clone()];
            let kind = match lexeme.role {
                Role::Declares(kind) => kind,
                Role::Value if is_yarn && name.starts_with('$') && used.insert(name) => {
                    NameKind::Variable
                }
                Role::Call if is_yarn && used.insert(name) => NameKind::External,
                _ => continue,
            };
            let scope = parsed.scopes.last().map_or("", |scope| &scope.1);
            let (space, holder) = match kind {
                NameKind::External if is_yarn => (Space::Global, ""),
                NameKind::Knot | NameKind::Function | NameKind::External => (Space::Target, ""),
                NameKind::Stitch => (Space::Target, knot),
                NameKind::Label => (Space::Target, scope),
                NameKind::Variable | NameKind::Constant | NameKind::List => (Space::Global, ""),
                NameKind::Item => (Space::Item, list),
                NameKind::Parameter | NameKind::Temporary => (Space::Local, scope),
            };
            let path = joined(holder, name);
            match kind {
                NameKind::Knot | NameKind::Function => knot = name,
                NameKind::List => list = name,
                _ => {}
            }
            if matches!(kind, NameKind::Knot | NameKind::Function | NameKind::Stitch) {
                parsed.scopes.push((lexeme.bytes.start, path.clone()));
            }
            parsed.declared.push(Declared {
                symbol: Symbol { space, path },
                kind,
                at,
                is_implied: lexeme.role != Role::Declares(kind),
            });
        }
        Parsed { lexemes, ..parsed }
    }
}

fn lexemes(language: Language, text: &str) -> Vec<Lexeme> {
    match language {
        Language::Ink => ink::syntax::lexemes(text),
        Language::Yarn => yarn::syntax::lexemes(text),
    }
}

fn is_name(role: Role) -> bool {
    matches!(
        role,
        Role::Declares(_) | Role::Value | Role::Target | Role::Call
    )
}

pub(super) fn joined(scope: &str, name: &str) -> String {
    match scope {
        "" => name.to_owned(),
        _ => format!("{scope}.{name}"),
    }
}
