//! `slip-choice-condition`: a value at the start of a choice, which is read as its condition.

use rustc_hash::FxHashSet;

use super::ink::Holder;
use super::spot::head;
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::Expr;
use crate::machine::Type;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let printed: FxHashSet<&str> = ink.prints.iter().filter_map(|it| name_of(it.1)).collect();
    let starts = ink
        .prose()
        .filter_map(|(piece, text)| match piece.run.holder {
            Holder::ChoiceStart(choice) if piece.index == 0 => {
                Some((choice.conditions.last(), text))
            }
            _ => None,
        });
    let (plain, guarded): (Vec<_>, Vec<_>) = starts.partition(|it| it.0.is_none());
    let small = plain
        .iter()
        .filter(|it| it.1.text().starts_with(char::is_lowercase));
    let writes_small = 2 * small.count() > plain.len();
    for (condition, text) in guarded {
        let before = text.before().trim_end();
        let (Some((value, _)), Some(open)) = (condition, before.rfind('{')) else {
            continue;
        };
        let written = text.text();
        let is_joined = text.before().ends_with('}') && written.starts_with(['\'', '’', '%']);
        let is_stop = written.starts_with(['!', '?', ',', '.']) && !written.starts_with("..");
        let is_small = written.starts_with(char::is_lowercase);
        let goes_on = is_small && !writes_small || is_joined || is_stop;
        let name = name_of(value).filter(|_| before.ends_with('}') && !ink.is_count(value));
        let Some(name) = name.filter(|_| !ink.is_yes_or_no(value)) else {
            continue;
        };
        let (is_printed, bounds) = (printed.contains(name), ink.values.bounds(name));
        let is_value = match ink.kind(value) {
            Some(Type::Text) => {
                let is_never_empty = ink.values.texts(name).is_some_and(|it| !it.contains(&""));
                goes_on || is_small || is_never_empty && is_printed
            }
            // A number that can run out makes a good condition, unless it begins the sentence.
            Some(Type::Int | Type::Float) => {
                let is_fixed = bounds.is_some_and(|(least, most)| least > 1.0 && least == most);
                goes_on && (is_printed || bounds.is_some_and(|it| it.0 > 0.0 && it.1 > 1.0))
                    || is_fixed && is_printed && is_small
            }
            _ => goes_on && is_printed || is_joined || is_stop,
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
