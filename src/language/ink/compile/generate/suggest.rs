//! Errors for names that mean nothing, with a guess at what was meant.

use super::Generator;
use super::diverts::Use;
use crate::language::ink::compile::builtins;
use crate::language::ink::compile::symbols::{Scope, ScopeId, Symbols};
use crate::source::closest_name;

impl Generator<'_, '_> {
    pub fn unknown_target(&mut self, path: &str, usage: Use) {
        let (symbols, scope) = (self.symbols, self.scope);
        if symbols.variable_owner(path, scope).is_some() {
            self.error(format!(
                "ink can go to the variable `{path}` only below its declaration. Move that up."
            ));
        } else if usage == Use::Call {
            let functions = symbols.scopes.iter().filter_map(|scope| scope.heading);
            let known = (functions.filter(|heading| heading.is_function))
                .map(|heading| heading.name.as_str())
                .chain(symbols.externals.keys().copied())
                .chain(builtins::names());
            let advice = "Write it, INCLUDE its file, or declare it with `EXTERNAL`.";
            let advice = self.report.suggestion(path, known, advice);
            self.error(format!("There is no function called `{path}`. {advice}"));
        } else {
            let meant = || path_meant(symbols, path, scope, ["END", "DONE"].into_iter());
            let advice = "Check the spelling, or INCLUDE the file that has it.";
            let advice = self.report.suggestion_by(path, meant, advice);
            self.error(format!(
                "There is no knot, stitch or label `{path}` to go to. {advice}"
            ));
        }
    }

    pub fn unknown_value(&mut self, name: &str) {
        let (symbols, scope) = (self.symbols, self.scope);
        let meant = || {
            let values = symbols.value_names(scope).chain(["true", "false"]);
            item_meant(symbols, name).or_else(|| path_meant(symbols, name, scope, values))
        };
        let (kinds, advice) = if name.contains('.') {
            ("stitch, label or list item", "Check each part's spelling.")
        } else {
            (
                "variable, knot or list item",
                "Declare it with `VAR`; a `temp` is known only in its own knot or stitch.",
            )
        };
        let advice = self.report.suggestion_by(name, meant, advice);
        self.error(format!(
            "There is no {kinds} called `{name}` here. {advice}"
        ));
    }

    pub fn not_a_variable(&mut self, name: &str) {
        if self.symbols.constants.contains_key(name) {
            self.error(format!(
                "`{name}` is a constant, so it can't be changed. Declare it with `VAR` instead."
            ));
            return;
        }
        let known = self.symbols.value_names(self.scope);
        let known = known.filter(|known| !self.symbols.is_fixed_value(known));
        let advice = "Declare it with `VAR`, or with `~ temp` in this knot or stitch.";
        let advice = self.report.suggestion(name, known, advice);
        self.error(format!(
            "There is no variable called `{name}` to change. {advice}"
        ));
    }

    pub fn unknown_list_item(&mut self, name: &str) {
        let symbols = self.symbols;
        let meant = || {
            let bare = || closest_name(name, symbols.lists_by_item.keys().copied());
            item_meant(symbols, name).or_else(|| bare().map(str::to_owned))
        };
        let advice = "ink reads a name alone in brackets as a list; if it isn't one, drop them.";
        let advice = self.report.suggestion_by(name, meant, advice);
        self.error(format!("No list has an item called `{name}`. {advice}"));
    }
}

/// Mends `list.itme`.
fn item_meant(symbols: &Symbols, name: &str) -> Option<String> {
    let (list, item) = name.split_once('.')?;
    let item = closest_name(item, symbols.lists.get(list)?.keys().copied())?;
    Some(format!("{list}.{item}"))
}

/// Mends the first name in a path that leads nowhere, which may be a slip for one of `others`.
fn path_meant<'a>(
    symbols: &Symbols<'a>,
    path: &str,
    from: ScopeId,
    others: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let Some((outer, name)) = path.rsplit_once('.') else {
        let visible = symbols.outwards(from).flat_map(Scope::inner_names);
        let slip = || closest_name(path, visible.chain(others)).map(str::to_owned);
        return in_another_knot(symbols, path).or_else(slip);
    };
    match symbols.find_target(outer, from) {
        Some(target) => {
            let name = closest_name(name, symbols.scope_of(target)?.inner_names())?;
            Some(format!("{outer}.{name}"))
        }
        None => Some(format!(
            "{}.{name}",
            path_meant(symbols, outer, from, others)?
        )),
    }
}

/// The full path of a stitch or label that needs its knot's name from here.
fn in_another_knot(symbols: &Symbols, name: &str) -> Option<String> {
    let knot = (symbols
        .scopes
        .iter()
        .filter(|scope| scope.inner_target(name).is_some()))
    .find_map(|scope| scope.heading)?;
    Some(format!("{}.{name}", knot.name))
}
