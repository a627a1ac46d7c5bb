//! `slip-list`: an item of another list, a step into a gap in a list's numbers, or an empty list.

use rustc_hash::FxHashSet;

use super::ink::Role;
use super::{Ink, Slips};
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::Expr;
use crate::project::settings::Rule;
use crate::rules::words;
use crate::source::Place;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    if ink.items.is_empty() {
        return;
    }
    // Pairs of a variable and a name that some line gives it, whether or not that line can run.
    let mut given = FxHashSet::default();
    ink.each_expr(|used, expr| match (used.role, expr) {
        (Role::Assigned(variable), Expr::Name(name)) => _ = given.insert((variable, name)),
        (Role::Assigned(variable), Expr::List(names)) => {
            given.extend(names.iter().map(|it| (variable, it)))
        }
        _ => {}
    });
    ink.each_comparison(|used, variable, operator, other| match (operator, other) {
        (Native::Equal | Native::NotEqual | Native::Has | Native::Hasnt, Expr::Name(item))
            if ink.globals.contains(variable) && ink.is_item(other) && !given.contains(&(variable, item)) =>
        {
            other_list(ink, variable, item, used.place, slips);
        }
        (Native::Add | Native::Subtract, &Expr::Int(amount))
            if matches!(used.role, Role::Assigned(name) if name == variable) =>
        {
            gap(ink, variable, (operator, amount), used.place, slips);
        }
        _ => {}
    });
    ink.each_expr(|used, expr| {
        if let Expr::Call(call) = expr
            && ["LIST_RANDOM", "LIST_COUNT", "LIST_MIN", "LIST_MAX"].contains(&&*call.path)
            && let [Expr::Name(list)] = &call.arguments[..]
        {
            never_filled(ink, list, used.place, slips);
        }
    });
    for &(step, place) in &ink.steps {
        if let Expr::Int(amount) = step.amount {
            gap(ink, &step.name, (step.operator, amount), place, slips);
        }
    }
}

/// `LIST_RANDOM(Colours)`, where the writer takes the name for all of its items.
fn never_filled(ink: &Ink, list: &str, place: Place, slips: &mut Slips) -> Option<()> {
    let (held, catalog) = ink.values.items(list)?;
    catalog.find_origin(list).filter(|_| held.is_empty())?;
    if (ink.uses.iter()).any(|used| matches!(used.role, Role::Assigned(name) if name == list)) {
        return None;
    }
    let at = ink.spot(place)?.find_word(list)?;
    let message = format!(
        "`{list}` holds only the items that are in brackets or added later, so it is always empty. \
         For all of its items, write `LIST_ALL({list})`."
    );
    (slips.warn(Rule::SlipList, at, message)).fix(false, [at.replace(format!("LIST_ALL({list})"))]);
    Some(())
}

fn other_list(
    ink: &Ink,
    variable: &str,
    name: &str,
    place: Place,
    slips: &mut Slips,
) -> Option<()> {
    let (held, catalog) = ink.values.items(variable)?;
    let (item, own) = (catalog.find(name)?, catalog.origin(*held.first()?));
    if catalog.origin(item) == own || held.iter().any(|&it| catalog.origin(it) != own) {
        return None;
    }
    let list_of = |item| {
        catalog
            .full_name(item)
            .split('.')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let message = format!(
        "`{name}` is an item of `{}`, and `{variable}` only ever holds items of `{}`, so the two \
         never match. Use one of {}.",
        list_of(item),
        list_of(held[0]),
        words::names(catalog.items_of(own).iter().map(|&it| catalog.name(it)))
    );
    let line = ink.spot(place)?;
    slips.warn(
        Rule::SlipList,
        line.find_word(name).unwrap_or(line),
        message,
    );
    Some(())
}

fn gap(
    ink: &Ink,
    variable: &str,
    step: (Native, i32),
    place: Place,
    slips: &mut Slips,
) -> Option<()> {
    let by = if step.0 == Native::Add {
        step.1
    } else {
        step.1.checked_neg()?
    };
    let (held, catalog) = ink.values.items(variable)?;
    let (from, wanted, next) = held.into_iter().find_map(|item| {
        let wanted = catalog.value(item).checked_add(by)?;
        let others = catalog.items_of(catalog.origin(item)).iter().copied();
        let beyond = others.filter(|&it| catalog.value(it).cmp(&wanted) == by.cmp(&0));
        let next = beyond.min_by_key(|&it| catalog.value(it).abs_diff(wanted))?;
        (catalog.shifted(item, by).is_none()).then_some((item, wanted, next))
    })?;
    let message = format!(
        "The list has a gap: from `{}` this looks for the item numbered {wanted}, finds none, and \
         leaves `{variable}` without it. Number the items in a row, or write `~ {variable} = {}`.",
        catalog.name(from),
        catalog.name(next)
    );
    slips.warn(Rule::SlipList, ink.spot(place)?, message);
    Some(())
}
