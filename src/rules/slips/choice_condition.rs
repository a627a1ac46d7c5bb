//! `slip-choice-condition`: a value at the start of a choice, which is read as its condition.

use rustc_hash::FxHashSet;

use super::ink::{Holder, is_test};
use super::spot::head;
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::Expr;
use crate::machine::Type;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let printed: FxHashSet<&str> = ink.prints.iter().filter_map(|it| name_of(it.1)).collect();
    for (piece, text) in ink.prose().filter(|(piece, _)| piece.index == 0) {
        let Holder::ChoiceStart(choice) = piece.run.holder else {
            continue;
        };
        let Some((value, _)) = choice.conditions.last() else {
            continue;
        };
        let before = text.before().trim_end();
        let Some(open) = before.rfind('{').filter(|_| before.ends_with('}')) else {
            continue;
        };
        let written = text.text();
        let is_joined = text.before().ends_with('}') && written.starts_with(['\'', '’', ',', '%']);
        let is_stop = written.starts_with(['!', '?', ',', '.']) && !written.starts_with("..");
        let goes_on = written.starts_with(char::is_lowercase) || is_joined || is_stop;
        let is_printed = name_of(value).is_some_and(|name| printed.contains(name));
        let is_never_false = name_of(value).is_some_and(|name| {
            let is_text = |texts: Vec<&str>| texts.iter().all(|text| !text.is_empty());
            ink.values
                .bounds(name)
                .is_some_and(|(least, _)| least > 0.0)
                || ink.values.texts(name).is_some_and(is_text)
        });
        let is_value = match ink.kind(value) {
            _ if is_test(value) || ink.is_count(value) => false,
            Some(Type::Bool) => false,
            Some(Type::Text) => goes_on,
            // A count that may be 0 makes a good condition, unless it begins the sentence.
            Some(Type::Int | Type::Float) => goes_on && (is_never_false || is_printed),
            _ => goes_on && (is_printed || is_joined || is_stop),
        };
        if is_value {
            let at = text.at(&before[open..]);
            let message = format!(
                "Braces at the start of a choice are its condition, so the player reads only `{}`. \
                 To show the value, write `\\ {}`.",
                head(written),
                at.text()
            );
            let slip = slips.warn(Rule::SlipChoiceCondition, at, message);
            slip.fix(false, [at.prefix("\\ ")]);
        }
    }
}

fn name_of(value: &Expr) -> Option<&str> {
    match value {
        Expr::Name(name) => Some(name),
        Expr::Call(call) => Some(&call.path),
        _ => None,
    }
}
