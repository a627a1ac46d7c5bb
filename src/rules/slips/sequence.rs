//! `slip-sequence`: a condition that is read as a sequence.

use super::ink::{each_expr, is_test};
use super::spot::Spot;
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::{Expr, PartKind};
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for part in ink.runs.iter().flat_map(|run| run.parts) {
        if let PartKind::Sequence(_) = part.kind
            && let Some(braces) = ink.spot(part.place)
            && let Some(inside) = braces.text().strip_prefix('{')
        {
            let inside = braces.at(inside).trim();
            match inside.text().starts_with('!') {
                true => negation(ink, inside, slips),
                false => bar(ink, inside, slips),
            };
        }
    }
}

/// `{!seen: text}`
fn negation(ink: &Ink, inside: Spot, slips: &mut Slips) -> Option<()> {
    let (test, _) = inside.text()[1..].split_once(':')?;
    let logic = ink.as_logic(test)?;
    // A speaker may share a name with a knot or an item, as in `{!Guard: Halt!}`.
    let is_variable = matches!(&logic, Expr::Name(name) if ink.variables.contains(name.as_str()));
    let may_be_speaker =
        matches!(logic, Expr::Name(_)) && test.trim().starts_with(char::is_uppercase);
    if !has_name(&logic) || may_be_speaker && !(is_variable && ink.is_yes_or_no(&logic)) {
        return None;
    }
    let message = format!(
        "`{{!` starts a sequence that is shown once, so `{test}:` is printed and nothing is tested. \
         Write `{{not {test}: …}}`.",
        test = test.trim()
    );
    let sign = inside.part(0..1);
    let word = if test.starts_with(' ') { "not" } else { "not " };
    (slips.warn(Rule::SlipSequence, sign, message)).fix(!may_be_speaker, [sign.replace(word)]);
    Some(())
}

/// `{a | b: text}` or `{gold > 3 | rich | poor}`
fn bar(ink: &Ink, inside: Spot, slips: &mut Slips) -> Option<()> {
    let (first, rest) = inside.text().split_once('|')?;
    let has_signs = first.contains(['=', '<', '>', '_']);
    let second = rest.split_once(':').map(|(second, _)| second);
    let is_condition = |text: &str| {
        let logic = ink.as_logic(text).filter(has_name);
        logic.is_some_and(|it| ink.is_yes_or_no(&it) || ink.is_count(&it) && !is_test(&it))
    };
    if !(has_signs || second.is_some()) || !is_condition(first) {
        return None;
    }
    let (at, first) = (inside.part(first.len()..first.len() + 1), first.trim());
    if second.is_some_and(is_condition) {
        let message = format!(
            "One `|` parts the alternatives of a sequence, so `{first}` is printed and nothing is \
             tested. For either condition, write `||` or `or`."
        );
        (slips.warn(Rule::SlipSequence, at, message)).fix(true, [at.replace("||")]);
    } else if has_signs {
        let message = format!(
            "Without a colon this is a sequence, so `{first}` is printed and nothing is tested. \
             Write `{{{first}: …}}`."
        );
        (slips.warn(Rule::SlipSequence, at, message)).fix(false, [at.replace(":")]);
    }
    Some(())
}

fn has_name(logic: &Expr) -> bool {
    let mut found = false;
    each_expr(logic, &mut |inner| {
        found |= matches!(inner, Expr::Name(_) | Expr::Call(_) | Expr::List(_));
    });
    found
}
