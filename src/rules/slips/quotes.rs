//! `slip-quotes`: a number or `false` in quotes, which makes it text.

use rustc_hash::FxHashSet;

use super::ink::Role;
use super::{Ink, Slips};
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::Expr;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let (mut tested, mut added_to) = (FxHashSet::default(), FxHashSet::default());
    for used in (ink.uses.iter()).filter(|used| matches!(used.role, Role::Condition)) {
        flags_of(used.expr, &mut tested);
    }
    ink.each_comparison(|_, name, operator, other| {
        added_to.extend((operator == Native::Add && matches!(other, Expr::Int(_))).then_some(name));
    });
    let steps = ink.steps.iter().map(|(step, _)| step);
    added_to.extend((steps.filter(|it| matches!(it.amount, Expr::Int(_)))).map(|it| &*it.name));
    for used in &ink.uses {
        let (Role::Assigned(name) | Role::Declared(name)) = used.role else {
            continue;
        };
        let Some(text) = used.expr.plain_text() else {
            continue;
        };
        let (plain, effect) = if text.eq_ignore_ascii_case("false") && tested.contains(name) {
            (
                "false",
                format!("and any text counts as true where `{name}` is tested"),
            )
        } else if text.parse::<i32>().is_ok() && added_to.contains(name) {
            (text, format!("so adding 1 to `{name}` gives \"{text}1\""))
        } else {
            continue;
        };
        if let Some(at) = (ink.spot(used.place)).and_then(|it| it.find(&format!("\"{text}\""))) {
            let message =
                format!("In quotes, \"{text}\" is text, {effect}. Write `{plain}` without them.");
            (slips.warn(Rule::SlipQuotes, at, message)).fix(false, [at.replace(plain)]);
        }
    }
}

/// The variables that a condition takes as true or false.
fn flags_of<'a>(condition: &'a Expr, flags: &mut FxHashSet<&'a str>) {
    let joins = |operator: Native| matches!(operator, Native::And | Native::Or);
    match condition {
        Expr::Name(name) => _ = flags.insert(name),
        Expr::Unary(Native::Not, operand) => flags_of(operand, flags),
        Expr::Chain(first, rest) => {
            let joined = rest.iter().filter(|it| joins(it.0)).map(|it| &it.1);
            let first = joins(rest[0].0).then_some(&**first);
            joined.chain(first).for_each(|it| flags_of(it, flags));
        }
        _ => {}
    }
}
