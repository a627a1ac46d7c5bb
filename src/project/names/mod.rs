//! What each name in a story's text means, for an editor. It needs no story that compiles.

mod expected;
mod file;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

pub use self::expected::Candidate;
use self::file::joined;
pub use self::file::{Declared, Space, Symbol, Text};
use super::language::Language;
use crate::source::{NameKind, Role};

/// The names that the files of one story declare.
pub struct Names<'a> {
    /// Also by each short form: an item without its list, and a label without its stitch.
    table: FxHashMap<Symbol, &'a Declared>,
}

impl<'a> Names<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a Text>) -> Self {
        let mut all: Vec<&Declared> = files.into_iter().flat_map(Text::declared).collect();
        all.sort_by_key(|it| it.is_implied);
        let full = all.iter().map(|&it| (it.symbol.clone(), it));
        let short = all.iter().filter_map(|&it| {
            let path = match (it.kind, &it.symbol.path.split('.').collect::<Vec<_>>()[..]) {
                (NameKind::Item, [_, item]) => (*item).to_owned(),
                (NameKind::Label, [knot, _, label]) => joined(knot, label),
                _ => return None,
            };
            Some((Symbol { path, ..it.symbol }, it))
        });
        let mut table = FxHashMap::default();
        for (symbol, declared) in full.chain(short) {
            table.entry(symbol).or_insert(declared);
        }
        Self { table }
    }

    /// What the lexeme with this index names.
    pub fn resolve(&self, text: &Text, index: usize) -> Option<&'a Declared> {
        let lexemes = text.lexemes();
        let role = lexemes[index].role;
        match role {
            Role::Declares(_) => return self.table.get(&text.declared_by(index)?.symbol).copied(),
            Role::Value | Role::Target | Role::Call => {}
            _ => return None,
        }
        let is_qualified = |at: &usize| text.follows_dot(*at);
        let first = (0..=index).rev().find(|at| !is_qualified(at))?;
        let path = (first..=index).map(|at| text.spelling(at));
        let is_whole = first == index && !is_qualified(&(index + 1));
        let role = if is_whole { role } else { Role::Target };
        self.find(
            path,
            role,
            text.scope_at(lexemes[index].bytes.start),
            text.language,
        )
    }

    /// The indexes of the lexemes that name a symbol.
    pub fn mentions(&self, text: &Text, symbol: &Symbol) -> Vec<usize> {
        let named =
            (0..text.lexemes().len()).filter(|&at| symbol.path.ends_with(text.spelling(at)));
        let means = |&at: &usize| {
            self.resolve(text, at)
                .is_some_and(|it| it.symbol == *symbol)
        };
        named.filter(means).collect()
    }

    fn find<'p>(
        &self,
        mut path: impl Iterator<Item = &'p str>,
        role: Role,
        scope: &str,
        language: Language,
    ) -> Option<&'a Declared> {
        let name = path.next()?;
        let target = || outwards(scope).find_map(|scope| self.get(Space::Target, scope, name));
        let local = || (self.get(Space::Local, scope, name)).or(self.get(Space::Local, "", name));
        let global = || self.get(Space::Global, "", name);
        let item = || self.get(Space::Item, "", name);
        let first = match (language, role) {
            (Language::Ink, Role::Value) => item().or_else(global).or_else(target).or_else(local),
            (Language::Ink, _) => local().or_else(target).or_else(global),
            (Language::Yarn, Role::Value) => global().or_else(item),
            (Language::Yarn, Role::Call) => global(),
            (Language::Yarn, _) => self.get(Space::Target, "", name).or_else(global),
        };
        path.try_fold(first?, |outer, name| {
            self.get(outer.inner_space(), &outer.symbol.path, name)
        })
    }

    fn get(&self, space: Space, scope: &str, name: &str) -> Option<&'a Declared> {
        let path = joined(scope, name);
        self.table.get(&Symbol { space, path }).copied()
    }
}

/// A scope, then those around it, down to the top's `""`.
fn outwards(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |scope| {
        (!scope.is_empty()).then(|| scope.rsplit_once('.').map_or("", |it| it.0))
    })
}
